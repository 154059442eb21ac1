//! `holecopy.Ranged`: a Python function that the library's own threads call for bytes.

use std::io;
use std::sync::Arc;

use pyo3::prelude::*;

use crate::arguments::{Object, bytes_of, number, shown};
use crate::exit::ExitGuard;
use crate::results::Raised;
use crate::values::FromOption;

/// One reference to a `read_at`, which an open image shares so as to show it to the collector.
pub type ReadAt = Arc<Py<PyAny>>;

pub struct Ranged {
    pub read_at: ReadAt,
    size: u64,
}

impl Ranged {
    pub fn new(value: &Object<'_>) -> PyResult<Self> {
        let read_at = Arc::new(FromOption::read("read_at", &value.getattr("read_at")?)?);
        Ok(Self { read_at, size: number("size", &value.getattr("size")?)? })
    }

    fn call(&self, py: Python<'_>, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let raised = |exception| io::Error::other(Raised(exception));
        let answer = self.read_at.bind(py).call1((offset, buffer.len())).map_err(raised)?;
        let Some(bytes) = bytes_of(&answer).map_err(raised)? else {
            let found = shown(answer.get_type().name().map_err(raised)?);
            return Err(io::Error::other(format!("its read_at must give bytes, not {found}")));
        };
        // The library refuses any other count, and says which it was.
        if bytes.len() == buffer.len() {
            buffer.copy_from_slice(&bytes);
        }
        Ok(bytes.len())
    }
}

impl holecopy::Ranged for Ranged {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let _guard = ExitGuard::new();
        Python::try_attach(|py| self.call(py, buffer, offset))
            .unwrap_or_else(|| Err(io::Error::other("the interpreter is exiting")))
    }
}
