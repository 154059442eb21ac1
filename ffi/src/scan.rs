//! The chunks of an image that are not zeros.

use std::ffi::c_void;
use std::ptr;

use holecopy::{Chunk, Scan};
use libc::size_t;

use crate::argument::{free, give, not_null, refuse};
use crate::enums::holecopy_status;
use crate::error::{boundary, give_new, holecopy_error};
use crate::generated::holecopy_read_options;
use crate::image::{given, holecopy_image};

/// A stretch of an image that is not all zeros. This struct will never grow.
#[repr(C)]
pub struct holecopy_chunk {
    /// A multiple of the chunk size.
    pub offset: u64,
    /// They are valid until the next call with their scan.
    pub bytes: *const c_void,
    /// The chunk size, or less at the image's end. It is 0 after the last chunk.
    pub size: size_t,
}

/// The chunks of an image, in order. One thread at a time may use it.
pub struct holecopy_scan {
    chunks: Scan,
    /// Has the bytes that the caller was last given.
    current: Option<Chunk>,
}

/// Starts to go through an image in chunks of this size, from 1 byte to 1 GiB, leaving out those
/// that are all zeros. Holes are not read, and ranged sources are read ahead. Free `*scan` with
/// holecopy_scan_free, before or after the image; on failure it is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_image_scan(
    image: Option<&holecopy_image>,
    chunk_size: u64,
    scan: *mut *mut holecopy_scan,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    let start = || Ok(holecopy_scan { chunks: given(image)?.scan(chunk_size)?, current: None });
    // SAFETY: the header's pointer contract.
    unsafe { give_new(scan, "scan", error, start) }
}

/// Stores the next chunk. At the end, and on failure, its size is 0. After a failure, the next call
/// tries the same chunk again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_scan_next(
    scan: Option<&mut holecopy_scan>,
    options: *const holecopy_read_options,
    chunk: *mut holecopy_chunk,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe {
        give(chunk, holecopy_chunk { offset: 0, bytes: ptr::null(), size: 0 });
        boundary(error, || {
            let Some(scan) = scan else { return refuse("scan", "must not be NULL") };
            not_null(chunk, "chunk")?;
            // Freed first, so that two chunks are never held.
            scan.current = None;
            scan.current = scan.chunks.next_with(&holecopy_read_options::read(options)?)?;
            if let Some(Chunk { offset, bytes, .. }) = &scan.current {
                let (bytes, size) = (bytes.as_ptr().cast(), bytes.len());
                give(chunk, holecopy_chunk { offset: *offset, bytes, size });
            }
            Ok(())
        })
    }
}

/// Ends a scan, at any point. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_scan_free(scan: *mut holecopy_scan) {
    // SAFETY: `holecopy_image_scan` boxed it, and the caller gives it up.
    unsafe { free(scan) }
}
