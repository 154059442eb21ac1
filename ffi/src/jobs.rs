//! The calls that copy and merge.

use std::ffi::{c_char, c_int};

use holecopy::Result;
use libc::size_t;

use crate::argument::{descriptor, path};
use crate::enums::holecopy_status;
use crate::error::{boundary, catching, holecopy_error};
use crate::file::holecopy_file;
use crate::options::{holecopy_copy_options, holecopy_merge_options, holecopy_tree_options};
use crate::range::{holecopy_diff, holecopy_range};
use crate::report::{Report, holecopy_copy_report, holecopy_merge_report, holecopy_tree_report};
use crate::sized::ReportSlot;

/// Runs a job, and fills the report however it ends.
///
/// # Safety
/// `report` and `error` are null or writable, the report for as many bytes as it says.
pub(crate) unsafe fn run<R: Report>(
    report: *mut R,
    error: *mut *mut holecopy_error,
    job: impl FnOnce() -> Result<R::Core>,
) -> holecopy_status {
    // SAFETY: the caller's promise.
    unsafe {
        boundary(error, || {
            let slot = ReportSlot::new(report)?;
            let outcome = catching(job);
            let done = outcome.as_ref().map_or_else(|error| error.report(), Some);
            slot.fill(&R::of(done.unwrap_or(&R::Core::default())));
            outcome.map(drop)
        })
    }
}

/// Copies the regular file `source` to the new file `destination`, keeping its holes, and cloning
/// it where the filesystem can.
///
/// The copy gets its name last. After any failure but HOLECOPY_STATUS_NOT_DURABLE, `destination` is
/// absent or is what it was. One that exists is an error, unless `overwrite` is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_copy_file(
    source: *const c_char,
    destination: *const c_char,
    options: *const holecopy_copy_options,
    report: *mut holecopy_copy_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe {
        run(report, error, || {
            let (from, to) = (path(source, "source")?, path(destination, "destination")?);
            holecopy::copy_file(from, to, &holecopy_copy_options::read(options)?)
        })
    }
}

/// Makes the open regular file `destination` equal to `source`, in place, its length included.
///
/// Both descriptors stay open, with their flags and offsets as they were. `destination` must be
/// writable and not O_APPEND. After a failure its content is unspecified.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_copy_fd(
    source: c_int,
    destination: c_int,
    options: *const holecopy_copy_options,
    report: *mut holecopy_copy_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe {
        run(report, error, || {
            let (from, to) =
                (descriptor(source, "source")?, descriptor(destination, "destination")?);
            holecopy::copy_fd(from, to, &holecopy_copy_options::read(options)?)
        })
    }
}

/// Copies `range_count` ranges between open regular files, and leaves all other bytes alone.
///
/// The descriptors are as for holecopy_copy_fd, and may be the same file. A range past the source's
/// end, or one that overlaps a destination in the same file, is refused before any write. After
/// another failure, the bytes within the ranges are unspecified.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_copy_ranges(
    source: c_int,
    destination: c_int,
    ranges: *const holecopy_range,
    range_count: size_t,
    options: *const holecopy_copy_options,
    report: *mut holecopy_copy_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe {
        run(report, error, || {
            let (from, to) =
                (descriptor(source, "source")?, descriptor(destination, "destination")?);
            let options = holecopy_copy_options::read(options)?;
            let ranges = holecopy_range::read(ranges, range_count, options.cancel.as_ref())?;
            holecopy::copy_ranges(from, to, &ranges, &options)
        })
    }
}

/// Copies the directory `source`, with all that is in it and its metadata, to `destination`.
///
/// `destination` is the copy itself. It must be absent or an empty directory, unless `overwrite` is
/// set, and is never followed if it is a symlink. After a failure the copy stays, partial, but
/// holds only whole files.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_copy_tree(
    source: *const c_char,
    destination: *const c_char,
    options: *const holecopy_tree_options,
    report: *mut holecopy_tree_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe {
        run(report, error, || {
            let (from, to) = (path(source, "source")?, path(destination, "destination")?);
            holecopy::copy_tree(from, to, &holecopy_tree_options::read(options)?)
        })
    }
}

/// Lays `diff_count` diffs, oldest first, over `base`, into the new file `output`. `diff_stride` is
/// sizeof(holecopy_diff).
///
/// `base` is never written, so a running VM may map it. A diff whose map is not known to be exact
/// is refused before any write, with HOLECOPY_STATUS_INEXACT_MAP. `output` gets its name last, as
/// in holecopy_copy_file, and by default is durable on return.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_merge(
    base: *const c_char,
    diffs: *const holecopy_diff,
    diff_count: size_t,
    diff_stride: size_t,
    output: *const c_char,
    options: *const holecopy_merge_options,
    report: *mut holecopy_merge_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe {
        run(report, error, || {
            let (base, output) = (path(base, "base")?, path(output, "output")?);
            let options = holecopy_merge_options::read(options)?;
            let diffs =
                holecopy_diff::read(diffs, diff_count, diff_stride, options.cancel.as_ref())?;
            holecopy::merge(base, &diffs, output, &options)
        })
    }
}

/// As holecopy_merge, but writes into `base`.
///
/// While `base` is open or mapped elsewhere, it waits 2 s, and then fails with HOLECOPY_STATUS_BUSY
/// before any write. After a failure or a kill, `base` may be partly merged. The same call again
/// completes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_merge_in_place(
    base: *const c_char,
    diffs: *const holecopy_diff,
    diff_count: size_t,
    diff_stride: size_t,
    options: *const holecopy_merge_options,
    report: *mut holecopy_merge_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    let base = holecopy_file { path: base, ..holecopy_file::default() };
    // SAFETY: the header's pointer contract.
    unsafe {
        holecopy_merge_in_place_file(&base, diffs, diff_count, diff_stride, options, report, error)
    }
}

/// As holecopy_merge_in_place, where `base` may also be a file that the caller has open for reading
/// and writing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_merge_in_place_file(
    base: *const holecopy_file,
    diffs: *const holecopy_diff,
    diff_count: size_t,
    diff_stride: size_t,
    options: *const holecopy_merge_options,
    report: *mut holecopy_merge_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe {
        run(report, error, || {
            let base = holecopy_file::read(base, "base")?;
            let options = holecopy_merge_options::read(options)?;
            let diffs =
                holecopy_diff::read(diffs, diff_count, diff_stride, options.cancel.as_ref())?;
            holecopy::merge_in_place(base, &diffs, &options)
        })
    }
}
