//! What the page cache holds of a file.

use super::File;
use crate::error::{Context, Op, Result};
use crate::sys::{self, Advice, Errno};
use crate::values::{Cache, Extent, PAGE};

/// The largest unit in which the kernel caches a file. One is dropped only if all of it is named.
const LARGEST_FOLIO: u64 = 2 << 20;

impl File<'_> {
    /// How many bytes of a range are cached, where the kernel tells.
    pub(crate) fn cached_bytes(&self, range: Extent) -> Option<u64> {
        // An overlay's own inode has no pages: they are those of the file below it.
        let ask = || sys::cached_bytes(self.fd(), range.offset, range.length).ok();
        (!self.capabilities.borrows_pages).then(ask)?
    }

    /// Whether a range has been seen to be out of the cache, so that dropping it after a read
    /// evicts nothing of another program's.
    pub(crate) fn is_uncached(&self, range: Extent) -> bool {
        let misses = |offset| sys::is_cached(self.fd(), offset) == Ok(false);
        let samples = [0, range.length / 2, range.length.saturating_sub(1)];
        match self.cached_bytes(range) {
            Some(bytes) => bytes == 0,
            None => samples.into_iter().all(|at| misses(range.offset + at)),
        }
    }

    /// Whether btrfs has compressed most of its first extents. It reads those through the cache,
    /// even for a direct read.
    pub(crate) fn is_compressed(&self) -> bool {
        let sample = || {
            let first = sys::disk_extents::<32>(self.fd(), 0, self.status.length, false);
            let (compressed, plain) =
                first.into_iter().flatten().partition(|it| it.is_compressed());
            let bytes = |all: Vec<sys::DiskExtent>| all.iter().map(|it| it.length).sum::<u64>();
            bytes(compressed) > bytes(plain)
        };
        self.capabilities.may_cache_direct_io && *self.is_compressed.get_or_init(sample)
    }

    /// Has the kernel begin to read these ranges into the cache.
    pub(crate) fn fetch(&self, ranges: impl Iterator<Item = Extent>) {
        ranges.for_each(|it| sys::advise(self.fd(), it.offset, it.length, Advice::WillNeed));
    }

    /// One read of a file that is read from front to back, and so need not be able to seek.
    pub(crate) fn read_next(&self, cache: Cache, buffer: &mut [u8], offset: u64) -> Result<usize> {
        let count = match cache {
            Cache::Bypass => self.read_past_cache(buffer, offset),
            _ => sys::read_at(self.fd(), buffer, offset),
        };
        let count = if count == Err(Errno::SPIPE) { sys::read(self.fd(), buffer) } else { count };
        count.during(Op::Read, self.name)
    }

    /// Reads once through the cache, and leaves nothing there that was not there before.
    fn read_past_cache(&self, buffer: &mut [u8], offset: u64) -> sys::Result<usize> {
        if self.is_private() {
            // What is read ahead would look like another program's pages, and be left there.
            sys::advise(self.fd(), 0, 0, Advice::Random);
        }
        let wanted = self.status.length.saturating_sub(offset).min(buffer.len() as u64);
        let drops_pages = wanted > 0 && self.is_uncached(Extent::new(offset, wanted));
        let count = sys::read_at(self.fd(), buffer, offset)?;
        if drops_pages && count > 0 {
            let (start, end) =
                (offset / PAGE * PAGE, (offset + count as u64).next_multiple_of(PAGE));
            sys::advise(self.fd(), start, end - start, Advice::DontNeed);
        }
        Ok(count)
    }

    /// Drops the clean pages of a range from the cache, with the rest of their folios.
    pub(crate) fn drop_folios(&self, range: Extent) {
        let start = range.offset / LARGEST_FOLIO * LARGEST_FOLIO;
        let length = range.end().next_multiple_of(LARGEST_FOLIO) - start;
        sys::advise(self.fd(), start, length, Advice::DontNeed);
    }

    /// Sees to it that writing within these sorted ranges makes data of no other byte.
    ///
    /// Before Linux 6.6, XFS writes all of a cached folio if one page of it is dirty. Where that
    /// covers a hole that has spare blocks, the hole becomes written zeros.
    pub(crate) fn shield_holes(&self, ranges: impl Iterator<Item = Extent>) -> Result<()> {
        if self.capabilities.keeps_spare_blocks {
            sys::sync_data(self.fd()).during(Op::Sync, self.name)?;
            let mut dropped_to = 0;
            for range in ranges {
                if range.end() > dropped_to {
                    self.drop_folios(range);
                    dropped_to = range.end().next_multiple_of(LARGEST_FOLIO);
                }
            }
        }
        Ok(())
    }
}
