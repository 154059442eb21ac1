//! From the library's reports, errors and names to Python's.

use std::error::Error as _;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::{fmt, io};

use holecopy::{Error, Report, ReportValue};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyDict, PyString};

/// A class or function of the Python package, imported once.
macro_rules! python {
    ($py:expr, $module:literal, $name:expr) => {{
        static OBJECT: pyo3::sync::PyOnceLock<Py<PyAny>> = pyo3::sync::PyOnceLock::new();
        OBJECT.import($py, concat!("holecopy.", $module), $name)
    }};
}

pub(crate) use python;

/// The dataclass of the report's name, filled by the names of its fields.
fn to_python<'py, R: Report>(py: Python<'py>, report: &R) -> PyResult<Bound<'py, PyAny>> {
    static REPORTS: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let reports =
        REPORTS.get_or_try_init(py, || py.import("holecopy._reports").map(Bound::unbind))?;
    let fields = PyDict::new(py);
    for (name, value) in report.fields() {
        let name = PyString::intern(py, name);
        match value {
            ReportValue::Count(count) => fields.set_item(name, count),
            ReportValue::Name(text) => fields.set_item(name, text),
            ReportValue::Time(time) => fields.set_item(name, time.as_secs_f64()),
            ReportValue::Flag(is_so) => fields.set_item(name, is_so),
            ReportValue::Digest(digest) => fields.set_item(name, digest.to_string()),
            _ => Ok(()),
        }?;
    }
    reports.bind(py).getattr(R::NAME)?.call((), Some(&fields))
}

/// An `Extent` or a `Range`, of which there may be more than fit in memory. PyO3's own conversions
/// panic then.
pub fn value<'py, const N: usize>(
    class: &Bound<'py, PyAny>,
    fields: [u64; N],
) -> PyResult<Bound<'py, PyAny>> {
    let format = const { [c"KK", c"KKK"][N - 2] };
    let [a, b, c] = std::array::from_fn(|index| fields.get(index).copied().unwrap_or(0));
    // SAFETY: the format asks for at most these three numbers, and the call returns a new reference
    // or sets an exception. The named tuple holds only ints, so it is part of no cycle; while it is
    // tracked, each collection stalls on millions of its kind.
    unsafe {
        let made = pyo3::ffi::PyObject_CallFunction(class.as_ptr(), format.as_ptr(), a, b, c);
        let made = Bound::from_owned_ptr_or_err(class.py(), made)?;
        pyo3::ffi::PyObject_GC_UnTrack(made.as_ptr().cast());
        Ok(made)
    }
}

/// A copy that may not fit in memory, at which `PyBytes::new` would panic.
pub fn bytes<'py>(py: Python<'py>, bytes: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, bytes.len(), |copy| {
        copy.copy_from_slice(bytes);
        Ok(())
    })
}

/// The type in which names go back to the caller: that of the call's first path, as in `os`.
#[derive(Clone, Copy, Default)]
pub enum Names {
    #[default]
    Text,
    Bytes,
}

impl Names {
    pub fn name(self, py: Python<'_>, name: impl AsRef<OsStr>) -> PyResult<Bound<'_, PyAny>> {
        match self {
            Self::Text => name.as_ref().into_bound_py_any(py),
            Self::Bytes => Ok(PyBytes::new(py, name.as_ref().as_bytes()).into_any()),
        }
    }

    pub fn exception<'py>(self, py: Python<'py>, error: &Error) -> PyResult<Bound<'py, PyAny>> {
        let filename = error.path().map(|path| self.name(py, path)).transpose()?;
        let arguments = (error.kind().name(), error.errno(), error.to_string(), filename);
        let exception = python!(py, "_errors", "new_error")?.call1(arguments)?;
        exception.setattr("operation", error.operation())?;
        exception.setattr("entry", error.entry().map(|path| self.name(py, path)).transpose()?)?;
        exception.setattr("xattr", error.xattr())?;
        Ok(exception)
    }

    /// The error's exception. What a `read_at` raised is raised again, with a note of the layer.
    pub fn raise(self, py: Python<'_>, error: &Error) -> PyErr {
        if let Some(raised) = raised_in(error) {
            // An exception that takes no note still counts for more than that failure.
            let add_note = python!(py, "_errors", "add_note");
            let _ = add_note.and_then(|it| it.call1((raised.value(py), error.to_string())));
            return raised.clone_ref(py);
        }
        self.exception(py, error).map_or_else(|failure| failure, PyErr::from_value)
    }

    /// What a job returns, or raises with its report.
    pub fn outcome<R: Report>(
        self,
        py: Python<'_>,
        result: holecopy::Result<R>,
    ) -> PyResult<Bound<'_, PyAny>> {
        let error = match result {
            Ok(report) => return to_python(py, &report),
            Err(error) if raised_in(&error).is_some() => return Err(self.raise(py, &error)),
            Err(error) => error,
        };
        let exception = self.exception(py, &error)?;
        exception
            .setattr("report", error.report::<R>().map(|it| to_python(py, it)).transpose()?)?;
        Err(PyErr::from_value(exception))
    }
}

/// The error for an argument of the right type whose value cannot be used.
pub fn invalid(py: Python<'_>, message: String) -> PyErr {
    Names::Text.raise(py, &Error::invalid_argument(message))
}

/// What a `read_at` has raised. It travels inside the library's error, and so it reaches only the
/// reads that needed those bytes.
#[derive(Debug)]
pub struct Raised(pub PyErr);

impl fmt::Display for Raised {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("its read_at raised this exception")
    }
}

impl std::error::Error for Raised {}

/// The exception of a `read_at`, if that is what caused this error.
fn raised_in(error: &Error) -> Option<&PyErr> {
    let inner = error.source()?.downcast_ref::<io::Error>()?.get_ref()?;
    inner.downcast_ref::<Raised>().map(|raised| &raised.0)
}
