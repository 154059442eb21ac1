//! Dirty-page bitmaps as ranges.

use std::thread;
use std::time::Duration;

use holecopy::{MemorySlot, Range};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyList;

use crate::arguments::{Object, bytes_of, no_memory, number, wrong_type};
use crate::exit::ExitGuard;
use crate::lists;
use crate::results::Names;

/// A bitmap of this many bytes has at most a million ranges, which hold up Ctrl-C very little.
const LARGE_BITMAP: usize = 256 << 10;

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
    let _guard = ExitGuard::new();
    let (page_size, bytes) = (number("page_size", page_size)?, bits_of(bitmap)?);
    list(bitmap.py(), bytes.len(), move || holecopy::ranges_from_bitmap(&bytes, page_size, packed))
}

/// Turn the dirty-page bitmaps of a guest's `MemorySlot`s into the `Range`s of its memory file.
///
/// The slots are sorted by offset, and do not overlap. A bitmap has a bit for each page of its
/// slot, and may be filled up with zeros to a whole number of 64-bit words.
#[pyfunction]
pub fn ranges_from_slots<'py>(
    slots: &Object<'py>,
    page_size: &Object<'py>,
) -> PyResult<Bound<'py, PyList>> {
    let _guard = ExitGuard::new();
    let (py, page_size) = (slots.py(), number("page_size", page_size)?);
    let slots = lists::read("slots", slots, None, |_, slot| {
        let Ok([bitmap, offset, length]) = slot.extract::<[Object<'_>; 3]>() else {
            return Err(wrong_type("a slot", "(bitmap, offset, length)", &slot));
        };
        Ok((bits_of(&bitmap)?, number("offset", &offset)?, number("length", &length)?))
    })?;
    list(py, slots.iter().map(|slot| slot.0.len()).sum(), move || {
        let slots: Vec<_> = slots.iter().map(|it| MemorySlot::new(&it.0, it.1, it.2)).collect();
        holecopy::ranges_from_slots(&slots, page_size)
    })
}

fn bits_of(bitmap: &Object<'_>) -> PyResult<PyBackedBytes> {
    bytes_of(bitmap)?.ok_or_else(|| wrong_type("bitmap", "bytes-like", bitmap))
}

/// The ranges that `work` finds in bitmaps of this size.
fn list(
    py: Python<'_>,
    size: usize,
    work: impl FnOnce() -> holecopy::Result<Vec<Range>> + Send + 'static,
) -> PyResult<Bound<'_, PyList>> {
    let ranges = if size > LARGE_BITMAP { interruptibly(py, work)? } else { py.detach(work) };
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
