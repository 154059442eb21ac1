//! Writes a new diff: a sealed one, or a bare one whose map is exact, or none.

use std::iter;
use std::path::Path;

use super::base_map::{check_diff, require_exact_map};
use crate::control::FileCounts;
use crate::destination::{NewFile, Output, Start, create};
use crate::engine::{BaseRuns, Ladder, Sink};
use crate::error::{Error, ErrorKind, Name, Op, Result};
use crate::format::{Checks, MOST_RUNS, SEAL_END, sealed_length, write_seal};
use crate::report::DiffReport;
use crate::source::Image;
use crate::values::{Extent, PAGE, Phase};
use crate::workers::Job;

const IF_INEXACT: (Op, &str) =
    (Op::Create, "leave out `bare`, or make the diff on ext4, XFS or btrfs");

/// A filesystem keeps a map in whole pages, so a diff can hold nothing finer.
pub(crate) fn not_whole_pages(Extent { offset, length }: Extent, op: Op, name: Name<'_>) -> Error {
    let cause = format!(
        "the change of {length} bytes at {offset} is not whole pages of 4 KiB, which is all that a \
         diff's own map can hold"
    );
    name.refused(op, ErrorKind::InvalidArgument, cause)
}

/// The length that a diff has with its seal.
pub(crate) fn length_with_seal(
    name: Name<'_>,
    length: u64,
    runs: u64,
    checks: &Checks,
) -> Result<u64> {
    let total = (runs <= MOST_RUNS).then(|| sealed_length(length, runs, checks)).flatten();
    let cause =
        || format!("it has more runs than the limit of {MOST_RUNS}, or is too long for a seal");
    total.ok_or_else(|| name.refused(Op::Seal, ErrorKind::InvalidArgument, cause()))
}

/// Has `write` put a diff's pages into a new file, and then seals it. Without `checks` the diff stays
/// bare, and its filesystem must have kept just these runs.
pub(crate) fn write_diff<Runs: Iterator<Item = Extent>>(
    (job, output, counts): (&Job<'_>, &dyn Output, &FileCounts<'_>),
    (length, runs): (u64, impl Fn() -> Runs),
    checks: Option<&Checks>,
    write: impl FnOnce(&Sink<'_>) -> Result<()>,
) -> Result<()> {
    let control = &job.control;
    let (count, data) = control.watch(runs(), |all| {
        all.fold((0, 0), |(count, data), run| (count + 1, data + run.length))
    })?;
    let total = checks.map(|it| length_with_seal(output.name(), length, count, it)).transpose()?;
    let sink = Sink::new(job, output, counts, Start::Blank { length, data })?;
    let Some((checks, total)) = checks.zip(total) else {
        require_exact_map(output, IF_INEXACT, control)?;
        write(&sink).and_then(|()| sink.finish())?;
        if output.is_durable() {
            control.enter(Phase::Sync)?;
        }
        return check_diff(output, runs, IF_INEXACT, control);
    };
    write(&sink)?;
    sink.set_length(total)?;
    let end = write_seal((length, total), (count, runs()), checks, |bytes, at| {
        sink.put_bytes(bytes, at)
    })?;
    sink.put_bytes(&end.to_bytes(), total - SEAL_END as u64)?;
    sink.finish()
}

/// A diff that has no name yet.
pub(crate) struct NewDiff<'a> {
    job: &'a Job<'a>,
    output: Box<dyn Output + 'a>,
    pub counts: FileCounts<'a>,
}

impl<'a> NewDiff<'a> {
    /// A bare one fails at once on a filesystem that keeps no exact maps.
    pub(crate) fn start(
        job: &'a Job<'a>,
        path: &'a Path,
        new: NewFile<'a, '_>,
        is_bare: bool,
    ) -> Result<Self> {
        let output = create(path, NewFile { is_snapshot: true, ..new }, &job.control)?;
        if is_bare {
            require_exact_map(&*output, IF_INEXACT, &job.control)?;
        }
        Ok(Self { job, output, counts: FileCounts::new(&job.control.counts) })
    }

    /// Writes the changes of an image that has no base. Then gives the diff its name, unless one of
    /// the image's sources has changed.
    pub(crate) fn write(
        self,
        image: &Image<'_>,
        checks: Option<Checks>,
        report: &mut DiffReport,
    ) -> Result<()> {
        let (job, control) = (self.job, &self.job.control);
        let totals = image.totals(PAGE, control)?;
        (report.runs, report.diff_bytes, report.length) =
            (totals.runs, totals.diff_bytes, image.length);
        report.check_pages = checks.as_ref().map_or(0, |it| it.pages.len() as u64);
        if let Some(run) = totals.ragged {
            return Err(not_whole_pages(run, Op::Create, self.output.name()));
        }
        control.set_total(image.length);
        control.counts.data_expected.set(control.counts.data_done.get() + totals.diff_bytes);
        control.enter(Phase::Copy)?;
        let (to, map) =
            ((job, &*self.output, &self.counts), (image.length, || image.changed_runs()));
        write_diff(to, map, checks.as_ref(), |sink| {
            let nothing = BaseRuns::Exact(&mut iter::empty());
            Ladder { image, sink, algorithm: None }.write(nothing, None, &mut || {}).map(drop)
        })?;
        image.check()?;
        self.output.commit(control)
    }
}
