//! A diff that lies in an archive, as a source. It is read from front to back.

use std::cell::RefCell;

use send_wrapper::SendWrapper;

use crate::archive::{ArchiveReader, Purpose};
use crate::error::{Error, ErrorKind, Name, Op, Result, escape};
use crate::format::plain_name;
use crate::metadata::Access;
use crate::source::{SharedSource, Source};
use crate::stream::Incoming;
use crate::sys::Identity;
use crate::values::{Diff, MemberInfo, MemberKind, Phase, Range};
use crate::workers::{Job, Threads};

/// How a job reads the archives among its diffs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    Never,
    Once,
    /// It goes through the merge twice, so no archive can be a pipe.
    Twice,
    /// As that, where the first time only checks the archive.
    AfterCheck,
}

/// Where a diff stands in its list. That is all that tells streams and descriptors apart.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub index: usize,
    pub count: usize,
}

impl Position {
    /// Adds it to an error about the diff, unless that has a path or there is only one diff.
    pub(super) fn note(self, error: Error) -> Error {
        if self.count < 2 || error.path().is_some() || error.kind() == ErrorKind::Cancelled {
            return error;
        }
        error.noting(&format!(" (diff {} of {})", self.index + 1, self.count))
    }
}

pub(super) struct ArchivedDiff<'a> {
    name: Name<'a>,
    position: Position,
    pub info: MemberInfo,
    runs: Vec<Range>,
    access: Access,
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
}

impl<'a> ArchivedDiff<'a> {
    /// Reads the archive up to the diff's data.
    pub(super) fn open(
        job: &'a Job<'a>,
        given: &'a Diff,
        position: Position,
        reading: Reading,
    ) -> Result<Self> {
        let source = match given.stream.clone() {
            Some(stream) => Incoming::of_stream(stream, "an archive", &job.control),
            None => Incoming::open(given.file_ref(), "an archive", &job.control)?,
        };
        let (name, archive, twin) = (source.name, source.source(), source.twin());
        let refuse = |cause| Err(name.refused(Op::Merge, ErrorKind::InvalidArgument, cause));
        if given.ranges.is_some() || given.map_file.is_some() {
            return refuse("a diff in an archive has its own map, and takes no ranges or map file");
        } else if reading != Reading::Once && twin.is_none() {
            return refuse(
                "a merge in place first checks the whole archive, and this one can be read only \
                 once; save it first, or merge into a new file",
            );
        }
        job.control.enter(Phase::Map)?;
        if let Some(twin) = source.twin().filter(|_| reading == Reading::AfterCheck) {
            Threads::run(&job.control, |threads| {
                let mut reader = ArchiveReader::new(job, Some(threads), twin, Purpose::Merge)?;
                choose(given, name, reader.listed().unwrap_or_default())?;
                reader.read_to_end()
            })?;
        }
        let mut reader = ArchiveReader::new(job, None, source, Purpose::Merge)?;
        let info = choose(given, name, reader.listed().unwrap_or_default())?;
        let member = reader.go_to(&info)?;
        let (access, mut runs) = (member.access(archive.as_deref()), member.runs);
        runs.retain(|run| run.length > 0);
        runs.iter_mut().for_each(|run| run.source_offset = run.destination_offset);
        let cursor = Reached { job, reader, twin, at: 0, run: 0, stored_before: 0 };
        Ok(Self {
            name,
            position,
            info,
            runs,
            access,
            archive,
            cursor: SendWrapper::new(cursor.into()),
        })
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

impl Source for ArchivedDiff<'_> {
    fn name(&self) -> Name<'_> {
        self.name
    }

    fn length(&self) -> u64 {
        self.info.length
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        self.read(&mut self.cursor.borrow_mut(), buffer, offset)
            .map_err(|it| self.position.note(it))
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
        let mut cursor = self.cursor.borrow_mut();
        let checked = match std::mem::replace(&mut cursor.at, u64::MAX) {
            u64::MAX => cursor.reader.check_unchanged(),
            _ => cursor.reader.read_to_end(),
        };
        checked.map_err(|it| self.position.note(it))
    }
}

/// The member that the caller means.
fn choose(given: &Diff, archive: Name<'_>, listed: &[MemberInfo]) -> Result<MemberInfo> {
    let diffs: Vec<_> = listed.iter().filter(|it| it.kind == MemberKind::Diff).collect();
    let named = given.member.as_deref().map(plain_name);
    let named = named.map(|name| (escape(name), listed.iter().find(|it| it.name == *name)));
    let (kind, cause) = match (named, &diffs[..]) {
        (None, [only]) => return Ok((*only).clone()),
        (Some((_, Some(it))), _) if it.kind == MemberKind::Diff => return Ok(it.clone()),
        (Some((name, None)), _) => (ErrorKind::NotFound, format!("it has no member {name:.300}")),
        (Some((name, _)), _) => {
            (ErrorKind::WrongType, format!("member {name}: it is an image, not a diff"))
        }
        (None, []) => (ErrorKind::WrongType, "it has only images, and no diff".into()),
        (None, [first, second, ..]) => {
            let [first, second] = [first, second].map(|it| escape(&it.name));
            let cause = format!("it has {} diffs, such as {first} and {second}", diffs.len());
            let error = archive.refused(Op::Merge, ErrorKind::InvalidArgument, cause);
            return Err(error.advising("; choose one with `member`"));
        }
    };
    Err(archive.refused(Op::Merge, kind, cause))
}
