//! Python's file objects as Rust's streams.
//!
//! An object's own methods are used, since its descriptor may lie under a layer such as gzip or TLS.

use std::io::{self, Read, Write};

use holecopy::{Destination, FileRef, Source};
use pyo3::exceptions::{PyBlockingIOError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyInt};

use crate::arguments::{GivenFile, Object, is_path, wrong_type};
use crate::call::{Call, Interpreter};
use crate::results::python;

/// One end of a job: a path or a descriptor, or else a stream.
pub enum End<'a, Stream> {
    File(GivenFile<'a>),
    Stream(Stream),
}

impl<'a> From<&'a mut End<'_, Input>> for Source<'a> {
    fn from(end: &'a mut End<'_, Input>) -> Self {
        match end {
            End::File(file) => FileRef::from(&*file).into(),
            End::Stream(stream) => stream.into(),
        }
    }
}

impl<'a> From<&'a mut End<'_, Output>> for Destination<'a> {
    fn from(end: &'a mut End<'_, Output>) -> Self {
        match end {
            End::File(file) => FileRef::from(&*file).into(),
            End::Stream(stream) => stream.into(),
        }
    }
}

impl Call {
    pub fn input(&self, what: &str, value: &Object<'_>) -> PyResult<Input> {
        with_method(what, value, "read").map(|file| Input(file, self.interpreter.clone()))
    }

    pub fn output(&self, what: &str, value: &Object<'_>) -> PyResult<Output> {
        with_method(what, value, "write").map(|file| Output(file, self.interpreter.clone()))
    }

    pub fn source<'a>(&self, what: &str, value: &'a Object<'_>) -> PyResult<End<'a, Input>> {
        self.end(what, value, Self::input)
    }

    pub fn destination<'a>(&self, what: &str, value: &'a Object<'_>) -> PyResult<End<'a, Output>> {
        self.end(what, value, Self::output)
    }

    fn end<'a, Stream>(
        &self,
        what: &str,
        value: &'a Object<'_>,
        stream: fn(&Self, &str, &Object<'_>) -> PyResult<Stream>,
    ) -> PyResult<End<'a, Stream>> {
        if is_path(value)? || value.is_exact_instance_of::<PyInt>() {
            return self.file(what, value).map(End::File);
        }
        stream(self, &format!("{what}, if it is no path or descriptor,"), value).map(End::Stream)
    }
}

fn with_method(what: &str, value: &Object<'_>, method: &str) -> PyResult<Py<PyAny>> {
    match value.hasattr(method)? {
        true => Ok(value.clone().unbind()),
        false => Err(wrong_type(what, "a binary file object", value)),
    }
}

/// The exception itself reaches the caller another way.
fn unless_raised<T>(answer: Option<T>) -> io::Result<T> {
    answer.ok_or(io::ErrorKind::Other.into())
}

pub struct Input(Py<PyAny>, Interpreter);

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        unless_raised(self.1.enter(|py| {
            let answer = self.0.bind(py).call_method1("read", (buffer.len(),))?;
            let Ok(bytes) = answer.extract::<PyBackedBytes>() else {
                return Err(wrong_type("what a stream's read gives", "bytes", &answer));
            };
            if bytes.is_empty() && !buffer.is_empty() {
                let cause = python!(py, "_streams", "why_cut")?.call1((&self.0,))?;
                let cause: Option<String> = cause.extract()?;
                return Ok(cause.map_or(Ok(0), |cause| Err(io::Error::other(cause))));
            }
            let too_many = || PyValueError::new_err("a stream's read gave more than was asked for");
            buffer.get_mut(..bytes.len()).ok_or_else(too_many)?.copy_from_slice(&bytes);
            Ok(Ok(bytes.len()))
        }))?
    }
}

pub struct Output(Py<PyAny>, Interpreter);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_raised(self.1.enter(|py| {
            let copy = PyBytes::new_with(py, bytes.len(), |copy| {
                copy.copy_from_slice(bytes);
                Ok(())
            });
            let file = self.0.bind(py);
            match file.call_method1("write", (copy?,))?.extract::<Option<usize>>()? {
                Some(count) => Ok(count.min(bytes.len())),
                // From a raw file, None means that nothing was taken. Many others give no count.
                None if file.is_instance(&py.import("io")?.getattr("RawIOBase")?)? => {
                    Err(PyBlockingIOError::new_err((libc::EAGAIN, "the stream would block")))
                }
                None => Ok(bytes.len()),
            }
        }))
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_raised(self.1.enter(|py| {
            self.0.bind(py).getattr_opt("flush")?.map_or(Ok(()), |flush| flush.call0().map(drop))
        }))
    }
}
