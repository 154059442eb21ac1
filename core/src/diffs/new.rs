//! Writes a diff whose map is exact, or none.

use std::iter;

use super::BaseMap;
use crate::control::FileCounts;
use crate::engine::{BaseRuns, Input, Ladder, RangeCloner, Sink};
use crate::error::{Error, ErrorKind, Name, Op, Result};
use crate::extent::DiffMap;
use crate::file::File;
use crate::metadata::{Access, Keep};
use crate::plan::{Image, granules};
use crate::publish::{Staged, Target};
use crate::report::DiffReport;
use crate::values::{Extent, PAGE, Phase, SyncMode};
use crate::workers::Job;

/// A diff that has no name yet.
pub(crate) struct NewDiff<'a> {
    job: &'a Job<'a>,
    staged: Staged<'a>,
    pub counts: FileCounts<'a>,
    is_durable: bool,
}

/// A filesystem keeps a map in whole pages, so a diff can hold nothing finer.
pub(crate) fn require_whole_pages(
    mut extents: impl Iterator<Item = Extent>,
    length: u64,
    (op, name): (Op, Name<'_>),
) -> Result<()> {
    let is_edge = |at: u64| at.is_multiple_of(PAGE) || at == length;
    extents.find(|it| !is_edge(it.offset) || !is_edge(it.end())).map_or(Ok(()), |it| {
        let cause = format!(
            "the change of {} bytes at {} is not whole pages of 4 KiB, which is all that a diff's \
             own map can hold",
            it.length, it.offset
        );
        Err(name.refused(op, ErrorKind::InvalidArgument, cause))
    })
}

impl<'a> NewDiff<'a> {
    /// Fails at once on a filesystem that keeps no exact maps.
    pub(crate) fn start(
        job: &'a Job<'a>,
        target: &'a Target<'a>,
        (keep, inputs): (&'a Keep<'a>, &[&File<'_>]),
        sync: Option<SyncMode>,
    ) -> Result<Self> {
        let access =
            inputs[1..].iter().fold(Access::of(inputs[0]), |all, it| all.and(Access::of(it)));
        let staged = Staged::like(target, keep, (inputs[0].status, access))?;
        let counts = FileCounts::new(&job.control.counts);
        let this = Self { job, staged, counts, is_durable: sync != Some(SyncMode::None) };
        this.require_exact_map().map(|()| this)
    }

    fn require_exact_map(&self) -> Result<()> {
        let map = DiffMap::of_whole(&self.staged.file.as_it_is_now()?, &self.job.control)?;
        map.reason.map_or(Ok(()), |reason| Err(self.inexact(&reason)))
    }

    fn inexact(&self, reason: &str) -> Error {
        let way_out = "make the diff on ext4, XFS or btrfs; to keep it here, put it into an archive \
                       (holecopy pack), which carries the map";
        DiffMap::refusal(&self.staged.file, Op::Create, reason, way_out)
    }

    /// Writes the image's changes, which come from `diffs`, and nothing else.
    pub(crate) fn write(
        &self,
        diffs: Vec<Input<'_>>,
        image: Image<'_>,
        report: &mut DiffReport,
    ) -> Result<()> {
        let (job, file, control) = (self.job, &self.staged.file, &self.job.control);
        let runs = granules(image.changes(), 1, image.length).inspect(|run| {
            (report.runs, report.diff_bytes) = (report.runs + 1, report.diff_bytes + run.length)
        });
        require_whole_pages(runs, image.length, (Op::Create, file.name))?;
        report.length = image.length;
        control.set_total(image.length);
        control.counts.data_expected.set(control.counts.data_done.get() + report.diff_bytes);
        control.enter(Phase::Copy)?;

        let cloners = diffs.iter().map(|diff| {
            let mut cloner = RangeCloner::new(job, diff.file, file);
            // A range may cover a hole, which has to become written zeros.
            (cloner.clones_only_data, cloner.reports_refusal) = (true, true);
            cloner
        });
        let mut cloners: Vec<_> = cloners.collect();
        // An image's first input is its base, of which nothing is read here.
        let inputs = iter::once(Input::new(diffs[0].file)).chain(diffs).collect();
        let sink = Sink::blank(job, file, &self.counts, (image.length, self.is_durable))?;
        let mut ladder = Ladder::new(inputs, sink);
        ladder.write_image(
            image,
            BaseRuns::Exact(&mut iter::empty()),
            &mut cloners,
            &mut |_| {},
        )?;
        ladder.sink.finish()?;

        if self.is_durable {
            control.enter(Phase::Sync)?;
        }
        self.require_exact_map()?;
        BaseMap::default().check(file, image, control).map_err(|error| match error.kind() {
            ErrorKind::InexactMap => self.inexact("its filesystem has not kept its holes in place"),
            _ => error,
        })
    }

    /// Gives the diff its name, unless one of the files that it was made from has changed.
    pub(crate) fn publish(self, inputs: &[&File<'_>]) -> Result<()> {
        inputs.iter().try_for_each(|input| input.check_unchanged())?;
        self.staged.publish(&self.job.control, self.is_durable)
    }
}
