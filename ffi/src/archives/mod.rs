//! The calls for archives and streams.

mod member;
mod options;
mod reports;

use std::ffi::c_char;

use libc::size_t;
pub use member::*;
pub use options::*;
pub use reports::*;

use crate::argument::{path, path_if_any};
use crate::enums::holecopy_status;
use crate::error::holecopy_error;
use crate::jobs::run;
use crate::stream::{holecopy_destination, holecopy_source};

/// Saves any stream of bytes as the new file `destination`, and leaves its pages of zeros as holes.
///
/// The file gets its name last. A stream that was cut looks like one that has ended, so give its
/// `length` or `expect_digest` if you know them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_copy_stream(
    source: *const holecopy_source,
    destination: *const c_char,
    options: *const holecopy_stream_options,
    report: *mut holecopy_stream_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe {
        run(report, error, || {
            let options = holecopy_stream_options::read(options)?;
            let to = path(destination, "destination")?;
            holecopy_source::with(source, "source", |it| holecopy::copy_stream(it, to, &options))
        })
    }
}

/// Writes `member_count` images and diffs into one archive: a .tar.zst that stock tools restore too.
/// `member_stride` is sizeof(holecopy_member).
///
/// A diff whose map is not exact is refused before any write. A path gets its name last. After a
/// failure, what a descriptor or a function was given is cut short, and no job accepts it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_pack(
    members: *const holecopy_member,
    member_count: size_t,
    member_stride: size_t,
    archive: *const holecopy_destination,
    options: *const holecopy_pack_options,
    report: *mut holecopy_pack_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe {
        run(report, error, || {
            let options = holecopy_pack_options::read(options)?;
            let cancel = options.cancel.as_ref();
            let members = holecopy_member::read(members, member_count, member_stride, cancel)?;
            holecopy_destination::with(archive, "archive", |it| {
                holecopy::pack(&members, it, &options)
            })
        })
    }
}

/// Restores the files of an archive into `directory`, which must exist, or lists or verifies them.
///
/// No file gets its name before the whole archive has checked out. A diff comes back with its exact
/// map or is refused, and an image's zeros become holes. With `list` or `verify`, `directory` may
/// be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_unpack(
    archive: *const holecopy_source,
    directory: *const c_char,
    options: *const holecopy_unpack_options,
    report: *mut holecopy_unpack_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe {
        run(report, error, || {
            let options = holecopy_unpack_options::read(options)?;
            let directory = path_if_any(directory).unwrap_or_default();
            holecopy_source::with(archive, "archive", |it| {
                holecopy::unpack(it, directory, &options)
            })
        })
    }
}
