//! What every source can do.

use std::sync::Arc;

use super::AwaitedPage;
use crate::control::Control;
use crate::error::{ErrorKind, Name, Op, Result};
use crate::extent::{CopyMap, DiffMap};
use crate::file::{File, ended_early};
use crate::format::Checks;
use crate::metadata::Access;
use crate::plan::Piece;
use crate::sys::Identity;
use crate::values::{Cache, Extent, Holes, Range};
use crate::workers::Load;

pub(crate) type SharedSource<'a> = Arc<dyn Source + 'a>;

/// How a window's part of a source is read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Route {
    Plain,
    /// Through the page cache, for want of direct I/O, and dropped from it if it was not there.
    CacheAndDrop,
    /// As that, for parts of which none is cached. All are asked for before the first is read (`large-host`).
    FetchAndDrop,
    /// Past the page cache, in whole pages.
    Direct,
}

/// Bytes that can be read at an offset. The first three methods are all that a source needs.
pub(crate) trait Source: Send + Sync {
    fn name(&self) -> Name<'_>;

    fn length(&self) -> u64;

    /// Reads once, as `pread` does. It gives 0 only at the end.
    fn read_at(&self, control: &Control<'_>, buffer: &mut [u8], offset: u64) -> Result<usize>;

    /// Exactly where it has data, if it knows that itself. Each range keeps its offset.
    fn runs(&self) -> Option<&[Range]> {
        None
    }

    /// What it knows of the memory beneath it, if it is a diff with a seal or in an archive.
    fn checks(&self) -> Option<&Checks> {
        None
    }

    /// The regular file that has these bytes at these offsets. Its filesystem may clone them.
    fn file(&self) -> Option<&File<'_>> {
        None
    }

    /// It must be read from front to back, on the job's own thread.
    fn is_forward(&self) -> bool {
        false
    }

    /// Its bytes come from the caller's ranged source, and each read of that is a round trip.
    fn is_ranged(&self) -> bool {
        false
    }

    /// What holds up the workers once a read of it has had to wait.
    fn waiting_load(&self) -> Load {
        Load::Waiting
    }

    /// Who may read it.
    fn access(&self) -> Access {
        Access { mode: 0o600, group: None }
    }

    /// The file in which it lies. The job must not replace that.
    fn identity(&self) -> Option<Identity> {
        None
    }

    /// Fails unless all that it has given was right, and is still so.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Is told of sorted stretches that are read soon.
    fn prefetch(&self, _control: &Control<'_>, _parts: &[Extent]) -> Result<()> {
        Ok(())
    }

    /// Reads a stretch into its own cache, if it has one.
    fn load(&self, _control: &Control<'_>, _part: Extent) -> Result<()> {
        Ok(())
    }

    /// Takes on a check of one of its pages for when that is read, if reading it now costs too much.
    fn defer(&self, _page: &AwaitedPage) -> bool {
        false
    }

    fn route(&self, _cache: Cache, _pieces: &[Piece]) -> Route {
        Route::Plain
    }

    /// Reads a stretch to the start of `buffer`, and gives less only if the source ends first. By
    /// the direct route it may fill the rest of the buffer too.
    fn fill(
        &self,
        control: &Control<'_>,
        _: Route,
        part: Extent,
        buffer: &mut [u8],
    ) -> Result<u64> {
        let mut done = 0;
        while done < part.length {
            control.checkpoint()?;
            let rest = &mut buffer[done as usize..part.length as usize];
            let count @ 1.. = self.read_at(control, rest, part.offset + done)? else { break };
            done += count as u64;
        }
        Ok(done)
    }
}

impl dyn Source + '_ {
    /// The file whose filesystem knows where it has data.
    pub(crate) fn mapped_file(&self) -> Option<&File<'_>> {
        self.file().filter(|_| self.runs().is_none())
    }

    /// Where it may have data, if it is taken for an image.
    pub(crate) fn map<'a>(&'a self, holes: Holes, control: &'a Control<'a>) -> CopyMap<'a> {
        match self.mapped_file() {
            Some(file) => CopyMap::of_file(file, holes, control),
            None => CopyMap::listed(self.runs(), self.length(), control),
        }
    }

    /// Its runs within a stretch, if it is taken for a diff.
    pub(crate) fn diff_map(&self, within: Extent, control: &Control<'_>) -> Result<DiffMap> {
        match self.mapped_file() {
            Some(file) => DiffMap::of_diff(file, within, control),
            None => Ok(DiffMap::listed(self.runs(), within)),
        }
    }

    /// About how much data it has.
    pub(crate) fn allocated(&self) -> u64 {
        let listed =
            || self.runs().map_or(self.length(), |all| all.iter().map(|it| it.length).sum());
        self.mapped_file().map_or_else(listed, |file| file.status.allocated)
    }

    pub(crate) fn is_remote(&self) -> bool {
        self.file().is_some_and(|file| file.capabilities.is_remote)
    }

    /// Whether reading it may not end at its length, as with the files of `/proc`.
    pub(crate) fn has_false_size(&self) -> bool {
        self.file().is_some_and(File::has_false_size)
    }

    pub(crate) fn require_true_size(&self, op: Op) -> Result<()> {
        let cause =
            "its size is not that of its content, as with the files of /proc; copy it first";
        match self.has_false_size() {
            true => Err(self.name().refused(op, ErrorKind::Unsupported, cause)),
            false => Ok(()),
        }
    }

    /// Whether it has the image mark.
    pub(crate) fn is_marked(&self) -> Result<bool> {
        self.file().map_or(Ok(false), File::is_marked)
    }

    pub(crate) fn read_exactly(
        &self,
        control: &Control<'_>,
        mut buffer: &mut [u8],
        mut offset: u64,
    ) -> Result<()> {
        while !buffer.is_empty() {
            match self.read_at(control, buffer, offset)? {
                0 => return Err(ended_early(self.name(), self.length(), offset)),
                count => (buffer, offset) = (&mut buffer[count..], offset + count as u64),
            }
        }
        Ok(())
    }
}
