//! An input that is a path or an open file.

use std::ffi::{c_char, c_int};

use holecopy::{FileRef, Result};

use crate::argument::{descriptor, flag, path, refuse};

/// A regular file: its `path`, or else its descriptor `fd` together with `has_fd`. An open file
/// keeps its offset and its flags. This struct will never grow.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_file {
    /// The path, or NULL for an open file.
    pub path: *const c_char,
    /// The descriptor.
    pub fd: c_int,
    /// 1 if `fd` is given.
    pub has_fd: u32,
}

impl holecopy_file {
    /// For a struct whose function is given.
    pub(crate) fn refuse_any(&self, what: &str) -> Result<()> {
        if self.path.is_null() && self.fd == 0 && self.has_fd == 0 {
            return Ok(());
        }
        refuse(what, "has both a file and a function")
    }

    /// # Safety
    /// As [`Self::read`].
    pub(crate) unsafe fn if_any<'a>(file: *const Self, what: &str) -> Result<Option<FileRef<'a>>> {
        // SAFETY: the caller's promise.
        (!file.is_null()).then(|| unsafe { Self::read(file, what) }).transpose()
    }

    /// # Safety
    /// `file` is null or valid, and its path or descriptor stays so during `'a`.
    pub(crate) unsafe fn read<'a>(file: *const Self, what: &str) -> Result<FileRef<'a>> {
        // SAFETY: the caller's promise.
        unsafe {
            let Some(file) = file.as_ref() else { return refuse(what, "must not be NULL") };
            match (flag(file.has_fd, "has_fd")?, file.path.is_null()) {
                (true, true) => descriptor(file.fd, what).map(FileRef::Open),
                (true, false) => refuse(what, "has both a path and a descriptor"),
                (false, _) if file.fd != 0 => refuse("fd", "is given, but has_fd is not set"),
                (false, _) => path(file.path, what).map(FileRef::Path),
            }
        }
    }
}
