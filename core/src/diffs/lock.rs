//! Keeps other jobs away from a file that is being changed in place.
//!
//! The lock is on one byte that no file has. It belongs to the open file, so it works between
//! threads too, and ends with a killed process. A caller's own `flock` does not touch it. A
//! caller's record lock on the whole file does, and is told apart by where it begins.

use std::time::{Duration, Instant};

use crate::control::{Control, POLL_INTERVAL};
use crate::error::{ErrorKind, Op, Result};
use crate::file::{File, Root};
use crate::sys::{self, Errno, OFlags};
use crate::values::{FileRef, LONGEST_FILE};

const BYTE: u64 = LONGEST_FILE - 1;
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// Unlocks when it is dropped. Closing would not do: a child that was forked meanwhile shares the
/// lock.
pub(crate) struct InPlaceLock<'a>(&'a File<'a>);

impl<'a> InPlaceLock<'a> {
    /// Another program's lock, or a filesystem without locks, does not stop the merge.
    pub(crate) fn take(base: &'a File<'a>, control: &Control<'_>) -> Result<Self> {
        let is_settled = || match sys::set_byte_lock(base.fd(), BYTE, true) {
            Err(Errno::AGAIN | Errno::ACCESS) => {
                !matches!(sys::byte_lock_start(base.fd(), BYTE), Ok(None | Some(BYTE)))
            }
            _ => true,
        };
        wait_until(base, control, is_settled).map(|()| Self(base))
    }
}

impl Drop for InPlaceLock<'_> {
    fn drop(&mut self) {
        let _ = sys::set_byte_lock(self.0.fd(), BYTE, false);
    }
}

/// Opens a file to read, once it is not half merged. A merge that begins later shows in its mtime.
pub(crate) fn open_input<'a>(
    root: Root<'_>,
    file: FileRef<'a>,
    role: &'static str,
    control: &Control<'_>,
) -> Result<File<'a>> {
    let mut file = File::of(root, file, OFlags::RDONLY, role)?;
    let is_free = || sys::byte_lock_start(file.fd(), BYTE) != Ok(Some(BYTE));
    // A server may have no lock service that answers, and reading has never needed one.
    if !file.capabilities.is_remote && !is_free() {
        wait_until(&file, control, is_free)?;
        file.refresh()?;
    }
    Ok(file)
}

fn wait_until(file: &File<'_>, control: &Control<'_>, is_ready: impl Fn() -> bool) -> Result<()> {
    let started = Instant::now();
    while !is_ready() {
        if started.elapsed() > LONGEST_WAIT {
            let cause = "another job is changing it in place; try again when that has ended";
            return Err(file.name.refused(Op::Open, ErrorKind::Busy, cause));
        }
        control.checkpoint()?;
        std::thread::sleep(POLL_INTERVAL);
    }
    Ok(())
}
