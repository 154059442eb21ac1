//! Where a new file is to go, and whether it may.

use std::ffi::OsStr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;
use std::rc::Rc;

use super::{Obstacle, check_name};
use crate::control::Control;
use crate::error::{Context, Error, ErrorKind, Name, Op, Result};
use crate::file::{Capabilities, Root, describe, require_regular};
use crate::sys::{self, DIRECTORY, Errno, Identity, OFlags, Status};
use crate::values::EntryKind;

const IS_AN_INPUT: &str = "it is one of the job's inputs, perhaps under another name";

/// Makes the names in a directory durable. One that may not be read cannot be synced by itself, so
/// then the whole filesystem is, through another of its files.
pub(crate) fn sync_directory(
    directory: BorrowedFd<'_>,
    other: Option<BorrowedFd<'_>>,
) -> sys::Result<()> {
    match (sys::open(directory, ".".as_ref(), DIRECTORY), other) {
        (Err(Errno::ACCESS), Some(other)) => sys::sync_filesystem(other),
        (readable, _) => match sys::sync(readable?.as_fd()) {
            // This filesystem has no such call, and keeps its names by other means.
            Err(Errno::INVAL) => Ok(()),
            result => result,
        },
    }
}

/// Whoever names such a link means what it leads to, as with a volume of LVM.
pub(crate) fn link_to_special_file(name: Name<'_>, kind: Option<EntryKind>) -> Error {
    let cause = format!(
        "it is a symbolic link to {}, which this job cannot write to; to have a file here \
         instead, remove the link first",
        describe(kind)
    );
    name.refused(Op::Create, ErrorKind::WrongType, cause)
}

pub(crate) struct Target<'a> {
    pub directory: Rc<OwnedFd>,
    pub leaf: &'a OsStr,
    pub name: Name<'a>,
    pub capabilities: Capabilities,
    pub(super) overwrites: bool,
    /// Something is there already.
    pub replaces: bool,
}

impl<'a> Target<'a> {
    /// Fails unless a new file may go there. It never may in place of one of the `inputs`.
    pub(crate) fn new(
        control: &Control<'_>,
        path: &'a Path,
        overwrites: bool,
        inputs: &[Identity],
    ) -> Result<Self> {
        let name = Name::Path(path);
        let (directory, leaf) =
            Root::destination(control).open_parent(path.as_os_str(), (Op::Create, name))?;
        let leaf =
            if leaf.is_empty() && !path.as_os_str().is_empty() { ".".as_ref() } else { leaf };
        Self::within(directory.into(), (leaf, name), overwrites, inputs)
    }

    /// As `new`, in a directory that is open.
    pub(crate) fn within(
        directory: Rc<OwnedFd>,
        (leaf, name): (&'a OsStr, Name<'a>),
        overwrites: bool,
        inputs: &[Identity],
    ) -> Result<Self> {
        let old = match sys::status_at(directory.as_fd(), leaf, false) {
            Err(Errno::NOENT) if !leaf.is_empty() => None,
            result => Some(result.during(Op::Create, name)?),
        };
        let capabilities = Capabilities::of(directory.as_fd());
        let target =
            Self { directory, leaf, name, capabilities, overwrites, replaces: old.is_some() };
        old.map_or(Ok(()), |old| target.check_replacing(&old, inputs))?;
        Ok(target)
    }

    /// Whether a file is there now and will be replaced, whatever was there at the start.
    pub(crate) fn is_replacing(&self) -> bool {
        let old = || sys::status_at(self.directory(), self.leaf, false);
        self.overwrites && old().err() != Some(Errno::NOENT)
    }

    fn check_replacing(&self, old: &Status, inputs: &[Identity]) -> Result<()> {
        let is_link = old.kind == Some(EntryKind::Symlink);
        let behind =
            is_link.then(|| sys::status_at(self.directory(), self.leaf, true).ok()).flatten();
        if inputs.contains(&behind.unwrap_or(*old).identity) {
            Err(self.name.refused(Op::Create, ErrorKind::SameFile, IS_AN_INPUT))
        } else if !self.overwrites {
            // `overwrite` is advised only where it would do what the caller means.
            let why = match behind.unwrap_or(*old).kind {
                Some(EntryKind::File | EntryKind::Symlink) => {
                    self.obstacle(old).map(|obstacle| obstacle.cause.to_owned())
                }
                kind => {
                    let link = if is_link { "a symbolic link to " } else { "" };
                    Some(format!("it is {link}{}, not a regular file", describe(kind)))
                }
            };
            let refuse = |why| {
                self.name.refused(Op::Create, ErrorKind::Exists, format!("it exists, and {why}"))
            };
            Err(why.map_or_else(|| self.exists(), refuse))
        } else {
            match behind.map(|it| it.kind) {
                _ if !is_link => require_regular(old, Op::Create, self.name)?,
                None | Some(Some(EntryKind::File | EntryKind::Directory)) => {}
                Some(kind) => return Err(link_to_special_file(self.name, kind)),
            }
            self.obstacle(old).map_or(Ok(()), |obstacle| Err(obstacle.error(self.name)))
        }
    }

    fn directory_status(&self) -> Option<Status> {
        sys::status_at(self.directory(), ".".as_ref(), false).ok()
    }

    fn obstacle(&self, old: &Status) -> Option<Obstacle> {
        Obstacle::to_replacing(old, &self.directory_status()?)
    }

    /// Fails if a file that is built under a hidden name could not be moved here.
    pub(super) fn check_renaming(&self) -> Result<()> {
        if self.replaces {
            return Ok(());
        }
        let obstacle = self.directory_status().as_ref().and_then(Obstacle::to_renaming);
        obstacle.map_or(Ok(()), |obstacle| Err(obstacle.error(self.name)))?;
        check_name(self.directory(), &self.capabilities, self.leaf).during(Op::Create, self.name)
    }

    pub(super) fn exists(&self) -> Error {
        let error = self.name.refused(Op::Create, ErrorKind::Exists, "it exists");
        error.advising("; set `overwrite` to replace it")
    }

    pub(crate) fn directory(&self) -> BorrowedFd<'_> {
        self.directory.as_fd()
    }

    /// A new file with no name, if the filesystem is local and has those. A server might make one
    /// and then be unable to name it.
    pub(crate) fn unnamed_file(&self, mode: u32) -> Option<OwnedFd> {
        let create =
            || sys::create(self.directory(), ".".as_ref(), OFlags::RDWR | OFlags::TMPFILE, mode);
        (!self.capabilities.is_remote).then(create)?.ok()
    }
}
