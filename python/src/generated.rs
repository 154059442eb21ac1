// Code generated from core/api by `make generate`. DO NOT EDIT.

use pyo3::prelude::*;

use crate::arguments::Object;
use crate::call::Call;
use crate::options::{Options, keywords};
use crate::values::Keywords;

keywords! {
    CopyOptions []
    reflink
    sparse
    holes
    allow_changes
    overwrite
    preserve
    mode
    sync
    digest
    expect_digest
    algorithm
    cache
    workers
    rate_limit
    source_root
    destination_root
    no_clobber
    keep_symlink
}

keywords! {
    TreeOptions [filter on_error]
    reflink
    sparse
    holes
    allow_changes
    overwrite
    preserve
    sync
    xattr_exclude
    one_file_system
    follow_symlinks
    cache
    workers
    rate_limit
    source_root
    destination_root
    no_clobber
    write_through
}

keywords! {
    MergeOptions []
    reflink
    strategy
    granule
    min_runs
    max_padding
    allow_resize
    trust_diff_map
    allow_dense_diff
    dry_run
    overwrite
    preserve
    mode
    sync
    digest
    expect_digest
    algorithm
    cache
    workers
    rate_limit
    source_root
    destination_root
    allow_in_use
    allow_other_base
    requests
}

keywords! {
    MapOptions []
    allow_inexact
    allow_dense_diff
    overwrite
    source_root
    destination_root
}

keywords! {
    MakeDiffOptions []
    ranges
    map_file
    allow_resize
    holes
    reflink
    overwrite
    mode
    sync
    source_root
    destination_root
    cache
    workers
    rate_limit
    bare
    parent
    requests
}

keywords! {
    FoldOptions []
    length
    allow_resize
    trust_diff_map
    allow_dense_diff
    reflink
    overwrite
    mode
    sync
    source_root
    destination_root
    cache
    workers
    rate_limit
    bare
    allow_other_base
    requests
}

keywords! {
    SealOptions []
    parent
    trust_diff_map
    allow_dense_diff
    sync
    requests
    source_root
    destination_root
}

keywords! {
    CompareOptions []
    holes
    source_root
    cache
    workers
    rate_limit
}

keywords! {
    DigestOptions []
    algorithm
    expect_digest
    holes
    source_root
    cache
    workers
    rate_limit
}

keywords! {
    DigOptions []
    dry_run
    destination_root
    cache
    workers
    rate_limit
    allow_in_use
}

keywords! {
    UsageOptions []
    source_root
}

keywords! {
    StreamOptions []
    length
    overwrite
    mode
    sync
    digest
    expect_digest
    algorithm
    source_root
    destination_root
    cache
    rate_limit
    sparse
}

keywords! {
    PackOptions []
    compression
    level
    algorithm
    holes
    trust_diff_map
    allow_dense_diff
    overwrite
    mode
    sync
    source_root
    destination_root
    cache
    workers
    rate_limit
    length
    requests
}

keywords! {
    UnpackOptions [on_member on_bytes]
    members
    list
    verify
    allow_foreign
    max_bytes
    overwrite
    sync
    source_root
    destination_root
    cache
    workers
    rate_limit
    bare
    sparse
    in_memory
}

keywords! {
    ImageOptions []
    allow_resize
    trust_diff_map
    allow_dense_diff
    allow_other_base
    cache_size
    requests
    source_root
}

/// Copies a regular file to a new one, keeping its holes, and cloning it where it can.
///
/// The copy gets its name last. After any failure but `kind=not_durable`, the destination is absent
/// or is what it was. One that exists is an error, unless `overwrite` is set.
#[pyfunction]
#[pyo3(signature = (source, destination, **keywords))]
#[pyo3(
    text_signature = "(source, destination, *, reflink='auto', sparse='auto', holes='check', allow_changes=False, overwrite=False, preserve=None, mode=None, sync=None, digest=False, expect_digest=None, algorithm=None, cache='auto', workers=None, rate_limit=None, progress=None, cancel=None, source_root=None, destination_root=None, no_clobber=False, keep_symlink=False)"
)]
fn copy_file<'py>(
    py: Python<'py>,
    source: &Object<'py>,
    destination: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let call = Call::new(keywords)?;
    let source = call.file("source", source)?;
    let destination = call.path("destination", destination)?;
    let options = Options::read("copy_file", &call, keywords)?;
    call.run(py, || holecopy::copy_file(holecopy::FileRef::from(&source), destination, &options))
}

/// Makes one open regular file equal to another, in place, its length included.
///
/// Both keep their offsets and flags. The destination must be writable and not in append mode.
/// After a failure its content is unspecified.
#[pyfunction]
#[pyo3(signature = (source, destination, **keywords))]
#[pyo3(
    text_signature = "(source, destination, *, reflink='auto', sparse='auto', holes='check', allow_changes=False, sync=None, digest=False, expect_digest=None, algorithm=None, cache='auto', workers=None, rate_limit=None, progress=None, cancel=None)"
)]
fn copy_fd<'py>(
    py: Python<'py>,
    source: &Object<'py>,
    destination: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let call = Call::new(keywords)?;
    let source = call.descriptor("source", source)?;
    let destination = call.descriptor("destination", destination)?;
    let options = Options::read("copy_fd", &call, keywords)?;
    call.run(py, || holecopy::copy_fd(source, destination, &options))
}

/// Copies ranges between open regular files, and leaves all other bytes alone.
///
/// The files are as for `copy_fd`, and may be the same. Destinations are sorted and disjoint. A
/// range past the source's end, or one that reads what a range writes in the same file, is refused
/// before any write.
#[pyfunction]
#[pyo3(signature = (source, destination, ranges, **keywords))]
#[pyo3(
    text_signature = "(source, destination, ranges, *, reflink='auto', sparse='auto', holes='check', allow_changes=False, sync=None, cache='auto', workers=None, rate_limit=None, progress=None, cancel=None)"
)]
fn copy_ranges<'py>(
    py: Python<'py>,
    source: &Object<'py>,
    destination: &Object<'py>,
    ranges: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let call = Call::new(keywords)?;
    let source = call.descriptor("source", source)?;
    let destination = call.descriptor("destination", destination)?;
    let ranges = call.ranges("ranges", ranges)?;
    let options = Options::read("copy_ranges", &call, keywords)?;
    call.run(py, || holecopy::copy_ranges(source, destination, &ranges, &options))
}

/// Copies a directory, with all that is in it and its metadata.
///
/// The destination is the copy itself. It must be absent or an empty directory, unless `overwrite`
/// is set, and is never followed if it is a symlink. After a failure the copy stays, partial, but
/// holds only whole files.
#[pyfunction]
#[pyo3(signature = (source, destination, **keywords))]
#[pyo3(
    text_signature = "(source, destination, *, reflink='auto', sparse='auto', holes='check', allow_changes=False, overwrite=False, preserve=None, sync=None, filter=None, on_error=None, xattr_exclude=None, one_file_system=False, follow_symlinks=False, cache='auto', workers=None, rate_limit=None, progress=None, cancel=None, source_root=None, destination_root=None, no_clobber=False, write_through=False)"
)]
fn copy_tree<'py>(
    py: Python<'py>,
    source: &Object<'py>,
    destination: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let call = Call::new(keywords)?;
    let source = call.path("source", source)?;
    let destination = call.path("destination", destination)?;
    let options = Options::read("copy_tree", &call, keywords)?;
    call.run(py, || holecopy::copy_tree(source, destination, &options))
}

/// Lays diffs, oldest first, over a base, into a new file.
///
/// The base is never written, so a running VM may map it. Before any write, a diff that was made
/// for another base is refused with `kind=wrong_base`, and one with no seal and no exact map with
/// `kind=inexact_map`. The output gets its name last, as in `copy_file`, and by default is durable
/// on return.
#[pyfunction]
#[pyo3(signature = (base, diffs, output, **keywords))]
#[pyo3(
    text_signature = "(base, diffs, output, *, reflink='auto', strategy='auto', granule=None, min_runs=None, max_padding=None, allow_resize=False, trust_diff_map=False, allow_dense_diff=False, dry_run=False, overwrite=False, preserve=None, mode=None, sync=None, digest=False, expect_digest=None, algorithm=None, cache='auto', workers=None, rate_limit=None, progress=None, cancel=None, source_root=None, destination_root=None, allow_other_base=False, requests=None)"
)]
fn merge<'py>(
    py: Python<'py>,
    base: &Object<'py>,
    diffs: &Object<'py>,
    output: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let call = Call::new(keywords)?;
    let base = call.input("base", base)?;
    let diffs = call.diffs("diffs", diffs)?;
    let output = call.path("output", output)?;
    let options = Options::read("merge", &call, keywords)?;
    call.run(py, || holecopy::merge(base, &diffs, output, &options))
}

/// Writes diffs, oldest first, into the base itself.
///
/// While the base is open or mapped elsewhere, it waits 2 s, and then fails with `kind=busy` before
/// any write. If you have it open yourself, pass that file, open for reading and writing. After a
/// failure or a kill, the base may be partly merged. The same call again completes it.
#[pyfunction]
#[pyo3(signature = (base, diffs, **keywords))]
#[pyo3(
    text_signature = "(base, diffs, *, reflink='auto', strategy='auto', granule=None, min_runs=None, max_padding=None, allow_resize=False, trust_diff_map=False, allow_dense_diff=False, dry_run=False, sync=None, digest=False, expect_digest=None, algorithm=None, cache='auto', workers=None, rate_limit=None, progress=None, cancel=None, source_root=None, destination_root=None, allow_in_use=False, allow_other_base=False, requests=None)"
)]
fn merge_in_place<'py>(
    py: Python<'py>,
    base: &Object<'py>,
    diffs: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let call = Call::new(keywords)?;
    let base = call.file("base", base)?;
    let diffs = call.diffs("diffs", diffs)?;
    let options = Options::read("merge_in_place", &call, keywords)?;
    call.run(py, || holecopy::merge_in_place(holecopy::FileRef::from(&base), &diffs, &options))
}

/// Saves a diff's map, so that its `map_file` can take it back after it has lost its holes.
///
/// Unless `allow_inexact` is set, a map that a merge would refuse fails with `kind=inexact_map`,
/// and nothing is written. A path gets its name last. After any other failure, what an open file or
/// a stream was given is cut short, and no merge takes it.
#[pyfunction]
#[pyo3(signature = (file, output, **keywords))]
#[pyo3(
    text_signature = "(file, output, *, allow_inexact=False, allow_dense_diff=False, overwrite=False, source_root=None, destination_root=None, progress=None, cancel=None)"
)]
fn write_map<'py>(
    py: Python<'py>,
    file: &Object<'py>,
    output: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let call = Call::new(keywords)?;
    let file = call.file("file", file)?;
    let output = call.destination("output", output)?;
    let options = Options::read("write_map", &call, keywords)?;
    call.run(py, || holecopy::write_map(holecopy::FileRef::from(&file), &mut { output }, &options))
}

/// Makes a diff that, merged over the old image, gives the new one.
///
/// With an old image, the diff holds the pages that differ. With `ranges` and no old image, it
/// holds every byte of them, zeros too. With both, it holds the dirty pages that differ. A guest
/// whose memory is read must be paused. The diff is sealed unless it is to be `bare`, and gets its
/// name last.
#[pyfunction]
#[pyo3(signature = (old, new, output, **keywords))]
#[pyo3(
    text_signature = "(old, new, output, *, ranges=None, map_file=None, allow_resize=False, holes='check', reflink='auto', overwrite=False, mode=None, sync=None, source_root=None, destination_root=None, cache='auto', workers=None, rate_limit=None, progress=None, cancel=None, bare=False, parent=None, requests=None)"
)]
fn make_diff<'py>(
    py: Python<'py>,
    old: &Object<'py>,
    new: &Object<'py>,
    output: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let call = Call::new(keywords)?;
    let old = call.maybe("old", old)?;
    let new = call.file("new", new)?;
    let output = call.path("output", output)?;
    let options = Options::read("make_diff", &call, keywords)?;
    call.run(py, || {
        holecopy::make_diff(
            old.as_ref().map(Into::into),
            holecopy::FileRef::from(&new),
            output,
            &options,
        )
    })
}

/// Folds diffs, oldest first, into one diff that a merge takes in place of them all.
///
/// Its map is exactly the union of theirs. It is sealed unless it is to be `bare`, and gets its
/// name last.
#[pyfunction]
#[pyo3(signature = (diffs, output, **keywords))]
#[pyo3(
    text_signature = "(diffs, output, *, length=None, allow_resize=False, trust_diff_map=False, allow_dense_diff=False, reflink='auto', overwrite=False, mode=None, sync=None, source_root=None, destination_root=None, cache='auto', workers=None, rate_limit=None, progress=None, cancel=None, bare=False, allow_other_base=False, requests=None)"
)]
fn fold<'py>(
    py: Python<'py>,
    diffs: &Object<'py>,
    output: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let call = Call::new(keywords)?;
    let diffs = call.diffs("diffs", diffs)?;
    let output = call.path("output", output)?;
    let options = Options::read("fold", &call, keywords)?;
    call.run(py, || holecopy::fold(&diffs, output, &options))
}

/// Seals the diff that a VMM has just written, in place, so that any tool can move it.
///
/// The seal follows the diff's pages, and holds its map. With a `parent` it also holds check pages,
/// by which a merge knows a wrong base. It costs the map and not the data. A second run changes
/// nothing, or completes one that was killed. An open file must be open for reading and writing.
#[pyfunction]
#[pyo3(signature = (diff, **keywords))]
#[pyo3(
    text_signature = "(diff, *, parent=None, trust_diff_map=False, allow_dense_diff=False, sync=None, requests=None, source_root=None, destination_root=None, progress=None, cancel=None)"
)]
fn seal<'py>(
    py: Python<'py>,
    diff: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let call = Call::new(keywords)?;
    let diff = call.diff("diff", diff)?;
    let options = Options::read("seal", &call, keywords)?;
    call.run(py, || holecopy::seal(diff, &options))
}

/// Compares the bytes and the lengths of two files, and stops at the first difference.
///
/// A difference is no error: the report tells of it. A hole equals written zeros.
#[pyfunction]
#[pyo3(signature = (first, second, **keywords))]
#[pyo3(
    text_signature = "(first, second, *, holes='check', source_root=None, cache='auto', workers=None, rate_limit=None, progress=None, cancel=None)"
)]
fn compare<'py>(
    py: Python<'py>,
    first: &Object<'py>,
    second: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let call = Call::new(keywords)?;
    let first = call.file("first", first)?;
    let second = call.file("second", second)?;
    let options = Options::read("compare", &call, keywords)?;
    call.run(py, || {
        holecopy::compare(
            holecopy::FileRef::from(&first),
            holecopy::FileRef::from(&second),
            &options,
        )
    })
}

/// Gives a checksum of a file's bytes and length, without reading its holes.
///
/// A hole and written zeros give the same digest, so a digest does not identify a diff.
#[pyfunction]
#[pyo3(signature = (file, **keywords))]
#[pyo3(
    text_signature = "(file, *, algorithm=None, expect_digest=None, holes='check', source_root=None, cache='auto', workers=None, rate_limit=None, progress=None, cancel=None)"
)]
fn digest<'py>(
    py: Python<'py>,
    file: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let call = Call::new(keywords)?;
    let file = call.file("file", file)?;
    let options = Options::read("digest", &call, keywords)?;
    call.run(py, || holecopy::digest(holecopy::FileRef::from(&file), &options))
}

/// Turns a file's pages of zeros into holes, in place. An open file must be open for reading and
/// writing.
///
/// No byte and no length changes, even if the process is killed. While the file is open for writing
/// elsewhere, it waits 2 s, and then fails with `kind=busy` before any change.
#[pyfunction]
#[pyo3(signature = (file, **keywords))]
#[pyo3(
    text_signature = "(file, *, dry_run=False, destination_root=None, cache='auto', workers=None, rate_limit=None, progress=None, cancel=None, allow_in_use=False)"
)]
fn dig_holes<'py>(
    py: Python<'py>,
    file: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let call = Call::new(keywords)?;
    let file = call.file("file", file)?;
    let options = Options::read("dig_holes", &call, keywords)?;
    call.run(py, || holecopy::dig_holes(holecopy::FileRef::from(&file), &options))
}

/// Says how much space a file takes, how much of that it shares, and in how many pieces.
#[pyfunction]
#[pyo3(signature = (file, **keywords))]
#[pyo3(text_signature = "(file, *, source_root=None, progress=None, cancel=None)")]
fn usage<'py>(
    py: Python<'py>,
    file: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let call = Call::new(keywords)?;
    let file = call.file("file", file)?;
    let options = Options::read("usage", &call, keywords)?;
    call.run(py, || holecopy::usage(holecopy::FileRef::from(&file), &options))
}

/// Saves any stream of bytes as a new file, and leaves its pages of zeros as holes.
///
/// The file gets its name last. A stream that was cut looks like one that has ended, so give its
/// `length` or `expect_digest` if you know them.
#[pyfunction]
#[pyo3(signature = (source, destination, **keywords))]
#[pyo3(
    text_signature = "(source, destination, *, length=None, overwrite=False, mode=None, sync=None, digest=False, expect_digest=None, algorithm=None, source_root=None, destination_root=None, cache='auto', rate_limit=None, progress=None, cancel=None, sparse='auto')"
)]
fn copy_stream<'py>(
    py: Python<'py>,
    source: &Object<'py>,
    destination: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let call = Call::new(keywords)?;
    let source = call.source("source", source)?;
    let destination = call.path("destination", destination)?;
    let options = Options::read("copy_stream", &call, keywords)?;
    call.run(py, || holecopy::copy_stream(&mut { source }, destination, &options))
}

/// Writes images and diffs into one archive: a .tar.zst that stock tools restore too.
///
/// A diff whose map is not exact is refused before any write. A path gets its name last. After a
/// failure, what an open file or a stream was given is cut short, and no job accepts it.
#[pyfunction]
#[pyo3(signature = (members, archive, **keywords))]
#[pyo3(
    text_signature = "(members, archive, *, compression='auto', level=None, algorithm=None, holes='check', trust_diff_map=False, allow_dense_diff=False, overwrite=False, mode=None, sync=None, source_root=None, destination_root=None, cache='auto', workers=None, rate_limit=None, progress=None, cancel=None, length=None, requests=None)"
)]
fn pack<'py>(
    py: Python<'py>,
    members: &Object<'py>,
    archive: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let call = Call::new(keywords)?;
    let members = call.members("members", members)?;
    let archive = call.destination("archive", archive)?;
    let options = Options::read("pack", &call, keywords)?;
    call.run(py, || holecopy::pack(&members, &mut { archive }, &options))
}

/// Restores the files of an archive into a directory that exists, or lists or verifies them.
///
/// No file gets its name before the whole archive has checked out. A diff comes back sealed, and an
/// image's zeros become holes. With `list` or `verify`, the directory is not used.
#[pyfunction]
#[pyo3(signature = (archive, directory, **keywords))]
#[pyo3(
    text_signature = "(archive, directory, *, members=None, list=False, verify=False, allow_foreign=False, max_bytes=None, on_member=None, overwrite=False, sync=None, source_root=None, destination_root=None, cache='auto', workers=None, rate_limit=None, progress=None, cancel=None, bare=False, sparse='auto', in_memory=None, on_bytes=None)"
)]
fn unpack<'py>(
    py: Python<'py>,
    archive: &Object<'py>,
    directory: &Object<'py>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    let call = Call::new(keywords)?;
    let archive = call.source("archive", archive)?;
    let directory = call.path("directory", directory)?;
    let options = Options::read("unpack", &call, keywords)?;
    call.run(py, || holecopy::unpack(&mut { archive }, directory, &options))
}

/// Opens the bytes that a merge would give as an `Image`, with nothing written.
///
/// It refuses what a merge would refuse, and an archive that is a stream or has format 1. `cancel`
/// holds for the image's whole life, and `progress` only while it is opened.
#[pyfunction]
#[pyo3(signature = (base, diffs=None, **keywords))]
#[pyo3(
    text_signature = "(base, diffs=(), *, allow_resize=False, trust_diff_map=False, allow_dense_diff=False, allow_other_base=False, cache_size=None, requests=None, source_root=None, progress=None, cancel=None)"
)]
fn open_image<'py>(
    base: &Object<'py>,
    diffs: Option<&Object<'py>>,
    keywords: Option<&Keywords<'py>>,
) -> PyResult<Object<'py>> {
    crate::image::open(base, diffs, keywords)
}

pub fn add_jobs(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(copy_file, module)?)?;
    module.add_function(wrap_pyfunction!(copy_fd, module)?)?;
    module.add_function(wrap_pyfunction!(copy_ranges, module)?)?;
    module.add_function(wrap_pyfunction!(copy_tree, module)?)?;
    module.add_function(wrap_pyfunction!(merge, module)?)?;
    module.add_function(wrap_pyfunction!(merge_in_place, module)?)?;
    module.add_function(wrap_pyfunction!(write_map, module)?)?;
    module.add_function(wrap_pyfunction!(make_diff, module)?)?;
    module.add_function(wrap_pyfunction!(fold, module)?)?;
    module.add_function(wrap_pyfunction!(seal, module)?)?;
    module.add_function(wrap_pyfunction!(compare, module)?)?;
    module.add_function(wrap_pyfunction!(digest, module)?)?;
    module.add_function(wrap_pyfunction!(dig_holes, module)?)?;
    module.add_function(wrap_pyfunction!(usage, module)?)?;
    module.add_function(wrap_pyfunction!(copy_stream, module)?)?;
    module.add_function(wrap_pyfunction!(pack, module)?)?;
    module.add_function(wrap_pyfunction!(unpack, module)?)?;
    module.add_function(wrap_pyfunction!(open_image, module)?)?;
    Ok(())
}
