//! The error object, and the boundary at which errors and panics become a status.

use std::any::Any;
use std::ffi::{CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use holecopy::{Error, Result, Spelling};

use crate::argument::{c_string, free, give, not_null};
use crate::enums::{Numbered, holecopy_status};
use crate::ranged::own_code;

/// Why a call failed. It never changes, and the strings taken from it live as long as it does.
pub struct holecopy_error {
    kind: holecopy_status,
    errno: c_int,
    code: isize,
    operation: CString,
    message: CString,
    go_message: CString,
    path: Option<CString>,
    entry: Option<CString>,
    xattr: Option<CString>,
}

impl From<&Error> for holecopy_error {
    fn from(error: &Error) -> Self {
        Self {
            kind: holecopy_status::of(error.kind()),
            errno: error.errno(),
            code: own_code(error).unwrap_or(0),
            operation: c_string(error.operation()),
            message: c_string(error.to_string()),
            go_message: c_string(error.message(Spelling::Go)),
            path: error.path().map(c_string),
            entry: error.entry().map(c_string),
            xattr: error.xattr().map(c_string),
        }
    }
}

/// Runs `call`, turning a panic into an error.
pub(crate) fn catching<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    fn text(panic: &(dyn Any + Send)) -> &str {
        let formatted = || panic.downcast_ref::<String>().map(String::as_str);
        panic.downcast_ref::<&str>().copied().or_else(formatted).unwrap_or("a panic")
    }
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| Err(Error::internal(text(&*panic))))
}

/// Runs the body of a function that can fail, and gives C its status and its error.
///
/// # Safety
/// `place` is null or writable.
pub(crate) unsafe fn boundary(
    place: *mut *mut holecopy_error,
    call: impl FnOnce() -> Result<()>,
) -> holecopy_status {
    let failure = catching(call).err();
    let wanted = failure.as_ref().filter(|_| !place.is_null());
    let object = wanted.map_or(ptr::null_mut(), |error| Box::into_raw(Box::new(error.into())));
    // SAFETY: the caller's promise.
    unsafe { give(place, object) };
    failure.map_or(holecopy_status::OK, |error| holecopy_status::of(error.kind()))
}

/// As [`boundary`], for a function that hands C a new object, or NULL on failure.
///
/// # Safety
/// `place` and `error` are null or writable.
pub(crate) unsafe fn give_new<T>(
    place: *mut *mut T,
    what: &str,
    error: *mut *mut holecopy_error,
    make: impl FnOnce() -> Result<T>,
) -> holecopy_status {
    // SAFETY: the caller's promise.
    unsafe {
        give(place, ptr::null_mut());
        boundary(error, || {
            not_null(place, what)?;
            make().map(|object| give(place, Box::into_raw(Box::new(object))))
        })
    }
}

pub(crate) fn text_or_null(text: Option<&CString>) -> *const c_char {
    text.map_or(ptr::null(), |text| text.as_ptr())
}

/// The status that the failed call returned; HOLECOPY_STATUS_OK for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_error_kind(error: Option<&holecopy_error>) -> holecopy_status {
    error.map_or(holecopy_status::OK, |error| error.kind)
}

/// The errno of the system call that failed, or the nearest one. It is 0 only for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_error_errno(error: Option<&holecopy_error>) -> c_int {
    error.map_or(0, |error| error.errno)
}

/// The code of your own with which a `read_at` has failed, and otherwise 0.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_error_code(error: Option<&holecopy_error>) -> isize {
    error.map_or(0, |error| error.code)
}

/// The stable name of the step that failed, such as "open" or "set_xattr"; "" for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_error_operation(error: Option<&holecopy_error>) -> *const c_char {
    error.map_or(c"", |error| &error.operation).as_ptr()
}

/// One line of UTF-8 with the operation, the path, the cause and any way out; "" for NULL.
/// File names in it are escaped, so it is safe to print. Its wording may change.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_error_message(error: Option<&holecopy_error>) -> *const c_char {
    error.map_or(c"", |error| &error.message).as_ptr()
}

/// As holecopy_error_message, with the names that options have in Go.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_error_go_message(error: Option<&holecopy_error>) -> *const c_char {
    error.map_or(c"", |error| &error.go_message).as_ptr()
}

/// The file that the step failed on, as raw bytes, or NULL: bad options and descriptors have none.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_error_path(error: Option<&holecopy_error>) -> *const c_char {
    text_or_null(error.and_then(|error| error.path.as_ref()))
}

/// In a tree, the entry's path below both roots, which is "" for the roots. Otherwise NULL.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_error_entry(error: Option<&holecopy_error>) -> *const c_char {
    text_or_null(error.and_then(|error| error.entry.as_ref()))
}

/// The name of the extended attribute that could not be read or set, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_error_xattr(error: Option<&holecopy_error>) -> *const c_char {
    text_or_null(error.and_then(|error| error.xattr.as_ref()))
}

/// Frees an error that a call returned, and its strings. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_error_free(error: *mut holecopy_error) {
    // SAFETY: `boundary` boxed it, and the caller gives it up.
    unsafe { free(error) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_internal_error() {
        let mut error = ptr::null_mut();
        // SAFETY: `error` is writable, and then holds a box.
        let (status, error) = unsafe {
            let status =
                boundary(&mut error, || panic!("offset {} \0wrapped", std::hint::black_box(0)));
            (status, Box::from_raw(error))
        };
        assert!(status == holecopy_status::INTERNAL && error.kind == status);
        assert_eq!(&*error.message, c"internal error: offset 0 wrapped");
    }
}
