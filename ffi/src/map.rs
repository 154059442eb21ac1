//! Saving a diff's map.

use std::ffi::{c_char, c_int};
use std::fs::File;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd};

use holecopy::Result;

use crate::argument::{self, descriptor};
use crate::enums::holecopy_status;
use crate::error::{boundary, catching, holecopy_error};
use crate::options::holecopy_map_options;
use crate::report::{Report, holecopy_map_summary};
use crate::sized::ReportSlot;
use crate::stream::{WriteFunction, holecopy_write_fn};

/// # Safety
/// The header's pointer contract.
unsafe fn save<W: Write>(
    path: *const c_char,
    output: impl FnOnce() -> Result<W>,
    options: *const holecopy_map_options,
    summary: *mut holecopy_map_summary,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the caller's promise.
    unsafe {
        boundary(error, || {
            let slot = ReportSlot::new(summary)?;
            let written = catching(|| {
                let (path, output) = (argument::path(path, "path")?, output()?);
                holecopy::write_map(path, output, &holecopy_map_options::read(options)?)
            });
            slot.fill(&written.as_ref().map(Report::of).unwrap_or_default());
            written.map(drop)
        })
    }
}

/// Writes the map of the diff at `path` to `output`, from its offset on, as `holecopy map --json`
/// does. A diff's `map_file` takes it back after the diff has lost its holes. `output` is
/// neither synced nor closed. It may be a pipe or socket that blocks: as with write(2), one whose
/// reader has gone raises SIGPIPE, and `cancel` is not seen while a write waits.
///
/// Unless `allow_inexact` is set, a map that a merge would refuse is HOLECOPY_STATUS_INEXACT_MAP,
/// and nothing is written. After any other failure the output is cut short, and no merge takes it.
/// `summary` may be NULL. On failure its fields are zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_write_map(
    path: *const c_char,
    output: c_int,
    options: *const holecopy_map_options,
    summary: *mut holecopy_map_summary,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract. The `File` is never dropped, so it closes nothing.
    unsafe {
        let open = |fd: BorrowedFd<'_>| ManuallyDrop::new(File::from_raw_fd(fd.as_raw_fd()));
        let file = descriptor(output, "output").map(open);
        save(path, || file.as_deref().map_err(Clone::clone), options, summary, error)
    }
}

/// As holecopy_write_map, but hands the text to `write`, along with `data`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_write_map_to(
    path: *const c_char,
    write: holecopy_write_fn,
    data: usize,
    options: *const holecopy_map_options,
    summary: *mut holecopy_map_summary,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe { save(path, || WriteFunction::new(write, data), options, summary, error) }
}
