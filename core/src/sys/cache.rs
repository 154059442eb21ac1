//! Asking about the page cache, and steering it.

use std::io::IoSliceMut;
use std::num::NonZeroU64;
use std::os::fd::{AsRawFd, BorrowedFd};

pub(crate) use rustix::fs::Advice;
use rustix::io::ReadWriteFlags;

use super::{Errno, Result, call, checked};

/// Calls added since Linux 5.1 have one number on every architecture that Rust supports but MIPS,
/// where this number gives `ENOSYS`.
const SYS_CACHESTAT: libc::c_long = 451;

/// A length of 0 reaches to the end of the file. Advice that is not taken does no harm.
pub(crate) fn advise(fd: BorrowedFd<'_>, offset: u64, length: u64, advice: Advice) {
    let _ = call("fadvise64", || rustix::fs::fadvise(fd, offset, NonZeroU64::new(length), advice));
}

/// How many bytes of a range are in the page cache, in whole pages.
///
/// Under a seccomp filter this fails without the call. It is newer than many lists of allowed
/// calls, such as systemd's `@system-service`, and those may kill the process for it.
#[allow(unsafe_code)]
pub(crate) fn cached_bytes(fd: BorrowedFd<'_>, offset: u64, length: u64) -> Result<u64> {
    // SAFETY: this request takes no argument, and touches no memory.
    let mode = call("prctl", || Ok(unsafe { libc::prctl(libc::PR_GET_SECCOMP, 0, 0, 0, 0) }))?;
    if mode != 0 {
        return Err(Errno::NOSYS);
    }
    let (range, mut counts) = ([offset, length], [0u64; 5]);
    call("cachestat", || {
        // SAFETY: `cachestat_range` is two u64 and `cachestat` is five, and both outlive the call.
        checked(unsafe {
            libc::syscall(SYS_CACHESTAT, fd.as_raw_fd(), range.as_ptr(), counts.as_mut_ptr(), 0)
        })
    })?;
    Ok(counts[0].saturating_mul(page_size()))
}

/// How many bytes may be dirty in the page cache before the kernel makes writers wait for the disk.
pub(crate) fn dirty_limit() -> Option<u64> {
    let counts = std::fs::read_to_string("/proc/vmstat").ok()?;
    let pages = counts.lines().find_map(|line| line.strip_prefix("nr_dirty_threshold "))?;
    pages.parse::<u64>().ok()?.checked_mul(page_size())
}

#[allow(unsafe_code)]
fn page_size() -> u64 {
    // SAFETY: the call takes only an integer.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as u64 }
}

/// Whether the byte at `offset` can be read without waiting for the disk.
pub(crate) fn is_cached(fd: BorrowedFd<'_>, offset: u64) -> Result<bool> {
    let read = call("preadv2", || {
        rustix::io::preadv2(fd, &mut [IoSliceMut::new(&mut [0])], offset, ReadWriteFlags::NOWAIT)
    });
    match read {
        Err(Errno::AGAIN) => Ok(false),
        result => result.map(|_| true),
    }
}

/// Starts to write a range's dirty pages, and with `wait` sees them written. A length of 0 reaches
/// to the end of the file.
///
/// Waiting takes any writeback error off the descriptor, so that `fsync` will not report it again.
#[allow(unsafe_code)]
pub(crate) fn write_back(fd: BorrowedFd<'_>, offset: u64, length: u64, wait: bool) -> Result<()> {
    let waits = libc::SYNC_FILE_RANGE_WAIT_BEFORE | libc::SYNC_FILE_RANGE_WAIT_AFTER;
    let flags = libc::SYNC_FILE_RANGE_WRITE | if wait { waits } else { 0 };
    call("sync_file_range", || {
        // SAFETY: the call takes only integers.
        checked(unsafe { libc::sync_file_range(fd.as_raw_fd(), offset as _, length as _, flags) })
    })
}
