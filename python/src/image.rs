//! An open image. `holecopy.Image` is the file object around it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::{mem, process, ptr, slice};

use holecopy::{CancelToken, Extent, ImageOptions, ReadOptions};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::PyBytes;
use pyo3::{PyTraverseError, PyVisit};

use crate::arguments::{Object, number, wrong_type};
use crate::call::Call;
use crate::exit::ExitGuard;
use crate::extents::{Extents, window};
use crate::interpreter::{is_exiting, is_main_thread};
use crate::lists;
use crate::options::Options;
use crate::ranged::ReadAt;
use crate::results::{Names, bytes, invalid, python};
use crate::values::Keywords;

/// The library's image. To close it is to wait for calls of `read_at`, which need the GIL, so that
/// is never done while attached.
#[pyclass(frozen, module = "holecopy._native")]
pub struct Chain {
    image: holecopy::Image,
    names: Names,
    readers: Vec<ReadAt>,
    /// The process that has opened it.
    process: u32,
    /// Ends every read.
    cancel: CancelToken,
    is_closed: AtomicBool,
    /// A read is running signal handlers. A `close` in one must not wait for that read.
    is_in_handler: AtomicBool,
}

pub fn open<'py>(
    base: &Object<'py>,
    diffs: Option<&Object<'py>>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let (py, call) = (base.py(), Call::new(keywords)?.for_image());
    let base = call.input("base", base)?;
    let diffs = diffs.map_or(Ok(Vec::new()), |diffs| call.diffs("diffs", diffs))?;
    let options = ImageOptions::read("open_image", &call, keywords)?;
    let chain = call.detach(py, || {
        holecopy::Image::open(base, &diffs, &options).map(|image| Chain {
            image,
            names: call.names(),
            readers: call.take_readers(),
            process: process::id(),
            cancel: call.cancel.clone(),
            is_closed: false.into(),
            is_in_handler: false.into(),
        })
    })?;
    let chain = chain.map_err(|error| call.names().raise(py, &error))?;
    python!(py, "_image", "Image")?.call1((chain,))
}

impl Chain {
    /// A call of `read_at` that has begun never ends once the interpreter exits, nor in the child
    /// of a fork. Nothing may wait for one then.
    fn has_lost_its_threads(&self) -> bool {
        !self.readers.is_empty() && (is_exiting() || self.process != process::id())
    }

    /// Runs one read without the GIL. It ends at a signal, and with the caller's token.
    fn read<T: Send>(
        &self,
        py: Python<'_>,
        call: &Call,
        work: impl FnOnce(&ReadOptions<'_>) -> holecopy::Result<T> + Send,
    ) -> PyResult<T> {
        if self.is_closed.load(Relaxed) {
            return Err(invalid(py, "the image is closed".into()));
        } else if self.has_lost_its_threads() {
            let why = "an image with a ranged source cannot be read after a fork, or during the \
                       interpreter's exit; after a fork, open it again";
            return Err(invalid(py, why.into()));
        }
        let has_run_handlers = AtomicBool::new(false);
        let options = ReadOptions::new().cancel(call.cancel.clone()).progress(|_| {
            if call.is_time_for_signals() {
                let was_in_handler = self.is_in_handler.swap(true, Relaxed);
                call.interpreter.enter(|_| Ok(()));
                self.is_in_handler.store(was_in_handler, Relaxed);
                has_run_handlers.store(true, Relaxed);
            }
        });
        let result = call.detach(py, || work(&options));
        if has_run_handlers.load(Relaxed) && self.is_closed.load(Relaxed) {
            self.close(py);
        }
        result?.map_err(|error| self.names.raise(py, &error))
    }
}

#[pymethods]
impl Chain {
    #[getter]
    fn length(&self) -> u64 {
        self.image.length()
    }

    fn pread<'py>(
        &self,
        length: &Object<'py>,
        offset: &Object<'py>,
        cancel: Option<Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let (py, call) = (length.py(), Call::with(None, cancel)?);
        let (length, offset): (u64, u64) = (number("length", length)?, number("offset", offset)?);
        let count = length.min(self.image.length().saturating_sub(offset)) as usize;
        // SAFETY: the call returns a new reference or sets an exception. No image is longer than
        // an `isize` can say.
        let made = unsafe {
            let made = pyo3::ffi::PyBytes_FromStringAndSize(ptr::null(), count as isize);
            Bound::from_owned_ptr_or_err(py, made)?
        };
        // SAFETY: it is a live `bytes`.
        let start = unsafe { pyo3::ffi::PyBytes_AsString(made.as_ptr()) }.expose_provenance();
        self.read(py, &call, |options| {
            let start = ptr::with_exposed_provenance_mut::<u8>(start);
            // SAFETY: `made` has room for `count` bytes and outlives this, and nobody else has seen
            // it yet. They are first set here, where a long read does not hold the GIL for that.
            let buffer = unsafe {
                start.write_bytes(0, count);
                slice::from_raw_parts_mut(start, count)
            };
            self.image.read_with(buffer, offset, options)
        })?;
        Ok(made)
    }

    fn extents(&self, offset: &Object<'_>, length: Option<&Object<'_>>) -> PyResult<Extents> {
        let (call, window) = (Call::with(None, None)?, window(Some(offset), length)?);
        let map = self.read(offset.py(), &call, |_| self.image.extents(window))?;
        Ok(Extents::new(map, self.names))
    }

    fn prefetch(&self, ranges: &Object<'_>, cancel: Option<Object<'_>>) -> PyResult<()> {
        let call = Call::with(None, cancel)?;
        let parts = lists::read("ranges", ranges, Some(&call.cancel), |index, item| {
            let Ok([offset, length]) = item.extract::<[Object<'_>; 2]>() else {
                let what = format_args!("the range at index {index}");
                return Err(wrong_type(what, "(offset, length)", &item));
            };
            Ok(Extent::new(number("offset", &offset)?, number("length", &length)?))
        })?;
        self.read(ranges.py(), &call, |options| self.image.prefetch(&parts, options))
    }

    fn scan(this: Py<Self>, chunk_size: &Object<'_>) -> PyResult<Chunks> {
        let (call, chain) = (Call::with(None, None)?, this.get());
        let size = number("chunk_size", chunk_size)?;
        let scan = chain.read(chunk_size.py(), &call, |_| chain.image.scan(size))?;
        Ok(Chunks { scan: scan.into(), chain: this })
    }

    fn close(&self, py: Python<'_>) {
        let _guard = ExitGuard::new();
        self.is_closed.store(true, Relaxed);
        self.cancel.cancel();
        // The read that runs the handler closes the image as it ends.
        let is_in_read = self.is_in_handler.load(Relaxed) && is_main_thread();
        if !is_in_read && !self.has_lost_its_threads() {
            py.detach(|| self.image.close());
        }
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.readers.iter().try_for_each(|read_at| visit.call(&**read_at))
    }
}

impl Drop for Chain {
    fn drop(&mut self) {
        if self.has_lost_its_threads() {
            // The last clone to be dropped would wait.
            mem::forget(self.image.clone());
        } else if !self.readers.is_empty() {
            Python::attach(|py| self.close(py));
        }
    }
}

/// Where a scan has got to.
#[pyclass(frozen, module = "holecopy._native")]
pub struct Chunks {
    scan: Mutex<holecopy::Scan>,
    /// After `scan`, whose clone of the image is thus never the last.
    chain: Py<Chain>,
}

#[pymethods]
impl Chunks {
    /// The next chunk with its offset, or None at the end.
    fn next<'py>(
        &self,
        py: Python<'py>,
        cancel: Option<Object<'py>>,
    ) -> PyResult<Option<(u64, Bound<'py, PyBytes>)>> {
        let call = Call::with(None, cancel)?;
        let mut guard = self.scan.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        let scan = &mut *guard;
        let chunk = self.chain.get().read(py, &call, |options| scan.next_with(options))?;
        chunk.map(|chunk| Ok((chunk.offset, bytes(py, &chunk.bytes)?))).transpose()
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.chain)
    }
}
