//! From keyword arguments to the library's options. `None` leaves an option at its default.

use std::ffi::OsString;
use std::os::fd::{BorrowedFd, RawFd};
use std::path::PathBuf;

use holecopy::{
    Algorithm, Cache, CancelToken, Compression, Digest, ErrorAction, Holes, MemberKind, Preserve,
    Range, Reflink, Sparse, Strategy, SyncMode,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyBool, PyDict, PyString};

use crate::arguments::{Object, check_length, number, path, shown, wrong_type};
use crate::call::Call;
use crate::lists;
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

impl FromOption for Vec<OsString> {
    fn read(name: &str, value: &Object<'_>) -> PyResult<Self> {
        let what = format!("a name in {name}");
        lists::read(name, value, None, |_, item| Ok(path(&what, &item)?.into()))
    }
}

impl FromOption for Vec<Range> {
    fn read(_name: &str, value: &Object<'_>) -> PyResult<Self> {
        lists::ranges(value, &CancelToken::new())
    }
}

/// A string as the command takes it, or a collection of names.
impl FromOption for Preserve {
    fn read(name: &str, value: &Object<'_>) -> PyResult<Self> {
        if value.is_instance_of::<PyString>() {
            return by_name(name, value);
        }
        let sets = lists::read(name, value, None, |_, item| by_name("a name in preserve", &item))?;
        if sets.len() > 1 && sets.contains(&Self::NONE) {
            return Err(invalid(
                value.py(),
                "preserve cannot combine none with another name".into(),
            ));
        }
        Ok(sets.into_iter().fold(Self::NONE, |all, set: Self| all | set))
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

fn by_name<T: std::str::FromStr<Err = holecopy::Error>>(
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

/// The options of a job.
pub trait Options<'a>: Sized {
    /// The defaults, with the call's token and its way to show progress and see signals.
    fn of(call: &'a Call) -> Self;

    /// Says whether there is an option of this name.
    fn set(&mut self, name: &str, value: &Object<'_>, call: &'a Call) -> PyResult<bool>;

    /// Options that the job refuses, such as `overwrite` for an open file, are passed on, so that
    /// the library explains why.
    fn read(job: &str, call: &'a Call, keywords: Option<&Keywords<'_>>) -> PyResult<Self> {
        let mut options = Self::of(call);
        for (name, value) in keywords.into_iter().flatten() {
            let name: PyBackedStr = name.extract()?;
            // The call has taken these two.
            if !matches!(&*name, "cancel" | "progress") && !options.set(&name, &value, call)? {
                let name = shown(&*name);
                let message = format!("{job}() got an unexpected keyword argument '{name}'");
                return Err(PyTypeError::new_err(message));
            }
        }
        Ok(options)
    }
}

/// Implements [`Options`], given the callbacks and then the other fields.
macro_rules! keywords {
    ($type:ident [$($callback:ident)*] $($field:ident)*) => {
        impl<'a> Options<'a> for holecopy::$type<'a> {
            fn of(call: &'a Call) -> Self {
                Self::new().cancel(call.cancel.clone()).progress(|now| call.progress(now))
            }

            fn set(&mut self, _name: &str, _value: &Object<'_>, _call: &'a Call) -> PyResult<bool> {
                #[allow(unused_imports)]
                use crate::options::FromOption;
                $(if _name == stringify!($field) && !_value.is_none() {
                    self.$field = FromOption::read(_name, _value)?;
                })*
                $(if _name == stringify!($callback) && !_value.is_none() {
                    let callback = FromOption::read(_name, _value)?;
                    *self = std::mem::take(self).$callback(move |it| _call.$callback(&callback, it));
                })*
                let names: &[&str] = &[$(stringify!($field),)* $(stringify!($callback),)*];
                Ok(names.contains(&_name))
            }
        }
    };
}

pub(crate) use keywords;
