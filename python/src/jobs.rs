//! The jobs. `stubtest` holds their written signatures to the stubs, and a test to the readers.

use pyo3::prelude::*;

use crate::arguments::{Object, descriptor, named_path, path};
use crate::call::Call;
use crate::lists;
use crate::options::{Keywords, for_copy, for_merge, for_tree};
use crate::results::Names;

/// Copy a file, keeping its holes, and return a `CopyReport`.
///
/// The copy gets its name last: after any failure the destination is absent, or is what it was.
/// One that exists is a `FileExistsError`, unless `overwrite` is true.
#[pyfunction]
#[pyo3(signature = (source, destination, **keywords))]
#[pyo3(text_signature = "(source, destination, *, reflink='auto', sparse='auto', holes='check', \
    allow_changes=False, overwrite=False, preserve=None, mode=None, sync=None, cache='auto', \
    workers=None, rate_limit=None, progress=None, cancel=None)")]
pub fn copy_file<'py>(
    source: &Object<'py>,
    destination: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let ((from, names), to) = (named_path("source", source)?, path("destination", destination)?);
    let call = Call::new(names, keywords)?;
    let options = for_copy("copy_file", &call, keywords)?;
    call.run(source.py(), || holecopy::copy_file(from, to, &options))
}

/// Make one open file equal to another, in place, and return a `CopyReport`.
///
/// Each is a descriptor, or a file object, which is flushed first. Their offsets do not move.
#[pyfunction]
#[pyo3(signature = (source, destination, **keywords))]
#[pyo3(text_signature = "(source, destination, *, reflink='auto', sparse='auto', holes='check', \
    allow_changes=False, sync=None, cache='auto', workers=None, rate_limit=None, progress=None, \
    cancel=None)")]
pub fn copy_fd<'py>(
    source: &Object<'py>,
    destination: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let (from, to) = (descriptor("source", source)?, descriptor("destination", destination)?);
    let call = Call::new(Names::Text, keywords)?;
    let options = for_copy("copy_fd", &call, keywords)?;
    call.run(source.py(), || holecopy::copy_fd(from, to, &options))
}

/// Copy ranges between open files, as `copy_fd` takes them, and return a `CopyReport`.
///
/// A range is (source_offset, destination_offset, length). Destinations are sorted and disjoint.
#[pyfunction]
#[pyo3(signature = (source, destination, ranges, **keywords))]
#[pyo3(text_signature = "(source, destination, ranges, *, reflink='auto', sparse='auto', \
    holes='check', allow_changes=False, sync=None, cache='auto', workers=None, rate_limit=None, \
    progress=None, cancel=None)")]
pub fn copy_ranges<'py>(
    source: &Object<'py>,
    destination: &Object<'py>,
    ranges: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let call = Call::new(Names::Text, keywords)?;
    // A generator of ranges may still write to the files, so it runs before they are flushed.
    let ranges = lists::ranges(ranges, &call.cancel)?;
    let (from, to) = (descriptor("source", source)?, descriptor("destination", destination)?);
    let options = for_copy("copy_ranges", &call, keywords)?;
    call.run(source.py(), || holecopy::copy_ranges(from, to, &ranges, &options))
}

/// Copy a tree with its metadata, in parallel, and return a `TreeReport`.
///
/// `destination` is the copy itself: absent, empty, or with `overwrite` any directory.
/// `filter(entry)` returns false to leave out an entry and all below it. `on_error(error)` returns
/// "skip" or "stop". After a failure the copy is partial, but holds only whole files.
#[pyfunction]
#[pyo3(signature = (source, destination, **keywords))]
#[pyo3(text_signature = "(source, destination, *, reflink='auto', sparse='auto', holes='check', \
    allow_changes=False, overwrite=False, preserve=None, filter=None, on_error=None, \
    xattr_exclude=None, one_file_system=False, follow_symlinks=False, sync=None, cache='auto', \
    workers=None, rate_limit=None, progress=None, cancel=None)")]
pub fn copy_tree<'py>(
    source: &Object<'py>,
    destination: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let ((from, names), to) = (named_path("source", source)?, path("destination", destination)?);
    let call = Call::new(names, keywords)?;
    let options = for_tree("copy_tree", &call, keywords)?;
    call.run(source.py(), || holecopy::copy_tree(from, to, &options))
}

/// Lay diffs, oldest first, over a base into a new file, and return a `MergeReport`.
///
/// A diff is a path or a `Diff`. One whose map is not exact is refused before anything is written.
/// The base is never written, and after any failure the output is absent, or is what it was.
#[pyfunction]
#[pyo3(signature = (base, diffs, output, **keywords))]
#[pyo3(text_signature = "(base, diffs, output, *, reflink='auto', strategy='auto', granule=None, \
    min_runs=None, max_padding=None, allow_resize=False, trust_diff_map=False, \
    allow_dense_diff=False, dry_run=False, overwrite=False, preserve=None, mode=None, sync=None, \
    cache='auto', workers=None, rate_limit=None, progress=None, cancel=None)")]
pub fn merge<'py>(
    base: &Object<'py>,
    diffs: &Object<'py>,
    output: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let ((from, names), to) = (named_path("base", base)?, path("output", output)?);
    let call = Call::new(names, keywords)?;
    let diffs = lists::diffs(diffs, &call.cancel)?;
    let options = for_merge("merge", &call, keywords)?;
    call.run(base.py(), || holecopy::merge(from, &diffs, to, &options))
}

/// Write diffs, oldest first, into the base itself, and return a `MergeReport`.
///
/// No running VM may map the base. If the call is interrupted, a second one completes it.
#[pyfunction]
#[pyo3(signature = (base, diffs, **keywords))]
#[pyo3(text_signature = "(base, diffs, *, reflink='auto', strategy='auto', granule=None, \
    min_runs=None, max_padding=None, allow_resize=False, trust_diff_map=False, \
    allow_dense_diff=False, dry_run=False, sync=None, cache='auto', workers=None, rate_limit=None, \
    progress=None, cancel=None)")]
pub fn merge_in_place<'py>(
    base: &Object<'py>,
    diffs: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let (into, names) = named_path("base", base)?;
    let call = Call::new(names, keywords)?;
    let diffs = lists::diffs(diffs, &call.cancel)?;
    let options = for_merge("merge_in_place", &call, keywords)?;
    call.run(base.py(), || holecopy::merge_in_place(into, &diffs, &options))
}
