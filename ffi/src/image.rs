//! An open image.

use std::ffi::c_void;
use std::{ptr, slice};

use holecopy::{Extent, Image, Result};
use libc::size_t;

use crate::argument::{array, check_array, free, give, not_null, refuse};
use crate::enums::holecopy_status;
use crate::error::{boundary, give_new, holecopy_error};
use crate::extents::{bounds, holecopy_extent, holecopy_extent_stream};
use crate::file::{Needed, holecopy_file};
use crate::generated::{holecopy_image_options, holecopy_read_options};
use crate::range::holecopy_diff;

/// The bytes that a merge would give, read where they lie. Any number of threads may use it at once.
pub struct holecopy_image(Image);

pub(crate) fn given(image: Option<&holecopy_image>) -> Result<&Image> {
    image.map_or_else(|| refuse("image", "must not be NULL"), |image| Ok(&image.0))
}

/// Lays diffs, oldest first, over a base, and writes nothing. There may be no diffs. It refuses what
/// a merge would refuse, a pipe, a `read` function, and an archive of format 1. `diff_stride` is
/// sizeof(holecopy_diff). Free `*image` with holecopy_image_free; on failure it is NULL.
///
/// The image keeps each `read_at` and its data until it is closed. All else may be freed or closed
/// at once, since it has descriptors of its own. Closing it, like any close, releases the process's
/// fcntl record locks on the files. A forked child must not use it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_open_image(
    base: *const holecopy_file,
    diffs: *const holecopy_diff,
    diff_count: size_t,
    diff_stride: size_t,
    options: *const holecopy_image_options,
    image: *mut *mut holecopy_image,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract, and the promise above about `read_at`.
    unsafe {
        give_new(image, "image", error, || {
            let options = holecopy_image_options::read(options)?;
            let (cancel, needed) = (options.cancel.as_ref(), Needed::ForImage);
            let base = holecopy_file::input(base, "base", needed)?;
            let diffs = holecopy_diff::read_for(needed, diffs, diff_count, diff_stride, cancel)?;
            Image::open(base, &diffs, &options).map(holecopy_image)
        })
    }
}

/// How many bytes the image has; 0 for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_image_length(image: Option<&holecopy_image>) -> u64 {
    image.map_or(0, |image| image.0.length())
}

/// Reads the `size` bytes at `offset`, and stores their number in `*count`. They are fewer only at
/// the image's end. After a failure `*count` is 0, `bytes` means nothing, and the read may be tried
/// again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_image_read(
    image: Option<&holecopy_image>,
    bytes: *mut c_void,
    size: size_t,
    offset: u64,
    options: *const holecopy_read_options,
    count: *mut size_t,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract; `bytes` has room for `size`. Core reads none of them
    // that it has not written.
    unsafe {
        give(count, 0);
        boundary(error, || {
            let image = given(image)?;
            not_null(count, "count")?;
            check_array(bytes, size, 1, "bytes")?;
            let first = if size == 0 { ptr::dangling_mut() } else { bytes.cast() };
            let buffer = slice::from_raw_parts_mut(first, size);
            let read = match options.is_null() {
                true => image.read_at(buffer, offset),
                false => image.read_with(buffer, offset, &holecopy_read_options::read(options)?),
            };
            read.map(|read| give(count, read))
        })
    }
}

/// As holecopy_extents, for where the image may have data. The rest is zeros. The stream may
/// outlive the image.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_image_extents(
    image: Option<&holecopy_image>,
    window: Option<&holecopy_extent>,
    stream: *mut *mut holecopy_extent_stream,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    let list = || given(image)?.extents(bounds(window)).map(holecopy_extent_stream::new);
    // SAFETY: the header's pointer contract.
    unsafe { give_new(stream, "stream", error, list) }
}

/// Loads stretches that are read soon, in any order, with few and parallel requests. It returns
/// when an archive's frames are in the cache, which keeps as many as it holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_image_prefetch(
    image: Option<&holecopy_image>,
    extents: *const holecopy_extent,
    extent_count: size_t,
    options: *const holecopy_read_options,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract; each extent lies within the caller's array.
    unsafe {
        boundary(error, || {
            let (options, stride) =
                (holecopy_read_options::read(options)?, size_of::<holecopy_extent>());
            let extents = array(extents, extent_count, stride, "extents", None, |_, extent| {
                let holecopy_extent { offset, length } = extent.read_unaligned();
                Ok(Extent::new(offset, length))
            })?;
            given(image)?.prefetch(&extents, &options)
        })
    }
}

/// Ends the reads that wait, waits for the calls of `read_at` that have begun, and closes the files.
/// Later reads fail. Any thread may call it at any time, but a `progress` callback of a read must
/// not. NULL is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_image_close(image: Option<&holecopy_image>) {
    if let Some(image) = image {
        image.0.close();
    }
}

/// Closes an image if it is open, and frees it. No other call may be using it. So if other threads
/// read it, call holecopy_image_close, wait for them, and then call this. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_image_free(image: *mut holecopy_image) {
    // SAFETY: `holecopy_open_image` boxed it, and the caller gives it up.
    unsafe {
        // A scan would keep it open.
        holecopy_image_close(image.as_ref());
        free(image);
    }
}
