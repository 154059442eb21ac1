//! Saving a diff's map.

use std::ffi::{c_char, c_int};
use std::fs::File;
use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, FromRawFd};

use crate::argument::{self, descriptor};
use crate::enums::{Numbered, holecopy_accuracy, holecopy_status};
use crate::error::{boundary, catching, holecopy_error};
use crate::options::holecopy_map_options;
use crate::sized::{ReportSlot, growing};

/// What holecopy_write_map has written. Its size is handled as a report's is.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_map_summary {
    /// sizeof this struct. The caller sets it, and the library all the rest.
    pub size: u32,
    /// It is exact, unless `allow_inexact` let another map through.
    pub accuracy: holecopy_accuracy,
    /// The entries with data.
    pub runs: u64,
}

growing!(holecopy_map_summary.runs);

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
        boundary(error, || {
            let slot = ReportSlot::new(summary)?;
            let written = catching(|| {
                let (path, output) = (argument::path(path, "path")?, descriptor(output, "output")?);
                let output = ManuallyDrop::new(File::from_raw_fd(output.as_raw_fd()));
                let it =
                    holecopy::write_map(path, &*output, &holecopy_map_options::read(options)?)?;
                Ok(holecopy_map_summary {
                    size: 0,
                    accuracy: Numbered::of(it.accuracy),
                    runs: it.runs,
                })
            });
            slot.fill(written.as_ref().unwrap_or(&holecopy_map_summary::default()));
            written.map(drop)
        })
    }
}
