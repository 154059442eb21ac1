//! A block device as a source. It has no map, so its holes are found by reading.

use std::os::fd::AsFd;

use super::{Route, Source};
use crate::control::Control;
use crate::error::{Context, Name, Op, Result};
use crate::file::{File, Root};
use crate::metadata::Access;
use crate::plan::Piece;
use crate::sys::{self, Errno, Identity, OFlags};
use crate::values::{Cache, Extent, FileRef};
use crate::workers::Load;

pub(super) struct DeviceSource<'a> {
    file: File<'a>,
    /// As it was at the start. It shows writes through any node, and those of a mounted filesystem.
    sectors_changed: Option<Vec<u64>>,
}

impl<'a> DeviceSource<'a> {
    /// `None` unless it is a block device.
    pub(super) fn open(root: Root<'_>, given: FileRef<'a>, role: Name<'a>) -> Option<Result<Self>> {
        let status = match given {
            FileRef::Path(path) => root.status(path).ok(),
            FileRef::Open(fd) => sys::status(fd).ok(),
        };
        let open = || {
            let (fd, name) = match given {
                FileRef::Path(path) => {
                    (root.open(path, OFlags::RDONLY, Op::Open)?, Name::Path(path))
                }
                FileRef::Open(fd) => {
                    // A description of its own has no `O_DIRECT`, and must not read what the caller's cannot.
                    let flags = sys::flags(fd).during(Op::Read, role)?;
                    let is_readable =
                        !flags.contains(OFlags::PATH) && flags & OFlags::ACCMODE != OFlags::WRONLY;
                    let own = || sys::reopen(fd, OFlags::RDONLY).or_else(|_| sys::duplicate(fd));
                    (
                        is_readable.then(own).unwrap_or(Err(Errno::BADF)).during(Op::Read, role)?,
                        role,
                    )
                }
            };
            // Earlier writes that are still in the cache would look like ones during the job.
            let _ = sys::sync_data(fd.as_fd());
            let file = File::of_device(fd, OFlags::RDONLY, name)?;
            Ok(Self { sectors_changed: sys::sectors_changed(file.status.node), file })
        };
        status?.is_block_device().then(open)
    }
}

impl Source for DeviceSource<'_> {
    fn name(&self) -> Name<'_> {
        self.file.name
    }

    fn length(&self) -> u64 {
        self.file.status.length
    }

    fn read_at(&self, control: &Control<'_>, buffer: &mut [u8], offset: u64) -> Result<usize> {
        self.file.read_at(control, buffer, offset)
    }

    fn waiting_load(&self) -> Load {
        Load::Device
    }

    fn access(&self) -> Access {
        Access::of(&self.file)
    }

    fn identity(&self) -> Option<Identity> {
        Some(self.file.status.identity_of_bytes())
    }

    fn check(&self) -> Result<()> {
        let (file, then) = (&self.file, &self.file.status);
        let size = sys::device_size(file.fd()).during(Op::Stat, file.name)?;
        // A write that is still in the cache shows only in the node's time. But udev sets that
        // too, at every event. So the cache is written out, and then the counts decide.
        let is_touched = file.status_now()?.modified != then.modified;
        if is_touched {
            let _ = sys::sync_data(file.fd());
        }
        let counts = self.sectors_changed.as_ref().zip(sys::sectors_changed(then.node));
        if size != then.length || counts.map_or(is_touched, |(then, now)| *then != now) {
            return Err(file.changed("was written or resized, so it may be mounted or in use"));
        }
        Ok(())
    }

    fn prefetch(&self, control: &Control<'_>, parts: &[Extent]) -> Result<()> {
        self.file.prefetch(control, parts)
    }

    /// The kernel drops a device's cache when it is closed, so that is seldom of use (`from-device`).
    fn route(&self, cache: Cache, _: &[Piece]) -> Route {
        if cache == Cache::Keep { Route::Plain } else { Route::Direct }
    }

    fn fill(
        &self,
        control: &Control<'_>,
        route: Route,
        part: Extent,
        buffer: &mut [u8],
    ) -> Result<u64> {
        self.file.fill(control, route, part, buffer)
    }
}
