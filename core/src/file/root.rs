//! Resolves a caller's paths, beneath a directory if the caller has given one.
//!
//! Every path that a job is given is opened here. All later work is relative to what was opened.

use std::ffi::OsStr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::control::Control;
use crate::error::{Context, Error, ErrorKind, Name, Op, Result, describe};
use crate::sys::{self, Errno, OFlags, PASS_THROUGH, Status};

/// A path's directory and its last name, exactly as they are spelled.
pub(crate) fn split(path: &OsStr) -> (&OsStr, &OsStr) {
    let bytes = path.as_bytes();
    match bytes.iter().rposition(|byte| *byte == b'/') {
        Some(slash) => {
            (OsStr::from_bytes(&bytes[..=slash]), OsStr::from_bytes(&bytes[slash + 1..]))
        }
        None => (".".as_ref(), path),
    }
}

/// Opens a path as a job opens its source, so that a file that the caller reads itself, such as a
/// bitmap, is confined to the same `source_root`. `flags` are those of `open(2)`.
pub fn open_beneath(
    source_root: Option<BorrowedFd<'_>>,
    path: &Path,
    flags: i32,
) -> Result<std::fs::File> {
    let root = Root { directory: source_root, option: "source_root" };
    root.open(path, OFlags::from_bits_retain(flags as u32), Op::Open).map(Into::into)
}

#[derive(Clone, Copy)]
pub(crate) struct Root<'a> {
    /// Without one, paths are resolved as any program's are.
    directory: Option<BorrowedFd<'a>>,
    /// The name of the option that gives the directory.
    option: &'static str,
}

impl<'a> Root<'a> {
    /// For the files that a job only reads.
    pub(crate) fn source(control: &Control<'a>) -> Self {
        Self { directory: control.source_root, option: "source_root" }
    }

    /// For the files that a job makes or changes.
    pub(crate) fn destination(control: &Control<'a>) -> Self {
        Self { directory: control.destination_root, option: "destination_root" }
    }

    fn try_open(self, path: &OsStr, flags: OFlags) -> sys::Result<OwnedFd> {
        match self.directory {
            Some(directory) => sys::open_beneath(directory, path, flags),
            None => sys::open(sys::CWD, path, flags),
        }
    }

    pub(crate) fn open(self, path: &Path, flags: OFlags, op: Op) -> Result<OwnedFd> {
        self.try_open(path.as_os_str(), flags).map_err(|it| self.failed(it, op, Name::Path(path)))
    }

    /// Opens a file, without waiting for a writer if it is a FIFO.
    pub(crate) fn open_promptly(self, path: &Path, flags: OFlags) -> Result<OwnedFd> {
        sys::despite_lease(|| self.try_open(path.as_os_str(), flags | OFlags::NONBLOCK))
            .map_err(|errno| self.failed(errno, Op::Open, Name::Path(path)))
    }

    /// What a path leads to, found without acting on it as opening a device would.
    pub(crate) fn status(self, path: &Path) -> Result<Status> {
        match self.directory {
            Some(_) => sys::status(self.open(path, OFlags::PATH, Op::Open)?.as_fd()),
            None => sys::status_at(sys::CWD, path.as_os_str(), true),
        }
        .during(Op::Open, Name::Path(path))
    }

    /// Opens the directory that holds a path's last name, and gives it with that name. The caller
    /// must not follow the name if it is a symlink.
    pub(crate) fn open_parent<'p>(
        self,
        path: &'p OsStr,
        (op, name): (Op, Name<'_>),
    ) -> Result<(OwnedFd, &'p OsStr)> {
        let failed = |errno| self.failed(errno, op, name);
        let (parent, leaf) = match split(path) {
            (_, leaf) if self.directory.is_some() && leaf == ".." => (path, ".".as_ref()),
            parts => parts,
        };
        let directory = self.try_open(parent, PASS_THROUGH).map_err(failed)?;
        // A link that is replaced does no harm, but one that leads out is refused like any other.
        match self.directory.map(|_| self.try_open(path, OFlags::PATH)) {
            Some(Err(errno @ Errno::XDEV)) => Err(failed(errno)),
            _ => Ok((directory, leaf)),
        }
    }

    fn failed(self, errno: Errno, op: Op, name: Name<'_>) -> Error {
        let refuse = |kind, errno, advice: String| {
            name.refused(op, kind, "").with_errno(errno).advising(advice)
        };
        let option = self.option;
        // If the root itself cannot be opened either, the path is not at fault.
        match self.directory.map(|_| self.try_open(".".as_ref(), PASS_THROUGH)) {
            Some(Err(errno)) if sys::is_missing(errno) => {
                let why = "needs openat2 (Linux 5.6), which the kernel or a seccomp filter refuses";
                refuse(ErrorKind::Unsupported, errno, format!("`{option}` {why}"))
            }
            Some(Err(errno @ (Errno::NOTDIR | Errno::BADF))) => {
                let why = format!("`{option}` must be an open directory: {}", describe(errno));
                refuse(ErrorKind::InvalidArgument, errno, why)
            }
            Some(_) if errno == Errno::XDEV => {
                let why = format!("it leads out of `{option}`: by a symlink, by .., or from /");
                refuse(ErrorKind::PermissionDenied, errno, why)
            }
            _ => name.failed(op, errno),
        }
    }
}
