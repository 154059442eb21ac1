//! A member of an archive that has an index, as a source. Any thread reads any part of it.

use std::sync::{Arc, OnceLock};

use super::frame_cache::FrameCache;
use super::reader::member_access;
use super::wrapper::{Wrapper, decompressor};
use crate::control::{Control, lock};
use crate::error::{Context, Error, ErrorKind, Name, Op, Result, escape};
use crate::format::{
    BLOCK, BlockHasher, Checks, FrameHash, Index, TarFile, ZEROS, frame_hash, seek_entries,
};
use crate::metadata::Access;
use crate::source::{AwaitedPage, AwaitedPages, Route, SharedSource, Source};
use crate::sys::{Errno, Identity};
use crate::values::{Extent, MemberInfo, Range};

/// The stored offset of every so many runs is kept, which takes little memory and little time.
const STRIDE: usize = 8;

pub(crate) struct IndexedMember<'a> {
    archive: SharedSource<'a>,
    pub info: MemberInfo,
    file: TarFile,
    runs: Vec<Range>,
    /// The bytes in all its frames, and the hash of each frame.
    content: u64,
    hashes: Vec<FrameHash>,
    /// The bytes in the runs before each `STRIDE`th.
    stored_before: Vec<u64>,
    /// Where each frame begins in the archive, and where the last ends.
    places: Vec<u64>,
    is_compressed: bool,
    hasher: BlockHasher,
    /// The hashes that a whole frame and the last frame have if they are zeros.
    of_zeros: [FrameHash; 2],
    cache: Arc<FrameCache>,
    /// Its number in the cache.
    number: usize,
    /// By their stored offsets.
    awaited: AwaitedPages,
    /// A check that has failed with no need of a read.
    failure: OnceLock<Error>,
}

/// Where the frames of `data` lie, if the seek table has just those that they should be.
fn places(data: Extent, table: Option<&[u8]>, total: u64) -> Option<impl Iterator<Item = u64>> {
    let blocks =
        move || (0..data.length).step_by(BLOCK as usize).map(move |at| BLOCK.min(data.length - at));
    let (mut sizes, mut start, mut content) = (seek_entries(table.unwrap_or_default()), 0, 0);
    while table.is_some() && content < data.offset {
        (start, content) = sizes.next().map(|it| (start + it.0, content + it.1))?;
    }
    let fits = match table {
        Some(_) => {
            content == data.offset
                && blocks().eq(sizes.clone().map(|it| it.1).take(blocks().count()))
        }
        None => data.offset.checked_add(data.length)? <= total,
    };
    let mut at = if table.is_some() { start } else { data.offset };
    let starts = blocks().chain([0]).map(move |block| {
        let next = at + sizes.next().map_or(block, |(stored, _)| stored);
        std::mem::replace(&mut at, next)
    });
    fits.then_some(starts)
}

fn room_for<T>(count: usize, name: Name<'_>) -> Result<Vec<T>> {
    let mut list = Vec::new();
    list.try_reserve_exact(count).map(|()| list).map_err(|_| Errno::NOMEM).during(Op::Read, name)
}

impl<'a> IndexedMember<'a> {
    /// The archive begins at `start`. `choose` picks the member.
    pub(crate) fn new(
        (archive, start): (SharedSource<'a>, u64),
        (index, table): (&[u8], Option<&[u8]>),
        cache: &Arc<FrameCache>,
        choose: impl FnOnce(&[MemberInfo]) -> Result<MemberInfo>,
    ) -> Result<Self> {
        let invalid =
            |cause: String| archive.name().refused(Op::Open, ErrorKind::InvalidArchive, cause);
        let index = Index::parse(index).map_err(invalid)?;
        let info = choose(&index.manifest.files)?;
        let entry = index.entry_of(&info).map_err(invalid)?;
        let found = places(entry.data, table, archive.length() - start);
        let found = found.ok_or_else(|| invalid("its index does not fit its frames".into()))?;
        // Only now is the entry known to stand for real frames, and so worth its memory.
        let (name, content) = (archive.name(), entry.data.length);
        let mut places = room_for(entry.hashes.len() + 1, name)?;
        let mut hashes = room_for(entry.hashes.len(), name)?;
        let mut runs: Vec<Range> = room_for(entry.run_count, name)?;
        let (mut stored_before, mut stored) =
            (room_for(entry.run_count.div_ceil(STRIDE), name)?, 0);
        places.extend(found.map(|at| start + at));
        hashes.extend(entry.hashes);
        entry.for_each_run(|run| runs.push(run.into()));
        for runs in runs.chunks(STRIDE) {
            stored_before.push(stored);
            stored += runs.iter().map(|run| run.length).sum::<u64>();
        }
        let hasher = BlockHasher::new(index.manifest.algorithm);
        let last = (content + BLOCK - 1) % BLOCK + 1;
        let of_zeros =
            [BLOCK, last].map(|length| frame_hash(&hasher.hash(&ZEROS[..length as usize])));
        let (is_compressed, number, cache) = (table.is_some(), cache.add_member(), cache.clone());
        let (awaited, failure) = Default::default();
        Ok(Self {
            archive,
            info,
            file: entry.file,
            runs,
            content,
            hashes,
            stored_before,
            places,
            is_compressed,
            hasher,
            of_zeros,
            cache,
            number,
            awaited,
            failure,
        })
    }

    /// How many bytes from this offset on are of one kind, and their stored offset if they are data.
    /// Data is given up to the end of its frame.
    fn find(&self, offset: u64) -> (u64, Option<u64>) {
        let runs = &self.runs;
        let number = runs.partition_point(|run| run.source_end() <= offset);
        match runs.get(number) {
            Some(run) if run.source_offset <= offset => {
                let before: u64 =
                    runs[number / STRIDE * STRIDE..number].iter().map(|it| it.length).sum();
                let stored =
                    self.stored_before[number / STRIDE] + before + (offset - run.source_offset);
                let (frame, count) = (
                    (stored / BLOCK) as usize,
                    (run.source_end() - offset).min(BLOCK - stored % BLOCK),
                );
                let is_last = frame + 1 == self.hashes.len();
                (
                    count,
                    (self.hashes[frame] != self.of_zeros[usize::from(is_last)]).then_some(stored),
                )
            }
            next => (
                next.map_or(self.info.length, |run| run.source_offset).saturating_sub(offset),
                None,
            ),
        }
    }

    /// The frames that a stretch needs. One may come twice.
    fn frames(&self, part: Extent) -> impl Iterator<Item = usize> {
        let (mut at, end) = (part.offset, part.end().min(self.info.length));
        let next = move || {
            let (count, stored) = (at < end).then(|| self.find(at))?;
            at += count;
            Some(stored.map(|stored| (stored / BLOCK) as usize))
        };
        std::iter::from_fn(next).flatten()
    }

    fn place(&self, frame: usize) -> Extent {
        Extent::between(self.places[frame], self.places[frame + 1])
    }

    fn blank(&self, length: u64) -> Result<Vec<u8>> {
        let mut bytes = room_for(length as usize, self.name())?;
        bytes.resize(length as usize, 0);
        Ok(bytes)
    }

    /// Reads a frame into a buffer of its size, and fails unless it has its hash.
    fn decode(&self, control: &Control<'_>, frame: usize, into: &mut [u8]) -> Result<()> {
        let (place, name) = (self.place(frame), self.name());
        let mut is_whole = true;
        if self.is_compressed {
            let mut stored = self.blank(place.length)?;
            self.archive.read_exactly(control, &mut stored, place.offset)?;
            let spare = lock(&self.cache.decompressors).pop();
            let mut zstd = spare.map_or_else(|| decompressor(name), Ok)?;
            is_whole = match zstd.frame(&stored, into) {
                Ok(count) => count == into.len(),
                Err(error) => Wrapper::Zstd.fault(error, name).map(|_| false)?,
            };
            lock(&self.cache.decompressors).push(zstd);
        } else {
            self.archive.read_exactly(control, into, place.offset)?;
        }
        self.archive.check()?;
        if !is_whole || frame_hash(&self.hasher.hash(into)) != self.hashes[frame] {
            let kind = if is_whole { ErrorKind::DigestMismatch } else { ErrorKind::InvalidArchive };
            let cause = format!(
                "member {}: its frame at {} is damaged, or the archive has been replaced",
                escape(&self.info.name),
                place.offset
            );
            return Err(name.refused(Op::Read, kind, cause).with_entry((&self.info.name).into()));
        }
        self.awaited.check(frame as u64 * BLOCK, into)
    }

    fn with_frame(
        &self,
        control: &Control<'_>,
        frame: usize,
        read: impl FnOnce(&[u8]),
    ) -> Result<()> {
        let load = || {
            let mut bytes = self.blank(BLOCK.min(self.content - frame as u64 * BLOCK))?;
            self.decode(control, frame, &mut bytes).map(|()| bytes)
        };
        self.cache.with(control, (self.number, frame), load, read)
    }

    /// Unless it `keeps_frames`, one that is wanted whole goes straight to the buffer.
    fn read(
        &self,
        control: &Control<'_>,
        buffer: &mut [u8],
        offset: u64,
        keeps_frames: bool,
    ) -> Result<usize> {
        let (count, stored) = self.find(offset);
        let count = count.min(buffer.len() as u64) as usize;
        let buffer = &mut buffer[..count];
        match stored.map(|it| ((it / BLOCK) as usize, (it % BLOCK) as usize)) {
            None => buffer.fill(0),
            Some((frame, 0))
                if count == BLOCK as usize
                    && !keeps_frames
                    && !self.cache.has((self.number, frame)) =>
            {
                self.decode(control, frame, buffer)?;
            }
            Some((frame, at)) => self.with_frame(control, frame, |bytes| {
                buffer.copy_from_slice(&bytes[at..][..count])
            })?,
        }
        Ok(count)
    }
}

impl Source for IndexedMember<'_> {
    fn name(&self) -> Name<'_> {
        self.archive.name()
    }

    fn length(&self) -> u64 {
        self.info.length
    }

    fn read_at(&self, control: &Control<'_>, buffer: &mut [u8], offset: u64) -> Result<usize> {
        self.read(control, buffer, offset, true)
    }

    /// A transfer reads each byte once.
    fn fill(
        &self,
        control: &Control<'_>,
        _: Route,
        part: Extent,
        buffer: &mut [u8],
    ) -> Result<u64> {
        let (mut done, buffer) = (0, &mut buffer[..part.length as usize]);
        while done < buffer.len() {
            control.checkpoint()?;
            let count @ 1.. =
                self.read(control, &mut buffer[done..], part.offset + done as u64, false)?
            else {
                break;
            };
            done += count;
        }
        Ok(done as u64)
    }

    fn runs(&self) -> Option<&[Range]> {
        Some(&self.runs)
    }

    fn checks(&self) -> Option<&Checks> {
        self.file.checks.as_ref()
    }

    fn is_ranged(&self) -> bool {
        self.archive.is_ranged()
    }

    fn access(&self) -> Access {
        member_access(&self.file, Some(&*self.archive))
    }

    fn identity(&self) -> Option<Identity> {
        self.archive.identity()
    }

    fn check(&self) -> Result<()> {
        self.failure.get().map_or_else(|| self.archive.check(), |error| Err(error.clone()))
    }

    fn prefetch(&self, control: &Control<'_>, parts: &[Extent]) -> Result<()> {
        let mut frames = Vec::from_iter(parts.iter().flat_map(|part| self.frames(*part)));
        frames.dedup();
        frames.retain(|frame| !self.cache.has((self.number, *frame)));
        self.archive.prefetch(control, &Vec::from_iter(frames.into_iter().map(|it| self.place(it))))
    }

    fn load(&self, control: &Control<'_>, part: Extent) -> Result<()> {
        self.frames(part).try_for_each(|frame| {
            control.checkpoint().and_then(|()| self.with_frame(control, frame, |_| {}))
        })
    }

    fn defer(&self, page: &AwaitedPage) -> bool {
        match self.find(page.0.offset) {
            (_, Some(stored)) => self.awaited.add(stored, page),
            // No check page is zeros.
            (_, None) => _ = self.failure.set((*page.1).clone()),
        }
        true
    }
}
