//! Owners, modes, times and extended attributes.

use std::ffi::OsStr;
use std::os::fd::{AsFd, BorrowedFd};

use rustix::fs::{self, AtFlags, Gid, Mode, Timestamps, Uid, XattrFlags};

use super::stat::fresh_status_at;
use super::{CWD, Errno, OFlags, Result, Status, call, open, proc_path, status, status_at};
use crate::values::EntryKind;

/// The most that Linux allows, for a value and for a list of names.
const LONGEST_XATTR: usize = 64 << 10;

/// What has attributes. A symlink is never followed.
#[derive(Clone, Copy)]
pub(crate) enum Node<'a> {
    Open(BorrowedFd<'a>),
    /// A symlink, a special file or a file that is closed, by its name in a directory.
    Named(BorrowedFd<'a>, &'a OsStr),
}

/// A path through `/proc` is not found where that is not mounted, and then there is no way.
fn through_proc<T>(fd: BorrowedFd<'_>, result: Result<T>) -> Result<T> {
    match result {
        Err(Errno::NOENT) if status_at(CWD, proc_path(fd).as_os_str(), false).is_err() => {
            Err(Errno::OPNOTSUPP)
        }
        result => result,
    }
}

/// Reads something of unknown length. Most are empty or short.
fn fetch(mut read: impl FnMut(&mut [u8]) -> Result<usize>) -> Result<Vec<u8>> {
    let mut short = [0; 256];
    match read(&mut short) {
        Err(Errno::RANGE) => {
            let mut long = vec![0; LONGEST_XATTR];
            let length = read(&mut long)?;
            Ok(long[..length].to_vec())
        }
        length => Ok(short[..length?].to_vec()),
    }
}

impl Node<'_> {
    /// A network filesystem asks its server, not its cache.
    pub(crate) fn status(self) -> Result<Status> {
        match self {
            Self::Open(fd) => status(fd),
            Self::Named(directory, name) => fresh_status_at(directory, name),
        }
    }

    pub(crate) fn set_owner(self, user: Option<u32>, group: u32) -> Result<()> {
        // To chown, -1 is no id, but "leave it as it is".
        if user == Some(u32::MAX) || group == u32::MAX {
            return Err(Errno::INVAL);
        }
        let (user, group) = (user.map(Uid::from_raw), Some(Gid::from_raw(group)));
        match self {
            Self::Open(fd) => call("fchown", || fs::fchown(fd, user, group)),
            Self::Named(directory, name) => call("fchownat", || {
                fs::chownat(directory, name, user, group, AtFlags::SYMLINK_NOFOLLOW)
            }),
        }
    }

    pub(crate) fn set_mode(self, permissions: u32) -> Result<()> {
        let mode = Mode::from_raw_mode(permissions);
        match self {
            Self::Open(fd) => call("fchmod", || fs::fchmod(fd, mode)),
            Self::Named(directory, name) => {
                // fchmodat would follow a symlink that was swapped in, so the node is pinned first.
                let pinned = open(directory, name, OFlags::PATH | OFlags::NOFOLLOW)?;
                if status(pinned.as_fd())?.kind == Some(EntryKind::Symlink) {
                    return Err(Errno::LOOP);
                }
                let path = proc_path(pinned.as_fd());
                let result = call("fchmodat", || fs::chmodat(CWD, &path, mode, AtFlags::empty()));
                through_proc(directory, result)
            }
        }
    }

    pub(crate) fn set_times(self, like: &Status) -> Result<()> {
        let times = Timestamps { last_access: like.accessed, last_modification: like.modified };
        call("utimensat", || match self {
            Self::Open(fd) => fs::futimens(fd, &times),
            Self::Named(directory, name) => {
                fs::utimensat(directory, name, &times, AtFlags::SYMLINK_NOFOLLOW)
            }
        })
    }

    /// The names, each ended by a NUL.
    pub(crate) fn list_xattrs(self) -> Result<Vec<u8>> {
        let list = match self {
            Self::Open(fd) => fetch(|list| call("flistxattr", || fs::flistxattr(fd, &mut *list))),
            Self::Named(directory, name) => {
                let path = proc_path(directory).join(name);
                match fetch(|list| call("llistxattr", || fs::llistxattr(&path, &mut *list))) {
                    Err(Errno::NOENT) => return through_proc(directory, Err(Errno::NOENT)),
                    list => list,
                }
            }
        };
        // A filesystem without xattrs has none to list.
        if list == Err(Errno::OPNOTSUPP) { Ok(Vec::new()) } else { list }
    }

    pub(crate) fn get_xattr(self, key: &[u8]) -> Result<Vec<u8>> {
        fetch(|value| match self {
            Self::Open(fd) => call("fgetxattr", || fs::fgetxattr(fd, key, &mut *value)),
            Self::Named(directory, name) => call("lgetxattr", || {
                fs::lgetxattr(proc_path(directory).join(name), key, &mut *value)
            }),
        })
    }

    pub(crate) fn set_xattr(self, key: &[u8], value: &[u8]) -> Result<()> {
        let flags = XattrFlags::empty();
        match self {
            Self::Open(fd) => call("fsetxattr", || fs::fsetxattr(fd, key, value, flags)),
            Self::Named(directory, name) => call("lsetxattr", || {
                fs::lsetxattr(proc_path(directory).join(name), key, value, flags)
            }),
        }
    }
}

pub(crate) fn remove_xattr(fd: BorrowedFd<'_>, key: &[u8]) -> Result<()> {
    call("fremovexattr", || fs::fremovexattr(fd, key))
}
