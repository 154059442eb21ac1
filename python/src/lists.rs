//! Lists of any length, in both directions.
//!
//! One that does not fit in memory is a `MemoryError`. While one is converted, signal handlers and
//! other threads run.

use std::path::PathBuf;

use holecopy::{CancelToken, Diff, Member, Range};
use pyo3::exceptions::{PyMemoryError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyFrozenSet, PyInt, PyList, PySet};

use crate::arguments::{HeldFile, Object, is_path, is_string, no_memory, number, path, wrong_type};
use crate::interpreter::Interpreter;
use crate::results::{python, value};
use crate::streams::Input;
use crate::values::FromOption;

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

pub fn diffs(list: &Object<'_>, interpreter: &Interpreter) -> PyResult<Vec<Diff>> {
    if list.is_instance_of::<PySet>() || list.is_instance_of::<PyFrozenSet>() {
        return Err(wrong_type("diffs", "in order, oldest first", list));
    }
    read("diffs", list, Some(&interpreter.cancel), |_, item| diff(&item, interpreter))
}

fn diff(value: &Object<'_>, interpreter: &Interpreter) -> PyResult<Diff> {
    if !value.is_instance(python!(value.py(), "_values", "Diff")?)? {
        return of_file("a diff that is not a holecopy.Diff", value);
    }
    let (file, what) = (value.getattr("path")?, "a diff's path");
    let is_archive = bool::read("is_archive", &value.getattr("is_archive")?)?;
    let mut diff = match is_archive && !is_path(&file)? && !file.is_instance_of::<PyInt>() {
        true => Diff::from_archive_stream(Input::new(what, &file, interpreter)?),
        false => of_file(what, &file)?,
    };
    (diff.is_archive, diff.member) = (is_archive, name(value, "member")?.map(Into::into));
    with_map(diff, value, &interpreter.cancel)
}

pub fn members(list: &Object<'_>, cancel: &CancelToken) -> PyResult<Vec<Member>> {
    read("members", list, Some(cancel), |_, item| {
        if !item.is_instance(python!(item.py(), "_values", "Member")?)? {
            return Err(wrong_type("a member", "a holecopy.Member, which says its kind", &item));
        }
        let file = with_map(of_file("a member's path", &item.getattr("path")?)?, &item, cancel)?;
        let mut member = Member::new(FromOption::read("kind", &item.getattr("kind")?)?, file);
        member.name = name(&item, "name")?.map(Into::into);
        Ok(member)
    })
}

/// An attribute that is a name or a path, or `None`.
fn name(value: &Object<'_>, attribute: &str) -> PyResult<Option<PathBuf>> {
    let name = value.getattr(attribute)?;
    (!name.is_none()).then(|| path(attribute, &name)).transpose()
}

/// Adds the `ranges` and the `map_file` of a `Diff` or a `Member`.
fn with_map(mut diff: Diff, value: &Object<'_>, cancel: &CancelToken) -> PyResult<Diff> {
    let list = value.getattr("ranges")?;
    diff.ranges = (!list.is_none()).then(|| ranges(&list, cancel)).transpose()?;
    diff.map_file = name(value, "map_file")?;
    Ok(diff)
}

fn of_file(what: &str, file: &Object<'_>) -> PyResult<Diff> {
    if !is_path(file)? && (file.is_exact_instance_of::<PyInt>() || file.hasattr("fileno")?) {
        return HeldFile::new(what, file).map(Diff::from_file);
    }
    path(what, file).map(Diff::new)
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
