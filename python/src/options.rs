//! From keyword arguments to the library's options. `None` leaves an option at its default.

use std::ffi::OsString;

use holecopy::{CancelToken, Preserve, Range};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyString;

use crate::arguments::{Object, path, shown};
use crate::call::Call;
use crate::lists;
use crate::results::invalid;
use crate::values::{FromOption, Keywords, by_name};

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
                use crate::values::FromOption;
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
