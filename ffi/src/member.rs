//! The files that go into an archive.

use std::ffi::{c_char, c_int, c_void};
use std::slice;

use holecopy::{CancelToken, Member, Result};
use libc::size_t;

use crate::argument::{array, check_array, path_if_any, refuse};
use crate::enums::{Numbered, holecopy_member_kind};
use crate::file::{Needed, holecopy_file};
use crate::range::{holecopy_diff, holecopy_range};
use crate::sized::{check_size, growing, read_bytes};

/// A file for holecopy_pack. It may grow, so an array of them goes with its stride,
/// sizeof(holecopy_member).
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_member {
    /// Whether it is an image or a diff. There is no default.
    pub kind: holecopy_member_kind,
    /// 1 if only `ranges` count. That is for a diff alone.
    pub has_ranges: u32,
    /// The open file, if `path` is NULL.
    pub fd: c_int,
    /// 1 if `fd` is given.
    pub has_fd: u32,
    /// The file.
    pub path: *const c_char,
    /// Its name in the archive, which may have folders, or NULL for the last part of its path.
    pub name: *const c_char,
    /// The bytes of a diff that count, in whole pages of 4 KiB.
    pub ranges: *const holecopy_range,
    /// How many `ranges` there are.
    pub range_count: size_t,
    /// A file that lists the bytes of a diff that count, or NULL.
    pub map_file: *const c_char,
    /// For a diff: the image or the diff that it lies directly on, or NULL. Its check pages come
    /// from there.
    pub parent: *const holecopy_file,
    /// An image that exists only in memory, in place of `path` and `fd`. It needs a `name`, and its
    /// mode is 600. For an empty one, give any pointer but NULL.
    pub bytes: *const c_void,
    /// How many `bytes` there are.
    pub byte_count: size_t,
}

growing!(holecopy_member.path);

impl holecopy_member {
    /// Converts a caller's array, whose elements may have any size.
    ///
    /// # Safety
    /// `first` is null, or `count * stride` bytes there are readable. The pointers among those
    /// bytes are null or valid.
    pub(crate) unsafe fn read(
        first: *const Self,
        count: usize,
        stride: usize,
        cancel: Option<&CancelToken>,
    ) -> Result<Vec<Member>> {
        check_size::<Self>(stride, "member_stride")?;
        array(first, count, stride, "members", cancel, |index, member| {
            // SAFETY: it lies within the caller's array, and its pointers are as promised.
            unsafe { read_bytes(member, stride, "it").and_then(|it| it.convert(cancel)) }
                .or_else(|error| refuse(format_args!("members[{index}]:"), error))
        })
    }

    /// # Safety
    /// The pointers are null or valid.
    unsafe fn convert(self, cancel: Option<&CancelToken>) -> Result<Member> {
        let Self { has_ranges, fd, has_fd, path, ranges, range_count, map_file, .. } = self;
        let Some(kind) = self.kind.read("kind")? else {
            return refuse("kind", "must be image or diff");
        };
        let file = holecopy_diff {
            has_ranges,
            fd,
            has_fd,
            path,
            ranges,
            range_count,
            map_file,
            ..Default::default()
        };
        // SAFETY: the caller's promise.
        unsafe {
            let mut member = match self.bytes_if_any()? {
                Some(bytes) => Member::bytes("", bytes),
                None => Member::new(kind, file.convert(Needed::ForCall, cancel)?),
            };
            (member.kind, member.name) = (kind, path_if_any(self.name).map(Into::into));
            member.parent = holecopy_file::input_if_any(self.parent, "parent")?;
            Ok(member)
        }
    }

    /// # Safety
    /// `bytes` is null, or `byte_count` bytes there are readable.
    unsafe fn bytes_if_any(&self) -> Result<Option<Vec<u8>>> {
        check_array(self.bytes, self.byte_count, 1, "bytes")?;
        let has_file = !self.path.is_null() || self.fd != 0 || self.has_fd != 0;
        let has_map = !self.map_file.is_null() || !self.ranges.is_null() || self.has_ranges != 0;
        let mut copy = Vec::new();
        if self.bytes.is_null() {
            return Ok(None);
        } else if has_file || has_map {
            return refuse("bytes", "go with no file, ranges or map_file");
        } else if self.name.is_null() {
            return refuse("bytes", "need a name");
        } else if copy.try_reserve_exact(self.byte_count).is_err() {
            return refuse("bytes", "do not fit in memory a second time");
        }
        // SAFETY: the caller's promise.
        copy.extend_from_slice(unsafe {
            slice::from_raw_parts(self.bytes.cast(), self.byte_count)
        });
        Ok(Some(copy))
    }
}
