//! Reaches and makes the folders beneath the one that an archive is unpacked into.
//!
//! Each is opened from the one above it, and no symlink is followed. So nothing leads out.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};

use crate::control::POLL_INTERVAL;
use crate::error::{Context, ErrorKind, Name, Op, Result};
use crate::file::{Capabilities, describe};
use crate::metadata::Access;
use crate::publish::{creation_error, sync_directory};
use crate::sys::{self, DIRECTORY, Errno, Node, OFlags, PASS_THROUGH};

/// How often, in all, the removal of the folders waits for a server.
const MOST_WAITS: u32 = 100;

/// Unless it is kept, dropping it removes the folders that it has made.
pub(super) struct Folders<'a> {
    root: Rc<OwnedFd>,
    /// That of the root. All other paths here are relative to it.
    path: &'a Path,
    /// What a folder may show if the archive does not list it. The umask limits that further.
    unlisted: Access,
    /// Those that a file still holds.
    open: HashMap<PathBuf, Weak<OwnedFd>>,
    /// Each sorts after the one above it.
    made: BTreeSet<PathBuf>,
}

/// Takes from a new folder what `access` does not allow. Its owner keeps all rights.
fn narrow(above: BorrowedFd<'_>, leaf: &OsStr, access: Access) -> sys::Result<()> {
    let status = sys::status_at(above, leaf, false)?;
    let mode = status.permissions & (access.mode_for(status.group, above) | 0o7700);
    if mode == status.permissions {
        return Ok(());
    }
    let folder = sys::open(above, leaf, DIRECTORY | OFlags::NOFOLLOW)?;
    match Node::Open(folder.as_fd()).set_mode(mode) {
        // The filesystem keeps no modes.
        Err(errno) if sys::is_missing(errno) => Ok(()),
        outcome => outcome,
    }
}

impl<'a> Folders<'a> {
    pub(super) fn new(root: OwnedFd, path: &'a Path, unlisted: Access) -> Self {
        Self { root: root.into(), path, unlisted, open: HashMap::new(), made: BTreeSet::new() }
    }

    /// With an `access`, it makes the folder with that, and those on the way that are missing.
    fn walk(&mut self, folder: &Path, access: Option<Access>) -> Result<Rc<OwnedFd>> {
        let (mut above, mut reached) = (self.root.clone(), PathBuf::new());
        for part in folder {
            reached.push(part);
            let (path, at) = (self.path.join(&reached), above.as_fd());
            let name = Name::Path(&path);
            if let Some(access) = access {
                let access = if reached == folder { access } else { self.unlisted };
                match sys::make_directory(at, part, access.mode | 0o700) {
                    Ok(()) => {
                        self.made.insert(reached.clone());
                        narrow(at, part, access).during(Op::Chmod, name)?;
                    }
                    Err(Errno::EXIST) => {}
                    Err(errno) => return Err(creation_error(at, name, errno)),
                }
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

    /// Opens the folder of a file, and makes it if it is missing.
    pub(super) fn reach(&mut self, folder: &Path) -> Result<Rc<OwnedFd>> {
        let open = self.open.get(folder).and_then(Weak::upgrade);
        let open = open.map_or_else(|| self.walk(folder, Some(self.unlisted)), Ok)?;
        self.open.insert(folder.into(), Rc::downgrade(&open));
        Ok(open)
    }

    /// Makes a folder that the archive lists. If a file in it came first, it gets its mode now.
    pub(super) fn make(&mut self, folder: &Path, access: Access) -> Result<()> {
        match folder.parent().zip(folder.file_name()).filter(|_| self.made.contains(folder)) {
            Some((above, leaf)) => narrow(self.walk(above, None)?.as_fd(), leaf, access)
                .during(Op::Chmod, Name::Path(&self.path.join(folder))),
            None => self.walk(folder, Some(access)).map(drop),
        }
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
                let cause = "it was moved or replaced during the job";
                return Err(name.refused(Op::Create, ErrorKind::SourceChanged, cause));
            }
        }
        Ok(())
    }

    /// The folders that were made stay.
    pub(super) fn keep(mut self, is_durable: bool) -> Result<()> {
        let made = std::mem::take(&mut self.made);
        let changed = made.iter().filter(|_| is_durable).filter_map(|it| it.parent());
        for folder in BTreeSet::from_iter(changed) {
            let synced = match self.walk(folder, None) {
                Ok(open) => sync_directory(open.as_fd(), None),
                Err(error) => Err(Errno::from_raw_os_error(error.errno())),
            };
            synced.map_err(|errno| Name::Path(&self.path.join(folder)).not_durable(errno))?;
        }
        Ok(())
    }
}

impl Drop for Folders<'_> {
    fn drop(&mut self) {
        let mut waits = 0..MOST_WAITS;
        while let Some(folder) = self.made.pop_last() {
            let above = folder.parent().and_then(|above| self.walk(above, None).ok());
            let Some((above, leaf)) = above.zip(folder.file_name()) else { continue };
            // A FUSE server hears of a close late, and until then keeps a removed file under another
            // name. A folder stays if it holds a file that could not be taken back, or is not ours.
            while sys::remove_directory(above.as_fd(), leaf) == Err(Errno::NOTEMPTY)
                && Capabilities::of(above.as_fd()).is_remote
                && waits.next().is_some()
            {
                std::thread::sleep(POLL_INTERVAL);
            }
        }
    }
}
