//! Record locks, `flock` and leases.

#![allow(unsafe_code)]

use std::os::fd::{AsRawFd, BorrowedFd};
use std::time::{Duration, Instant};

use rustix::fs::FlockOperation;

use super::{Errno, Result, call, checked, interrupt};

/// By default, the kernel takes a lease away after 45 s.
const LONGEST_LEASE: Duration = Duration::from_secs(60);
const F_SETSIG: i32 = 10;

/// Whom a lock or a lease keeps out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Against {
    Writers,
    Everyone,
}

impl Against {
    fn kind(self) -> i32 {
        if self == Self::Writers { libc::F_RDLCK } else { libc::F_WRLCK }
    }
}

/// A record lock that is in the way.
pub(crate) struct HeldLock {
    pub start: u64,
    /// It belongs to this process as a whole, and not to one of its open files.
    pub is_own: bool,
}

fn record_lock(
    fd: BorrowedFd<'_>,
    command: i32,
    kind: i32,
    (start, length): (u64, u64),
) -> Result<libc::flock> {
    call("fcntl(lock)", || {
        // SAFETY: `flock` holds only integers.
        let mut lock: libc::flock = unsafe { std::mem::zeroed() };
        (lock.l_type, lock.l_start, lock.l_len) = (kind as _, start as _, length as _);
        // SAFETY: both commands read, and may write, one `flock`, which outlives the call.
        checked(unsafe { libc::fcntl(fd.as_raw_fd(), command, &raw mut lock) }).map(|()| lock)
    })
}

/// Locks one byte for this description alone, or unlocks it. It does not wait.
pub(crate) fn set_byte_lock(fd: BorrowedFd<'_>, offset: u64, is_locked: bool) -> Result<()> {
    let kind = if is_locked { libc::F_WRLCK } else { libc::F_UNLCK };
    record_lock(fd, libc::F_OFD_SETLK, kind, (offset, 1)).map(drop)
}

/// What would keep this description from locking a start and a length. A length of 0 has no end.
pub(crate) fn lock_in_the_way(
    fd: BorrowedFd<'_>,
    against: Against,
    range: (u64, u64),
) -> Result<Option<HeldLock>> {
    let lock = record_lock(fd, libc::F_OFD_GETLK, against.kind(), range)?;
    let held =
        || HeldLock { start: lock.l_start as u64, is_own: lock.l_pid as u32 == std::process::id() };
    Ok((lock.l_type != libc::F_UNLCK as libc::c_short).then(held))
}

fn with_integer(fd: BorrowedFd<'_>, command: i32, value: i32) -> Result<i32> {
    call("fcntl(lease)", || {
        // SAFETY: each command that is passed here takes an integer, and touches no memory.
        let answer = unsafe { libc::fcntl(fd.as_raw_fd(), command, value) };
        checked(answer).map(|()| answer)
    })
}

pub(crate) fn has_lease(fd: BorrowedFd<'_>) -> bool {
    matches!(with_integer(fd, libc::F_GETLEASE, 0), Ok(libc::F_RDLCK | libc::F_WRLCK))
}

/// While this lives, those whom it keeps out wait when they open the file.
pub(crate) struct Lease<'a>(BorrowedFd<'a>);

impl<'a> Lease<'a> {
    /// Fails with `EAGAIN` if one of them has the file open or mapped.
    pub(crate) fn take(fd: BorrowedFd<'a>, against: Against) -> Result<Self> {
        // The kernel tells of a waiter by SIGIO, which kills. So it is given a signal that is
        // ignored by default, and then nobody to send it to.
        with_integer(fd, F_SETSIG, libc::SIGURG)?;
        let lease = Self(fd);
        with_integer(fd, libc::F_SETLEASE, against.kind())?;
        let _ = with_integer(fd, libc::F_SETOWN, 0);
        Ok(lease)
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let _ = with_integer(self.0, libc::F_SETLEASE, libc::F_UNLCK);
        let _ = with_integer(self.0, F_SETSIG, 0);
    }
}

/// Repeats an `open` that does not block, while the holder of a lease is told to give it up. A
/// cancel ends the wait with `EINTR`.
pub(crate) fn despite_lease<T>(mut open: impl FnMut() -> Result<T>) -> Result<T> {
    let mut started = None;
    loop {
        match open() {
            Err(Errno::WOULDBLOCK)
                if started.get_or_insert_with(Instant::now).elapsed() < LONGEST_LEASE => {}
            result => return result,
        }
        if !interrupt::goes_on() {
            return Err(Errno::INTR);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Takes an exclusive `flock`, or fails with `EWOULDBLOCK`.
pub(crate) fn try_lock(fd: BorrowedFd<'_>) -> Result<()> {
    call("flock", || rustix::fs::flock(fd, FlockOperation::NonBlockingLockExclusive))
}

pub(crate) fn unlock(fd: BorrowedFd<'_>) -> Result<()> {
    call("flock", || rustix::fs::flock(fd, FlockOperation::Unlock))
}
