//! From Python's paths, files, numbers and lists to the library's.
//!
//! A wrong type is a `TypeError`, and a wrong value an `InvalidArgumentError`. Both name the argument.

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::os::fd::{BorrowedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use holecopy::{Diff, Range};
use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyFrozenSet, PyInt, PyIterator, PySet, PyString};

use crate::results::{Names, invalid, python};

pub type Object<'py> = Bound<'py, PyAny>;

pub fn wrong_type(what: impl Display, expected: &str, value: &Object<'_>) -> PyErr {
    match value.get_type().name() {
        Ok(found) => PyTypeError::new_err(format!("{what} must be {expected}, not {found}")),
        Err(error) => error,
    }
}

pub fn is_path(value: &Object<'_>) -> PyResult<bool> {
    Ok(is_string(value) || value.hasattr(intern!(value.py(), "__fspath__"))?)
}

fn is_string(value: &Object<'_>) -> bool {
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
    let (path, names) = match name.cast::<PyBytes>() {
        Ok(bytes) => (OsStr::from_bytes(bytes.as_bytes()).to_owned(), Names::Bytes),
        Err(_) => (name.extract::<OsString>()?, Names::Text),
    };
    if path.as_bytes().contains(&0) {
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
    } else if let Some(fileno) = file.getattr_opt(intern!(py, "fileno"))? {
        let fd = number(what, &fileno.call0()?)?;
        if let Some(flush) = file.getattr_opt(intern!(py, "flush"))? {
            flush.call0()?;
        }
        fd
    } else {
        return Err(wrong_type(what, "a file descriptor or have a fileno() method", file));
    };
    // SAFETY: the number is not negative. As with the functions of `os`, the caller keeps it open
    // during the call; a file object stays alive as long as the borrow.
    Ok(unsafe { BorrowedFd::borrow_raw(fd) })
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
    number.ok_or_else(|| invalid(py, format!("{what} is out of range: {value}")))
}

/// The items of a list. A string is refused: its characters are never what was meant.
pub fn items<'py>(what: &str, list: &Object<'py>) -> PyResult<Bound<'py, PyIterator>> {
    match list.try_iter() {
        Ok(items) if !is_string(list) => Ok(items),
        Err(error) if !error.is_instance_of::<PyTypeError>(list.py()) => Err(error),
        _ => Err(wrong_type(what, "a list or other iterable", list)),
    }
}

pub fn ranges(list: &Object<'_>) -> PyResult<Vec<Range>> {
    let range = |(index, item): (usize, PyResult<Object<'_>>)| {
        list.py().check_signals()?;
        let item = item?;
        let what = format_args!("the range at index {index}");
        let Ok([from, to, length]) = item.extract::<[Object<'_>; 3]>() else {
            return Err(wrong_type(what, "(source_offset, destination_offset, length)", &item));
        };
        let what = format_args!("a number in {what}");
        Ok(Range::new(number(what, &from)?, number(what, &to)?, number(what, &length)?))
    };
    items("ranges", list)?.enumerate().map(range).collect()
}

pub fn diffs(list: &Object<'_>) -> PyResult<Vec<Diff>> {
    if list.is_instance_of::<PySet>() || list.is_instance_of::<PyFrozenSet>() {
        return Err(wrong_type("diffs", "in order, oldest first", list));
    }
    items("diffs", list)?.map(|item| diff(&item?)).collect()
}

fn diff(value: &Object<'_>) -> PyResult<Diff> {
    if !value.is_instance(python!(value.py(), "_values", "Diff")?)? {
        return Ok(Diff::new(path("a diff that is not a holecopy.Diff", value)?));
    }
    let given = |name: &str| value.getattr(name).map(|field| (!field.is_none()).then_some(field));
    let mut diff = Diff::new(path("a diff's path", &value.getattr("path")?)?);
    diff.ranges = given("ranges")?.map(|list| ranges(&list)).transpose()?;
    diff.map_file = given("map_file")?.map(|file| path("map_file", &file)).transpose()?;
    Ok(diff)
}
