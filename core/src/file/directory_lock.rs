//! A lock that orders the users of this library, in any process.

use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use crate::control::{Control, POLL_INTERVAL};
use crate::sys::{self, Errno};

/// Any program may hold a lock on a directory, and for any time.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// A lock on a directory.
pub(crate) struct DirectoryLock(OwnedFd);

impl DirectoryLock {
    /// Gives `None` if there are no locks, if the lock stays taken, or if the job is cancelled.
    pub(crate) fn wait(directory: OwnedFd, control: &Control<'_>) -> Option<Self> {
        let started = Instant::now();
        loop {
            match sys::try_lock(directory.as_fd()) {
                Ok(()) => return Some(Self(directory)),
                Err(Errno::WOULDBLOCK) if started.elapsed() < LONGEST_WAIT => {}
                Err(_) => return None,
            }
            control.checkpoint().ok()?;
            std::thread::sleep(POLL_INTERVAL);
        }
    }
}

impl Drop for DirectoryLock {
    /// Closing would not do: a child that was forked meanwhile shares the lock.
    fn drop(&mut self) {
        let _ = sys::unlock(self.0.as_fd());
    }
}
