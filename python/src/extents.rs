//! Where a file's data lies: `extents` and `ranges_from_bitmap`.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use holecopy::{Extent, ExtentsOptions, FileRef};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::sync::MutexExt;
use pyo3::types::{PyBytes, PyList, PyMemoryView, PyTuple};

use crate::arguments::{Object, descriptor, is_path, no_memory, number, wrong_type};
use crate::call::Call;
use crate::lists;
use crate::options::FromOption;
use crate::results::{Names, python, value};

/// How many extents are fetched for one release of the GIL.
const BATCH: usize = 1024;

/// A bitmap of this many bytes has at most a million ranges, which hold up Ctrl-C very little.
const LARGE_BITMAP: usize = 256 << 10;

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
    let py = file.py();
    let start: u64 = offset.map_or(Ok(0), |offset| number("offset", offset))?;
    let length = length.map_or(Ok(u64::MAX), |length| number("length", length))?;
    let window = start..start.saturating_add(length);
    let call = Call::with(progress, cancel)?;
    let path = is_path(file)?.then(|| call.path("file", file)).transpose()?;
    let file: FileRef<'_> = match &path {
        Some(path) => path.into(),
        None => descriptor("a file that is not a path", file)?.into(),
    };
    let names = call.names();
    let mut options =
        ExtentsOptions::new().cancel(call.cancel.clone()).progress(|now| call.progress(now));
    options.source_root = source_root.map(|it| FromOption::read("source_root", it)).transpose()?;
    let result = call.detach(py, || holecopy::extents_with(file, window, &options))?;
    let map = result.map_err(|error| names.raise(py, &error))?;
    Ok(Extents {
        accuracy: map.accuracy().name(),
        reason: map.reason().map(str::to_owned),
        file_length: map.file_length(),
        names,
        stream: Mutex::new(Some(Stream { fetched: VecDeque::new(), rest: Some(map) })),
    })
}

/// Turn a dirty-page bitmap into the `Range`s of a `Diff`, joining neighbours.
///
/// The layout is KVM's: page n is bit n % 8 of byte n // 8. With `packed`, the diff holds only the
/// dirty pages, end to end; without, each page lies at its own offset.
#[pyfunction]
#[pyo3(signature = (bitmap, page_size, *, packed=false))]
pub fn ranges_from_bitmap<'py>(
    bitmap: &Object<'py>,
    page_size: &Object<'py>,
    packed: bool,
) -> PyResult<Bound<'py, PyList>> {
    let py = bitmap.py();
    let page_size = number("page_size", page_size)?;
    // The stable ABI of Python 3.9 has no other way to a buffer's bytes.
    let view =
        PyMemoryView::from(bitmap).map_err(|_| wrong_type("bitmap", "bytes-like", bitmap))?;
    let bytes: PyBackedBytes = view.call_method0("tobytes")?.cast_into::<PyBytes>()?.into();
    let is_large = bytes.len() > LARGE_BITMAP;
    let work = move || holecopy::ranges_from_bitmap(&bytes, page_size, packed);
    let ranges = if is_large { interruptibly(py, work)? } else { py.detach(work) };
    lists::of_ranges(py, &ranges.map_err(|error| Names::Text.raise(py, &error))?)
}

/// Runs `work`, which takes no token, on a thread that is left to finish if a signal handler raises.
fn interruptibly<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> T + Send + 'static,
) -> PyResult<T> {
    let worker = thread::Builder::new().spawn(work).map_err(|_| no_memory(py))?;
    while !worker.is_finished() {
        py.detach(|| thread::sleep(Duration::from_millis(5)));
        py.check_signals()?;
    }
    Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}
