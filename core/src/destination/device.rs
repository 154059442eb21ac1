//! A block device as an output: whether it may be written, and when that counts.

use std::path::Path;

use super::device_writer::{DeviceWriter, require_room};
use super::writer::FileWriter;
use super::{Destination, NewFile, Output, Start, is_durable};
use crate::control::Control;
use crate::error::{Context, Error, ErrorKind, Name, Op, Result};
use crate::file::{File, Root, while_busy};
use crate::sys::{self, Errno, OFlags};
use crate::values::Phase;
use crate::workers::Job;

/// It is held with `O_EXCL`, so nobody can mount it meanwhile.
pub(super) struct Device<'a> {
    file: File<'a>,
    is_durable: bool,
}

impl<'a> Device<'a> {
    /// `None` unless the path leads to a block device.
    pub(super) fn open(
        path: &'a Path,
        new: &NewFile<'_, '_>,
        control: &Control<'_>,
    ) -> Result<Option<Self>> {
        let (root, name) = (Root::destination(control), Name::Path(path));
        let Some(status) = root.status(path).ok().filter(|it| it.is_block_device()) else {
            return Ok(None);
        };
        let refuse = |kind, cause| name.refused(Op::Open, kind, cause);
        if new.inputs.iter().any(|it| it.shares_bytes_with(status.identity_of_bytes())) {
            let cause = "it is one of the job's inputs, or shares its bytes with one";
            return Err(refuse(ErrorKind::SameFile, cause));
        } else if !new.overwrite {
            return Err(refuse(ErrorKind::Exists, "it is a block device")
                .advising("; set `overwrite` to write over what it holds"));
        } else if new.keep.is_demanding() {
            return Err(refuse(ErrorKind::InvalidArgument, "it is a block device")
                .advising(", to which `mode` and `preserve` do not apply"));
        }
        let read_only = || {
            refuse(ErrorKind::PermissionDenied, "the device is read-only").with_errno(Errno::ROFS)
        };
        let held = "the device is mounted, or another program or device holds it";
        // A child that this process has just forked may still hold it for an earlier job.
        let fd =
            while_busy(control, || match root.open(path, OFlags::RDWR | OFlags::EXCL, Op::Open) {
                Err(error) if error.errno() == libc::EBUSY => Err(refuse(ErrorKind::Busy, held)),
                Err(error) if error.errno() == libc::EROFS => Err(read_only()),
                opened => opened,
            })?;
        let file = File::of_device(fd, OFlags::RDWR, name)?;
        if file.status.node != status.node {
            return Err(refuse(ErrorKind::SourceChanged, "it was replaced while it was opened"));
        } else if sys::is_read_only_device(file.fd()).during(Op::Stat, name)? {
            return Err(read_only());
        }
        Ok(Some(Self { file, is_durable: is_durable(new.sync, true) }))
    }
}

impl Output for Device<'_> {
    fn name(&self) -> Name<'_> {
        self.file.name
    }

    fn start<'a>(&'a self, job: &'a Job<'a>, start: Start) -> Result<Box<dyn Destination + 'a>> {
        let Start::Blank { data, .. } = start else {
            return Err(Error::internal("a device is only written whole"));
        };
        Ok(Box::new(DeviceWriter::new(FileWriter::new(job, &self.file, self.is_durable, data))))
    }

    fn commit(self: Box<Self>, control: &Control<'_>) -> Result<()> {
        if self.is_durable {
            control.enter(Phase::Sync)?;
            self.file.sync()?;
        }
        control.counts.files.add(1);
        Ok(())
    }

    fn is_durable(&self) -> bool {
        self.is_durable
    }

    fn is_device(&self) -> bool {
        true
    }

    fn require_room(&self, length: u64) -> Result<()> {
        require_room(&self.file, length, "")
    }
}
