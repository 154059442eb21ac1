//! Where two files have the same blocks, and so the same bytes.

use std::iter;

use super::fiemap::Fiemap;
use crate::control::Control;
use crate::file::File;
use crate::sys;
use crate::values::{Extent, PAGE};

/// Files that share nothing in this many extents are taken for unrelated, and are not synced.
const FIRST_EXTENTS: usize = 1024;

/// Two files of one filesystem that have blocks in common (`clones-xfs`).
#[derive(Clone, Copy)]
pub(crate) struct Clones<'a>([&'a File<'a>; 2]);

impl<'a> Clones<'a> {
    pub(crate) fn find(files: [&'a File<'a>; 2]) -> Option<Self> {
        let ([a, b], this) = (files.map(|it| it.status), Self(files));
        // Two filesystems that were made from one image have the same UUID and the same addresses.
        // Each subvolume of btrfs has a device number of its own.
        let are_together =
            a.identity.device == b.identity.device || a.mount.is_some() && a.mount == b.mount;
        let are_related = are_together
            && files.iter().all(|it| it.capabilities.has_true_addresses)
            && this.overlaps(false).take(FIRST_EXTENTS).any(|it| it.is_some())
            && files.iter().all(|it| sys::is_realtime(it.fd()) == Ok(false));
        // A dirty page still shows the block that it is going to replace. Before Linux 6.1, one sync
        // only starts the compression of such a page on btrfs, so it takes this one and the next.
        let sync = |file: &&File<'_>| sys::disk_extents::<1>(file.fd(), 0, 1, true).is_ok();
        (are_related && files.iter().all(sync)).then_some(this)
    }

    /// The whole pages that are certain to be equal, in order. An error or a cancel ends the list early.
    pub(crate) fn same_pages(self, control: &Control<'_>) -> impl Iterator<Item = Extent> {
        self.overlaps(true).take_while(|_| control.checkpoint().is_ok()).flatten()
    }

    /// For each pair of extents that are compared, the pages that they share.
    fn overlaps(self, sync: bool) -> impl Iterator<Item = Option<Extent>> {
        let end = self.0[0].status.length.min(self.0[1].status.length);
        let [mut first, mut second] = self.0.map(|file| {
            let mut disk = Fiemap::new(0, end, sync);
            iter::from_fn(move || disk.next(file).ok()?).fuse().peekable()
        });
        iter::from_fn(move || {
            let (a, b) = (*first.peek()?, *second.peek()?);
            let ends = [a, b].map(|it| it.offset + it.length);
            _ = if ends[0] <= ends[1] { first.next() } else { second.next() };
            let start = a.offset.max(b.offset).next_multiple_of(PAGE);
            let end = ends[0].min(ends[1]) / PAGE * PAGE;
            let is_same = a.shift_if_shared().is_some_and(|it| b.shift_if_shared() == Some(it));
            Some((is_same && start < end).then(|| Extent::between(start, end)))
        })
    }
}
