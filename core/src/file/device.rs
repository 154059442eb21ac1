//! Opens a block device. It is read and written as a file is, but has no map, no clones and no xattrs.

use std::os::fd::{AsFd, OwnedFd};

use super::{Capabilities, File};
use crate::error::{Context, ErrorKind, Name, Op, Result};
use crate::sys::{self, OFlags, Status};

impl<'a> File<'a> {
    /// Its status has the device's size as its length.
    pub(crate) fn of_device(fd: OwnedFd, access: OFlags, name: Name<'a>) -> Result<Self> {
        let status = sys::status(fd.as_fd()).during(Op::Stat, name)?;
        if !status.is_block_device() {
            return Err(name.refused(
                Op::Open,
                ErrorKind::SourceChanged,
                "it was replaced while it was opened",
            ));
        }
        let length = sys::device_size(fd.as_fd()).during(Op::Stat, name)?;
        let status = Status { length, allocated: length, ..status };
        Ok(Self::new(fd, access, name, status, Capabilities::of_device()))
    }
}
