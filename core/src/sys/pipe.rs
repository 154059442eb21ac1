//! Pipes and sockets: their size, their packets, and writes that neither wait nor raise a signal.

use std::io::IoSlice;
use std::os::fd::BorrowedFd;
use std::time::Duration;
use std::{mem, ptr};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::ReadWriteFlags;
pub(crate) use rustix::net::SocketType;

use super::{Result, call, transfer};

/// As much as is read at a time (`write`). A user whose pipes hold 64 MiB in all gets only tiny new
/// ones.
const PIPE_SIZE: usize = 256 << 10;

/// Lets a pipe hold more, so that its two ends wait for each other less often.
pub(crate) fn widen_pipe(fd: BorrowedFd<'_>) {
    if call("fcntl", || rustix::pipe::fcntl_getpipe_size(fd)).is_ok_and(|size| size < PIPE_SIZE) {
        let _ = call("fcntl", || rustix::pipe::fcntl_setpipe_size(fd, PIPE_SIZE));
    }
}

pub(crate) fn socket_type(fd: BorrowedFd<'_>) -> Result<SocketType> {
    call("getsockopt", || rustix::net::sockopt::socket_type(fd))
}

/// At least the length of a socket's next packet.
pub(crate) fn bytes_waiting(fd: BorrowedFd<'_>) -> Result<u64> {
    call("ioctl(FIONREAD)", || rustix::io::ioctl_fionread(fd))
}

/// Whether a socket's peer will send no more.
pub(crate) fn has_hung_up(fd: BorrowedFd<'_>) -> Result<bool> {
    let at_once = Timespec { tv_sec: 0, tv_nsec: 0 };
    call("ppoll", || poll(&mut [PollFd::new(&fd, PollFlags::RDHUP)], Some(&at_once)))
        .map(|it| it > 0)
}

/// Waits a while for a pipe to have room or to break, and says whether it has.
pub(crate) fn await_room(fd: BorrowedFd<'_>, timeout: Duration) -> Result<bool> {
    let timeout = Timespec { tv_sec: 0, tv_nsec: timeout.subsec_nanos() as _ };
    call("ppoll", || poll(&mut [PollFd::new(&fd, PollFlags::OUT)], Some(&timeout))).map(|it| it > 0)
}

pub(crate) fn write(fd: BorrowedFd<'_>, bytes: &[u8]) -> Result<usize> {
    transfer("write", bytes.len(), |length| {
        without_sigpipe(length, || rustix::io::write(fd, &bytes[..length]))
    })
}

/// Writes what fits at once, though the descriptor blocks. Not every kernel and pipe can.
pub(crate) fn write_promptly(fd: BorrowedFd<'_>, bytes: &[u8]) -> Result<usize> {
    transfer("pwritev2", bytes.len(), |length| {
        let parts = [IoSlice::new(&bytes[..length])];
        without_sigpipe(length, || {
            rustix::io::pwritev2(fd, &parts, u64::MAX, ReadWriteFlags::NOWAIT)
        })
    })
}

/// Blocks SIGPIPE on this thread during a write, and takes back one that the write has raised.
#[allow(unsafe_code)]
fn without_sigpipe(length: usize, write: impl FnOnce() -> Result<usize>) -> Result<usize> {
    // SAFETY: all zeros is a valid set and a valid time. Each call reads or fills only the sets
    // that it is given, which outlive it, and the thread's mask ends as it was.
    unsafe {
        let [mut only, mut before, mut pending]: [libc::sigset_t; 3] = mem::zeroed();
        libc::sigaddset(&mut only, libc::SIGPIPE);
        libc::pthread_sigmask(libc::SIG_BLOCK, &only, &mut before);
        libc::sigpending(&mut pending);
        let written = write();
        if written != Ok(length) && libc::sigismember(&pending, libc::SIGPIPE) == 0 {
            libc::sigtimedwait(&only, ptr::null_mut(), &mem::zeroed());
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, ptr::null_mut());
        written
    }
}
