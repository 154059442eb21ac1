//! From Python's paths, files and numbers to the library's.
//!
//! A wrong type is a `TypeError`, and a wrong value an `InvalidArgumentError`. Both name the argument.

use std::ffi::OsString;
use std::fmt::Display;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};
use std::os::unix::ffi::OsStringExt;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;

use holecopy::FileRef;
use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyInt, PyMemoryView, PyString};

use crate::results::{Names, invalid, python};

pub type Object<'py> = Bound<'py, PyAny>;

/// Far more than any path or name has. The library copies them, and cannot survive a failure there.
const LONGEST_NAME: usize = 1 << 20;

/// A `MemoryError`, made without allocating.
pub fn no_memory(py: Python<'_>) -> PyErr {
    // SAFETY: the thread is attached, and the call only sets an exception.
    unsafe { pyo3::ffi::PyErr_NoMemory() };
    PyErr::fetch(py)
}

/// Refuses a `str` or `bytes` that is too long to be a name.
pub fn check_length(what: &str, name: &Object<'_>) -> PyResult<()> {
    match name.len()? {
        0..=LONGEST_NAME => Ok(()),
        length => Err(invalid(name.py(), format!("{what} is too long: its length is {length}"))),
    }
}

/// A caller's value for a message, escaped as a file's name is.
pub fn shown(value: impl Display) -> String {
    holecopy::escape(value.to_string())
}

pub fn wrong_type(what: impl Display, expected: &str, value: &Object<'_>) -> PyErr {
    match value.get_type().name() {
        Ok(found) => PyTypeError::new_err(format!("{what} must be {expected}, not {found}")),
        Err(error) => error,
    }
}

pub fn is_path(value: &Object<'_>) -> PyResult<bool> {
    Ok(is_string(value) || value.hasattr(intern!(value.py(), "__fspath__"))?)
}

pub fn is_string(value: &Object<'_>) -> bool {
    value.is_instance_of::<PyString>() || value.is_instance_of::<PyBytes>()
}

/// A path, and whether it came as text or as bytes.
pub fn named_path(what: &str, value: &Object<'_>) -> PyResult<(PathBuf, Names)> {
    if !is_path(value)? {
        return Err(wrong_type(what, "str, bytes or os.PathLike", value));
    }
    let py = value.py();
    // SAFETY: `value` is a live object, and the call returns a new reference or sets an exception.
    let name = unsafe { Bound::from_owned_ptr_or_err(py, pyo3::ffi::PyOS_FSPath(value.as_ptr()))? };
    check_length(what, &name)?;
    let (bytes, names) = if name.is_instance_of::<PyBytes>() {
        (name, Names::Bytes)
    } else {
        // SAFETY: as above; what is not bytes is a `str`.
        let encoded = unsafe {
            Bound::from_owned_ptr_or_err(py, pyo3::ffi::PyUnicode_EncodeFSDefault(name.as_ptr()))
        };
        (encoded?, Names::Text)
    };
    let (bytes, mut copy) = (bytes.cast::<PyBytes>()?.as_bytes(), Vec::new());
    copy.try_reserve_exact(bytes.len()).map_err(|_| no_memory(py))?;
    copy.extend_from_slice(bytes);
    let path = OsString::from_vec(copy);
    if bytes.contains(&0) {
        return Err(invalid(py, format!("{what} has a null byte: {}", holecopy::escape(path))));
    }
    Ok((path.into(), names))
}

pub fn path(what: &str, value: &Object<'_>) -> PyResult<PathBuf> {
    Ok(named_path(what, value)?.0)
}

/// A descriptor, or that of a file object, whose buffer is flushed first.
///
/// It is not duplicated, because closing the duplicate would drop the process's `fcntl` locks.
pub fn descriptor<'a>(what: &str, file: &'a Object<'_>) -> PyResult<BorrowedFd<'a>> {
    let py = file.py();
    let fd: RawFd = if file.is_instance_of::<PyInt>() {
        number(what, file)?
    } else {
        python!(py, "_files", "check_file")?.call1((what, file))?;
        let fd = number(what, &file.call_method0(intern!(py, "fileno"))?)?;
        if let Some(flush) = file.getattr_opt(intern!(py, "flush"))? {
            flush.call0()?;
        }
        fd
    };
    // SAFETY: the number is not negative. As with the functions of `os`, the caller keeps it open
    // during the call; a file object stays alive as long as the borrow.
    Ok(unsafe { BorrowedFd::borrow_raw(fd) })
}

/// The bytes of a value, if it is bytes-like.
pub fn bytes_of(value: &Object<'_>) -> PyResult<Option<PyBackedBytes>> {
    if let Ok(bytes) = value.cast::<PyBytes>() {
        return Ok(Some(bytes.clone().into()));
    }
    // The stable ABI of Python 3.9 has no other way to a buffer's bytes.
    let Ok(view) = PyMemoryView::from(value) else { return Ok(None) };
    Ok(Some(view.call_method0("tobytes")?.cast_into::<PyBytes>()?.into()))
}

/// An integer that is not negative.
pub fn number<T: TryFrom<u64>>(what: impl Display, value: &Object<'_>) -> PyResult<T> {
    let py = value.py();
    let number = match value.extract::<u64>() {
        Ok(number) => T::try_from(number).ok(),
        Err(error) if error.is_instance_of::<PyOverflowError>(py) => None,
        Err(error) if error.is_instance_of::<PyTypeError>(py) => {
            return Err(wrong_type(what, "an int", value));
        }
        Err(error) => return Err(error),
    };
    number.ok_or_else(|| invalid(py, format!("{what} is out of range: {}", shown(value))))
}

/// An input that may be a path or an open file.
pub enum GivenFile<'a> {
    Path(PathBuf),
    Open(BorrowedFd<'a>),
}

impl<'a> From<&'a GivenFile<'_>> for FileRef<'a> {
    fn from(file: &'a GivenFile<'_>) -> Self {
        match file {
            GivenFile::Path(path) => Self::Path(path),
            GivenFile::Open(fd) => Self::Open(*fd),
        }
    }
}

/// A descriptor, together with the object that keeps it open.
pub struct HeldFile(RawFd, #[allow(dead_code)] AssertUnwindSafe<Py<PyAny>>);

impl HeldFile {
    pub fn new(what: &str, file: &Object<'_>) -> PyResult<Self> {
        Ok(Self(descriptor(what, file)?.as_raw_fd(), AssertUnwindSafe(file.clone().unbind())))
    }
}

impl AsFd for HeldFile {
    fn as_fd(&self) -> BorrowedFd<'_> {
        // SAFETY: as in `descriptor`, where the number comes from.
        unsafe { BorrowedFd::borrow_raw(self.0) }
    }
}
