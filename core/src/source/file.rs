//! A regular file as a source. It is read through the page cache, or directly.

use std::os::fd::AsFd;

use super::{Route, Source};
use crate::control::Control;
use crate::error::{Name, Op, Result};
use crate::file::File;
use crate::metadata::Access;
use crate::plan::Piece;
use crate::sys::{self, Advice, Identity};
use crate::values::{Cache, Extent, PAGE};
use crate::workers::WINDOW;

/// A cold file of this size or more is read directly, which `image-cold` shows to be twice as fast.
/// A smaller one is not worth a second descriptor.
const WORTH_DIRECT: u64 = 4 << 20;

impl Source for File<'_> {
    fn name(&self) -> Name<'_> {
        self.name
    }

    fn length(&self) -> u64 {
        self.status.length
    }

    fn read_at(&self, control: &Control<'_>, buffer: &mut [u8], offset: u64) -> Result<usize> {
        self.read_next(control.cache, buffer, offset)
    }

    fn file(&self) -> Option<&File<'_>> {
        Some(self)
    }

    fn access(&self) -> Access {
        Access::of(self)
    }

    fn identity(&self) -> Option<Identity> {
        Some(self.status.identity)
    }

    fn check(&self) -> Result<()> {
        self.check_unchanged()
    }

    fn prefetch(&self, control: &Control<'_>, parts: &[Extent]) -> Result<()> {
        if control.cache != Cache::Bypass && !self.capabilities.is_in_memory {
            self.fetch(parts.iter().copied());
        }
        Ok(())
    }

    fn route(&self, cache: Cache, pieces: &[Piece]) -> Route {
        let (bypasses, is_small) = (cache == Cache::Bypass, self.status.length < WORTH_DIRECT);
        if cache == Cache::Keep || self.capabilities.is_in_memory || is_small && !bypasses {
            return Route::Plain;
        }
        let is_cached = |near: &[Piece]| {
            let wanted: u64 = near.iter().map(|piece| piece.range.length).sum();
            match self.cached_bytes(Piece::reach(near)) {
                Some(bytes) => bytes >= if bypasses { wanted } else { wanted.div_ceil(2) },
                None => {
                    !bypasses
                        && sys::is_cached(self.fd(), Piece::reach(near).offset).unwrap_or(true)
                }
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
            () if is_cached => Route::Plain,
            () if self.is_compressed()
                && pieces.chunk_by(are_near).all(|it| self.is_uncached(Piece::reach(it))) =>
            {
                Route::FetchAndDrop
            }
            () if self.is_compressed() => Route::CacheAndDrop,
            () if self.direct().is_some() => Route::Direct,
            () if bypasses => Route::CacheAndDrop,
            () => Route::Plain,
        }
    }

    fn fill(
        &self,
        control: &Control<'_>,
        route: Route,
        part: Extent,
        buffer: &mut [u8],
    ) -> Result<u64> {
        let mut twin = (route == Route::Direct).then(|| self.direct()).flatten();
        // btrfs turns a direct read into a cached one if the data is compressed, or if the buffer
        // has never been touched.
        let may_fall_back = route == Route::Direct && self.capabilities.may_cache_direct_io;
        if may_fall_back {
            buffer.iter_mut().step_by(PAGE as usize).for_each(|byte| *byte = 0);
        }
        let may_drop = matches!(route, Route::CacheAndDrop | Route::FetchAndDrop)
            || may_fall_back && control.cache == Cache::Bypass;
        if may_drop {
            // What is read ahead would look like another program's pages, and be left there.
            let own = [self.is_private().then(|| self.fd()), twin.as_ref().map(AsFd::as_fd)];
            own.into_iter().flatten().for_each(|fd| sys::advise(fd, 0, 0, Advice::Random));
        }
        let drops_pages = route == Route::FetchAndDrop || may_drop && self.is_uncached(part);
        let (mut done, needed) = (0, part.length as usize);
        while done < needed {
            control.checkpoint()?;
            let offset = part.offset + done as u64;
            let direct = twin.as_ref().filter(|_| offset.is_multiple_of(PAGE)).map(AsFd::as_fd);
            let rest =
                if direct.is_some() { &mut buffer[done..] } else { &mut buffer[done..needed] };
            let (fd, wanted) = (direct.unwrap_or(self.fd()), rest.len());
            match self.read_sizer.measure(wanted, |it| sys::read_at(fd, &mut rest[..it], offset)) {
                Ok(count @ 1..) => done += count,
                // Whatever went wrong, the plain way has the last word.
                _ if direct.is_some() => {
                    self.give_up_direct();
                    twin = None;
                }
                Ok(_) => break,
                Err(errno) => return Err(self.name.failed(Op::Read, errno)),
            }
        }
        if drops_pages {
            sys::advise(self.fd(), part.offset, part.length, Advice::DontNeed);
        }
        Ok(done.min(needed) as u64)
    }
}
