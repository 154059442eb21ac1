//! `copy_file`, `copy_fd` and `copy_ranges`.

mod contents;
mod exact;
mod link;
mod ranges;

use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

pub(crate) use contents::Contents;
pub use link::copy_link;

use crate::engine::{Layout, digest_of_file};
use crate::error::{Error, ErrorKind, Name, Op, Result};
use crate::file::{File, Root, open_input};
use crate::metadata::{Access, Keep};
use crate::options::CopyOptions;
use crate::publish::{Staged, Target};
use crate::report::CopyReport;
use crate::sys::OFlags;
use crate::values::{FileRef, PathOrFile, Phase, Range, SyncMode};
use crate::workers::Job;

/// Copies a file in the best way that works: a clone, a copy on the server, reading its data, or
/// reading all of it and leaving zeros as holes.
///
/// The copy is built unnamed and named last. After an error the destination is as it was.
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
        to_new_file(job, source, destination, options, report)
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
        between_open_files(
            job,
            [source, destination],
            options,
            |source, destination, contents| {
                if source.status.identity == destination.status.identity {
                    let cause = "it is the same file as the source";
                    return Err(destination.name.refused(Op::Write, ErrorKind::SameFile, cause));
                }
                job.control.set_total(source.status.length);
                let wanted = options.wanted_digest()?.filter(|_| options.expect_digest.is_some());
                let Some(wanted) = wanted else {
                    return contents.copy(job, source, destination).map(|it| report.digest = it);
                };
                job.control.set_total(source.status.length.saturating_mul(2));
                job.control.enter(Phase::Copy)?;
                report.digest =
                    Some(digest_of_file(job, source, (wanted.algorithm, options.holes))?.0);
                check_digest(options, report, source.name, false)?;
                // Only a file of made-up bytes can change without its time showing it.
                let algorithm = source.has_false_size().then_some(wanted.algorithm);
                let copied = Contents { algorithm, ..*contents }.copy(job, source, destination)?;
                report.digest = copied.or(report.digest);
                source.check_unchanged()
            },
        )?;
        check_digest(options, report, Name::Role("the destination"), true)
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
        between_open_files(job, [source, destination], options, |source, destination, contents| {
            ranges::copy(job, source, destination, ranges, contents)
        })
    })
}

fn contents(options: &CopyOptions<'_>, by_default: SyncMode) -> Result<Contents> {
    let CopyOptions { sparse, holes, allow_changes, .. } = *options;
    let durable = options.sync.unwrap_or(by_default) != SyncMode::None;
    let (layout, algorithm) =
        (Layout { sparse, holes }, options.wanted_digest()?.map(|it| it.algorithm));
    Ok(Contents { layout, allow_changes, durable, algorithm, shows_phases: true })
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

fn open_source<'a>(
    job: &Job<'_>,
    file: FileRef<'a>,
    options: &CopyOptions<'_>,
) -> Result<File<'a>> {
    let (root, role) = (Root::source(&job.control), "the source");
    match options.allow_changes {
        true => File::of(root, file, OFlags::RDONLY, role),
        false => open_input(root, file, role, &job.control),
    }
}

fn to_new_file(
    job: &Job<'_>,
    source: FileRef<'_>,
    destination: &Path,
    options: &CopyOptions<'_>,
    report: &mut CopyReport,
) -> Result<()> {
    options.check_for_new_file()?;
    job.control.checkpoint()?;
    let source = open_source(job, source, options)?;
    let target = Target::new(&job.control, destination, options.overwrite, &[&source])?;
    let contents = contents(options, if target.replaces { SyncMode::End } else { SyncMode::None })?;
    let keep = Keep::for_file(options.preserve, options.mode, &job.control.counts);
    let staged = Staged::new(&target, &keep, (&source, Access::of(&source)))?;
    job.control.set_total(source.status.length);
    report.digest = contents.copy(job, &source, &staged.file)?;
    check_digest(options, report, target.name, false)?;
    staged.publish(&job.control, contents.durable)
}

fn between_open_files(
    job: &Job<'_>,
    [source, destination]: [BorrowedFd<'_>; 2],
    options: &CopyOptions<'_>,
    copy: impl FnOnce(&File<'_>, &File<'_>, &Contents) -> Result<()>,
) -> Result<()> {
    job.control.checkpoint()?;
    let source = open_source(job, source.into(), options)?;
    let destination = File::borrow(destination, OFlags::WRONLY, Name::Role("the destination"))?;
    destination.require_writes()?;
    let contents = contents(options, SyncMode::None)?;
    copy(&source, &destination, &contents)?;
    if contents.durable {
        job.control.enter(Phase::Sync)?;
        destination.sync()?;
    }
    destination.close()?;
    job.control.counts.files.add(1);
    Ok(())
}
