//! The files that go into an archive.

use std::ffi::{c_char, c_int};

use holecopy::{CancelToken, Member, Result};
use libc::size_t;

use crate::argument::{array, path_if_any, refuse};
use crate::enums::{Numbered, holecopy_member_kind};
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
    /// Its name in the archive, or NULL for the last part of its path.
    pub name: *const c_char,
    /// The bytes of a diff that count, in whole pages of 4 KiB.
    pub ranges: *const holecopy_range,
    /// How many `ranges` there are.
    pub range_count: size_t,
    /// A file that lists the bytes of a diff that count, or NULL.
    pub map_file: *const c_char,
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
        let Self { kind, has_ranges, fd, has_fd, path, name, ranges, range_count, map_file } = self;
        let Some(kind) = kind.read("kind")? else { return refuse("kind", "must be image or diff") };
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
        let (file, name) = unsafe { (file.convert(cancel)?, path_if_any(name)) };
        let mut member = Member::new(kind, file);
        member.name = name.map(Into::into);
        Ok(member)
    }
}
