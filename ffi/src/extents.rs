//! A file's data ranges, as a stream.

use std::ffi::{CString, c_char};
use std::ops::Range;

use holecopy::{Error, Extent, Extents, Result};
use libc::size_t;

use crate::argument::{c_string, free, give, not_null, refuse};
use crate::enums::{Numbered, holecopy_accuracy, holecopy_status};
use crate::error::{boundary, catching, give_new, holecopy_error, text_or_null};
use crate::file::holecopy_file;
use crate::generated::holecopy_extents_options;

/// A stretch of a file. This struct will never grow.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_extent {
    /// Where it starts.
    pub offset: u64,
    /// How many bytes it has.
    pub length: u64,
}

/// The data ranges of one file, in order. One thread at a time may use it.
pub struct holecopy_extent_stream {
    extents: Extents,
    reason: Option<CString>,
    /// Kept, so that a failed stream never looks like one that has ended.
    failure: Option<Error>,
}

/// The offsets in a window. None is all of them.
pub(crate) fn bounds(window: Option<&holecopy_extent>) -> Range<u64> {
    window.map_or(0..u64::MAX, |it| it.offset..it.offset.saturating_add(it.length))
}

impl holecopy_extent_stream {
    pub(crate) fn new(extents: Extents) -> Self {
        Self { reason: extents.reason().map(c_string), extents, failure: None }
    }

    fn next(&mut self) -> Result<Option<Extent>> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        let next = catching(|| self.extents.next().transpose());
        next.inspect_err(|failure| self.failure = Some(failure.clone()))
    }
}

/// Starts to list where a regular file has data, without reading any. This is the map that a merge
/// would use. The list is clipped to `window`; NULL is the whole file, and an empty one has no
/// extents. Free `*stream` with holecopy_extent_stream_free; on failure it is NULL.
///
/// Opening writes out the file's dirty pages and checks its map, which can take long; the options
/// can show and stop that. The stream has a descriptor of its own, so an open file may be closed at
/// once. Freeing the stream, like any close, releases the process's fcntl record locks on the file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_extents(
    file: *const holecopy_file,
    window: Option<&holecopy_extent>,
    options: *const holecopy_extents_options,
    stream: *mut *mut holecopy_extent_stream,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe {
        give_new(stream, "stream", error, || {
            let options = holecopy_extents_options::read(options)?;
            let file = holecopy_file::read(file, "file")?;
            holecopy::extents(file, bounds(window), &options).map(holecopy_extent_stream::new)
        })
    }
}

/// Stores the next extents, up to `capacity` of them (at least 1), and their number in `*count`.
/// Success with fewer than `capacity` is the end. If the map cannot be read further, `*count` has
/// those before the failure, and every later call fails too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_extent_stream_next(
    stream: Option<&mut holecopy_extent_stream>,
    extents: *mut holecopy_extent,
    capacity: size_t,
    count: *mut size_t,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract; `extents` has room for `capacity`.
    unsafe {
        give(count, 0);
        boundary(error, || {
            let Some(stream) = stream else { return refuse("stream", "must not be NULL") };
            not_null(extents, "extents")?;
            not_null(count, "count")?;
            if capacity == 0 {
                return refuse("capacity", "must be at least 1");
            }
            for index in 0..capacity {
                let Some(Extent { offset, length, .. }) = stream.next()? else { break };
                give(extents.add(index), holecopy_extent { offset, length });
                give(count, index + 1);
            }
            Ok(())
        })
    }
}

/// How far the map can be trusted; HOLECOPY_ACCURACY_DEFAULT for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_extent_stream_accuracy(
    stream: Option<&holecopy_extent_stream>,
) -> holecopy_accuracy {
    stream.map_or(holecopy_accuracy::DEFAULT, |stream| Numbered::of(stream.extents.accuracy()))
}

/// Why the map is not exact, as UTF-8 that lives as long as the stream. NULL if it is, or for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_extent_stream_reason(
    stream: Option<&holecopy_extent_stream>,
) -> *const c_char {
    text_or_null(stream.and_then(|stream| stream.reason.as_ref()))
}

/// The length of the whole file, whatever the window; 0 for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_extent_stream_file_length(
    stream: Option<&holecopy_extent_stream>,
) -> u64 {
    stream.map_or(0, |stream| stream.extents.file_length())
}

/// Closes a stream, at any point. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_extent_stream_free(stream: *mut holecopy_extent_stream) {
    // SAFETY: `holecopy_extents` boxed it, and the caller gives it up.
    unsafe { free(stream) }
}
