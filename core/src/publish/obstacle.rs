//! What would stop a finished file from taking its name, found before it is written.

use std::os::fd::BorrowedFd;

use crate::error::{Error, ErrorKind, Name, Op};
use crate::sys::{self, Errno, Status};

const STICKY: u32 = 0o1000;
const IMMUTABLE_DIRECTORY: &str = "its directory is immutable";

pub(crate) struct Obstacle {
    pub(super) cause: &'static str,
    errno: Errno,
}

impl Obstacle {
    fn forbidden(cause: &'static str) -> Option<Self> {
        Some(Self { cause, errno: Errno::PERM })
    }

    /// Why a hidden name in this directory could be neither moved nor removed.
    pub(crate) fn to_renaming(directory: &Status) -> Option<Self> {
        let cause = "its directory is append-only, so no name in it can change";
        Self::forbidden(directory.is_append_only.then_some(cause)?)
    }

    /// Why nothing can take the place of `old` in this directory.
    pub(crate) fn to_replacing(old: &Status, directory: &Status) -> Option<Self> {
        if old.is_mount_root {
            let cause = "it is a mount point, which cannot be replaced";
            Some(Self { cause, errno: Errno::BUSY })
        } else if old.is_immutable {
            Self::forbidden("it is immutable")
        } else if old.is_append_only {
            Self::forbidden("it is append-only")
        } else if directory.is_immutable {
            Self::forbidden(IMMUTABLE_DIRECTORY)
        } else if directory.permissions & STICKY != 0
            && sys::acts_as_owner([old.user, directory.user]) == Some(false)
        {
            Self::forbidden("it belongs to another user, and its directory is sticky")
        } else {
            Self::to_renaming(directory)
        }
    }

    /// The error has the kind and the errno that the system call would have given.
    pub(crate) fn error(self, name: Name<'_>) -> Error {
        let is_forbidden = self.errno == Errno::PERM;
        let kind = if is_forbidden { ErrorKind::PermissionDenied } else { ErrorKind::Io };
        name.refused(Op::Create, kind, self.cause).with_errno(self.errno)
    }
}

/// The error for an entry that could not be made in this directory, with the cause if it is known.
pub(crate) fn creation_error(directory: BorrowedFd<'_>, name: Name<'_>, errno: Errno) -> Error {
    if errno == Errno::PERM && sys::status(directory).is_ok_and(|it| it.is_immutable) {
        return Obstacle { cause: IMMUTABLE_DIRECTORY, errno }.error(name);
    }
    name.failed(Op::Create, errno)
}
