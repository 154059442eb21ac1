//! Decides what kind of output a path or a descriptor is.

use std::os::fd::BorrowedFd;
use std::path::Path;

use super::device::Device;
use super::outputs::{OpenFile, StagedFile};
use super::{Output, is_durable};
use crate::control::Control;
use crate::error::{Error, Name, Result};
use crate::file::{File, InPlace, Root};
use crate::metadata::{Access, Keep};
use crate::publish::{Model, Staged, Target};
use crate::source::{SharedSource, Source, open_live_source};
use crate::sys::{Identity, OFlags};
use crate::values::{FileRef, Preserve, SyncMode};

/// What a job asks of a result that it makes.
pub(crate) struct NewFile<'a, 'inputs> {
    pub overwrite: bool,
    pub sync: Option<SyncMode>,
    /// It is a guest's memory, or a diff of that.
    pub is_snapshot: bool,
    pub keep: Keep<'a>,
    pub model: Model<'inputs>,
    /// What all its inputs allow.
    pub access: Access,
    /// The files that it must not replace.
    pub inputs: Vec<Identity>,
}

impl<'a, 'inputs> NewFile<'a, 'inputs> {
    /// For one that is made from these sources, and is modelled on the first.
    pub(crate) fn of<'s: 'inputs>(
        sources: impl IntoIterator<Item = &'inputs (dyn Source + 's)>,
        (overwrite, sync): (bool, Option<SyncMode>),
        keep: Keep<'a>,
    ) -> Self {
        let sources = Vec::from_iter(sources);
        let model = sources.first().and_then(|it| it.file()).map_or(Model::Umask, Model::File);
        let access = sources.iter().map(|it| it.access()).reduce(Access::and);
        let access = access.unwrap_or(Access { mode: 0o666, group: None });
        let inputs = sources.iter().filter_map(|it| it.identity()).collect();
        Self { overwrite, sync, is_snapshot: false, keep, model, access, inputs }
    }
}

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
