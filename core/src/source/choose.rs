//! Decides what kind of source a path or a descriptor is.

use std::sync::Arc;

use super::SharedSource;
use super::device::DeviceSource;
use crate::control::Control;
use crate::error::{ErrorKind, Name, Result};
use crate::file::{File, Root, while_busy};
use crate::sys::OFlags;
use crate::values::FileRef;

/// Opens a source as it is, even if a job is changing it. `role` is what errors call a descriptor.
pub(crate) fn open_live_source<'a>(
    root: Root<'_>,
    given: FileRef<'a>,
    role: impl Into<Name<'static>> + Copy,
) -> Result<SharedSource<'a>> {
    #[cfg(test)]
    if let Some((_, memory)) = super::memory::Memory::at(given) {
        return Ok(memory);
    }
    // Most sources are files, and are spared a second look.
    match File::of(root, given, OFlags::RDONLY, role) {
        Err(error) if error.kind() == ErrorKind::WrongType => {
            Ok(Arc::new(DeviceSource::open(root, given, role.into()).ok_or(error)??))
        }
        file => Ok(Arc::new(file?)),
    }
}

/// Opens a source, once it is not half merged. A merge that begins later shows in its `check`.
pub(crate) fn open_source<'a>(
    root: Root<'_>,
    given: FileRef<'a>,
    role: impl Into<Name<'static>> + Copy,
    control: &Control<'_>,
) -> Result<SharedSource<'a>> {
    while_busy(control, || {
        let source = open_live_source(root, given, role)?;
        source.file().map_or(Ok(()), File::check_not_locked).map(|()| source)
    })
}
