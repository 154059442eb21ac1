//! Python's file objects as Rust's streams.

use std::io::{self, Write};

use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arguments::{Object, wrong_type};
use crate::call::Call;

impl Call {
    pub fn output(&self, what: &str, value: &Object<'_>) -> PyResult<Output<'_>> {
        match value.getattr_opt("write")? {
            Some(write) => Ok(Output { write: write.unbind(), call: self }),
            None => Err(wrong_type(what, "a binary file object", value)),
        }
    }
}

/// An object's own `write`, since its descriptor may lie under a layer such as gzip or TLS.
pub struct Output<'a> {
    write: Py<PyAny>,
    call: &'a Call,
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.call.in_python(|py| {
            let copy = PyBytes::new_with(py, bytes.len(), |copy| {
                copy.copy_from_slice(bytes);
                Ok(())
            });
            self.write.call1(py, (copy?,))?.extract::<usize>(py)
        });
        count.map(|count| count.min(bytes.len())).ok_or(io::ErrorKind::Other.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
