//! `copy_file`, `copy_fd` and `copy_ranges`.

mod contents;
mod exact;
mod link;
mod plain_reads;
mod ranges;

use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

pub(crate) use contents::Contents;

use crate::destination::{NewFile, Output, create_image, open_to_write};
use crate::engine::{Layout, digest_of_source};
use crate::error::{Error, ErrorKind, Name, Op, Result};
use crate::file::Root;
use crate::metadata::Keep;
use crate::options::{CopyOptions, check};
use crate::report::CopyReport;
use crate::source::{SharedSource, open_live_source, open_source};
use crate::values::{FileRef, PathOrFile, Phase, Range, Sparse};
use crate::workers::Job;

/// Copies a file in the best way that works: a clone, a copy on the server, reading its data, or
/// reading all of it and leaving zeros as holes.
///
/// The copy is built unnamed and named last. After an error the destination is as it was.
/// Either end may be a block device. One that is written needs `overwrite`, and cannot be named last.
///
/// ```no_run
/// let report = holecopy::copy_file("disk.raw", "clone.raw", &holecopy::CopyOptions::new())?;
/// println!("{} bytes were holes", report.hole_bytes);
/// # Ok::<(), holecopy::Error>(())
/// ```
pub fn copy_file<Kind>(
    source: impl PathOrFile<Kind>,
    destination: impl AsRef<Path>,
    options: &CopyOptions<'_>,
) -> Result<CopyReport> {
    let (source, destination) = (source.file_ref(), destination.as_ref());
    Job::run(options.common(), &mut |job, report| {
        options.check_for_new_file()?;
        let result = match source {
            FileRef::Path(path) if options.keep_symlink && link::is_link(job, path) => {
                link::copy(job, path, destination, options)
            }
            _ => to_new_file(job, source, destination, options, report),
        };
        // Only the step that names the copy can decide this, and it never replaces without `overwrite`.
        let is_taken =
            |error: &Error| matches!(error.kind(), ErrorKind::Exists | ErrorKind::SameFile);
        report.left_alone = options.no_clobber && result.as_ref().is_err_and(is_taken);
        if report.left_alone { Ok(()) } else { result }
    })
}

/// Makes one open file equal to another, in place. The offsets and flags of both stay as they are.
///
/// After an error the destination may hold any part of the old and the new bytes.
pub fn copy_fd(
    source: impl AsFd,
    destination: impl AsFd,
    options: &CopyOptions<'_>,
) -> Result<CopyReport> {
    let (source, destination) = (source.as_fd(), destination.as_fd());
    Job::run(options.common(), &mut |job, report| {
        options.check_for_open_file()?;
        let (source, output) = open_both(job, [source, destination], options)?;
        if output.file().is_some_and(|it| source.identity() == Some(it.status.identity)) {
            let cause = "it is the same file as the source";
            return Err(output.name().refused(Op::Write, ErrorKind::SameFile, cause));
        }
        over_old_bytes(job, &source, output, options, report)
    })
}

/// Copies ranges between open files, and leaves the rest of the destination alone. It grows if a
/// range ends past its end. The offsets and flags of both files stay as they are.
///
/// The two may be one file, if no range writes what any range reads. The whole list is checked
/// before anything is written.
///
/// ```no_run
/// use holecopy::{CopyOptions, Range};
///
/// let (disk, part) = (std::fs::File::open("disk.raw")?, std::fs::File::create("part.raw")?);
/// holecopy::copy_ranges(&disk, &part, &[Range::new(1 << 20, 0, 64 << 20)], &CopyOptions::new())?;
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn copy_ranges(
    source: impl AsFd,
    destination: impl AsFd,
    ranges: &[Range],
    options: &CopyOptions<'_>,
) -> Result<CopyReport> {
    let (source, destination) = (source.as_fd(), destination.as_fd());
    Job::run(options.common(), &mut |job, _| {
        options.check_for_open_file()?;
        if options.wanted_digest()?.is_some() {
            return Err(Error::of_options(
                "a digest is of a whole file, and does not apply to ranges",
            ));
        }
        let (source, output) = open_both(job, [source, destination], options)?;
        ranges::copy(job, source, &*output, ranges, &contents(options)?)?;
        output.commit(&job.control)
    })
}

/// Copies into what cannot be taken back, so an expected digest is checked first.
fn over_old_bytes(
    job: &Job<'_>,
    source: &SharedSource<'_>,
    output: Box<dyn Output + '_>,
    options: &CopyOptions<'_>,
    report: &mut CopyReport,
) -> Result<()> {
    let mut contents = contents(options)?;
    output.require_room(source.length())?;
    job.control.set_total(source.length());
    if let Some(algorithm) = contents.algorithm.filter(|_| options.expect_digest.is_some()) {
        job.control.set_total(source.length().saturating_mul(2));
        job.control.enter(Phase::Copy)?;
        report.digest = Some(digest_of_source(job, source, (algorithm, options.holes))?.0);
        check_digest(options, report, source.name(), false)?;
        // Only a file of made-up bytes can change without its time showing it.
        contents.algorithm = source.has_false_size().then_some(algorithm);
    }
    report.digest = contents.copy(job, source, &*output)?.or(report.digest);
    // A clone does not look at the source again, and its digest was taken earlier.
    options.expect_digest.map_or(Ok(()), |_| source.check())?;
    output.commit(&job.control)?;
    check_digest(options, report, Name::Role("the destination"), true)
}

fn contents(options: &CopyOptions<'_>) -> Result<Contents> {
    let CopyOptions { sparse, holes, allow_changes, .. } = *options;
    let algorithm = options.wanted_digest()?.map(|it| it.algorithm);
    Ok(Contents { layout: Layout { sparse, holes }, allow_changes, algorithm, shows_phases: true })
}

fn check_digest(
    options: &CopyOptions<'_>,
    report: &CopyReport,
    name: Name<'_>,
    is_written: bool,
) -> Result<()> {
    let both = options.wanted_digest()?.zip(report.digest);
    both.map_or(Ok(()), |(wanted, found)| wanted.check(found, name, is_written))
}

fn open<'a>(
    job: &Job<'_>,
    file: FileRef<'a>,
    options: &CopyOptions<'_>,
) -> Result<SharedSource<'a>> {
    let (root, role) = (Root::source(&job.control), "the source");
    job.control.checkpoint()?;
    match options.allow_changes {
        true => open_live_source(root, file, role),
        false => open_source(root, file, role, &job.control),
    }
}

fn open_both<'a>(
    job: &Job<'_>,
    [source, destination]: [BorrowedFd<'a>; 2],
    options: &CopyOptions<'_>,
) -> Result<(SharedSource<'a>, Box<dyn Output + 'a>)> {
    let source = open(job, source.into(), options)?;
    let output = open_to_write(destination, options.sync)?;
    let both = source.identity().filter(|it| it.is_device()).zip(output.file());
    if both.is_some_and(|(device, file)| device.shares_bytes_with(file.status.identity)) {
        let cause = "the source is a device that keeps its bytes in it";
        return Err(output.name().refused(Op::Write, ErrorKind::SameFile, cause));
    }
    Ok((source, output))
}

fn to_new_file(
    job: &Job<'_>,
    source: FileRef<'_>,
    destination: &Path,
    options: &CopyOptions<'_>,
    report: &mut CopyReport,
) -> Result<()> {
    let source = open(job, source, options)?;
    let keep = Keep::for_file(options.preserve, options.mode, &job.control.counts);
    let new = NewFile::of([&*source], (options.overwrite, options.sync), keep);
    let output = create_image(destination, new, &job.control)?;
    if output.is_device() {
        check::refuse(
            options.sparse == Sparse::Exact,
            "`sparse=exact` does not apply to a device, which keeps no map",
        )?;
        return over_old_bytes(job, &source, output, options, report);
    }
    job.control.set_total(source.length());
    report.digest = contents(options)?.copy(job, &source, &*output)?;
    check_digest(options, report, output.name(), false)?;
    output.commit(&job.control)
}
