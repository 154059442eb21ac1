//! Errors that name a file.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use rustix::io::Errno;

use super::{Error, Op, Result, describe, escape};
use crate::values::ErrorKind;

/// What a message calls a file. A tree has many files and few errors, so its paths are lazy.
#[derive(Clone, Copy)]
pub(crate) enum Name<'a> {
    Path(&'a Path),
    Lazy(&'a (dyn Fn() -> PathBuf + Sync)),
    /// A caller's descriptor, which has only a role: "the source".
    Role(&'static str),
    /// One of several diffs that has no path: its index, and how many there are.
    Diff(usize, usize),
}

impl From<&'static str> for Name<'_> {
    fn from(role: &'static str) -> Self {
        Self::Role(role)
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Path(path) => f.write_str(&escape(path)),
            Self::Lazy(path) => f.write_str(&escape(path())),
            Self::Role(role) => f.write_str(role),
            Self::Diff(index, count) => write!(f, "diff {} of {count}", index + 1),
        }
    }
}

impl Name<'_> {
    /// A system call on this file failed.
    pub(crate) fn failed(self, op: Op, errno: Errno) -> Error {
        self.refused(op, ErrorKind::of(errno), describe(errno)).with_errno(errno)
    }

    /// The caller's stream has failed.
    pub(crate) fn stream_failed(self, op: Op, source: io::Error) -> Error {
        let error = match Errno::from_io_error(&source) {
            Some(errno) => self.failed(op, errno),
            None => self.refused(op, ErrorKind::Io, escape(source.to_string())),
        };
        error.with_source(source)
    }

    /// The result is whole and has its name, but the sync after that has failed.
    pub(crate) fn not_durable(self, errno: Errno) -> Error {
        let cause = format!("{}; it is complete, but may not survive a power cut", describe(errno));
        self.refused(Op::Sync, ErrorKind::NotDurable, cause).with_errno(errno)
    }

    /// The library itself will not go on with this file.
    pub(crate) fn refused(self, op: Op, kind: ErrorKind, cause: impl Into<String>) -> Error {
        let error = Error::bare(op, kind, cause.into());
        match self {
            Self::Path(path) => error.with_path(path.to_owned()),
            Self::Lazy(path) => error.with_path(path()),
            _ => error.with_role(self.to_string()),
        }
    }
}

/// Turns the result of a system call into one that names the step and the file.
pub(crate) trait Context<T> {
    fn during(self, op: Op, name: Name<'_>) -> Result<T>;
}

impl<T> Context<T> for Result<T, Errno> {
    fn during(self, op: Op, name: Name<'_>) -> Result<T> {
        self.map_err(|errno| name.failed(op, errno))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_io_error_keeps_the_kind_and_the_message() {
        let error = io::Error::from(Name::Path("a".as_ref()).failed(Op::Write, Errno::NOSPC));
        assert_eq!(error.kind(), io::ErrorKind::StorageFull);
        assert_eq!(error.to_string(), "cannot write a: No space left on device");
    }
}
