//! The map that FIEMAP gives.

use std::iter::Peekable;
use std::vec;

use crate::file::{File, Kind};
use crate::range::Extent;
use crate::sys::{self, DiskExtent, Errno};

/// A file's extents on the disk, in order, fetched a batch at a time.
pub(super) struct Disk {
    batch: Peekable<vec::IntoIter<DiskExtent>>,
    fetched_to: u64,
    end: u64,
    sync: bool,
}

impl Disk {
    /// Unless `sync` is on, data that was written lately may be missing or shown as unwritten.
    pub(super) fn new(start: u64, end: u64, sync: bool) -> Self {
        Self { batch: Vec::new().into_iter().peekable(), fetched_to: start, end, sync }
    }

    fn peek(&mut self, file: &File<'_>) -> sys::Result<Option<DiskExtent>> {
        let from = self.fetched_to;
        if self.batch.peek().is_none() && from < self.end {
            let mut batch = sys::disk_extents(file.fd(), from, self.end - from, self.sync)?;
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

/// Whether every block of the file is known to be written and to be its own, so that rewriting any
/// part of it takes no more space, and leaves its map as it is.
pub(crate) fn owns_every_block(file: &File<'_>, sync: bool, stop: &dyn Fn() -> bool) -> bool {
    let length = file.status.length;
    match file.kind() {
        Kind::Tmpfs => file.status.allocated >= length,
        Kind::Ext4 | Kind::Xfs | Kind::Btrfs | Kind::Overlay => {
            let (mut disk, mut at) = (Disk::new(0, length, sync), 0);
            while let (false, Ok(Some(extent))) = (stop(), disk.next(file)) {
                if extent.offset > at || extent.is_shared() || extent.is_unwritten() {
                    break;
                }
                at += extent.length;
            }
            at == length
        }
        _ => false,
    }
}
