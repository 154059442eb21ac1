//! Names that are removed again unless they are kept.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::hash::{BuildHasher, RandomState};
use std::os::fd::BorrowedFd;
use std::time::Instant;

use crate::control::Control;
use crate::file::Turn;
use crate::sys::{self, DIRECTORY, Errno};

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

pub(crate) struct Provisional<'a> {
    directory: BorrowedFd<'a>,
    name: Cow<'a, OsStr>,
    is_kept: bool,
}

impl<'a> Provisional<'a> {
    /// Takes charge of an entry that has just been made.
    pub(crate) fn new(directory: BorrowedFd<'a>, name: impl Into<Cow<'a, OsStr>>) -> Self {
        Self { directory, name: name.into(), is_kept: false }
    }

    /// Has `make` create an entry under a hidden name.
    pub(crate) fn hidden<T>(
        directory: BorrowedFd<'a>,
        make: impl FnMut(&OsStr) -> sys::Result<T>,
    ) -> sys::Result<(T, Self)> {
        with_hidden_name(make).map(|(made, name)| (made, Self::new(directory, name)))
    }

    pub(crate) fn name(&self) -> &OsStr {
        &self.name
    }

    /// Moves the entry to `name`, unless it is there already, in place of whatever has that name.
    pub(crate) fn replace(mut self, name: &OsStr) -> sys::Result<()> {
        if self.name != name {
            sys::rename(self.directory, &self.name, name)?;
        }
        self.is_kept = true;
        Ok(())
    }

    /// Moves the entry to `name`, or fails with `EEXIST`, or with `ECANCELED` while it waits.
    pub(super) fn claim(mut self, name: &OsStr, control: &Control<'_>) -> sys::Result<()> {
        let (directory, is_missing) =
            (self.directory, |it| it == Errno::INVAL || sys::is_missing(it));
        match sys::rename_if_free(directory, &self.name, name) {
            Err(errno) if is_missing(errno) => {}
            result => return result.map(|()| self.is_kept = true),
        }
        match sys::link((directory, &self.name), (directory, name)) {
            Err(errno) if is_missing(errno) => {}
            result => return result,
        }
        // The filesystem has no atomic way. The lock orders those who use this library.
        let readable = sys::open(directory, ".".as_ref(), DIRECTORY).ok();
        let _turn = readable.and_then(|it| Turn::wait(it, control));
        if control.is_stopped() {
            return Err(Errno::CANCELED);
        }
        match sys::status_at(directory, name, false) {
            Err(Errno::NOENT) => self.replace(name),
            other => Err(other.err().unwrap_or(Errno::EXIST)),
        }
    }
}

impl Drop for Provisional<'_> {
    fn drop(&mut self) {
        if !self.is_kept {
            let _ = sys::unlink(self.directory, &self.name);
        }
    }
}
