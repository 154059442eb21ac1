//! Lists of any length, in both directions.
//!
//! One that does not fit in memory is a `MemoryError`. While one is converted, signal handlers and
//! other threads run.

use holecopy::{CancelToken, Range};
use pyo3::exceptions::{PyMemoryError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::arguments::{Object, is_string, no_memory, number, wrong_type};
use crate::results::{python, value};

/// How many items are converted between two offers of the GIL.
const BATCH: usize = 1024;

/// To be called after each item. Says whether a batch has ended.
fn pause(py: Python<'_>, index: usize) -> PyResult<bool> {
    py.check_signals()?;
    let has_ended = index % BATCH == BATCH - 1;
    if has_ended {
        python!(py, "_lists", "let_threads_run")?.call0()?;
    }
    Ok(has_ended)
}

/// Converts each item, given its index. A string is refused: its characters are never what was meant.
///
/// Once `cancel` is tripped the list may be cut short, so its job must be given that token too.
pub fn read<'py, T>(
    what: &str,
    list: &Object<'py>,
    cancel: Option<&CancelToken>,
    convert: impl Fn(usize, Object<'py>) -> PyResult<T>,
) -> PyResult<Vec<T>> {
    let py = list.py();
    let items = match list.try_iter() {
        Ok(items) if !is_string(list) => items,
        Err(error) if !error.is_instance_of::<PyTypeError>(py) => return Err(error),
        _ => return Err(wrong_type(what, "a list or other iterable", list)),
    };
    let mut all = Vec::new();
    for (index, item) in items.enumerate() {
        all.try_reserve(1).map_err(|_| no_memory(py))?;
        all.push(convert(index, item?)?);
        if pause(py, index)? && cancel.is_some_and(CancelToken::is_cancelled) {
            break;
        }
    }
    Ok(all)
}

pub fn ranges(list: &Object<'_>, cancel: &CancelToken) -> PyResult<Vec<Range>> {
    read("ranges", list, Some(cancel), |index, item| {
        let what = format_args!("the range at index {index}");
        let Ok([from, to, length]) = item.extract::<[Object<'_>; 3]>() else {
            return Err(wrong_type(what, "(source_offset, destination_offset, length)", &item));
        };
        let what = format_args!("a number in {what}");
        Ok(Range::new(number(what, &from)?, number(what, &to)?, number(what, &length)?))
    })
}

/// A list of `holecopy.Range`.
pub fn of_ranges<'py>(py: Python<'py>, ranges: &[Range]) -> PyResult<Bound<'py, PyList>> {
    let (class, list) = (python!(py, "_values", "Range")?, PyList::empty(py));
    let filled = ranges.iter().enumerate().try_for_each(|(index, it)| {
        list.append(value(class, [it.source_offset, it.destination_offset, it.length])?)?;
        pause(py, index).map(drop)
    });
    if filled.as_ref().is_err_and(|error| !error.is_instance_of::<PyMemoryError>(py)) {
        // If this fails, the list is freed here.
        let _ = python!(py, "_lists", "discard").and_then(|discard| discard.call1((&list,)));
    }
    filled.map(|()| list)
}
