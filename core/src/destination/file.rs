//! A regular file as a destination.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::clone::attempt_clone;
use super::punch::punch;
use super::writer::{FileWriter, SMALL_FILE};
use super::{Destination, Start};
use crate::control::lock;
use crate::error::Result;
use crate::file::File;
use crate::sys;
use crate::values::{Extent, Fallback, Range};
use crate::workers::{Job, Load};

/// From here on, one `fallocate` costs less than ext4's reserving of each block as it is written
/// (`image-warm`).
const WORTH_ALLOCATING: u64 = 256 << 10;

/// With more than this in a window, each write is short. Sleeping then saves processor time
/// (`comb-warm`).
const FEW_WRITES: usize = 8;

pub(super) struct FileDestination<'a> {
    pub writer: FileWriter<'a>,
    /// It was all hole at the start, so a hole needs no work.
    is_blank: bool,
    /// No punch has failed yet.
    can_punch: AtomicBool,
    /// Held for all the writes of one window, where sleeping beats waiting in the kernel.
    writing: Mutex<()>,
}

impl<'a> FileDestination<'a> {
    /// A blank file may not have its length yet.
    pub(super) fn new(
        job: &'a Job<'a>,
        (file, is_durable): (&'a File<'a>, bool),
        start: Start,
    ) -> Result<Self> {
        let (is_blank, data) = match start {
            Start::Blank { length, data } => {
                (true, empty(job, file, length).map(|()| data.min(length))?)
            }
            Start::AsItIs => (false, 0),
        };
        let writer = FileWriter::new(job, file, is_durable, data);
        Ok(Self { writer, is_blank, can_punch: true.into(), writing: Mutex::default() })
    }
}

/// Makes a file all hole, and no longer than `length`.
///
/// Cutting it to nothing would fault any mapping of it, make ext4 flush it when it is closed, and
/// be one long call. So that is done only if it cannot be punched.
fn empty(job: &Job<'_>, file: &File<'_>, length: u64) -> Result<()> {
    let (old_length, block) = (file.status.length, file.capabilities.block_size);
    let old = Extent::new(0, old_length.next_multiple_of(block));
    if old.length > 0 {
        let is_punched = punch(&job.control, file, old)?;
        file.resize(if is_punched { length } else { 0 })?;
        // When a file that ends inside a block grows, btrfs stores that block, even a hole.
        if is_punched && old_length < old.length.min(length) {
            punch(&job.control, file, Extent::new(old.length - block, block))?;
        }
    }
    Ok(())
}

impl Destination for FileDestination<'_> {
    /// Cached writes wait for the file's lock, and the kernel spins while it waits. That hands over
    /// soonest, but it slows a holder that makes many short writes, and it takes time from workers
    /// that have no processor of their own. In those two cases they sleep instead (`cgroup-image`).
    /// Neither writing through a mapping nor faulting the pages in outside the lock is faster.
    fn write_at(&self, parts: &[(u64, &[u8])]) -> Result<()> {
        let (Some((start, _)), Some((last, bytes))) = (parts.first(), parts.last()) else {
            return Ok(());
        };
        let (writer, all) = (&self.writer, Extent::between(*start, last + bytes.len() as u64));
        let is_cached = !writer.wants_direct && writer.file.capabilities.has_trusted_seeks;
        let is_crowded = || all.end() > SMALL_FILE && writer.job.workers.is_crowded();
        let sleeps = is_cached && (parts.len() > FEW_WRITES || is_crowded());
        let guard = sleeps.then(|| lock(&self.writing));
        let dirtied =
            parts.iter().map(|(at, bytes)| writer.write(bytes, *at)).sum::<Result<_>>()?;
        drop(guard);
        writer.dirtied(all, dirtied)
    }

    fn zero(&self, extent: Extent) -> Result<bool> {
        if self.is_blank || !self.can_punch.load(Ordering::Relaxed) {
            return Ok(self.is_blank);
        }
        let FileWriter { job, file, .. } = self.writer;
        let is_punched = self.writer.alone(|| punch(&job.control, file, extent))?;
        self.can_punch.store(is_punched, Ordering::Relaxed);
        Ok(is_punched)
    }

    fn set_length(&self, length: u64) -> Result<()> {
        self.writer.file.resize(length)
    }

    fn clone_from(&self, source: &File<'_>, blocks: Range) -> Result<Result<(), Fallback>> {
        self.writer.alone(|| attempt_clone(self.writer.job, source, self.writer.file, blocks))
    }

    /// Before direct writes it gains nothing. If it fails, the write says why.
    fn allocate(&self, extent: Extent) -> bool {
        let FileWriter { file, wants_direct, .. } = self.writer;
        let pays = self.is_blank && file.capabilities.gains_by_allocating && !wants_direct;
        let allocate = || sys::allocate(file.fd(), extent.offset, extent.length);
        (pays && extent.length >= WORTH_ALLOCATING).then(allocate).is_some()
    }

    fn load(&self) -> Load {
        if self.writer.waits() { Load::Waiting } else { Load::OneFile }
    }

    fn finish(&self) -> Result<()> {
        self.writer.finish()
    }
}
