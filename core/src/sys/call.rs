//! Making one call, and reading its errno.

use std::os::fd::{AsRawFd, BorrowedFd};
use std::path::PathBuf;

use super::{Errno, Result, fault_hook, interrupt};

/// Makes a call that moves no bytes.
pub(super) fn call<T>(name: &'static str, mut make: impl FnMut() -> Result<T>) -> Result<T> {
    transfer(name, 0, |_| make())
}

/// A call that moves up to `length` bytes, and that the fault_hook may shorten.
pub(super) fn transfer<T>(
    name: &'static str,
    length: usize,
    mut make: impl FnMut(usize) -> Result<T>,
) -> Result<T> {
    let mut interruptions = 0u32;
    loop {
        match fault_hook::admit(name, length).and_then(&mut make) {
            Err(Errno::INTR) if interrupt::may_retry(interruptions) => {
                interruptions = interruptions.saturating_add(1);
            }
            result => return result,
        }
    }
}

/// The outcome of a C library call that answers -1 on failure.
pub(super) fn checked(answer: impl Into<i64>) -> Result<()> {
    match answer.into() {
        -1 => Err(Errno::from_io_error(&std::io::Error::last_os_error()).unwrap_or(Errno::IO)),
        _ => Ok(()),
    }
}

/// The magic link that leads to an open file, where `/proc` is mounted.
pub(super) fn proc_path(fd: BorrowedFd<'_>) -> PathBuf {
    format!("/proc/thread-self/fd/{}", fd.as_raw_fd()).into()
}

/// Whether the kernel, the filesystem or a seccomp filter does not offer the call.
pub(crate) fn is_missing(errno: Errno) -> bool {
    matches!(errno, Errno::NOSYS | Errno::PERM | Errno::OPNOTSUPP | Errno::NOTTY)
}

/// Whether the destination can take no more, so that another way of writing would fail as well.
pub(crate) fn is_full(errno: Errno) -> bool {
    matches!(errno, Errno::NOSPC | Errno::DQUOT | Errno::FBIG)
}
