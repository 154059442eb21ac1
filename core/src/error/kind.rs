//! Kinds of error and errnos.

use std::io;

use rustix::io::Errno;

use crate::values::ErrorKind;

impl ErrorKind {
    pub(crate) fn of(errno: Errno) -> Self {
        match errno {
            Errno::NOENT => Self::NotFound,
            Errno::EXIST | Errno::NOTEMPTY => Self::Exists,
            Errno::ACCESS | Errno::PERM => Self::PermissionDenied,
            Errno::NOSPC | Errno::DQUOT => Self::NoSpace,
            Errno::ISDIR | Errno::NOTDIR => Self::WrongType,
            Errno::OPNOTSUPP | Errno::NOSYS => Self::Unsupported,
            Errno::LOOP => Self::Loop,
            _ => Self::Io,
        }
    }

    /// The errno of an error that no system call reported.
    pub(crate) fn usual_errno(self) -> Errno {
        match self {
            Self::NotFound => Errno::NOENT,
            Self::Exists => Errno::EXIST,
            Self::PermissionDenied => Errno::ACCESS,
            Self::NoSpace => Errno::NOSPC,
            Self::SourceChanged | Self::Busy => Errno::BUSY,
            Self::InexactMap | Self::Unsupported => Errno::OPNOTSUPP,
            Self::Cancelled => Errno::CANCELED,
            Self::Loop => Errno::LOOP,
            Self::DigestMismatch | Self::InvalidArchive => Errno::BADMSG,
            Self::Io | Self::NotDurable | Self::Internal => Errno::IO,
            Self::InvalidArgument
            | Self::WrongType
            | Self::SameFile
            | Self::LengthMismatch
            | Self::WrongBase
            | Self::InvalidMap => Errno::INVAL,
        }
    }
}

/// The system's text for an errno, without Rust's "(os error N)".
pub(crate) fn describe(errno: Errno) -> String {
    let mut text = io::Error::from(errno).to_string();
    text.truncate(text.find(" (os error").unwrap_or(text.len()));
    text
}
