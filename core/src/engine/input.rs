//! One file that a transfer reads, and the way in which it is read.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::{Op, Result};
use crate::file::{File, IoSizer};
use crate::plan::Piece;
use crate::sys::{self, Advice};
use crate::values::{Cache, Extent, PAGE};
use crate::workers::{Job, WINDOW};

/// For less than this, the kernel's readahead does as well as direct reads.
const WORTH_DIRECT: u64 = 4 << 20;

pub(crate) struct Input<'a> {
    pub file: &'a File<'a>,
    /// Pages of zeros become holes.
    pub skips_zeros: bool,
    /// It is the base of a merge, so the gaps between its pieces hold data too.
    pub is_base: bool,
    /// A second descriptor may be opened for direct reads.
    pub may_reopen: bool,
    /// It may be cut meanwhile. What is gone then reads as zeros.
    pub may_shrink: bool,
    /// The lowest offset at which a read has found it to end.
    end: AtomicU64,
    sizer: IoSizer,
}

/// How a window's part of an input is read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Route {
    Cache,
    /// Through the cache, for want of direct I/O, and dropped from it if it was not there.
    CacheAndDrop,
    Direct,
}

impl<'a> Input<'a> {
    pub(crate) fn new(file: &'a File<'a>) -> Self {
        Self {
            file,
            skips_zeros: false,
            is_base: false,
            may_reopen: true,
            may_shrink: false,
            end: u64::MAX.into(),
            sizer: IoSizer::new(file),
        }
    }

    /// Where it has been seen to end, or the largest offset if it has not.
    pub(crate) fn end(&self) -> u64 {
        self.end.load(Relaxed)
    }

    pub(super) fn route(&self, cache: Cache, pieces: &[Piece]) -> Route {
        let (file, bypasses) = (self.file, cache == Cache::Bypass);
        let is_small = file.status.length < WORTH_DIRECT;
        if cache == Cache::Keep || file.capabilities.is_in_memory || is_small && !bypasses {
            return Route::Cache;
        }
        let is_cached = |near: &[Piece]| {
            let (start, end) =
                (near[0].range.source_offset, near[near.len() - 1].range.source_end());
            let wanted: u64 = near.iter().map(|piece| piece.range.length).sum();
            match file.cached_bytes(Extent::between(start, end)) {
                Some(bytes) => bytes >= if bypasses { wanted } else { wanted.div_ceil(2) },
                None => !bypasses && sys::is_cached(file.fd(), start).unwrap_or(true),
            }
        };
        // Pieces that land together may come from anywhere. Those from one place are a sample.
        let are_near = |a: &Piece, b: &Piece| {
            let [from, next] = [a, b].map(|it| it.range.source_offset);
            a.range.source_end() <= next && from / WINDOW == next / WINDOW
        };
        let is_cached =
            pieces.chunk_by(are_near).take(if bypasses { usize::MAX } else { 1 }).all(is_cached);
        match () {
            () if is_cached => Route::Cache,
            () if self.may_reopen && file.direct().is_some() => Route::Direct,
            () if bypasses => Route::CacheAndDrop,
            () => Route::Cache,
        }
    }
}

/// Reads all of `source` to the start of `buffer`. A direct read may fill the rest of it too.
pub(super) fn read(
    job: &Job<'_>,
    input: &Input<'_>,
    route: Route,
    source: Extent,
    buffer: &mut [u8],
) -> Result<()> {
    let (file, needed) = (input.file, source.length as usize);
    let (mut done, mut is_direct) = (0, route == Route::Direct);
    job.control.counts.base_reads.add(input.is_base.into());
    // btrfs turns a direct read into a cached one if the data is compressed, or if the buffer has
    // never been touched.
    let may_fall_back = is_direct && file.capabilities.may_cache_direct_io;
    if may_fall_back {
        buffer.iter_mut().step_by(PAGE as usize).for_each(|byte| *byte = 0);
    }
    let may_drop =
        route == Route::CacheAndDrop || may_fall_back && job.control.cache == Cache::Bypass;
    if may_drop {
        // What is read ahead would look like another program's pages, and be left there.
        let own =
            [file.is_private().then(|| file.fd()), is_direct.then(|| file.direct()).flatten()];
        own.into_iter().flatten().for_each(|fd| sys::advise(fd, 0, 0, Advice::Random));
    }
    let drops_pages = may_drop && file.is_uncached(source);
    while done < needed {
        job.control.checkpoint()?;
        let offset = source.offset + done as u64;
        let direct = (is_direct && offset.is_multiple_of(PAGE)).then(|| file.direct()).flatten();
        let rest = if direct.is_some() { &mut buffer[done..] } else { &mut buffer[done..needed] };
        let fd = direct.unwrap_or(file.fd());
        match input
            .sizer
            .measure(rest.len(), |length| sys::read_at(fd, &mut rest[..length], offset))
        {
            Ok(count @ 1..) => done += count,
            // Whatever went wrong, the plain way has the last word.
            _ if direct.is_some() => {
                file.give_up_direct();
                is_direct = false;
            }
            Ok(_) if input.may_shrink => {
                input.end.fetch_min(offset, Relaxed);
                buffer[done..needed].fill(0);
                break;
            }
            Ok(_) => return Err(file.ended_early(offset)),
            Err(errno) => return Err(file.name.failed(Op::Read, errno)),
        }
    }
    if drops_pages {
        sys::advise(file.fd(), source.offset, source.length, Advice::DontNeed);
    }
    Ok(())
}
