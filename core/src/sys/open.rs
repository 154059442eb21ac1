//! Opening, closing and locking descriptors.

use std::ffi::OsStr;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, IntoRawFd, OwnedFd};

use rustix::fs::{FlockOperation, Mode, ResolveFlags};
use rustix::process::{Resource, getrlimit};

use super::{CWD, Errno, OFlags, Result, call, checked, fault_hook, proc_path, status};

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

/// Whether this descriptor has a lease, or any process, this one included, has a record lock.
#[allow(unsafe_code)]
pub(crate) fn is_locked(fd: BorrowedFd<'_>) -> Result<bool> {
    call("fcntl", || {
        // SAFETY: this command takes no argument.
        let lease = unsafe { libc::fcntl(fd.as_raw_fd(), libc::F_GETLEASE) };
        if matches!(lease, libc::F_RDLCK | libc::F_WRLCK) {
            return Ok(true);
        }
        // SAFETY: `flock` holds only integers. Zeros ask about the whole file.
        let mut lock: libc::flock = unsafe { std::mem::zeroed() };
        lock.l_type = libc::F_WRLCK as _;
        // SAFETY: this command reads and writes one `flock`, which outlives the call.
        checked(unsafe { libc::fcntl(fd.as_raw_fd(), libc::F_OFD_GETLK, &raw mut lock) })?;
        Ok(lock.l_type != libc::F_UNLCK as libc::c_short)
    })
}

/// A request for a record lock on one byte.
#[allow(unsafe_code)]
fn byte_lock(fd: BorrowedFd<'_>, command: i32, kind: i32, offset: u64) -> Result<libc::flock> {
    call("fcntl(lock)", || {
        // SAFETY: `flock` holds only integers.
        let mut lock: libc::flock = unsafe { std::mem::zeroed() };
        (lock.l_type, lock.l_start, lock.l_len) = (kind as _, offset as _, 1);
        // SAFETY: both commands read, and may write, one `flock`, which outlives the call.
        checked(unsafe { libc::fcntl(fd.as_raw_fd(), command, &raw mut lock) }).map(|()| lock)
    })
}

/// Locks one byte for this description alone, or unlocks it. It does not wait.
pub(crate) fn set_byte_lock(fd: BorrowedFd<'_>, offset: u64, is_locked: bool) -> Result<()> {
    let kind = if is_locked { libc::F_WRLCK } else { libc::F_UNLCK };
    byte_lock(fd, libc::F_OFD_SETLK, kind, offset).map(drop)
}

/// Where the lock begins that another holds on this byte, if there is one.
pub(crate) fn byte_lock_start(fd: BorrowedFd<'_>, offset: u64) -> Result<Option<u64>> {
    let lock = byte_lock(fd, libc::F_OFD_GETLK, libc::F_WRLCK, offset)?;
    Ok((lock.l_type != libc::F_UNLCK as libc::c_short).then_some(lock.l_start as u64))
}

/// Takes an exclusive `flock`, or fails with `EWOULDBLOCK`.
pub(crate) fn try_lock(fd: BorrowedFd<'_>) -> Result<()> {
    call("flock", || rustix::fs::flock(fd, FlockOperation::NonBlockingLockExclusive))
}

pub(crate) fn unlock(fd: BorrowedFd<'_>) -> Result<()> {
    call("flock", || rustix::fs::flock(fd, FlockOperation::Unlock))
}

/// How many descriptors the process may have open.
pub(crate) fn descriptor_limit() -> usize {
    getrlimit(Resource::Nofile).current.and_then(|it| it.try_into().ok()).unwrap_or(usize::MAX)
}
