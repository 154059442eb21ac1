//! `merge` and `merge_in_place`.

mod reservation;
mod write;

use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

use reservation::SpaceReservation;
use write::Merge;

use crate::diffs::{Diffs, Fit};
use crate::engine::{can_clone, clone_file};
use crate::error::{Context, ErrorKind, Op, Result};
use crate::extent::{Allowances, owns_every_block, shows_hole};
use crate::file::{File, InPlace, Root, open_input};
use crate::metadata::{Access, Keep};
use crate::options::MergeOptions;
use crate::plan::{Cost, Image};
use crate::publish::{Staged, Target};
use crate::report::MergeReport;
use crate::sys::{self, Against, OFlags};
use crate::values::{Diff, FileRef, PathOrFile, Phase, Reflink};
use crate::workers::Job;

/// Lays diffs over a base, oldest first, and makes the result a new file.
///
/// The base is cloned where that can be done, and is never written. The output is built unnamed
/// and named last, and is durable on return unless `sync` says otherwise. A diff whose map is not
/// exact is refused before anything is written.
///
/// ```no_run
/// use holecopy::{Diff, MergeOptions};
///
/// let report = holecopy::merge("mem", &[Diff::new("mem.diff")], "mem.new", &MergeOptions::new())?;
/// println!("{} runs, written as {}", report.runs, report.strategy);
/// # Ok::<(), holecopy::Error>(())
/// ```
pub fn merge<Kind>(
    base: impl PathOrFile<Kind>,
    diffs: &[Diff],
    output: impl AsRef<Path>,
    options: &MergeOptions<'_>,
) -> Result<MergeReport> {
    let (base, output) = (base.file_ref(), output.as_ref());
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

fn fit<'a>(base: &'a File<'a>, options: &MergeOptions<'_>) -> Fit<'a> {
    let (trusts_seeks, allows_dense) = (options.trust_diff_map, options.allow_dense_diff);
    let allowances = Allowances { trusts_seeks, allows_dense };
    Fit {
        op: Op::Merge,
        base: Some(base),
        length: Some(base.status.length),
        owner: "the base",
        allows_resize: options.allow_resize,
        allowances,
    }
}

fn to_new_file(
    job: &Job<'_>,
    base: FileRef<'_>,
    diffs: &[Diff],
    output: &Path,
    options: &MergeOptions<'_>,
    report: &mut MergeReport,
) -> Result<()> {
    options.check_for_new_file()?;
    job.control.checkpoint()?;
    let mut diffs = Diffs::open_with_archives(diffs, job)?;
    let base = open_input(Root::source(&job.control), base, "the base", &job.control)?;
    let inputs: Vec<_> = diffs.files().chain([&base]).collect();
    let target = Target::new(&job.control, output, options.overwrite, &inputs)?;
    diffs.map(job, fit(&base, options))?;
    let (layers, goes_on) = (diffs.layers(), || job.control.checkpoint().is_ok());
    let image = Image::new(base.status.length, &layers, &goes_on);
    let mut merge = Merge::new(job, (&base, &diffs), image, options)?;
    let durable = merge.durable;
    let mut reservation = SpaceReservation::new(job, Some(target.directory()), options.dry_run);
    // Copied, the base costs its space anyway, unless it has holes or the result is longer.
    let grows = image.length > base.status.length;
    let has_holes = || base.status.allocated < base.status.length || shows_hole(&base);
    let cost = |is_cloned| if is_cloned || grows || has_holes() { Cost::Space } else { Cost::Time };
    if options.dry_run {
        let is_cloned = would_clone(job, &base, &target)?;
        merge.choose(|| cost(is_cloned), &mut reservation, report)?;
        report.digest = merge.foresee_digest()?;
        return merge.check_digest(report, target.name);
    }

    let keep = Keep::for_file(options.preserve, options.mode, &job.control.counts);
    let staged =
        Staged::new(&target, &keep, (&base, diffs.access().fold(Access::of(&base), Access::and)))?;
    if job.reflink != Reflink::Never {
        job.control.enter(Phase::Clone)?;
    }
    let is_cloned = clone_file(job, &base, &staged.file)?.is_some();
    merge.choose(|| cost(is_cloned), &mut reservation, report)?;
    report.digest = if is_cloned {
        merge.write_over_base(Some(&staged.file), &mut reservation)?
    } else {
        merge.write_whole(&staged.file, &mut reservation)?
    };
    drop(reservation);
    inputs_unchanged(diffs.files().chain([&base]))?;
    merge.check_digest(report, target.name)?;
    staged.publish(&job.control, durable)
}

fn in_place(
    job: &Job<'_>,
    base: FileRef<'_>,
    diffs: &[Diff],
    options: &MergeOptions<'_>,
    report: &mut MergeReport,
) -> Result<()> {
    options.check_for_in_place()?;
    let (control, root) = (&job.control, Root::destination(&job.control));
    control.checkpoint()?;
    let diffs = Diffs::open_with_archives(diffs, job)?;
    let merge_into = |file: &File<'_>| {
        let directory = reservation::directory_of(root, base, file);
        over_base(job, (file, directory.as_ref().map(AsFd::as_fd)), diffs, options, report)
    };
    // On an overlay, even opening a file for writing copies it.
    if options.dry_run {
        return merge_into(&open_input(root, base, "the base", control)?);
    }
    let locked = InPlace::open(base, "the base", control)?;
    locked.0.require_writes()?;
    merge_into(&locked.0)?;
    locked.close()?;
    control.counts.files.add(1);
    Ok(())
}

/// `directory` is where room for granules can be claimed.
fn over_base(
    job: &Job<'_>,
    (base, directory): (&File<'_>, Option<BorrowedFd<'_>>),
    mut diffs: Diffs<'_>,
    options: &MergeOptions<'_>,
    report: &mut MergeReport,
) -> Result<()> {
    if let Some(diff) = diffs.files().find(|it| it.status.identity == base.status.identity) {
        return Err(diff.name.refused(Op::Merge, ErrorKind::SameFile, "it is the base itself"));
    }
    match options.expect_digest {
        _ if options.dry_run => {}
        // The archives are checked along with the digest.
        Some(_) => diffs.require_files()?,
        None => diffs.verify_archives(&job.control)?,
    }
    diffs.map(job, fit(base, options))?;
    let (layers, goes_on) = (diffs.layers(), || job.control.checkpoint().is_ok());
    let image = Image::new(base.status.length, &layers, &goes_on);
    let mut merge = Merge::new(job, (base, &diffs), image, options)?;
    let durable = merge.durable;
    let mut reservation = SpaceReservation::new(job, directory, options.dry_run);
    let grows = image.length > base.status.length;
    let is_free = || !grows && owns_every_block(base, durable, &job.control);
    merge.choose(|| if is_free() { Cost::Time } else { Cost::Space }, &mut reservation, report)?;
    if options.dry_run {
        report.digest = merge.foresee_digest()?;
        return merge.check_digest(report, base.name);
    }
    let check_unused = || match options.allow_in_use {
        true => Ok(()),
        false => base
            .wait_until_unused(Against::Everyone, Op::Merge, &job.control)
            .and_then(|_lease| base.check_unchanged()),
    };
    check_unused()?;
    if options.expect_digest.is_some() {
        job.control.set_total(image.length.saturating_mul(2));
        report.digest = merge.foresee_digest()?;
        merge.check_digest(report, base.name)?;
        merge.wanted_digest = None;
        diffs.rewind_archives()?;
        check_unused()?;
    }

    report.digest = merge.write_over_base(None, &mut reservation)?.or(report.digest);
    drop((merge, reservation));
    inputs_unchanged(diffs.files())?;
    if durable {
        job.control.enter(Phase::Sync)?;
        base.sync()?;
    }
    Ok(())
}

fn inputs_unchanged<'a>(mut inputs: impl Iterator<Item = &'a File<'a>>) -> Result<()> {
    inputs.try_for_each(File::check_unchanged)
}

/// Asks the filesystem, with a file that never has a name or a byte.
fn would_clone(job: &Job<'_>, base: &File<'_>, target: &Target<'_>) -> Result<bool> {
    let Some(fd) = target.unnamed_file(0o600) else { return Ok(job.reflink == Reflink::Always) };
    let status = sys::status(fd.as_fd()).during(Op::Stat, target.name)?;
    can_clone(job, base, &File::new(fd, OFlags::WRONLY, target.name, status, target.capabilities))
}
