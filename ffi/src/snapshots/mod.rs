//! The calls around a merge: making, folding, comparing, checking and shrinking snapshots.

mod options;
mod reports;

use std::ffi::c_char;

use libc::size_t;
pub use options::*;
pub use reports::*;

use crate::argument::path;
use crate::enums::holecopy_status;
use crate::error::holecopy_error;
use crate::file::holecopy_file;
use crate::jobs::run;
use crate::range::holecopy_diff;

/// Makes the diff `output` that, merged over `old_image`, gives `new_image`.
///
/// With `old_image`, the diff holds the pages that differ. With the option `ranges`, `old_image` may
/// be NULL, and the diff then holds every byte of them, zeros too. With both, it holds the dirty
/// pages that differ. A guest whose memory is read must be paused. `output` gets its name last, and
/// only if its filesystem has kept exactly the map that was meant.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_make_diff(
    old_image: *const holecopy_file,
    new_image: *const holecopy_file,
    output: *const c_char,
    options: *const holecopy_make_diff_options,
    report: *mut holecopy_diff_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe {
        run(report, error, || {
            let options = holecopy_make_diff_options::read(options)?;
            let old = (!old_image.is_null()).then(|| holecopy_file::read(old_image, "old"));
            let new = holecopy_file::read(new_image, "new")?;
            holecopy::make_diff(old.transpose()?, new, path(output, "output")?, &options)
        })
    }
}

/// Folds `diff_count` diffs, oldest first, into the one diff `output`, which a merge takes in place
/// of them all. `diff_stride` is sizeof(holecopy_diff).
///
/// Its map is exactly the union of theirs. It gets its name last, and only if its filesystem has
/// kept that map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_fold(
    diffs: *const holecopy_diff,
    diff_count: size_t,
    diff_stride: size_t,
    output: *const c_char,
    options: *const holecopy_fold_options,
    report: *mut holecopy_diff_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe {
        run(report, error, || {
            let options = holecopy_fold_options::read(options)?;
            let diffs =
                holecopy_diff::read(diffs, diff_count, diff_stride, options.cancel.as_ref())?;
            holecopy::fold(&diffs, path(output, "output")?, &options)
        })
    }
}

/// Compares the bytes and the lengths of two files, and stops at the first difference.
///
/// A difference is no error: only the report tells of it. A hole equals written zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_compare(
    first: *const holecopy_file,
    second: *const holecopy_file,
    options: *const holecopy_compare_options,
    report: *mut holecopy_compare_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe {
        run(report, error, || {
            let options = holecopy_compare_options::read(options)?;
            let first = holecopy_file::read(first, "first")?;
            holecopy::compare(first, holecopy_file::read(second, "second")?, &options)
        })
    }
}

/// Gives a checksum of a file's bytes and length, without reading its holes.
///
/// A hole and written zeros give the same digest, so a digest does not identify a diff.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_digest(
    file: *const holecopy_file,
    options: *const holecopy_digest_options,
    report: *mut holecopy_digest_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe {
        run(report, error, || {
            let options = holecopy_digest_options::read(options)?;
            holecopy::digest(holecopy_file::read(file, "file")?, &options)
        })
    }
}

/// Turns a file's pages of zeros into holes, in place. A descriptor must be open with O_RDWR.
///
/// No byte and no length changes, even if the process is killed. While the file is open for
/// writing elsewhere, the call waits 2 s, and then fails with HOLECOPY_STATUS_BUSY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_dig_holes(
    file: *const holecopy_file,
    options: *const holecopy_dig_options,
    report: *mut holecopy_dig_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe {
        run(report, error, || {
            let options = holecopy_dig_options::read(options)?;
            holecopy::dig_holes(holecopy_file::read(file, "file")?, &options)
        })
    }
}

/// Says how much space a file takes, how much of that it shares, and in how many pieces it lies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_usage(
    file: *const holecopy_file,
    options: *const holecopy_usage_options,
    report: *mut holecopy_usage_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe {
        run(report, error, || {
            let options = holecopy_usage_options::read(options)?;
            holecopy::usage(holecopy_file::read(file, "file")?, &options)
        })
    }
}
