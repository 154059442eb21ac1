//! `merge` and `merge_in_place`.

mod reservation;
mod write;

use std::os::fd::AsFd;
use std::path::Path;

use reservation::SpaceReservation;
use write::Merge;

use crate::destination::{
    NewFile, can_clone, clone_file, create_image, is_durable, open_device, open_in_place,
};
use crate::diffs::{Diffs, Fit, Reading, map_file_identities};
use crate::error::{Context, Error, ErrorKind, Name, Op, Result};
use crate::extent::{Allowances, owns_every_block, shows_hole};
use crate::file::{File, Root};
use crate::metadata::Keep;
use crate::options::MergeOptions;
use crate::plan::{COST_OF_A_WRITE, COST_OF_A_WRITE_IN_PLACE};
use crate::publish::Target;
use crate::report::MergeReport;
use crate::source::{Image, SharedSource, Source, open_source};
use crate::sys::{self, Against, OFlags};
use crate::values::{Base, BaseRef, Diff, FileRef, PathOrFile, Phase, Reflink};
use crate::workers::Job;

const NO_DIFF: &str = "a merge needs at least one diff";

/// Lays diffs over a base, oldest first, and makes the result a new file.
///
/// A base in an [`Archive`](crate::Archive) needs no diffs, and what they cover of it is not read.
/// Any other is cloned where that can be done, and is never written. The output is built unnamed
/// and named last, and is durable on return unless `sync` says otherwise. A diff that was made for
/// another base, or whose map is not exact, is refused before anything is written.
///
/// ```no_run
/// use holecopy::{Diff, MergeOptions};
///
/// let report = holecopy::merge("mem", &[Diff::new("mem.diff")], "mem.new", &MergeOptions::new())?;
/// println!("{} runs, written as {}", report.runs, report.strategy);
/// # Ok::<(), holecopy::Error>(())
/// ```
pub fn merge<Kind>(
    base: impl Base<Kind>,
    diffs: &[Diff],
    output: impl AsRef<Path>,
    options: &MergeOptions<'_>,
) -> Result<MergeReport> {
    let (base, output) = (base.base_ref(), output.as_ref());
    run(options, &|job, report| to_new_file(job, base, diffs, output, options, report))
}

/// Lays diffs over a base, oldest first, in the base itself.
///
/// It fails with [`ErrorKind::Busy`], before it writes, while the base is open or mapped elsewhere.
/// If you have it open yourself, pass that file, open for reading and writing. If the merge is cut
/// short, each byte is old or new, and a second run completes the first.
pub fn merge_in_place<Kind>(
    base: impl PathOrFile<Kind>,
    diffs: &[Diff],
    options: &MergeOptions<'_>,
) -> Result<MergeReport> {
    let base = base.file_ref();
    run(options, &|job, report| in_place(job, base, diffs, options, report))
}

fn run(
    options: &MergeOptions<'_>,
    work: &dyn Fn(&Job<'_>, &mut MergeReport) -> Result<()>,
) -> Result<MergeReport> {
    Job::run(options.common(), &mut |job, report| {
        let (outcome, counts) = (work(job, report), &job.control.counts);
        (report.writes, report.base_reads) = (counts.writes.get(), counts.base_reads.get());
        outcome
    })
}

fn open_diffs<'a>(job: &Job<'_>, diffs: &'a [Diff], reading: Reading<'a>) -> Result<Diffs<'a>> {
    if diffs.is_empty() {
        return Err(Error::invalid_argument(NO_DIFF));
    }
    Diffs::open(job, diffs, Op::Merge, reading)
}

fn image<'a>(
    job: &Job<'_>,
    base: SharedSource<'a>,
    diffs: &Diffs<'a>,
    options: &MergeOptions<'_>,
) -> Result<Image<'a>> {
    let (trusts_seeks, allows_dense) = (options.trust_diff_map, options.allow_dense_diff);
    let fit = Fit {
        op: Op::Merge,
        length: Some(base.length()),
        owner: "the base",
        allows_resize: options.allow_resize,
        allowances: Allowances { trusts_seeks, allows_dense },
        checks_chain: !options.allow_other_base,
    };
    diffs.over(Some(base), job, fit)
}

fn to_new_file(
    job: &Job<'_>,
    base: BaseRef<'_>,
    diffs: &[Diff],
    path: &Path,
    options: &MergeOptions<'_>,
    report: &mut MergeReport,
) -> Result<()> {
    options.check_for_new_file()?;
    let control = &job.control;
    control.checkpoint()?;
    let (base, diffs) = match base {
        BaseRef::File(file) => (
            open_source(Root::source(control), file, "the base", control)?,
            open_diffs(job, diffs, Reading::Once(job))?,
        ),
        BaseRef::Input(input) => {
            let (base, diffs) =
                Diffs::open_with(job, (Some(input), diffs), Op::Merge, Reading::Once(job))?;
            (base.ok_or_else(|| Error::internal("the base was not opened"))?, diffs)
        }
    };
    if base.file().is_some() && diffs.sources().next().is_none() {
        return Err(Error::invalid_argument(NO_DIFF));
    }
    let keep = Keep::for_file(options.preserve, options.mode, &control.counts);
    let sources = [&*base].into_iter().chain(diffs.sources());
    let mut new = NewFile {
        is_snapshot: true,
        ..NewFile::of(sources, (options.overwrite, options.sync), keep)
    };
    new.inputs.extend(map_file_identities(diffs.map_files(), control));
    let (output, dry_target) = match options.dry_run {
        true => match open_device(path, &new, control)? {
            None => (None, Some(Target::new(control, path, new.overwrite, &new.inputs)?)),
            device => (device, None),
        },
        false => (Some(create_image(path, new, control)?), None),
    };
    let target = output.as_ref().map_or(dry_target.as_ref(), |it| it.target());
    let image = image(job, base.clone(), &diffs, options)?;
    output.iter().try_for_each(|output| output.require_room(image.length))?;
    if job.reflink != Reflink::Never && !options.dry_run {
        control.enter(Phase::Clone)?;
    }
    let is_cloned = match &output {
        Some(output) => clone_file(job, &*base, &**output)?.is_some(),
        None => target.map_or(Ok(false), |target| would_clone(job, &*base, target))?,
    };
    let mut reservation =
        SpaceReservation::new(job, target.map(Target::directory), options.dry_run);
    // Copied, the base costs its space anyway, unless it has holes or the result is longer.
    let has_holes = || base.allocated() < base.length() || base.file().is_some_and(shows_hole);
    let is_free = || !is_cloned && image.length == base.length() && !has_holes();
    let mut merge =
        Merge::plan(job, &image, options, COST_OF_A_WRITE, (is_free, &mut reservation), report)?;
    let Some(result) = output.as_deref().filter(|_| !options.dry_run) else {
        return merge.foresee_digest(report, Name::Path(path));
    };
    let has_pipe = image.sources().any(|it| it.is_forward() && it.identity().is_none());
    if result.is_device() && !has_pipe {
        merge.check_first(options, report, result.name())?;
    }
    report.digest = match is_cloned {
        true => merge.write_over_base(result, true, &mut reservation)?,
        false => merge.write_whole(result, &mut reservation)?,
    }
    .or(report.digest);
    image.check()?;
    merge.check_digest(report, result.name(), result.is_device())?;
    drop((merge, reservation));
    output.map_or(Ok(()), |output| output.commit(control))
}

fn in_place(
    job: &Job<'_>,
    given: FileRef<'_>,
    diffs: &[Diff],
    options: &MergeOptions<'_>,
    report: &mut MergeReport,
) -> Result<()> {
    options.check_for_in_place()?;
    let (control, root) = (&job.control, Root::destination(&job.control));
    control.checkpoint()?;
    let reading = if options.dry_run { Reading::Once(job) } else { Reading::Twice(job) };
    let (diffs, is_durable) = (open_diffs(job, diffs, reading)?, is_durable(options.sync, true));
    let (base, output) = match options.dry_run {
        // On an overlay, even opening a file for writing copies it.
        true => (open_source(root, given, "the base", control)?, None),
        false => open_in_place(given, is_durable, control).map(|(base, it)| (base, Some(it)))?,
    };
    if base.identity().is_some_and(sys::Identity::is_device) {
        let cause = "it is a block device, not a regular file";
        return Err(base.name().refused(Op::Open, ErrorKind::WrongType, cause));
    }
    if let Some(diff) =
        diffs.sources().find(|it| it.identity().is_some() && it.identity() == base.identity())
    {
        return Err(diff.name().refused(Op::Merge, ErrorKind::SameFile, "it is the base itself"));
    }
    let image = image(job, base.clone(), &diffs, options)?;
    let directory = base.file().and_then(|file| reservation::directory_of(root, given, file));
    let mut reservation =
        SpaceReservation::new(job, directory.as_ref().map(AsFd::as_fd), options.dry_run);
    let owns_blocks = |file| owns_every_block(file, is_durable, control);
    let is_free = || image.length == base.length() && base.file().is_some_and(owns_blocks);
    let space = (is_free, &mut reservation);
    let mut merge = Merge::plan(job, &image, options, COST_OF_A_WRITE_IN_PLACE, space, report)?;
    let Some(output) = output else { return merge.foresee_digest(report, base.name()) };

    let check_unused = || match base.file().filter(|_| !options.allow_in_use) {
        Some(file) => file
            .wait_until_unused(Against::Everyone, Op::Merge, control)
            .and_then(|_lease| file.check_unchanged()),
        None => Ok(()),
    };
    check_unused()?;
    if merge.check_first(options, report, base.name())? {
        check_unused()?;
    }
    report.digest = merge.write_over_base(&*output, false, &mut reservation)?.or(report.digest);
    drop((merge, reservation));
    image.check_diffs()?;
    output.commit(control)
}

/// Asks the filesystem, with a file that never has a name or a byte.
fn would_clone(job: &Job<'_>, base: &dyn Source, target: &Target<'_>) -> Result<bool> {
    let Some((base, fd)) = base.file().zip(target.unnamed_file(0o600)) else {
        return Ok(job.reflink == Reflink::Always);
    };
    let status = sys::status(fd.as_fd()).during(Op::Stat, target.name)?;
    can_clone(job, base, &File::new(fd, OFlags::WRONLY, target.name, status, target.capabilities))
}
