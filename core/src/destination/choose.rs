//! Decides what kind of output a path or a descriptor is.

use std::os::fd::BorrowedFd;
use std::path::Path;

use super::device::Device;
use super::outputs::{OpenFile, StagedFile};
use super::{NewFile, Output, is_durable};
use crate::control::Control;
use crate::error::{Error, Name, Result};
use crate::file::{File, InPlace, Root};
use crate::publish::{Model, Staged, Target};
use crate::source::{SharedSource, open_live_source};
use crate::sys::OFlags;
use crate::values::{FileRef, Preserve, SyncMode};

/// The output at this place, if it is of another kind than a regular file.
#[cfg_attr(not(test), expect(unused_variables))]
fn special<'a>(given: FileRef<'a>) -> Option<Box<dyn Output + 'a>> {
    #[cfg(test)]
    if let Some(memory) = super::memory::MemoryOutput::at(given) {
        return Some(memory);
    }
    None
}

/// Makes a new file.
pub(crate) fn create<'a>(
    path: &'a Path,
    new: NewFile<'a, '_>,
    control: &Control<'_>,
) -> Result<Box<dyn Output + 'a>> {
    create_at(path, Target::new(control, path, new.overwrite, &new.inputs), new)
}

/// As `create`, for a job that has found the target of this path itself.
pub(crate) fn create_at<'a>(
    path: &'a Path,
    target: Result<Target<'a>>,
    new: NewFile<'a, '_>,
) -> Result<Box<dyn Output + 'a>> {
    special(path.into()).map(Ok).unwrap_or_else(|| {
        if matches!(new.model, Model::Umask)
            && [Preserve::OWNER, Preserve::TIMES].iter().any(|it| new.keep.keeps(*it))
        {
            return Err(Error::of_options(
                "`preserve` applies only to a source that is a regular file",
            ));
        }
        let staged = Staged::new(target?, new.keep, new.model, new.access)?;
        Ok(Box::new(StagedFile { staged, sync: new.sync, is_snapshot: new.is_snapshot }))
    })
}

/// As `create`, for an image, which may also go to a block device.
pub(crate) fn create_image<'a>(
    path: &'a Path,
    new: NewFile<'a, '_>,
    control: &Control<'_>,
) -> Result<Box<dyn Output + 'a>> {
    // No file can go where a device is, so other paths are spared a second look.
    let target = Target::new(control, path, new.overwrite, &new.inputs);
    let device = target.is_err().then(|| open_device(path, &new, control)).transpose()?.flatten();
    device.map_or_else(|| create_at(path, target, new), Ok)
}

/// `None` unless the path leads to a block device.
pub(crate) fn open_device<'a>(
    path: &'a Path,
    new: &NewFile<'_, '_>,
    control: &Control<'_>,
) -> Result<Option<Box<dyn Output + 'a>>> {
    Ok(Device::open(path, new, control)?.map(|device| Box::new(device) as _))
}

/// Takes a caller's descriptor.
pub(crate) fn open_to_write(
    fd: BorrowedFd<'_>,
    sync: Option<SyncMode>,
) -> Result<Box<dyn Output + '_>> {
    special(fd.into()).map(Ok).unwrap_or_else(|| {
        let file = Box::new(File::borrow(fd, OFlags::WRONLY, Name::Role("the destination"))?);
        file.require_writes()?;
        Ok(Box::new(OpenFile { file, is_durable: is_durable(sync, false) }))
    })
}

/// Opens and locks the base of a merge in place, which is both read and written.
pub(crate) fn open_in_place<'a>(
    base: FileRef<'a>,
    is_durable: bool,
    control: &Control<'_>,
) -> Result<(SharedSource<'a>, Box<dyn Output + 'a>)> {
    if let Some(output) = special(base) {
        return Ok((open_live_source(Root::destination(control), base, "the base")?, output));
    }
    let file = InPlace::open(base, "the base", control)?;
    file.require_writes()?;
    Ok((file.0.clone(), Box::new(OpenFile { file, is_durable })))
}
