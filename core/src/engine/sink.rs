//! The destination of a transfer: writes data, and leaves or makes holes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{OnceLock, PoisonError, RwLock};

use super::io_sizer::IoSizer;
use super::sleeping_lock::SleepingLock;
use super::writeback::Writeback;
use super::{Job, punch};
use crate::control::{Counter, FileCounts};
use crate::error::{Op, Result};
use crate::file::{File, Kind};
use crate::options::Cache;
use crate::range::{Extent, PAGE};
use crate::sys::{self, Errno};

/// A shorter direct write would mostly wait for its round trip.
const WORTH_DIRECT: usize = 256 << 10;

/// From here on, one `fallocate` costs less than ext4's reserving of each block as it is written.
const WORTH_ALLOCATING: u64 = 256 << 10;

/// With more than this in a window, each write is short.
const FEW_WRITES: usize = 8;

/// How much a job that bounds its dirty pages leaves to the kernel before it sends small files too.
const DIRTY_IN_SMALL_FILES: u64 = 1 << 30;

/// A stretch of the destination, as a worker's buffer holds it.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub extent: Extent,
    /// It is all zeros, and should be a hole.
    pub is_hole: bool,
}

/// Adds the bytes at `offset` to the list, as data or, page by page, as data and holes.
pub(super) fn split_zero_pages(
    stretches: &mut Vec<Stretch>,
    mut bytes: &[u8],
    mut offset: u64,
    finds_holes: bool,
) {
    while !bytes.is_empty() {
        let step = if finds_holes { (PAGE - offset % PAGE) as usize } else { usize::MAX };
        let (page, rest) = bytes.split_at(step.min(bytes.len()));
        let (length, is_hole) = (page.len() as u64, finds_holes && sys::is_zero(page));
        match stretches.last_mut() {
            Some(last) if (last.extent.end(), last.is_hole) == (offset, is_hole) => {
                last.extent.length += length;
            }
            _ => stretches.push(Stretch { extent: Extent::new(offset, length), is_hole }),
        }
        (bytes, offset) = (rest, offset + length);
    }
}

pub(crate) struct Sink<'a> {
    job: &'a Job<'a>,
    pub(super) file: &'a File<'a>,
    pub(super) counts: &'a FileCounts<'a>,
    /// It is all hole, so a hole needs no work.
    pub(super) is_blank: bool,
    wants_direct: bool,
    takes_direct: OnceLock<bool>,
    can_punch: AtomicBool,
    /// Where the last range that was allocated ahead of its writes ends.
    allocated_to: Counter,
    writeback: Option<Writeback<'a>>,
    /// Direct writes share this, and any other change takes it alone: a page that is dirtied while
    /// a direct write covers part of its folio makes the kernel fail the file's next `fsync`.
    order: RwLock<()>,
    /// Held for all the writes of one window, where sleeping beats waiting in the kernel.
    gate: SleepingLock,
    sizer: IoSizer,
}

impl<'a> Sink<'a> {
    pub(crate) fn new(
        job: &'a Job<'a>,
        file: &'a File<'a>,
        counts: &'a FileCounts<'a>,
        is_blank: bool,
        durable: bool,
    ) -> Self {
        let bypasses = job.cache == Cache::Bypass;
        let is_bounded = durable || bypasses || job.control.rate_limit().is_some();
        Self {
            job,
            file,
            counts,
            is_blank,
            wants_direct: bypasses || durable && job.cache == Cache::Auto,
            takes_direct: OnceLock::new(),
            can_punch: true.into(),
            allocated_to: Counter::default(),
            writeback: (is_bounded && !file.kind().is_in_memory())
                .then(|| Writeback::new(file, bypasses)),
            order: RwLock::new(()),
            gate: SleepingLock::default(),
            sizer: IoSizer::new(file),
        }
    }

    /// Whether a write may wait for a device or a server.
    pub(super) fn waits(&self) -> bool {
        self.writeback.is_some() || self.file.kind().is_remote()
    }

    /// Gets ready for data that is certain to fill a range, where that makes writing it faster.
    pub(super) fn expect(&self, extent: Extent) {
        if self.allocate(extent) {
            self.allocated_to.raise_to(extent.end());
        }
    }

    /// Says whether that was worth a try. If it fails, the write says why.
    fn allocate(&self, extent: Extent) -> bool {
        let pays = self.is_blank && self.file.kind() == Kind::Ext4 && !self.wants_direct;
        let allocate = || sys::allocate(self.file.fd(), extent.offset, extent.length);
        (pays && extent.length >= WORTH_ALLOCATING).then(allocate).is_some()
    }

    /// Makes a range a hole. Gives `false` if it cannot, and zeros must be written.
    pub(crate) fn clear(&self, extent: Extent) -> Result<bool> {
        if self.is_blank || extent.length == 0 {
            return Ok(true);
        } else if !self.can_punch.load(Ordering::Relaxed) {
            return Ok(false);
        }
        let is_punched = self.alone(|| punch(&self.job.control, self.file, extent))?;
        self.can_punch.store(is_punched, Ordering::Relaxed);
        Ok(is_punched)
    }

    /// Changes the file other than by a direct write.
    pub(super) fn alone<T>(&self, change: impl FnOnce() -> T) -> T {
        let _guard =
            self.wants_direct.then(|| self.order.write().unwrap_or_else(PoisonError::into_inner));
        change()
    }

    /// Writes stretches from a buffer that starts at `origin`. Gives the bytes that were dirtied.
    pub(super) fn put(&self, buffer: &[u8], origin: u64, stretches: &[Stretch]) -> Result<u64> {
        let mut dirtied = 0;
        for &Stretch { extent, is_hole } in stretches {
            if is_hole && self.clear(extent)? {
                self.counts.zeros.add(extent.length);
                continue;
            }
            if extent.end() > self.allocated_to.get() {
                self.allocate(extent);
            }
            let bytes = &buffer[(extent.offset - origin) as usize..][..extent.length as usize];
            dirtied += self.write(bytes, extent.offset)?;
            self.job.control.counts.writes.add(1);
        }
        Ok(dirtied)
    }

    /// As `put`, for one of several workers.
    ///
    /// Cached writes take turns at the file's lock, and the kernel spins while it waits. That hands
    /// over soonest, but it slows a holder that makes many short writes, and it spends a CPU quota.
    pub(super) fn put_among_workers(
        &self,
        buffer: &[u8],
        origin: u64,
        stretches: &[Stretch],
    ) -> Result<u64> {
        let is_cached = !self.wants_direct && self.file.kind().is_believed();
        let sleeps = is_cached && (stretches.len() > FEW_WRITES || self.job.workers.is_crowded());
        let _guard = sleeps.then(|| self.gate.enter(&self.job.control)).transpose()?;
        self.put(buffer, origin, stretches)
    }

    fn write(&self, mut bytes: &[u8], mut offset: u64) -> Result<u64> {
        let (file, mut dirtied) = (self.file, 0);
        let is_direct = bytes.len() >= WORTH_DIRECT && self.goes_direct();
        while !bytes.is_empty() {
            self.job.control.checkpoint()?;
            let (head, pages) =
                ((offset.wrapping_neg() % PAGE) as usize, bytes.len() / PAGE as usize);
            let is_aligned =
                head == 0 && pages > 0 && bytes.as_ptr().addr().is_multiple_of(PAGE as usize);
            let direct = (is_direct && is_aligned).then(|| file.direct()).flatten();
            let call = |fd, wanted| {
                self.sizer.measure(wanted, |it| sys::write_at(fd, &bytes[..it], offset))
            };
            let written = match direct {
                Some(fd) => {
                    let _shared = self.order.read().unwrap_or_else(PoisonError::into_inner);
                    call(fd, pages * PAGE as usize)
                }
                None if is_direct && head > 0 => {
                    self.alone(|| call(file.fd(), head.min(bytes.len())))
                }
                None => self.alone(|| call(file.fd(), bytes.len())),
            };
            let count = match written {
                Ok(count @ 1..) => count,
                Err(errno) if sys::is_full(errno) => {
                    return Err(file.name.failed(Op::Write, errno));
                }
                _ if direct.is_some() => {
                    file.give_up_direct();
                    0
                }
                other => return Err(file.name.failed(Op::Write, other.err().unwrap_or(Errno::IO))),
            };
            self.job.control.counts.written.add(count as u64);
            dirtied += if direct.is_some() { 0 } else { count as u64 };
            (bytes, offset) = (&bytes[count..], offset + count as u64);
        }
        Ok(dirtied)
    }

    fn goes_direct(&self) -> bool {
        let file = self.file;
        let suits = || file.kind().is_disk() && !file.filesystem.may_compress(&file.status);
        self.wants_direct && *self.takes_direct.get_or_init(suits)
    }

    /// Accounts for the pages that were dirtied within a range.
    pub(super) fn dirtied(&self, range: Extent, bytes: u64) -> Result<()> {
        match &self.writeback {
            Some(writeback) if bytes > 0 => writeback.send(range, bytes),
            _ => Ok(()),
        }
    }

    /// As `dirtied`, for a small file. Many of those reach the disk sooner together.
    pub(super) fn dirtied_little(&self, range: Extent, bytes: u64) -> Result<()> {
        let is_urgent = self.job.cache == Cache::Bypass || self.job.control.rate_limit().is_some();
        if self.writeback.is_some()
            && (is_urgent || self.job.dirty.add(bytes) > DIRTY_IN_SMALL_FILES)
        {
            self.dirtied(range, bytes)?;
        }
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<()> {
        let (FileCounts { holes, zeros, .. }, file) = (self.counts, self.file);
        // Some filesystems, such as vfat, have no holes, and fill whatever is skipped.
        let is_filled = || file.status_now().is_ok_and(|it| it.allocated >= it.length);
        if holes.get() + zeros.get() > 0 && !file.kind().has_true_sizes() && is_filled() {
            holes.set(0);
            zeros.set(0);
        }
        self.writeback.as_ref().map_or(Ok(()), Writeback::finish)
    }
}
