//! What would stop a finished file from taking its name, found before it is written.

use crate::error::{Error, ErrorKind, Name, Op};
use crate::sys::{self, Errno, Status};

const STICKY: u32 = 0o1000;

pub(crate) struct Obstacle {
    pub(super) cause: &'static str,
    errno: Errno,
}

impl Obstacle {
    fn forbidden(cause: &'static str) -> Option<Self> {
        Some(Self { cause, errno: Errno::PERM })
    }

    /// Why nothing can be made in this directory.
    pub(crate) fn to_creating(directory: &Status) -> Option<Self> {
        Self::forbidden(directory.is_immutable.then_some("its directory is immutable")?)
    }

    /// Why a hidden name in this directory could be neither moved nor removed.
    pub(crate) fn to_renaming(directory: &Status) -> Option<Self> {
        match directory.is_append_only {
            true => Self::forbidden("its directory is append-only, so no name in it can change"),
            false => Self::to_creating(directory),
        }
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
