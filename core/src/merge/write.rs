//! Chooses a merge's strategy, and hands its image to the engine.

use super::base_map::BaseMap;
use super::diffs::Diffs;
use super::reservation::SpaceReservation;
use crate::control::FileCounts;
use crate::engine::{BaseRuns, Input, Job, Ladder, Layout, Sink};
use crate::error::Result;
use crate::file::File;
use crate::options::MergeOptions;
use crate::plan::{Cost, Image, Piece, Rules, RunTotals};
use crate::report::MergeReport;
use crate::values::{Holes, Phase, Sparse, Strategy, SyncMode};

pub(super) struct Merge<'a> {
    job: &'a Job<'a>,
    base: &'a File<'a>,
    diffs: &'a Diffs<'a>,
    /// The result. It has a granule once that strategy is chosen.
    pub image: Image<'a>,
    rules: Rules,
    pub durable: bool,
    counts: FileCounts<'a>,
    /// The bytes that the chosen strategy lays over the base.
    changed: u64,
}

impl<'a> Merge<'a> {
    pub(super) fn new(
        job: &'a Job<'a>,
        (base, diffs): (&'a File<'a>, &'a Diffs<'a>),
        image: Image<'a>,
        options: &MergeOptions<'_>,
    ) -> Self {
        let (rules, durable) = (Rules::new(options), options.sync != Some(SyncMode::None));
        job.control.set_total(image.length);
        Self {
            job,
            base,
            diffs,
            image,
            rules,
            durable,
            counts: FileCounts::new(&job.control.counts),
            changed: 0,
        }
    }

    pub(super) fn choose(
        &mut self,
        cost: impl FnOnce() -> Cost,
        reservation: &mut SpaceReservation<'_>,
        report: &mut MergeReport,
    ) -> Result<()> {
        let totals = RunTotals::take(self.image.changes(), self.rules.granule, self.image.length);
        self.job.control.checkpoint()?;
        let has_room = || reservation.claim(totals.rounded_bytes, self.image.length);
        (report.strategy, report.rule) = self.rules.choose(&totals, self.durable, cost, has_room);
        (report.runs, report.diff_bytes) = (totals.runs, totals.diff_bytes);
        report.rounded_bytes = totals.rounded_bytes;
        self.image.granule = (report.strategy == Strategy::Granules).then_some(self.rules.granule);
        self.changed = self.image.granule.map_or(totals.diff_bytes, |_| totals.rounded_bytes);
        self.job.control.checkpoint()
    }

    /// The map that the result must extend, if there is one.
    fn base_map(&self, is_copied: bool) -> Result<Option<BaseMap>> {
        let map = || BaseMap::of(self.base, is_copied, &self.job.control);
        self.image.granule.map_or_else(map, |_| Ok(None))
    }

    fn check_map(&self, base_map: Option<BaseMap>, result: &File<'_>) -> Result<()> {
        base_map.map_or(Ok(()), |map| map.check(result, self.image, &self.job.control))
    }

    /// Writes the changes into the base itself, or into a clone of it.
    pub(super) fn write_over_base(
        &self,
        clone: Option<&File<'_>>,
        reservation: &mut SpaceReservation<'_>,
    ) -> Result<()> {
        let (result, length) = (clone.unwrap_or(self.base), self.image.length);
        let shared = clone.map_or(0, |_| self.image.base_length);
        self.counts.cloned.add(shared);
        self.job.control.expect_data(self.changed);
        let base_map = self.base_map(false)?;
        if let (Some(map), None) = (&base_map, clone) {
            result.shield_holes(self.job.control.watch(map.holes(length)))?;
        }
        self.job.control.enter(Phase::Copy)?;
        if length > self.image.base_length {
            result.resize(length)?;
        }
        let sink = Sink::over(self.job, result, &self.counts, self.durable);
        self.write(sink, BaseRuns::Stored, &mut |piece| {
            // What a change covers is no longer shared with the base.
            self.counts.cloned.subtract(piece.end().min(shared).saturating_sub(piece.start()));
            reservation.release(piece.range.length);
        })?;
        self.check_map(base_map, result)
    }

    /// Writes all of the result into an empty file, in one pass.
    pub(super) fn write_whole(
        &self,
        result: &File<'_>,
        reservation: &mut SpaceReservation<'_>,
    ) -> Result<()> {
        let base_map = self.base_map(true)?;
        self.job.control.expect_data(self.base.status.allocated.saturating_add(self.changed));
        self.job.control.enter(Phase::Copy)?;
        let sink = Sink::blank(self.job, result, &self.counts, (self.image.length, self.durable))?;
        let see = &mut |piece: &Piece| reservation.release(piece.range.length);
        let layout = Layout { sparse: Sparse::Auto, holes: Holes::Check };
        match &base_map {
            Some(map) => self.write(sink, BaseRuns::Exact(&mut map.runs()), see),
            None => self.write(sink, BaseRuns::Found(layout), see),
        }?;
        self.check_map(base_map, result)
    }

    fn write(&self, sink: Sink<'_>, base: BaseRuns<'_>, see: &mut dyn FnMut(&Piece)) -> Result<()> {
        let mut inputs: Vec<_> =
            [Input::new(self.base)].into_iter().chain(self.diffs.inputs()).collect();
        inputs[0].is_base = true;
        let mut cloners = match self.image.granule {
            Some(_) => Vec::new(),
            None => self.diffs.cloners(self.job, sink.file),
        };
        let mut ladder = Ladder::new(inputs, sink);
        ladder.write_image(self.image, base, &mut cloners, see)?;
        ladder.sink.finish()
    }
}
