//! From keyword arguments to the library's options. `None` leaves an option at its default.

use std::ffi::OsString;

use holecopy::{
    Cache, CopyOptions, ErrorAction, Holes, MergeOptions, Preserve, Reflink, Sparse, Strategy,
    SyncMode, TreeOptions,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyString};

use crate::arguments::{Object, check_length, number, path, wrong_type};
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
read_with!(by_name: Cache, ErrorAction, Holes, Reflink, Sparse, Strategy, SyncMode);

/// Defines the reader of one job's options: those that every job has, then its own, each keyword
/// going to the field of its name.
///
/// Options that the job refuses, such as `overwrite` for an open file, are passed on, so that the
/// library explains why.
macro_rules! reader {
    ($name:ident -> $type:ident { $($own:ident),+ } callbacks { $($callback:ident),* }) => {
        reader! {
            @define $name $type
            { reflink, cache, overwrite, sync, preserve, workers, rate_limit, $($own),+ }
            { $($callback),* }
        }
    };
    (@define $name:ident $type:ident { $($field:ident),+ } { $($callback:ident),* }) => {
        pub fn $name<'a>(job: &str, call: &'a Call, keywords: Option<&Keywords>) -> PyResult<$type<'a>> {
            let mut options =
                $type::new().cancel(call.cancel.clone()).progress(|now| call.progress(now));
            for (name, value) in keywords.into_iter().flatten() {
                let name: PyBackedStr = name.extract()?;
                match &*name {
                    $(stringify!($field))|+ $(| stringify!($callback))* if value.is_none() => {}
                    $(stringify!($field) => options.$field = FromOption::read(&name, &value)?,)+
                    $(stringify!($callback) => {
                        let callback = FromOption::read(&name, &value)?;
                        options = options.$callback(move |it| call.$callback(&callback, it));
                    })*
                    // The call has taken these.
                    "cancel" | "progress" => {}
                    _ => {
                        let message = format!("{job}() got an unexpected keyword argument '{name}'");
                        return Err(PyTypeError::new_err(message));
                    }
                }
            }
            Ok(options)
        }
    };
}

reader! {
    for_copy -> CopyOptions { sparse, holes, allow_changes, mode } callbacks {}
}

reader! {
    for_merge -> MergeOptions {
        strategy, granule, min_runs, max_padding, allow_resize, trust_diff_map, allow_dense_diff,
        dry_run, mode
    } callbacks {}
}

reader! {
    for_tree -> TreeOptions {
        sparse, holes, allow_changes, one_file_system, follow_symlinks, xattr_exclude
    } callbacks { filter, on_error }
}
