//! The sums of a file's extents on the disk.

use super::fiemap::Fiemap;
use crate::control::Control;
use crate::error::{Op, Result};
use crate::file::{File, MapSource, overlay_layers};
use crate::sys;
use crate::values::{Extent, LONGEST_FILE};

#[derive(Clone, Copy, Default)]
pub(crate) struct DiskUse {
    pub shared: u64,
    pub unshared: u64,
    pub extents: u64,
}

impl DiskUse {
    /// `None` if the filesystem does not list extents. What a server lists are only runs of data.
    pub(crate) fn of(file: &File<'_>, control: &Control<'_>) -> Result<Option<Self>> {
        if file.capabilities.is_remote {
            return Ok(None);
        }
        // Blocks may lie past the file's end.
        let (mut disk, mut sums) = (Fiemap::new(0, LONGEST_FILE, true), Self::default());
        loop {
            control.checkpoint()?;
            let extent = match disk.next(file) {
                Ok(Some(extent)) => extent,
                Ok(None) => return Ok(Some(sums)),
                Err(errno) if sys::is_missing(errno) => return Ok(None),
                Err(errno) => return Err(file.name.failed(Op::Map, errno)),
            };
            let sum = if extent.is_shared() { &mut sums.shared } else { &mut sums.unshared };
            *sum += extent.length;
            sums.extents += 1;
            control.counts.done.raise_to(extent.offset.min(file.status.length));
        }
    }
}

/// Whether the space that a file's blocks take, and give back, follows from its extents. On btrfs
/// it does not: an extent may be compressed, and stays whole while any part of it is in use.
pub(crate) fn has_plain_extents(file: &File<'_>) -> bool {
    match file.capabilities.map_source {
        MapSource::Layers => {
            overlay_layers(&file.status).iter().all(|it| it.is_some_and(|it| it.has_plain_extents))
        }
        _ => file.capabilities.has_plain_extents,
    }
}

/// How much of these sorted runs another file has too, so that punching it frees nothing. `None` if
/// what a punch frees cannot be told. An overlay's lower layer keeps all of its file.
pub(crate) fn shared_bytes_within(
    file: &File<'_>,
    runs: &[Extent],
    control: &Control<'_>,
) -> Option<u64> {
    if runs.is_empty() || file.capabilities.map_source == MapSource::Seeks {
        return Some(0);
    }
    file.capabilities.has_plain_extents.then_some(())?;
    let (mut disk, mut shared) = (Fiemap::new(0, file.status.length, false), 0);
    while let Some(extent) = disk.next(file).ok()? {
        control.checkpoint().ok()?;
        let (start, end) = (extent.offset, extent.offset + extent.length);
        let later = &runs[runs.partition_point(|run| run.end() <= start)..];
        let within = later.iter().take_while(|run| extent.is_shared() && run.offset < end);
        shared += within.map(|run| run.end().min(end) - run.offset.max(start)).sum::<u64>();
    }
    Some(shared)
}
