//! The ends of a job that reads or writes one stream of bytes.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::io::{Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};

use super::FileRef;

/// Bytes that are read once, from front to back. A `&mut` to any reader converts to it.
#[non_exhaustive]
pub enum Source<'a> {
    /// A file or a named pipe.
    Path(&'a Path),
    /// A descriptor, which stays open. A regular file is read from its offset on, and keeps that
    /// offset. A cancel ends the wait for a silent pipe or socket.
    Open(BorrowedFd<'a>),
    /// It is read on the calling thread. Its error becomes the `source` of the job's.
    Stream(&'a mut dyn Read),
}

/// Where bytes go, from front to back. A `&mut` to any writer converts to it.
#[non_exhaustive]
pub enum Destination<'a> {
    /// A new file, which gets its name last.
    Path(&'a Path),
    /// A descriptor, which stays open. A closed pipe is an error and raises no signal, and a cancel
    /// ends the wait for a full one.
    Open(BorrowedFd<'a>),
    /// It is written and flushed on the calling thread. Its error becomes the `source` of the job's.
    Stream(&'a mut dyn Write),
}

macro_rules! conversions {
    ($type:ident, $stream:ident: $($path:ty),+) => {
        $(impl<'a> From<&'a $path> for $type<'a> {
            fn from(path: &'a $path) -> Self {
                Self::Path(path.as_ref())
            }
        })+

        impl<'a> From<&'a std::fs::File> for $type<'a> {
            fn from(file: &'a std::fs::File) -> Self {
                Self::Open(file.as_fd())
            }
        }

        impl<'a> From<BorrowedFd<'a>> for $type<'a> {
            fn from(fd: BorrowedFd<'a>) -> Self {
                Self::Open(fd)
            }
        }

        impl<'a> From<FileRef<'a>> for $type<'a> {
            fn from(file: FileRef<'a>) -> Self {
                match file {
                    FileRef::Path(path) => Self::Path(path),
                    FileRef::Open(fd) => Self::Open(fd),
                }
            }
        }

        impl<'a, T: $stream> From<&'a mut T> for $type<'a> {
            fn from(stream: &'a mut T) -> Self {
                Self::Stream(stream)
            }
        }

        impl fmt::Debug for $type<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    Self::Path(path) => path.fmt(f),
                    Self::Open(fd) => fd.fmt(f),
                    Self::Stream(_) => f.write_str("Stream"),
                }
            }
        }
    };
}

conversions!(Source, Read: Path, PathBuf, OsStr, OsString, str, String);
conversions!(Destination, Write: Path, PathBuf, OsStr, OsString, str, String);
