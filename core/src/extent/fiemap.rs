//! The map that FIEMAP gives.

use std::iter::Peekable;
use std::vec;

use crate::control::Control;
use crate::file::{File, Rewrites, overlay_layers};
use crate::sys::{self, DiskExtent, Errno, SeekFrom};
use crate::values::{Extent, PAGE};

/// A file's extents on the disk, in order, fetched a batch at a time.
pub(super) struct Fiemap {
    batch: Peekable<vec::IntoIter<DiskExtent>>,
    /// Where the next batch begins. Every extent so far ends at or before it.
    fetched_to: u64,
    end: u64,
    sync: bool,
    /// One batch has been fetched, and was not all.
    is_long: bool,
}

impl Fiemap {
    /// Unless `sync` is on, data that was written lately may be missing or shown as unwritten.
    pub(super) fn new(start: u64, end: u64, sync: bool) -> Self {
        Self {
            batch: Vec::new().into_iter().peekable(),
            fetched_to: start,
            end,
            sync,
            is_long: false,
        }
    }

    fn peek(&mut self, file: &File<'_>) -> sys::Result<Option<DiskExtent>> {
        let from = self.fetched_to;
        if self.batch.peek().is_none() && from < self.end {
            // Many lists are short or empty, and a large request takes time to clear.
            let fetch = match std::mem::replace(&mut self.is_long, true) {
                true => sys::disk_extents::<1024>,
                false => sys::disk_extents::<8>,
            };
            let mut batch = fetch(file.fd(), from, self.end - from, self.sync)?;
            let is_final = batch.last().is_none_or(DiskExtent::is_last);
            // Only the extents at the two ends may stick out of the range that was asked for.
            batch.retain(|it| it.offset < self.end && it.offset.saturating_add(it.length) > from);
            for extent in &mut batch {
                let end = extent.offset.saturating_add(extent.length).min(self.end);
                extent.offset = extent.offset.max(from);
                if extent.offset < self.fetched_to {
                    return Err(Errno::IO);
                }
                (extent.length, self.fetched_to) = (end - extent.offset, end);
            }
            if is_final || batch.is_empty() {
                self.fetched_to = self.end;
            }
            self.batch = batch.into_iter().peekable();
        }
        Ok(self.batch.peek().copied())
    }

    pub(super) fn next(&mut self, file: &File<'_>) -> sys::Result<Option<DiskExtent>> {
        self.peek(file)?;
        Ok(self.batch.next())
    }

    /// The next unbroken stretch of written extents. `EBUSY` means that the file is being written.
    pub(super) fn next_run(&mut self, file: &File<'_>) -> sys::Result<Option<Extent>> {
        let mut run: Option<Extent> = None;
        while let Some(extent) = self.peek(file)? {
            match &mut run {
                _ if extent.is_pending() => return Err(Errno::BUSY),
                Some(run) if run.end() < extent.offset => break,
                _ if extent.is_unwritten() => {}
                Some(run) => run.length += extent.length,
                None => run = Some(Extent::new(extent.offset, extent.length)),
            }
            self.batch.next();
        }
        Ok(run)
    }
}

/// The written blocks within a range of a file, with its dirty pages written out first.
pub(crate) struct WrittenRuns<'a>(&'a File<'a>, Fiemap);

impl<'a> WrittenRuns<'a> {
    pub(crate) fn within(file: &'a File<'a>, range: Extent) -> Self {
        Self(file, Fiemap::new(range.offset, range.end(), true))
    }
}

impl Iterator for WrittenRuns<'_> {
    type Item = sys::Result<Extent>;

    fn next(&mut self) -> Option<Self::Item> {
        self.1.next_run(self.0).transpose()
    }
}

/// Where the first written block within a range is, if FIEMAP shows one.
pub(super) fn first_written(file: &File<'_>, range: Extent) -> Option<u64> {
    let mut disk = Fiemap::new(range.offset, range.end(), false);
    let mut extents = std::iter::from_fn(|| disk.next(file).ok()?);
    extents.find(|it| !it.is_unwritten() && !it.is_pending()).map(|it| it.offset)
}

/// Whether extents that all pass the test cover the file. `None` if there is no FIEMAP.
fn every_block(
    file: &File<'_>,
    sync: bool,
    control: &Control<'_>,
    passes: impl Fn(&DiskExtent) -> bool,
) -> Option<bool> {
    let (mut disk, mut at) = (Fiemap::new(0, file.status.length, sync), 0);
    while let Some(extent) = disk.next(file).ok()? {
        if extent.offset > at || !passes(&extent) || control.checkpoint().is_err() {
            break;
        }
        at += extent.length;
    }
    Some(at == file.status.length)
}

/// The bytes in a file's extents, if it is plain without a sync that all of them were written.
pub(super) fn evident_bytes(file: &File<'_>, control: &Control<'_>) -> Option<u64> {
    let (mut disk, mut bytes) = (Fiemap::new(0, file.status.length, false), 0);
    while let Some(extent) = disk.next(file).ok()? {
        control.checkpoint().ok()?;
        if extent.is_unwritten() || extent.is_pending() && file.capabilities.keeps_spare_blocks {
            return None;
        }
        bytes += extent.length;
    }
    Some(bytes)
}

/// Whether seeks show a hole in the file.
pub(crate) fn shows_hole(file: &File<'_>) -> bool {
    file.seek(SeekFrom::Hole(0)).is_ok_and(|hole| hole < file.status.length)
}

/// Gives `false` only for a file that has no hole. It does not make the kernel write the file out.
pub(crate) fn may_have_holes(file: &File<'_>, control: &Control<'_>) -> bool {
    // On XFS, seeks call a cached hole data, and so does FIEMAP until spare blocks are placed.
    let is_data = |extent: &DiskExtent| !extent.is_unwritten() && !extent.is_pending();
    let by_fiemap = || {
        file.capabilities.keeps_spare_blocks.then(|| every_block(file, false, control, is_data))?
    };
    file.status.allocated < file.status.length
        || by_fiemap().map_or_else(|| shows_hole(file), |is_dense| !is_dense)
}

/// Whether btrfs has blocks without data in a file whose seeks show no hole. A clone of a
/// preallocated file is such a one. Looking takes as long as the file has extents.
pub(crate) fn hides_unwritten_blocks(file: &File<'_>, control: &Control<'_>) -> bool {
    let is_written = |extent: &DiskExtent| !extent.is_unwritten();
    file.capabilities.hides_unwritten_blocks
        && every_block(file, false, control, is_written) == Some(false)
}

/// How much of a file has blocks.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Allocation {
    /// All of it, and they hold data.
    Written,
    /// All of it, but some were only preallocated.
    Reserved,
    /// It has holes, or is compressed.
    Partial,
}

impl Allocation {
    pub(crate) fn of(file: &File<'_>, control: &Control<'_>) -> Self {
        let every_block = |passes: fn(&DiskExtent) -> bool| {
            file.capabilities.has_true_sizes.then(|| every_block(file, false, control, passes))?
        };
        if file.status.allocated < file.status.length {
            Self::Partial
        } else if file.status.length <= PAGE
            || every_block(|it| !it.is_unwritten()).unwrap_or_else(|| !shows_hole(file))
        {
            Self::Written
        // The file's blocks may also be its index, or lie past its end.
        } else if every_block(|_| true).unwrap_or(file.capabilities.has_true_sizes) {
            Self::Reserved
        } else {
            Self::Partial
        }
    }
}

/// Whether every block of the file is known to be written and to be its own, so that rewriting any
/// part of it takes no more space, and leaves its map as it is.
pub(crate) fn owns_every_block(file: &File<'_>, sync: bool, control: &Control<'_>) -> bool {
    let is_own = |extent: &DiskExtent| !extent.is_shared() && !extent.is_unwritten();
    // btrfs writes elsewhere, and frees an old extent only once all of it has been replaced.
    let is_in_place = |rewrites| match rewrites {
        Rewrites::InPlaceByFlag => sys::is_nodatacow(file.fd()),
        rewrites => rewrites == Rewrites::InPlace,
    };
    let writes_in_place = match file.capabilities.rewrites {
        Rewrites::InPlace if file.capabilities.is_in_memory => {
            return file.status.allocated >= file.status.length;
        }
        Rewrites::ByLayers => (overlay_layers(&file.status).iter())
            .all(|layer| layer.is_some_and(|it| !it.is_in_memory && is_in_place(it.rewrites))),
        rewrites => is_in_place(rewrites),
    };
    writes_in_place && every_block(file, sync, control, is_own) == Some(true)
}
