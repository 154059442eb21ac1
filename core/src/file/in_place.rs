//! Keeps other jobs away from a file that is being changed in place.
//!
//! The lock is on one byte that no file has. It belongs to the open file, so it works between
//! threads too, and ends with a killed process. A caller's own `flock` does not touch it. A
//! caller's record lock on the whole file does, and is told apart by where it begins.
//!
//! A job that waits for the lock closes the file between its tries. Otherwise the holder would
//! take it for another user.

use std::ops::Deref;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{File, Root};
use crate::control::{Control, POLL_INTERVAL};
use crate::error::{Error, ErrorKind, Op, Result};
use crate::sys::{self, Against, Errno, OFlags};
use crate::values::{FileRef, LONGEST_FILE};

pub(super) const LOCKED_BYTE: u64 = LONGEST_FILE - 1;
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// A file that is open for reading and writing, and has the lock.
pub(crate) struct InPlace<'a>(pub Arc<File<'a>>);

impl<'a> InPlace<'a> {
    /// Another program's lock, or a filesystem without locks, does not stop the job here.
    pub(crate) fn open(
        file: FileRef<'a>,
        role: &'static str,
        control: &Control<'_>,
    ) -> Result<Self> {
        while_busy(control, || {
            let mut file = File::of(Root::destination(control), file, OFlags::RDWR, role)?;
            let locked = sys::set_byte_lock(file.fd(), LOCKED_BYTE, true);
            if matches!(locked, Err(Errno::AGAIN | Errno::ACCESS)) {
                let holder = sys::lock_in_the_way(file.fd(), Against::Everyone, (LOCKED_BYTE, 1));
                if holder.is_ok_and(|it| it.is_none_or(|lock| lock.start == LOCKED_BYTE)) {
                    return Err(file.being_changed());
                }
            }
            // The job before this one may have made it longer.
            let (refreshed, this) = (file.refresh(), Self(file.into()));
            refreshed.map(|()| this)
        })
    }
}

impl<'a> Deref for InPlace<'a> {
    type Target = File<'a>;

    fn deref(&self) -> &File<'a> {
        &self.0
    }
}

impl Drop for InPlace<'_> {
    /// Closing would not do: a child that was forked meanwhile shares the lock.
    fn drop(&mut self) {
        let _ = sys::set_byte_lock(self.0.fd(), LOCKED_BYTE, false);
    }
}

impl File<'_> {
    /// Fails if a job is changing the file in place.
    pub(crate) fn check_not_locked(&self) -> Result<()> {
        let holder = || sys::lock_in_the_way(self.fd(), Against::Everyone, (LOCKED_BYTE, 1));
        // A server may have no lock service that answers, and reading has never needed one.
        match (!self.capabilities.is_remote).then(holder) {
            Some(Ok(Some(lock))) if lock.start == LOCKED_BYTE => Err(self.being_changed()),
            _ => Ok(()),
        }
    }

    fn being_changed(&self) -> Error {
        let cause = "another job is changing it in place; try again when that has ended";
        self.name.refused(Op::Open, ErrorKind::Busy, cause)
    }
}

/// Repeats an attempt for a while, as long as it fails with `busy`.
pub(crate) fn while_busy<T>(control: &Control<'_>, attempt: impl Fn() -> Result<T>) -> Result<T> {
    let started = Instant::now();
    loop {
        match attempt() {
            Err(error) if error.kind() == ErrorKind::Busy && started.elapsed() < LONGEST_WAIT => {}
            outcome => return outcome,
        }
        control.checkpoint()?;
        std::thread::sleep(POLL_INTERVAL);
    }
}
