//! Checks and converts single arguments. `what` is the name that an error gives the argument.

use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_int};
use std::fmt::Display;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use holecopy::{CancelToken, Digest, Error, Result};

use crate::cancel::holecopy_cancel_token;

pub(crate) fn refuse<T>(what: impl Display, cause: impl Display) -> Result<T> {
    Err(Error::invalid_argument(format!("{what} {cause}")))
}

pub(crate) fn not_null<T>(pointer: *const T, what: impl Display) -> Result<()> {
    if pointer.is_null() { refuse(what, "must not be NULL") } else { Ok(()) }
}

/// # Safety
/// `text` is null, or a C string that outlives `'a`.
pub(crate) unsafe fn path<'a>(text: *const c_char, what: impl Display) -> Result<&'a Path> {
    not_null(text, what)?;
    // SAFETY: it is not null, so it is a C string.
    Ok(OsStr::from_bytes(unsafe { CStr::from_ptr(text) }.to_bytes()).as_ref())
}

/// # Safety
/// Nothing closes or opens `fd` during `'a`.
pub(crate) unsafe fn descriptor<'a>(fd: c_int, what: &str) -> Result<BorrowedFd<'a>> {
    if fd < 0 {
        return refuse(what, format_args!("must be an open descriptor, not {fd}"));
    }
    // A closed number must not get through: the job could open a file of its own under it.
    // SAFETY: F_GETFD touches no memory, and accepts any number.
    if unsafe { libc::fcntl(fd, libc::F_GETFD) } < 0 {
        return refuse(what, format_args!("must be an open descriptor, and {fd} is closed"));
    }
    // SAFETY: it is open, and the caller keeps it so.
    Ok(unsafe { BorrowedFd::borrow_raw(fd) })
}

/// # Safety
/// As [`descriptor`].
pub(crate) unsafe fn directory<'a>(
    fd: c_int,
    has: u32,
    what: &str,
) -> Result<Option<BorrowedFd<'a>>> {
    // SAFETY: the caller's promise.
    flagged(fd, has, what)?.map(|fd| unsafe { descriptor(fd, what) }).transpose()
}

pub(crate) fn flag(value: u32, what: impl Display) -> Result<bool> {
    match value {
        0 | 1 => Ok(value == 1),
        _ => refuse(what, format_args!("must be 0 or 1, not {value}")),
    }
}

/// A value for which 0 is real. Without its flag it is refused, so that a missing flag shows at
/// once, and not only on the day when the value is 0.
pub(crate) fn flagged<T: Default + PartialEq>(value: T, has: u32, what: &str) -> Result<Option<T>> {
    if flag(has, format_args!("has_{what}"))? {
        Ok(Some(value))
    } else if value == T::default() {
        Ok(None)
    } else {
        refuse(what, format_args!("is given, but has_{what} is not set"))
    }
}

/// A value for which 0 means unset.
pub(crate) fn unless_zero<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}

/// # Safety
/// `token` is null or valid.
pub(crate) unsafe fn token(token: *const holecopy_cancel_token) -> Option<CancelToken> {
    // SAFETY: the caller's promise.
    unsafe { token.as_ref() }.map(|token| token.0.clone())
}

/// # Safety
/// `first` is null, or `count` pointers there are readable, each null or a C string.
pub(crate) unsafe fn names(
    first: *const *const c_char,
    count: usize,
    what: &str,
) -> Result<Vec<OsString>> {
    array(first, count, size_of::<usize>(), what, None, |index, name| {
        // SAFETY: the caller's promise.
        Ok(unsafe { path(name.read_unaligned(), format_args!("{what}[{index}]")) }?.into())
    })
}

/// # Safety
/// `text` is null, or a C string.
pub(crate) unsafe fn path_if_any(text: *const c_char) -> Option<PathBuf> {
    // SAFETY: the caller's promise.
    unsafe { path(text, "") }.ok().map(Path::to_owned)
}

/// # Safety
/// `text` is null, or a C string.
pub(crate) unsafe fn digest_if_any(text: *const c_char) -> Result<Option<Digest>> {
    // SAFETY: the caller's promise.
    unsafe { path_if_any(text) }.map(|text| text.to_string_lossy().parse()).transpose()
}

/// Checks what can be checked of an array. An empty one may be null.
pub(crate) fn check_array<T>(
    first: *const T,
    count: usize,
    stride: usize,
    what: &str,
) -> Result<()> {
    if count.checked_mul(stride).is_none_or(|bytes| bytes > isize::MAX as usize) {
        return refuse(what, format_args!("cannot have {count} elements"));
    }
    if count == 0 { Ok(()) } else { not_null(first, what) }
}

/// Converts each element of an array, given its index and its address.
///
/// Once `cancel` is tripped the list may be cut short, so its job must be given that token too.
pub(crate) fn array<T, U>(
    first: *const T,
    count: usize,
    stride: usize,
    what: &str,
    cancel: Option<&CancelToken>,
    convert: impl Fn(usize, *const T) -> Result<U>,
) -> Result<Vec<U>> {
    check_array(first, count, stride, what)?;
    let mut all = Vec::new();
    if all.try_reserve_exact(count).is_err() {
        return refuse(what, format_args!("has {count} elements, which do not fit in memory"));
    }
    for index in 0..count {
        all.push(convert(index, first.wrapping_byte_add(index * stride))?);
        if index % 1024 == 1023 && cancel.is_some_and(CancelToken::is_cancelled) {
            break;
        }
    }
    Ok(all)
}

/// Stores a result, if the caller wants it.
///
/// # Safety
/// `place` is null or writable.
pub(crate) unsafe fn give<T>(place: *mut T, value: T) {
    if !place.is_null() {
        // SAFETY: it is not null, so it is writable.
        unsafe { place.write_unaligned(value) };
    }
}

/// Frees an object that was handed to C.
///
/// # Safety
/// `object` is null, or came from `Box::into_raw` and is not used again.
pub(crate) unsafe fn free<T>(object: *mut T) {
    if !object.is_null() {
        // SAFETY: it is not null, so it is a box.
        drop(unsafe { Box::from_raw(object) });
    }
}

/// Text for C. Names from C or from the kernel hold no NUL; any other is left out.
pub(crate) fn c_string(text: impl AsRef<OsStr>) -> CString {
    let bytes: Vec<u8> = text.as_ref().as_bytes().iter().copied().filter(|&b| b != 0).collect();
    CString::new(bytes).unwrap_or_default()
}
