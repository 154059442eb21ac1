//! Reading, writing, seeking, sizing and syncing.

use std::os::fd::BorrowedFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::FallocateFlags;
pub(crate) use rustix::fs::SeekFrom;

use super::{Result, call, transfer};

pub(crate) fn read(fd: BorrowedFd<'_>, buffer: &mut [u8]) -> Result<usize> {
    transfer("read", buffer.len(), |length| rustix::io::read(fd, &mut buffer[..length]))
}

/// Waits a while for a pipe to have data or to end, and says whether it has.
pub(crate) fn await_input(fd: BorrowedFd<'_>, timeout: Duration) -> Result<bool> {
    let timeout = Timespec { tv_sec: 0, tv_nsec: timeout.subsec_nanos() as _ };
    call("ppoll", || poll(&mut [PollFd::new(&fd, PollFlags::IN)], Some(&timeout))).map(|it| it > 0)
}

pub(crate) fn read_at(fd: BorrowedFd<'_>, buffer: &mut [u8], offset: u64) -> Result<usize> {
    transfer("pread", buffer.len(), |length| rustix::io::pread(fd, &mut buffer[..length], offset))
}

pub(crate) fn write_at(fd: BorrowedFd<'_>, bytes: &[u8], offset: u64) -> Result<usize> {
    transfer("pwrite", bytes.len(), |length| rustix::io::pwrite(fd, &bytes[..length], offset))
}

pub(crate) fn copy_range(
    (source, from): (BorrowedFd<'_>, u64),
    (destination, to): (BorrowedFd<'_>, u64),
    length: usize,
) -> Result<usize> {
    transfer("copy_file_range", length, |length| {
        let (mut from, mut to) = (from, to);
        rustix::fs::copy_file_range(source, Some(&mut from), destination, Some(&mut to), length)
    })
}

pub(crate) fn seek(fd: BorrowedFd<'_>, position: SeekFrom) -> Result<u64> {
    call("lseek", || rustix::fs::seek(fd, position))
}

pub(crate) fn resize(fd: BorrowedFd<'_>, length: u64) -> Result<()> {
    call("ftruncate", || rustix::fs::ftruncate(fd, length))
}

pub(crate) fn allocate(fd: BorrowedFd<'_>, offset: u64, length: u64) -> Result<()> {
    call("fallocate", || rustix::fs::fallocate(fd, FallocateFlags::empty(), offset, length))
}

pub(crate) fn punch(fd: BorrowedFd<'_>, offset: u64, length: u64) -> Result<()> {
    let flags = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
    call("fallocate", || rustix::fs::fallocate(fd, flags, offset, length))
}

pub(crate) fn sync(fd: BorrowedFd<'_>) -> Result<()> {
    call("fsync", || rustix::fs::fsync(fd))
}

pub(crate) fn sync_data(fd: BorrowedFd<'_>) -> Result<()> {
    call("fdatasync", || rustix::fs::fdatasync(fd))
}

pub(crate) fn sync_filesystem(fd: BorrowedFd<'_>) -> Result<()> {
    call("syncfs", || rustix::fs::syncfs(fd))
}
