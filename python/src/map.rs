//! `write_map`.

use std::io::{self, Write};

use holecopy::MapOptions;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arguments::{Object, named_path, wrong_type};
use crate::results::python;
use crate::token::CancelToken;

/// An object's own `write`, since its descriptor may lie under a layer such as gzip or TLS.
struct Output {
    write: Py<PyAny>,
    /// After this, Python is not called again.
    raised: Option<PyErr>,
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let call = |py: Python<'_>| {
            py.check_signals()?;
            self.write.call1(py, (PyBytes::new(py, bytes),))?.extract::<usize>(py)
        };
        match self.raised.take().map_or_else(|| Python::attach(call), Err) {
            Ok(count) => Ok(count.min(bytes.len())),
            Err(exception) => {
                self.raised = Some(exception);
                Err(io::ErrorKind::Other.into())
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Write a diff's map to a binary file object, as `holecopy map --json` does.
///
/// `Diff(path, map_file=...)` takes it back after the diff has lost its holes. Unless
/// `allow_inexact`, a map that a merge would refuse is an error, and nothing is written.
#[pyfunction]
#[pyo3(signature = (path, output, *, allow_inexact=None, cancel=None))]
#[pyo3(text_signature = "(path, output, *, allow_inexact=False, cancel=None)")]
pub fn write_map<'py>(
    path: &Object<'py>,
    output: &Object<'py>,
    allow_inexact: Option<bool>,
    cancel: Option<&CancelToken>,
) -> PyResult<Object<'py>> {
    let (py, (path, names)) = (path.py(), named_path("path", path)?);
    let Some(write) = output.getattr_opt("write")? else {
        return Err(wrong_type("output", "a binary file object", output));
    };
    let mut output = Output { write: write.unbind(), raised: None };
    let mut options = MapOptions::new().allow_inexact(allow_inexact.unwrap_or_default());
    options.cancel = cancel.map(|token| token.0.clone());
    let written = py.detach(|| holecopy::write_map(path, &mut output, &options));
    output.raised.map_or(Ok(()), Err)?;
    let summary = written.map_err(|error| names.raise(py, &error))?;
    python!(py, "_reports", "MapSummary")?.call1((summary.accuracy.name(), summary.runs))
}
