//! From a keyword argument to a single value of the library's.

use std::os::fd::{BorrowedFd, RawFd};
use std::path::PathBuf;

use holecopy::{
    Algorithm, Cache, Compression, Digest, ErrorAction, Holes, MemberKind, Reflink, Sparse,
    Strategy, SyncMode,
};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString};

use crate::arguments::{Object, check_length, number, path, shown, wrong_type};
use crate::results::{Names, invalid};

pub type Keywords<'py> = Bound<'py, PyDict>;

pub fn given<'py>(keywords: Option<&Keywords<'py>>, name: &str) -> PyResult<Option<Object<'py>>> {
    let value = keywords.map(|keywords| keywords.get_item(name)).transpose()?;
    Ok(value.flatten().filter(|value| !value.is_none()))
}

/// The type of an option's value.
pub trait FromOption: Sized {
    fn read(name: &str, value: &Object<'_>) -> PyResult<Self>;
}

impl<T: FromOption> FromOption for Option<T> {
    fn read(name: &str, value: &Object<'_>) -> PyResult<Self> {
        T::read(name, value).map(Some)
    }
}

/// Only a real `bool` will do: `overwrite="no"` is true.
impl FromOption for bool {
    fn read(name: &str, value: &Object<'_>) -> PyResult<Self> {
        value.extract().map_err(|_| wrong_type(name, "a bool", value))
    }
}

/// A directory's descriptor, as `dir_fd` is in `os`.
impl FromOption for BorrowedFd<'_> {
    fn read(name: &str, value: &Object<'_>) -> PyResult<Self> {
        let fd: RawFd = number(name, value)?;
        // A closed number must not get through: the job could open a file of its own under it.
        let os = value.py().import("os")?;
        if value.is_instance_of::<PyBool>() || os.call_method1("get_inheritable", (fd,)).is_err() {
            let message = format!("{name} must be an open descriptor: {}", shown(value));
            return Err(invalid(value.py(), message));
        }
        // SAFETY: it is open, and the caller keeps it so during the call.
        Ok(unsafe { BorrowedFd::borrow_raw(fd) })
    }
}

/// A callback.
impl FromOption for Py<PyAny> {
    fn read(name: &str, value: &Object<'_>) -> PyResult<Self> {
        let callback = value.is_callable().then(|| value.clone().unbind());
        callback.ok_or_else(|| wrong_type(name, "callable", value))
    }
}

fn text(name: &str, value: &Object<'_>) -> PyResult<String> {
    let text = value.cast::<PyString>().map_err(|_| wrong_type(name, "a str", value))?;
    check_length(name, value)?;
    Ok(text.to_string_lossy().into_owned())
}

fn parse<T: std::str::FromStr<Err = holecopy::Error>>(py: Python<'_>, text: &str) -> PyResult<T> {
    text.parse().map_err(|error| Names::Text.raise(py, &error))
}

pub fn by_name<T: std::str::FromStr<Err = holecopy::Error>>(
    name: &str,
    value: &Object<'_>,
) -> PyResult<T> {
    parse(value.py(), &text(name, value)?)
}

macro_rules! read_with {
    ($read:ident: $($type:ty),+) => {$(
        impl FromOption for $type {
            fn read(name: &str, value: &Object<'_>) -> PyResult<Self> {
                $read(name, value)
            }
        }
    )+};
}

read_with!(number: u32, u64, usize);
read_with!(path: PathBuf);
read_with!(by_name: Algorithm, Cache, Compression, Digest, ErrorAction, Holes, MemberKind);
read_with!(by_name: Reflink, Sparse, Strategy, SyncMode);
