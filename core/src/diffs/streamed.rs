//! A member of an archive that is read as a stream, as a source. It is read from front to back.

use std::cell::RefCell;

use send_wrapper::SendWrapper;

use crate::archive::{ArchiveReader, Purpose, member_access};
use crate::control::Control;
use crate::error::{Error, Name, Result};
use crate::format::Checks;
use crate::metadata::Access;
use crate::source::{AwaitedPage, AwaitedPages, SharedSource, Source};
use crate::stream::Incoming;
use crate::sys::Identity;
use crate::values::{MemberInfo, PAGE, Range};
use crate::workers::Job;

pub(super) struct StreamedMember<'a> {
    name: Name<'a>,
    pub info: MemberInfo,
    runs: Vec<Range>,
    checks: Option<Checks>,
    access: Access,
    awaited: AwaitedPages,
    /// The archive, unless it is a pipe or a caller's stream.
    archive: Option<SharedSource<'a>>,
    /// A caller's stream belongs to the calling thread.
    cursor: SendWrapper<RefCell<Reached<'a>>>,
}

/// How far the archive has been read.
struct Reached<'a> {
    job: &'a Job<'a>,
    reader: ArchiveReader<'a, 'a>,
    /// The archive from its start, if it can be read again.
    twin: Option<Incoming<'a>>,
    /// Where in the diff the last read ended. Once all is checked, it is the largest offset.
    at: u64,
    /// The first run that may not be over, and the bytes of the runs before it.
    run: usize,
    stored_before: u64,
    /// The last page that was read for the check of another diff, with its offset.
    held: Option<(u64, Vec<u8>)>,
}

impl<'a> StreamedMember<'a> {
    /// Reads the archive up to the data of the member that `choose` picks.
    pub(super) fn open(
        job: &'a Job<'a>,
        source: Incoming<'a>,
        choose: impl FnOnce(&[MemberInfo]) -> Result<MemberInfo>,
    ) -> Result<Self> {
        let (name, archive, twin) = (source.name, source.source(), source.twin());
        let mut reader = ArchiveReader::new(job, None, source, Purpose::Merge)?;
        let info = choose(reader.listed().unwrap_or_default())?;
        let member = reader.go_to(&info)?;
        let (access, mut runs, checks) =
            (member_access(&member.file, archive.as_deref()), member.runs, member.file.checks);
        runs.iter_mut().for_each(|run| run.source_offset = run.destination_offset);
        let (at, run, stored_before, awaited, held) = Default::default();
        let cursor =
            SendWrapper::new(Reached { job, reader, twin, at, run, stored_before, held }.into());
        Ok(Self { name, info, runs, checks, access, awaited, archive, cursor })
    }

    /// Reads and checks the awaited pages that begin at or before this offset.
    fn check_awaited(&self, cursor: &mut Reached<'_>, offset: u64) -> Result<()> {
        while let Some(at) = self.awaited.first().filter(|at| *at <= offset) {
            // A run is whole pages, so one read gives the page.
            let mut page = vec![0; PAGE as usize];
            self.read(cursor, &mut page, at)?;
            // The archive may be damaged instead.
            self.awaited
                .check(at, &page)
                .or_else(|error| cursor.reader.read_to_end().and(Err(error)))?;
            cursor.held = Some((at, page));
        }
        Ok(())
    }

    fn read(&self, cursor: &mut Reached<'_>, buffer: &mut [u8], offset: u64) -> Result<usize> {
        if offset < cursor.at {
            let twin = cursor.twin.as_ref().and_then(Incoming::twin);
            let twin = twin.ok_or_else(|| Error::internal("a stream cannot be read again"))?;
            cursor.reader = ArchiveReader::new(cursor.job, None, twin, Purpose::Merge)?;
            cursor.reader.go_to(&self.info)?;
            (cursor.run, cursor.stored_before) = (0, 0);
        }
        while let Some(run) = self.runs.get(cursor.run).filter(|run| run.source_end() <= offset) {
            (cursor.run, cursor.stored_before) =
                (cursor.run + 1, cursor.stored_before + run.length);
        }
        let run = self.runs.get(cursor.run).copied().unwrap_or(Range::new(self.info.length, 0, 0));
        let is_data = run.source_offset <= offset;
        let end = if is_data { run.source_end() } else { run.source_offset };
        let count = end.saturating_sub(offset).min(buffer.len() as u64);
        let mut rest = &mut buffer[..count as usize];
        cursor.at = offset + count;
        if is_data && count > 0 {
            let stored_at = cursor.stored_before + (offset - run.source_offset);
            cursor.reader.data(stored_at, count, |bytes| {
                rest.split_off_mut(..bytes.len()).unwrap_or_default().copy_from_slice(bytes);
                Ok(())
            })?;
        }
        rest.fill(0);
        Ok(count as usize)
    }
}

impl Source for StreamedMember<'_> {
    fn name(&self) -> Name<'_> {
        self.name
    }

    fn length(&self) -> u64 {
        self.info.length
    }

    fn read_at(&self, _: &Control<'_>, buffer: &mut [u8], offset: u64) -> Result<usize> {
        let cursor = &mut *self.cursor.borrow_mut();
        self.check_awaited(cursor, offset)?;
        if let Some((at, page)) =
            cursor.held.as_ref().filter(|(at, _)| (*at..at + PAGE).contains(&offset))
        {
            let count = buffer.len().min((at + PAGE - offset) as usize);
            buffer[..count].copy_from_slice(&page[(offset - at) as usize..][..count]);
            return Ok(count);
        }
        let next = self.awaited.first().map_or(u64::MAX, |next| next - offset);
        let count = next.min(buffer.len() as u64) as usize;
        self.read(cursor, &mut buffer[..count], offset)
    }

    fn checks(&self) -> Option<&Checks> {
        self.checks.as_ref()
    }

    fn defer(&self, page: &AwaitedPage) -> bool {
        self.awaited.add(page.0.offset, page);
        true
    }

    fn runs(&self) -> Option<&[Range]> {
        Some(&self.runs)
    }

    fn is_forward(&self) -> bool {
        true
    }

    fn access(&self) -> Access {
        self.access
    }

    fn identity(&self) -> Option<Identity> {
        self.archive.as_ref()?.identity()
    }

    /// What it has given is known to be right only at the archive's end, where the digests are.
    fn check(&self) -> Result<()> {
        let cursor = &mut *self.cursor.borrow_mut();
        self.check_awaited(cursor, u64::MAX)?;
        match std::mem::replace(&mut cursor.at, u64::MAX) {
            u64::MAX => cursor.reader.check_unchanged(),
            _ => cursor.reader.read_to_end(),
        }
    }
}
