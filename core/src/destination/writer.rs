//! Writes bytes to one file, directly or through the page cache.

use std::os::fd::AsFd;
use std::sync::{OnceLock, PoisonError, RwLock};

use super::writeback::Writeback;
use crate::error::{Op, Result};
use crate::file::{File, IoSizer};
use crate::sys::{self, Errno};
use crate::values::{Cache, Extent, PAGE};
use crate::workers::Job;

/// A durable job writes directly (`image-durable`), but a shorter write than this would mostly wait
/// for its round trip (`tree-durable`).
const WORTH_DIRECT: usize = 256 << 10;

/// Up to here, a map, a sized file and a worker's buffer cost more than they save (`tree-warm`).
pub(crate) const SMALL_FILE: u64 = 512 << 10;

/// How much a job that bounds its dirty pages leaves to the kernel before it sends small files too
/// (`tree-durable`).
const DIRTY_IN_SMALL_FILES: u64 = 1 << 30;

/// Less than this is not worth asking whether the page cache has room for it (`page-cache`).
const MAY_OUTGROW_CACHE: u64 = 64 << 20;

pub(super) struct FileWriter<'a> {
    pub job: &'a Job<'a>,
    pub file: &'a File<'a>,
    /// The options, or the amount of data, call for direct writes.
    pub wants_direct: bool,
    /// Whether the file suits them. It is asked when that first matters.
    takes_direct: OnceLock<bool>,
    /// Present if the dirty pages are kept within bounds.
    writeback: Option<Writeback<'a>>,
    /// Direct writes share this, and any other change takes it alone: a page that is dirtied while
    /// a direct write covers part of its folio makes the kernel fail the file's next `fsync`.
    direct_writes: RwLock<()>,
    sizer: IoSizer,
}

impl<'a> FileWriter<'a> {
    /// About `data` bytes are going to be written.
    pub(super) fn new(job: &'a Job<'a>, file: &'a File<'a>, is_durable: bool, data: u64) -> Self {
        let (bypasses, chooses) =
            (job.control.cache == Cache::Bypass, job.control.cache == Cache::Auto);
        let is_bounded = is_durable || bypasses || job.control.rate_limit().is_some();
        let mut this = Self {
            job,
            file,
            wants_direct: bypasses || chooses && is_durable,
            takes_direct: OnceLock::new(),
            writeback: (is_bounded && !file.capabilities.is_in_memory)
                .then(|| Writeback::new(file)),
            direct_writes: RwLock::new(()),
            sizer: IoSizer::new(&file.capabilities),
        };
        // More data than may be dirty at once has to wait for the disk in any case. Through the
        // cache it would be no faster, and would push out the pages of other programs.
        let outgrows_cache =
            || data >= MAY_OUTGROW_CACHE && sys::dirty_limit().is_some_and(|limit| data > limit);
        this.wants_direct = this.wants_direct || chooses && outgrows_cache() && this.takes_direct();
        this
    }

    /// Whether a write may wait for a device or a server.
    pub(super) fn waits(&self) -> bool {
        self.writeback.is_some() || self.file.capabilities.is_remote || self.goes_direct()
    }

    /// Changes the file other than by a direct write.
    pub(super) fn alone<T>(&self, change: impl FnOnce() -> T) -> T {
        let _guard = self
            .wants_direct
            .then(|| self.direct_writes.write().unwrap_or_else(PoisonError::into_inner));
        change()
    }

    /// Gives the bytes that it has left dirty in the cache.
    pub(super) fn write(&self, mut bytes: &[u8], mut offset: u64) -> Result<u64> {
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
            let written = match &direct {
                Some(twin) => {
                    let _shared = self.direct_writes.read().unwrap_or_else(PoisonError::into_inner);
                    call(twin.as_fd(), pages * PAGE as usize)
                }
                None if is_direct && head > 0 => {
                    self.alone(|| call(file.fd(), head.min(bytes.len())))
                }
                None => self.alone(|| call(file.fd(), file.capabilities.one_write(bytes).len())),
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
            let may_linger =
                file.capabilities.may_cache_direct_io && self.job.control.cache == Cache::Bypass;
            dirtied += if direct.is_some() && !may_linger { 0 } else { count as u64 };
            (bytes, offset) = (&bytes[count..], offset + count as u64);
        }
        Ok(dirtied)
    }

    fn goes_direct(&self) -> bool {
        self.wants_direct && self.takes_direct()
    }

    fn takes_direct(&self) -> bool {
        let File { capabilities, status, .. } = self.file;
        *self
            .takes_direct
            .get_or_init(|| capabilities.takes_direct_writes && !capabilities.may_compress(status))
    }

    /// Accounts for the pages that were dirtied within a range. Those of many small files reach the
    /// disk sooner together, so they are left for the final sync.
    pub(super) fn dirtied(&self, range: Extent, bytes: u64) -> Result<()> {
        let Some(writeback) = self.writeback.as_ref().filter(|_| bytes > 0) else { return Ok(()) };
        let Job { control, dirty, .. } = self.job;
        let is_urgent = control.cache == Cache::Bypass || control.rate_limit().is_some();
        let can_wait =
            range.end() <= SMALL_FILE && !is_urgent && dirty.add(bytes) <= DIRTY_IN_SMALL_FILES;
        // These would have gone past the cache, were the file not compressed (`large-host`).
        let is_compressed = || self.file.capabilities.takes_direct_writes && !self.takes_direct();
        let drops_pages = || control.cache == Cache::Bypass || self.wants_direct && is_compressed();
        if can_wait { Ok(()) } else { writeback.send(range, bytes, drops_pages()) }
    }

    pub(super) fn finish(&self) -> Result<()> {
        self.file.close_direct();
        let bypasses = self.job.control.cache == Cache::Bypass;
        self.writeback.as_ref().filter(|_| bypasses).map_or(Ok(()), Writeback::drop_all)
    }
}
