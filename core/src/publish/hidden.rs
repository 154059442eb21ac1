//! Names that are removed again unless they are kept.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::hash::{BuildHasher, RandomState};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Instant;

use crate::control::Control;
use crate::error::{Context, Op, Result};
use crate::file::{Capabilities, DirectoryLock, File};
use crate::metadata::{Accepted, Keep, OnError};
use crate::sys::{self, DIRECTORY, Errno, Node, OFlags};

/// Has `make` create an entry named `.holecopy-` and 16 hex digits and `.tmp`.
pub(super) fn with_hidden_name<T>(
    mut make: impl FnMut(&OsStr) -> sys::Result<T>,
) -> sys::Result<(T, OsString)> {
    for _ in 0..8 {
        // A forked child has the keys of its parent, but not its process id.
        let random = RandomState::new().hash_one((std::process::id(), Instant::now()));
        let name = OsString::from(format!(".holecopy-{random:016x}.tmp"));
        match make(&name) {
            Err(Errno::EXIST) => {}
            result => return result.map(|made| (made, name)),
        }
    }
    Err(Errno::EXIST)
}

pub(crate) struct ProvisionalName<'a, Directory: AsFd = BorrowedFd<'a>> {
    directory: Directory,
    name: Cow<'a, OsStr>,
    is_kept: bool,
    /// It is a file on NFS, which may have writes that the server has not confirmed.
    must_be_cut: bool,
}

impl<'a, Directory: AsFd> ProvisionalName<'a, Directory> {
    /// Takes charge of an entry that has just been made.
    pub(crate) fn new(directory: Directory, name: impl Into<Cow<'a, OsStr>>) -> Self {
        Self { directory, name: name.into(), is_kept: false, must_be_cut: false }
    }

    /// Has `make` create an entry under a hidden name.
    pub(crate) fn hidden<T>(
        directory: Directory,
        make: impl FnMut(&OsStr) -> sys::Result<T>,
    ) -> sys::Result<(T, Self)> {
        with_hidden_name(make).map(|(made, name)| (made, Self::new(directory, name)))
    }

    /// Notes that the entry is a file that will be written, on this filesystem.
    pub(crate) fn written_on(mut self, capabilities: &Capabilities) -> Self {
        self.must_be_cut = capabilities.holds_failed_writes;
        self
    }

    /// Closes the file that has this name, and looks whether it has kept its metadata.
    pub(crate) fn close(
        &mut self,
        file: File<'_>,
        (keep, accepted): (&Keep<'_>, &Accepted),
        is_durable: bool,
        on_error: OnError<'_>,
    ) -> Result<()> {
        let capabilities = file.capabilities;
        let (name, copy) =
            (file.name, (Node::Named(self.directory.as_fd(), &self.name), &capabilities));
        file.close()?;
        self.must_be_cut = false;
        if keep.confirm(accepted, copy, name, on_error)? && is_durable {
            // The times were set after the file's sync. Its mode may bar its owner from another.
            let file = self.open();
            file.map_or(Ok(()), |file| sys::sync(file.as_fd())).during(Op::Sync, name)?;
        }
        Ok(())
    }

    fn open(&self) -> Option<OwnedFd> {
        let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK;
        let open = |access| sys::open(self.directory.as_fd(), &self.name, access | flags).ok();
        open(OFlags::RDONLY).or_else(|| open(OFlags::WRONLY))
    }

    pub(crate) fn name(&self) -> &OsStr {
        &self.name
    }

    /// Moves the entry to `name`, unless it is there already, in place of whatever has that name.
    pub(crate) fn replace(mut self, name: &OsStr) -> sys::Result<()> {
        if self.name != name {
            sys::rename(self.directory.as_fd(), &self.name, name)?;
        }
        self.is_kept = true;
        Ok(())
    }

    /// Moves the entry to `name`, or fails with `EEXIST`, or with `ECANCELED` while it waits.
    pub(super) fn claim(
        mut self,
        name: &OsStr,
        capabilities: &Capabilities,
        control: &Control<'_>,
    ) -> sys::Result<()> {
        let (directory, is_missing) =
            (self.directory.as_fd(), |it| it == Errno::INVAL || sys::is_missing(it));
        match sys::rename_if_free(directory, &self.name, name) {
            Err(errno) if is_missing(errno) => {}
            result => return result.map(|()| self.is_kept = true),
        }
        match sys::link((directory, &self.name), (directory, name)) {
            Err(errno) if is_missing(errno) => {}
            Err(Errno::IO) if capabilities.may_refuse_links_with_eio => {}
            result => return result,
        }
        // The filesystem has no atomic way. The lock orders those who use this library.
        let readable = sys::open(directory, ".".as_ref(), DIRECTORY).ok();
        let _guard = readable.and_then(|it| DirectoryLock::wait(it, control));
        if control.is_stopped() {
            return Err(Errno::CANCELED);
        }
        match sys::status_at(directory, name, false) {
            Err(Errno::NOENT) => self.replace(name),
            other => Err(other.err().unwrap_or(Errno::EXIST)),
        }
    }
}

impl<Directory: AsFd> Drop for ProvisionalName<'_, Directory> {
    fn drop(&mut self) {
        if self.is_kept {
            return;
        }
        // After a failed write, the client holds the file for the pages that the server has not
        // taken. Removed like that, it would stay on the server as `.nfs…`. Cutting it drops them.
        if self.must_be_cut {
            let flags = OFlags::WRONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK;
            let file = sys::open(self.directory.as_fd(), &self.name, flags);
            let _ = file.and_then(|file| sys::resize(file.as_fd(), 0));
        }
        let _ = sys::unlink(self.directory.as_fd(), &self.name);
    }
}
