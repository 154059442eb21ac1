//! `write_map`.

use std::io::{self, Write};

use holecopy::MapOptions;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arguments::{Object, named_path, wrong_type};
use crate::call::Call;
use crate::results::python;

/// An object's own `write`, since its descriptor may lie under a layer such as gzip or TLS.
struct Output<'a> {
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

/// Write a diff's map to a binary file object, as `holecopy map --json` does.
///
/// `Diff(path, map_file=...)` takes it back after the diff has lost its holes. Unless
/// `allow_inexact`, a map that a merge would refuse is an error, and nothing is written.
#[pyfunction]
#[pyo3(signature = (
    path, output, *, allow_inexact=None, allow_dense_diff=None, progress=None, cancel=None
))]
#[pyo3(text_signature = "(path, output, *, allow_inexact=False, allow_dense_diff=False, \
    progress=None, cancel=None)")]
pub fn write_map<'py>(
    path: &Object<'py>,
    output: &Object<'py>,
    allow_inexact: Option<bool>,
    allow_dense_diff: Option<bool>,
    progress: Option<Object<'py>>,
    cancel: Option<Object<'py>>,
) -> PyResult<Object<'py>> {
    let (py, (path, names)) = (path.py(), named_path("path", path)?);
    let Some(write) = output.getattr_opt("write")? else {
        return Err(wrong_type("output", "a binary file object", output));
    };
    let call = Call::with(names, progress, cancel)?;
    let mut output = Output { write: write.unbind(), call: &call };
    let options = MapOptions::new()
        .allow_inexact(allow_inexact.unwrap_or_default())
        .allow_dense_diff(allow_dense_diff.unwrap_or_default())
        .cancel(call.cancel.clone())
        .progress(|now| call.progress(now));
    let written = call.detach(py, || holecopy::write_map(path, &mut output, &options))?;
    let summary = written.map_err(|error| names.raise(py, &error))?;
    python!(py, "_reports", "MapSummary")?.call1((summary.accuracy.name(), summary.runs))
}
