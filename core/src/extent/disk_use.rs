//! The sums of a file's extents on the disk.

use super::fiemap::Fiemap;
use crate::control::Control;
use crate::error::{Op, Result};
use crate::file::File;
use crate::sys;
use crate::values::LONGEST_FILE;

#[derive(Clone, Copy, Default)]
pub(crate) struct DiskUse {
    pub shared: u64,
    pub exclusive: u64,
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
            let sum = if extent.is_shared() { &mut sums.shared } else { &mut sums.exclusive };
            *sum += extent.length;
            sums.extents += 1;
            control.counts.done.raise_to(extent.offset.min(file.status.length));
        }
    }
}
