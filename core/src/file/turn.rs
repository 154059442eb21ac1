//! Taking turns with other users of this library, in any process.

use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use crate::control::{Control, NAP};
use crate::sys::{self, Errno};

/// Any program may hold a lock on a directory, and for any time.
const PATIENCE: Duration = Duration::from_secs(2);

/// A lock on a directory.
pub(crate) struct Turn(OwnedFd);

impl Turn {
    /// Gives `None` if there are no locks, if the lock stays taken, or if the job is cancelled.
    pub(crate) fn wait(directory: OwnedFd, control: &Control<'_>) -> Option<Self> {
        let started = Instant::now();
        loop {
            match sys::try_lock(directory.as_fd()) {
                Ok(()) => return Some(Self(directory)),
                Err(Errno::WOULDBLOCK) if started.elapsed() < PATIENCE => {}
                Err(_) => return None,
            }
            control.checkpoint().ok()?;
            std::thread::sleep(NAP);
        }
    }
}

impl Drop for Turn {
    /// Closing would not do: a child that was forked meanwhile shares the lock.
    fn drop(&mut self) {
        let _ = sys::unlock(self.0.as_fd());
    }
}
