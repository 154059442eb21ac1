//! An input: a path, an open file or a caller's function, and perhaps a member of an archive.

use std::ffi::{c_char, c_int};

use holecopy::{Archive, FileRef, Input, Result};

use crate::argument::{descriptor, flag, path, path_if_any, refuse};
use crate::ranged::{RangedFunction, holecopy_read_at_fn};
use crate::stream::{ReadFunction, holecopy_read_fn};

/// A file: its `path`, or else its descriptor `fd` together with `has_fd`. An open file keeps its
/// offset and its flags. Zero the fields that you do not use. This struct will never grow.
///
/// The fields from `is_archive` on are only for a `parent`, and for the base of holecopy_merge and
/// holecopy_open_image.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_file {
    /// The path, or NULL for an open file or a function.
    pub path: *const c_char,
    /// The descriptor.
    pub fd: c_int,
    /// 1 if `fd` is given.
    pub has_fd: u32,
    /// 1 if this is an archive that holecopy_pack made, and the file lies in it.
    pub is_archive: u32,
    /// Must be 0.
    pub reserved: u32,
    /// The file's name in that archive. It may be NULL if only one member fits.
    pub member: *const c_char,
    /// A function that gives an archive's bytes from front to back, in place of `path` and `fd`.
    pub read: holecopy_read_fn,
    /// Passed to `read` or `read_at`.
    pub read_data: usize,
    /// A function that gives the bytes at any offset, in place of `path`, `fd` and `read`.
    pub read_at: holecopy_read_at_fn,
    /// How many bytes `read_at` has.
    pub read_at_size: u64,
}

/// How long an input is needed.
#[derive(Clone, Copy)]
pub(crate) enum Needed {
    /// Until the call returns.
    ForCall,
    /// Until an image is closed. An open file is duplicated, so that the caller may close its own.
    ForImage,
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

    /// Converts an argument that can only be a path or an open file.
    ///
    /// # Safety
    /// `file` is null or valid, and its path or descriptor stays so during `'a`.
    pub(crate) unsafe fn read<'a>(file: *const Self, what: &str) -> Result<FileRef<'a>> {
        // SAFETY: the caller's promise.
        let Some(file) = (unsafe { file.as_ref() }) else {
            return refuse(what, "must not be NULL");
        };
        let has_function = file.read.is_some() || file.read_at.is_some();
        if has_function || file.is_archive != 0 || !file.member.is_null() {
            return refuse(what, "must be a path or an open file, and no archive or function");
        }
        // SAFETY: the caller's promise.
        file.check_unused().and_then(|()| unsafe { file.file_ref(what) })
    }

    /// # Safety
    /// As [`Self::input`].
    pub(crate) unsafe fn input_if_any(file: *const Self, what: &str) -> Result<Option<Input>> {
        // SAFETY: the caller's promise.
        (!file.is_null()).then(|| unsafe { Self::input(file, what, Needed::ForCall) }).transpose()
    }

    /// # Safety
    /// `file` is null or valid. Its function may be called for as long as the result lives. So may
    /// its descriptor be used, unless that is needed for an image.
    pub(crate) unsafe fn input(file: *const Self, what: &str, needed: Needed) -> Result<Input> {
        // SAFETY: the caller's promise.
        unsafe {
            let Some(file) = file.as_ref() else { return refuse(what, "must not be NULL") };
            file.check_unused()?;
            let source = file.source(what, needed)?;
            match (flag(file.is_archive, "is_archive")?, path_if_any(file.member)) {
                (false, None) => Ok(source),
                (true, None) => Ok(Archive::new(source).into()),
                (false, Some(_)) if file.read.is_none() => {
                    refuse("member", "applies only to a file in an archive")
                }
                (_, Some(member)) => Ok(Archive::new(source).member(member).into()),
            }
        }
    }

    fn check_unused(&self) -> Result<()> {
        if self.reserved != 0 {
            refuse("reserved", format_args!("must be 0, not {}", self.reserved))
        } else if self.read_at.is_none() && self.read_at_size != 0 {
            refuse("read_at_size", "is given, but read_at is not")
        } else {
            Ok(())
        }
    }

    /// # Safety
    /// As [`Self::input`].
    unsafe fn source(&self, what: &str, needed: Needed) -> Result<Input> {
        // SAFETY: the caller's promise.
        unsafe {
            let stream = ReadFunction::if_any(self.read, self.read_data);
            let ranged = RangedFunction::if_any(self.read_at, self.read_data, self.read_at_size);
            match (stream, ranged) {
                (Some(_), Some(_)) => refuse(what, "has both read and read_at"),
                (Some(it), _) => self.refuse_any(what).map(|()| Input::from_archive_stream(it)),
                (_, Some(it)) => self.refuse_any(what).map(|()| it.into()),
                _ => match (self.file_ref(what)?, needed) {
                    (FileRef::Open(fd), Needed::ForCall) => Ok(Input::from_file(fd)),
                    (FileRef::Open(fd), Needed::ForImage) => match fd.try_clone_to_owned() {
                        Ok(own) => Ok(Input::from_file(own)),
                        Err(error) => refuse(what, format_args!("cannot be duplicated: {error}")),
                    },
                    _ => path(self.path, what).map(Input::from),
                },
            }
        }
    }

    /// # Safety
    /// The path or the descriptor stays valid during `'a`.
    unsafe fn file_ref<'a>(&self, what: &str) -> Result<FileRef<'a>> {
        // SAFETY: the caller's promise.
        unsafe {
            match (flag(self.has_fd, "has_fd")?, self.path.is_null()) {
                (true, true) => descriptor(self.fd, what).map(FileRef::Open),
                (true, false) => refuse(what, "has both a path and a descriptor"),
                (false, _) if self.fd != 0 => refuse("fd", "is given, but has_fd is not set"),
                (false, _) => path(self.path, what).map(FileRef::Path),
            }
        }
    }
}
