//! Where a file's data lies.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use holecopy::{Extent, ExtentsOptions, FileRef};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::PyTuple;

use crate::arguments::{Object, descriptor, is_path, number};
use crate::call::Call;
use crate::exit::ExitGuard;
use crate::results::{Names, python, value};
use crate::values::FromOption;

/// How many extents are fetched for one release of the GIL.
const BATCH: usize = 1024;

/// An iterator over the `Extent`s of a file. It holds a descriptor until it ends or is closed.
#[pyclass(frozen, module = "holecopy")]
pub struct Extents {
    /// How far the map can be trusted: "exact", "approximate" or "unknown".
    #[pyo3(get)]
    accuracy: &'static str,
    /// Why the map is not exact, or None.
    #[pyo3(get)]
    reason: Option<String>,
    /// The length of the whole file.
    #[pyo3(get)]
    file_length: u64,
    names: Names,
    /// `None` once closed.
    stream: Mutex<Option<Stream>>,
}

struct Stream {
    fetched: VecDeque<holecopy::Result<Extent>>,
    rest: Option<holecopy::Extents>,
}

impl Stream {
    fn fetch(&mut self) {
        self.fetched.extend(self.rest.iter_mut().flatten().take(BATCH));
        if self.fetched.len() < BATCH {
            self.rest = None;
        }
    }
}

impl Extents {
    pub fn new(map: holecopy::Extents, names: Names) -> Self {
        Self {
            accuracy: map.accuracy().name(),
            reason: map.reason().map(str::to_owned),
            file_length: map.file_length(),
            names,
            stream: Mutex::new(Some(Stream { fetched: VecDeque::new(), rest: Some(map) })),
        }
    }

    fn lock(&self, py: Python<'_>) -> MutexGuard<'_, Option<Stream>> {
        self.stream.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Extents {
    /// Give up the descriptor now.
    fn close(&self, py: Python<'_>) {
        *self.lock(py) = None;
    }

    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__<'py>(&self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        let _guard = ExitGuard::new();
        let next = {
            let mut guard = self.lock(py);
            // To end quietly would pass a part of the map for all of it.
            let stream =
                guard.as_mut().ok_or_else(|| PyValueError::new_err("extents is closed"))?;
            if stream.fetched.is_empty() {
                py.detach(|| stream.fetch());
            }
            // An error stays, for a caller that missed it and asks again.
            match stream.fetched.front() {
                Some(Err(error)) => Some(Err(error.clone())),
                _ => stream.fetched.pop_front(),
            }
        };
        match next.transpose().map_err(|error| self.names.raise(py, &error))? {
            Some(it) => value(python!(py, "_values", "Extent")?, [it.offset, it.length]).map(Some),
            None => Ok(None),
        }
    }

    fn __enter__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, _exception: &Bound<'_, PyTuple>) {
        self.close(_exception.py());
    }

    fn __repr__(&self) -> String {
        format!("<holecopy.Extents accuracy='{}' file_length={}>", self.accuracy, self.file_length)
    }
}

/// List the data of a path, a descriptor or a file object, without reading it.
///
/// The result streams `Extent`s, clipped to the window of `length` bytes from `offset`, and its
/// `accuracy` says how far they can be trusted. It is the map that a merge would use. `progress`
/// and `cancel` apply only until this call returns.
#[pyfunction]
#[pyo3(signature = (file, *, offset=None, length=None, progress=None, cancel=None, source_root=None))]
#[pyo3(
    text_signature = "(file, *, offset=0, length=None, progress=None, cancel=None, source_root=None)"
)]
pub fn extents(
    file: &Object<'_>,
    offset: Option<&Object<'_>>,
    length: Option<&Object<'_>>,
    progress: Option<Object<'_>>,
    cancel: Option<Object<'_>>,
    source_root: Option<&Object<'_>>,
) -> PyResult<Extents> {
    let (py, call) = (file.py(), Call::with(progress, cancel)?);
    let window = window(offset, length)?;
    let path = is_path(file)?.then(|| call.path("file", file)).transpose()?;
    let file: FileRef<'_> = match &path {
        Some(path) => path.into(),
        None => descriptor("a file that is not a path", file)?.into(),
    };
    let names = call.names();
    let mut options =
        ExtentsOptions::new().cancel(call.cancel.clone()).progress(|now| call.progress(now));
    options.source_root = source_root.map(|it| FromOption::read("source_root", it)).transpose()?;
    let result = call.detach(py, || holecopy::extents(file, window, &options))?;
    let map = result.map_err(|error| names.raise(py, &error))?;
    Ok(Extents::new(map, names))
}

pub fn window(offset: Option<&Object<'_>>, length: Option<&Object<'_>>) -> PyResult<Range<u64>> {
    let start: u64 = offset.map_or(Ok(0), |offset| number("offset", offset))?;
    let length = length.map_or(Ok(u64::MAX), |length| number("length", length))?;
    Ok(start..start.saturating_add(length))
}
