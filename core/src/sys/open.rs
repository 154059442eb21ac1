//! Opening and closing descriptors.

use std::ffi::OsStr;
use std::os::fd::{AsFd, BorrowedFd, IntoRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use rustix::fs::{Mode, ResolveFlags};
use rustix::process::{Resource, getrlimit};

use super::{
    CWD, Errno, OFlags, Result, call, checked, fault_hook, proc_path, read_symlink, status,
};

/// Opens a directory so that it can be listed, synced or locked.
pub(crate) const DIRECTORY: OFlags = OFlags::RDONLY.union(OFlags::DIRECTORY);

/// Opens a directory only to reach what is in it, which needs no permission to read it.
pub(crate) const PASS_THROUGH: OFlags = OFlags::PATH.union(OFlags::DIRECTORY);

pub(crate) fn open(directory: BorrowedFd<'_>, name: &OsStr, flags: OFlags) -> Result<OwnedFd> {
    create(directory, name, flags, 0)
}

pub(crate) fn create(
    directory: BorrowedFd<'_>,
    name: &OsStr,
    flags: OFlags,
    mode: u32,
) -> Result<OwnedFd> {
    let label = match flags {
        _ if flags.contains(OFlags::TMPFILE) => "openat(O_TMPFILE)",
        _ if flags.contains(OFlags::DIRECT) => "openat(O_DIRECT)",
        _ => "openat",
    };
    let flags = flags | OFlags::CLOEXEC | OFlags::NOCTTY;
    call(label, || rustix::fs::openat(directory, name, flags, Mode::from_raw_mode(mode)))
}

/// As [`open`], but fails with `EXDEV` where the path would leave the directory.
pub(crate) fn open_beneath(root: BorrowedFd<'_>, path: &OsStr, flags: OFlags) -> Result<OwnedFd> {
    // Unlike `openat`, this call refuses the flags that `O_PATH` makes pointless.
    let quiet = if flags.contains(OFlags::PATH) { OFlags::empty() } else { OFlags::NOCTTY };
    let (flags, resolve) =
        (flags | quiet | OFlags::CLOEXEC, ResolveFlags::BENEATH | ResolveFlags::NO_MAGICLINKS);
    let open =
        || call("openat2", || rustix::fs::openat2(root, path, flags, Mode::empty(), resolve));
    // The kernel gives up on a `..` if anything on the machine is renamed or mounted meanwhile.
    let is_settled = |result: &Result<_>| !matches!(result, Err(Errno::AGAIN));
    std::iter::repeat_with(open).take(1000).find(is_settled).unwrap_or(Err(Errno::AGAIN))
}

/// A new description of the same file, with an offset and flags of its own.
pub(crate) fn reopen(fd: BorrowedFd<'_>, flags: OFlags) -> Result<OwnedFd> {
    let twin = open(CWD, proc_path(fd).as_os_str(), flags | OFlags::NONBLOCK)?;
    if status(twin.as_fd())?.identity == status(fd)?.identity {
        Ok(twin)
    } else {
        Err(Errno::STALE)
    }
}

/// The path by which a file was opened, as far as `/proc` knows.
pub(crate) fn path_of(fd: BorrowedFd<'_>) -> Result<PathBuf> {
    let text = read_symlink(CWD, proc_path(fd).as_os_str())?;
    Ok(OsStr::from_bytes(text.as_bytes()).into())
}

pub(crate) fn duplicate(fd: BorrowedFd<'_>) -> Result<OwnedFd> {
    call("fcntl", || rustix::io::fcntl_dupfd_cloexec(fd, 0))
}

/// Closes, and gives the error that a network filesystem has kept until now.
#[allow(unsafe_code)]
pub(crate) fn close(fd: OwnedFd) -> Result<()> {
    fault_hook::admit("close", 0)?;
    // SAFETY: the descriptor was owned, and is not used again. Linux frees it whatever `close`
    // answers, so this is never retried.
    checked(unsafe { libc::close(fd.into_raw_fd()) })
}

pub(crate) fn flags(fd: BorrowedFd<'_>) -> Result<OFlags> {
    call("fcntl", || rustix::fs::fcntl_getfl(fd))
}

pub(crate) fn set_flags(fd: BorrowedFd<'_>, flags: OFlags) -> Result<()> {
    call("fcntl", || rustix::fs::fcntl_setfl(fd, flags))
}

/// How many descriptors the process may have open.
pub(crate) fn descriptor_limit() -> usize {
    getrlimit(Resource::Nofile).current.and_then(|it| it.try_into().ok()).unwrap_or(usize::MAX)
}
