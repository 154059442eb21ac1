//! Python's file objects as Rust's streams.
//!
//! An object's own methods are used, since its descriptor may lie under a layer such as gzip or TLS.

use std::io::{self, Read, Write};

use holecopy::{Destination, FileRef, Source};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBool;

use crate::arguments::{GivenFile, Object, wrong_type};
use crate::interpreter::Interpreter;
use crate::results::{self, python};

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

fn with_method(what: &str, value: &Object<'_>, method: &str) -> PyResult<Py<PyAny>> {
    match value.hasattr(method)? {
        true => Ok(value.clone().unbind()),
        false => Err(wrong_type(what, "a binary file object", value)),
    }
}

fn why_cut(py: Python<'_>) -> PyResult<&Object<'_>> {
    python!(py, "_streams", "why_cut")
}

fn is_raw(py: Python<'_>) -> PyResult<&Object<'_>> {
    python!(py, "_streams", "is_raw")
}

/// Imports what a sound stream needs. After a `chroot`, or late in the exit, a job could not.
pub fn prepare(py: Python<'_>) -> PyResult<()> {
    why_cut(py).and_then(|_| is_raw(py)).map(drop)
}

/// The exception itself reaches the caller another way.
fn unless_raised<T>(answer: Option<T>) -> io::Result<T> {
    answer.ok_or(io::ErrorKind::Other.into())
}

fn would_block<T>(py: Python<'_>, method: &str) -> PyResult<T> {
    Err(PyErr::from_value(python!(py, "_streams", "would_block")?.call1((method,))?))
}

pub struct Input(Py<PyAny>, Interpreter);

impl Input {
    pub fn new(what: &str, value: &Object<'_>, interpreter: &Interpreter) -> PyResult<Self> {
        with_method(what, value, "read").map(|file| Self(file, interpreter.clone()))
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        unless_raised(self.1.enter(|py| {
            let answer = self.0.bind(py).call_method1("read", (buffer.len(),))?;
            if answer.is_none() {
                return would_block(py, "read");
            }
            let Ok(bytes) = answer.extract::<PyBackedBytes>() else {
                return Err(wrong_type("what a stream's read gives", "bytes", &answer));
            };
            if bytes.is_empty() && !buffer.is_empty() {
                let cause = why_cut(py)?.call1((&self.0,))?;
                let cause: Option<String> = cause.extract()?;
                return Ok(cause.map_or(Ok(0), |cause| Err(io::Error::other(cause))));
            }
            let too_many = || PyValueError::new_err("a stream's read gave more than was asked for");
            buffer.get_mut(..bytes.len()).ok_or_else(too_many)?.copy_from_slice(&bytes);
            Ok(Ok(bytes.len()))
        }))?
    }
}

pub struct Output {
    file: Py<PyAny>,
    interpreter: Interpreter,
    /// Whether its `write` returns counts, once it has been called. One that does so only at times
    /// passes on the answers of a raw file, from which `None` means that nothing was taken.
    gives_counts: Option<bool>,
}

impl Output {
    pub fn new(what: &str, value: &Object<'_>, interpreter: &Interpreter) -> PyResult<Self> {
        let (file, interpreter) = (with_method(what, value, "write")?, interpreter.clone());
        Ok(Self { file, interpreter, gives_counts: None })
    }
}

/// The count that a `write` of this many bytes has returned.
fn count_taken(answer: &Object<'_>, size: usize) -> PyResult<usize> {
    let what = "what a stream's write returns";
    // As a count, True would have all but one of the bytes written again.
    if answer.is_instance_of::<PyBool>() || !answer.hasattr(intern!(answer.py(), "__index__"))? {
        return Err(wrong_type(what, "the count of bytes that it took, or None", answer));
    }
    match answer.extract::<i64>()? {
        count if count > 0 && count as u64 <= size as u64 => Ok(count as usize),
        count => Err(PyValueError::new_err(format!(
            "a stream's write returned {count} for {size} bytes; it must take at least one, \
             and return how many of them it took"
        ))),
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.is_empty() {
            return Ok(0);
        }
        unless_raised(self.interpreter.enter(|py| {
            let file = self.file.bind(py);
            let answer = file.call_method1(intern!(py, "write"), (results::bytes(py, bytes)?,))?;
            let count =
                (!answer.is_none()).then(|| count_taken(&answer, bytes.len())).transpose()?;
            let took_nothing = match self.gives_counts.replace(count.is_some()) {
                Some(gave_counts) => gave_counts != count.is_some(),
                None if count.is_some() => false,
                None => is_raw(py)?.call1((file,))?.is_truthy()?,
            };
            if took_nothing {
                return would_block(py, "write");
            }
            Ok(count.unwrap_or(bytes.len()))
        }))
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_raised(self.interpreter.enter(|py| {
            self.file.bind(py).getattr_opt("flush")?.map_or(Ok(()), |flush| flush.call0().map(drop))
        }))
    }
}
