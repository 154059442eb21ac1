//! Reaches and makes the folders beneath the one that an archive is unpacked into.
//!
//! Each is opened from the one above it, and no symlink is followed. So nothing leads out.

use std::collections::HashMap;
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};

use crate::error::{Context, ErrorKind, Name, Op, Result};
use crate::file::describe;
use crate::publish::{creation_error, sync_directory};
use crate::sys::{self, Errno, Node, OFlags, PASS_THROUGH};

/// Unless it is kept, dropping it removes the folders that it has made.
pub(super) struct Folders<'a> {
    root: Rc<OwnedFd>,
    /// That of the root. All other paths here are relative to it.
    path: &'a Path,
    /// Those that a file still holds.
    open: HashMap<PathBuf, Weak<OwnedFd>>,
    /// Each comes after the one above it.
    made: Vec<PathBuf>,
}

impl<'a> Folders<'a> {
    pub(super) fn new(root: OwnedFd, path: &'a Path) -> Self {
        Self { root: root.into(), path, open: HashMap::new(), made: Vec::new() }
    }

    /// With a `mode`, it makes those on the way that are missing.
    fn walk(&mut self, folder: &Path, mode: Option<u32>) -> Result<Rc<OwnedFd>> {
        let (mut above, mut reached) = (self.root.clone(), PathBuf::new());
        for part in folder {
            reached.push(part);
            let (path, at) = (self.path.join(&reached), above.as_fd());
            let name = Name::Path(&path);
            match mode.map(|mode| sys::make_directory(at, part, mode)) {
                Some(Ok(())) => self.made.push(reached.clone()),
                None | Some(Err(Errno::EXIST)) => {}
                Some(Err(errno)) => return Err(creation_error(at, name, errno)),
            }
            above = match sys::open(at, part, PASS_THROUGH | OFlags::NOFOLLOW) {
                Err(Errno::NOTDIR | Errno::LOOP) => {
                    let kind =
                        describe(sys::status_at(at, part, false).ok().and_then(|it| it.kind));
                    let cause = format!("it is {kind}, where the archive needs a folder");
                    return Err(name
                        .refused(Op::Create, ErrorKind::WrongType, cause)
                        .with_errno(Errno::NOTDIR));
                }
                opened => opened.during(Op::Open, name)?.into(),
            };
        }
        Ok(above)
    }

    /// Opens a folder, and makes it if it is missing. The umask limits `mode`.
    pub(super) fn reach(&mut self, folder: &Path, mode: u32) -> Result<Rc<OwnedFd>> {
        let open = self.open.get(folder).and_then(Weak::upgrade);
        let open = open.map_or_else(|| self.walk(folder, Some(mode | 0o700)), Ok)?;
        self.open.insert(folder.into(), Rc::downgrade(&open));
        Ok(open)
    }

    /// Makes a folder that the archive lists. If a file in it came first, it gets its `mode` now.
    pub(super) fn make(&mut self, folder: &Path, [mode, of_parents]: [u32; 2]) -> Result<()> {
        let (above, was_made) = (
            self.reach(folder.parent().unwrap_or(folder), of_parents)?,
            self.made.iter().any(|it| it == folder),
        );
        self.reach(folder, mode)?;
        let Some(leaf) = folder.file_name().filter(|_| was_made) else { return Ok(()) };
        let node = Node::Named(above.as_fd(), leaf);
        let narrowed = node.status().and_then(|it| node.set_mode(it.permissions & (mode | 0o7700)));
        narrowed.during(Op::Chmod, Name::Path(&self.path.join(folder)))
    }

    /// Fails if a folder that holds a file is no longer where it was.
    pub(super) fn check(&mut self) -> Result<()> {
        let identity = |fd: &OwnedFd| sys::status(fd.as_fd()).map(|it| it.identity);
        for (folder, held) in std::mem::take(&mut self.open) {
            let Some(held) = held.upgrade().filter(|it| !Rc::ptr_eq(it, &self.root)) else {
                continue;
            };
            let (path, now) = (self.path.join(&folder), self.walk(&folder, None)?);
            let name = Name::Path(&path);
            if identity(&now).during(Op::Stat, name)? != identity(&held).during(Op::Stat, name)? {
                return Err(name.refused(
                    Op::Create,
                    ErrorKind::SourceChanged,
                    "it was moved or replaced during the job",
                ));
            }
        }
        Ok(())
    }

    /// The folders that were made stay.
    pub(super) fn keep(mut self, is_durable: bool) -> Result<()> {
        for folder in std::mem::take(&mut self.made).iter().filter(|_| is_durable) {
            let above = self.walk(folder.parent().unwrap_or(folder), None)?;
            sync_directory(above.as_fd(), None)
                .map_err(|errno| Name::Path(&self.path.join(folder)).not_durable(errno))?;
        }
        Ok(())
    }
}

impl Drop for Folders<'_> {
    fn drop(&mut self) {
        while let Some(folder) = self.made.pop() {
            let above = folder.parent().and_then(|above| self.walk(above, None).ok());
            // One that holds a file which could not be taken back stays.
            let _ = above
                .zip(folder.file_name())
                .map(|(above, leaf)| sys::remove_directory(above.as_fd(), leaf));
        }
    }
}
