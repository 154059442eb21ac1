//! Ranges, and the diffs that carry them.

use std::ffi::{c_char, c_int};

use holecopy::{CancelToken, Diff, Range, Result};
use libc::size_t;

use crate::argument::{array, flag, not_null, path_if_any, refuse};
use crate::file::{Needed, holecopy_file};
use crate::ranged::holecopy_read_at_fn;
use crate::sized::{check_size, growing, read_bytes};
use crate::stream::holecopy_read_fn;

/// Bytes to take from one place and put in another. This struct will never grow.
/// In an array, destinations are sorted and disjoint. An empty range does nothing.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_range {
    /// Where the bytes are in the source or the diff.
    pub source_offset: u64,
    /// Where they go.
    pub destination_offset: u64,
    /// How many there are.
    pub length: u64,
}

/// One layer of a merge: a file, and which of its bytes count. It may grow, so an array of them
/// goes with its stride, sizeof(holecopy_diff).
///
/// With neither `ranges` nor `map_file`, its seal says which. In a diff with no seal, a hole means
/// "unchanged", and written zeros mean "now zero". With one of the two, the file may be dense or
/// packed end to end.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_diff {
    /// 1 if only `ranges` count. If there are none, the diff then changes nothing.
    pub has_ranges: u32,
    /// Must be 0.
    pub reserved: u32,
    /// The file that holds the changed bytes.
    pub path: *const c_char,
    /// The bytes that count.
    pub ranges: *const holecopy_range,
    /// How many `ranges` there are.
    pub range_count: size_t,
    /// A file that lists the bytes that count, as `holecopy map --json` prints them, or NULL.
    pub map_file: *const c_char,
    /// The open file that holds the changed bytes, if `path` is NULL.
    pub fd: c_int,
    /// 1 if `fd` is given.
    pub has_fd: u32,
    /// 1 if the file is an archive that holecopy_pack made, and the diff lies in it. For a merge or a
    /// fold it may then be a pipe too.
    pub is_archive: u32,
    /// Must be 0.
    pub reserved2: u32,
    /// The diff's name in that archive. It may be NULL if the archive has only one diff.
    pub member: *const c_char,
    /// A function that gives an archive's bytes, in place of `path` and `fd`.
    pub read: holecopy_read_fn,
    /// Passed to `read` or `read_at`.
    pub read_data: usize,
    /// A function that gives the bytes at any offset, in place of `path`, `fd` and `read`.
    pub read_at: holecopy_read_at_fn,
    /// How many bytes `read_at` has.
    pub read_at_size: u64,
}

growing!(holecopy_diff.path, reserved, reserved2);

impl holecopy_range {
    /// Converts a caller's array, or only its start if `cancel` is tripped.
    ///
    /// # Safety
    /// `first` is null, or `count` ranges there are readable.
    pub unsafe fn read(
        first: *const Self,
        count: usize,
        cancel: Option<&CancelToken>,
    ) -> Result<Vec<Range>> {
        array(first, count, size_of::<Self>(), "ranges", cancel, |_, range| {
            // SAFETY: it lies within the caller's array.
            let range = unsafe { range.read_unaligned() };
            Ok(Range::new(range.source_offset, range.destination_offset, range.length))
        })
    }

    /// As `read`, for an array that has a `has_ranges` flag.
    ///
    /// # Safety
    /// As for `read`.
    pub(crate) unsafe fn if_given(
        first: *const Self,
        count: usize,
        has_ranges: u32,
        cancel: Option<&CancelToken>,
    ) -> Result<Option<Vec<Range>>> {
        match flag(has_ranges, "has_ranges")? {
            // SAFETY: the caller's promise.
            true => unsafe { Self::read(first, count, cancel) }.map(Some),
            false if count == 0 && first.is_null() => Ok(None),
            false => refuse("ranges", "are given, but has_ranges is not set"),
        }
    }
}

impl holecopy_diff {
    /// Converts a caller's array, whose elements may have any size.
    ///
    /// # Safety
    /// `first` is null, or `count * stride` bytes there are readable. The pointers among those
    /// bytes are null or valid.
    pub unsafe fn read(
        first: *const Self,
        count: usize,
        stride: usize,
        cancel: Option<&CancelToken>,
    ) -> Result<Vec<Diff>> {
        // SAFETY: the caller's promise.
        unsafe { Self::read_for(Needed::ForCall, first, count, stride, cancel) }
    }

    /// # Safety
    /// As for `read`.
    pub(crate) unsafe fn read_for(
        needed: Needed,
        first: *const Self,
        count: usize,
        stride: usize,
        cancel: Option<&CancelToken>,
    ) -> Result<Vec<Diff>> {
        check_size::<Self>(stride, "diff_stride")?;
        array(first, count, stride, "diffs", cancel, |index, diff| {
            // SAFETY: it lies within the caller's array, and its pointers are as promised.
            unsafe { read_bytes(diff, stride, "it").and_then(|diff| diff.convert(needed, cancel)) }
                .or_else(|error| refuse(format_args!("diffs[{index}]:"), error))
        })
    }

    /// # Safety
    /// As for `read`, with one element.
    pub(crate) unsafe fn read_one(
        diff: *const Self,
        size: usize,
        cancel: Option<&CancelToken>,
    ) -> Result<Diff> {
        not_null(diff, "diff")?;
        check_size::<Self>(size, "diff_size")?;
        // SAFETY: the caller's promise.
        unsafe { read_bytes(diff, size, "it").and_then(|it| it.convert(Needed::ForCall, cancel)) }
            .or_else(|error| refuse("diff:", error))
    }

    /// # Safety
    /// The pointers are null or valid, and the file is as [`holecopy_file::input`] needs it.
    pub(crate) unsafe fn convert(
        self,
        needed: Needed,
        cancel: Option<&CancelToken>,
    ) -> Result<Diff> {
        let Self { path, fd, has_fd, is_archive, member, .. } = self;
        let Self { read, read_data, read_at, read_at_size, .. } = self;
        let file = holecopy_file {
            path,
            fd,
            has_fd,
            is_archive,
            reserved: 0,
            member,
            read,
            read_data,
            read_at,
            read_at_size,
        };
        let what = if read.is_some() || read_at.is_some() { "it" } else { "path" };
        // SAFETY: the caller's promise.
        unsafe {
            let mut diff = Diff::from(holecopy_file::input(&file, what, needed)?);
            diff.ranges =
                holecopy_range::if_given(self.ranges, self.range_count, self.has_ranges, cancel)?;
            diff.map_file = path_if_any(self.map_file);
            Ok(diff)
        }
    }
}
