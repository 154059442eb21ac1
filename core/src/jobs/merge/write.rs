//! Chooses a merge's strategy, and hands its image to the engine.

use std::iter;

use super::reservation::SpaceReservation;
use crate::control::FileCounts;
use crate::diffs::{BaseMap, Diffs};
use crate::engine::{BaseRuns, Input, Ladder, Layout, Sink, Streams, digest_with_streams};
use crate::error::{Name, Result};
use crate::extent::{hides_unwritten_blocks, may_have_holes};
use crate::file::{File, is_guest_length};
use crate::options::{MergeOptions, WantedDigest};
use crate::plan::{Cost, Image, Piece, Rules, RunTotals, granules};
use crate::report::MergeReport;
use crate::values::{Digest, Extent, Holes, PAGE, Phase, Sparse, Strategy, SyncMode};
use crate::workers::Job;

pub(super) struct Merge<'a> {
    job: &'a Job<'a>,
    base: &'a File<'a>,
    diffs: &'a Diffs<'a>,
    /// The result. It has a granule once that strategy is chosen.
    pub image: Image<'a>,
    rules: Rules,
    pub durable: bool,
    pub wanted_digest: Option<WantedDigest>,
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
    ) -> Result<Self> {
        let (rules, durable) = (Rules::new(options), options.sync != Some(SyncMode::None));
        job.control.set_total(image.length);
        let (wanted_digest, counts) =
            (options.wanted_digest()?, FileCounts::new(&job.control.counts));
        Ok(Self { job, base, diffs, image, rules, durable, wanted_digest, counts, changed: 0 })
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

    /// The map that the result must extend, if there is one. A marked result needs none.
    fn base_map(&self, is_copied: bool, is_marked: bool) -> Result<Option<BaseMap>> {
        match is_marked || self.image.granule.is_some() {
            true => Ok(None),
            false => BaseMap::of(self.base, is_copied, &self.job.control),
        }
    }

    /// Marks the base or its clone as an image, if it may have a hole and must not pass for a diff.
    /// Says whether it is marked.
    fn mark_over_base(&self, result: &File<'_>, is_clone: bool) -> Result<bool> {
        let (base, image, control) = (self.base, self.image, &self.job.control);
        if !is_guest_length(image.length) {
            return Ok(false);
        } else if base.is_marked()? {
            return Ok(!is_clone || result.mark());
        }
        // In place, whole pages that go run by run leave a diff a diff.
        let is_edge = |at: u64| at.is_multiple_of(PAGE);
        let pads = || {
            let mut runs = granules(image.changes(), 1, image.length);
            image.granule.is_some() || runs.any(|it| !is_edge(it.offset) || !is_edge(it.end()))
        };
        let has_holes = image.length > image.base_length
            || may_have_holes(base, control)
            || image.granule.is_some() && hides_unwritten_blocks(base, control);
        Ok(has_holes && (is_clone || pads()) && result.mark())
    }

    fn check_map(&self, base_map: Option<BaseMap>, result: &File<'_>) -> Result<()> {
        base_map.map_or(Ok(()), |map| map.check(result, self.image, &self.job.control))
    }

    /// Writes the changes into the base itself, or into a clone of it.
    pub(super) fn write_over_base(
        &self,
        clone: Option<&File<'_>>,
        reservation: &mut SpaceReservation<'_>,
    ) -> Result<Option<Digest>> {
        let (result, image) = (clone.unwrap_or(self.base), self.image);
        self.job.control.expect_data(self.changed);
        let base_map = self.base_map(false, self.mark_over_base(result, clone.is_some())?)?;
        if let (Some(map), None) = (&base_map, clone) {
            result.shield_holes(self.job.control.watch(map.holes(image.length)))?;
        }
        self.job.control.enter(Phase::Copy)?;
        if image.length > image.base_length {
            result.resize(image.length)?;
        }
        let sink = Sink::over(self.job, result, &self.counts, self.durable);
        let digest = self.write(sink, BaseRuns::Stored, reservation)?;
        if clone.is_some() {
            // What a change covers is no longer shared with the base.
            let changes = image.pieces(Extent::new(0, image.base_length), iter::empty());
            self.counts
                .cloned
                .add(image.base_length - changes.map(|it| it.range.length).sum::<u64>());
        }
        self.check_map(base_map, result).map(|()| digest)
    }

    /// Writes all of the result into an empty file, in one pass.
    pub(super) fn write_whole(
        &self,
        result: &File<'_>,
        reservation: &mut SpaceReservation<'_>,
    ) -> Result<Option<Digest>> {
        let is_marked = is_guest_length(self.image.length) && result.mark();
        let base_map = self.base_map(true, is_marked)?;
        let data = self.base.status.allocated.saturating_add(self.changed);
        self.job.control.expect_data(data);
        self.job.control.enter(Phase::Copy)?;
        let sink = Sink::blank(self.job, result, &self.counts, (self.image.length, self.durable))?;
        let sink = sink.expecting(data);
        let layout = Layout { sparse: Sparse::Auto, holes: Holes::Check };
        let digest = match &base_map {
            Some(map) => self.write(sink, BaseRuns::Exact(&mut map.runs()), reservation),
            None => self.write(sink, BaseRuns::Found(layout), reservation),
        }?;
        if is_marked && self.counts.unwritten() == 0 && !self.base.is_marked()? {
            result.unmark();
        }
        self.check_map(base_map, result).map(|()| digest)
    }

    /// The digest that the result would have, if one is wanted. Nothing is written.
    pub(super) fn foresee_digest(&self) -> Result<Option<Digest>> {
        let Some(wanted) = self.wanted_digest else { return Ok(None) };
        self.job.control.enter(Phase::Copy)?;
        // A second descriptor for direct reads ends with this, and is not taken for another user.
        let base = self.base.as_it_is_now()?;
        let (inputs, streams) = (self.inputs(&base), self.diffs.streams());
        let inputs = (&inputs[..], streams.as_ref().map(|it| it as Streams<'_>));
        let digest =
            digest_with_streams(self.job, inputs, self.image, (wanted.algorithm, Holes::Check))?;
        self.diffs.finish_archives()?;
        self.diffs.files().chain([self.base]).try_for_each(File::check_unchanged)?;
        Ok(Some(digest))
    }

    pub(super) fn check_digest(&self, report: &MergeReport, name: Name<'_>) -> Result<()> {
        let both = self.wanted_digest.zip(report.digest);
        both.map_or(Ok(()), |(wanted, found)| wanted.check(found, name, false))
    }

    fn inputs<'b>(&'b self, base: &'b File<'b>) -> Vec<Input<'b>> {
        let mut base = Input::new(base);
        base.is_base = true;
        iter::once(base).chain(self.diffs.inputs()).collect()
    }

    fn write(
        &self,
        sink: Sink<'_>,
        base: BaseRuns<'_>,
        reservation: &mut SpaceReservation<'_>,
    ) -> Result<Option<Digest>> {
        let mut cloners = match self.image.granule {
            Some(_) => Vec::new(),
            None => self.diffs.cloners(self.job, sink.file),
        };
        let streams = self.diffs.streams();
        let mut ladder = Ladder::new(self.inputs(self.base), sink);
        ladder.streams = streams.as_ref().map(|it| it as Streams<'_>);
        ladder.algorithm = self.wanted_digest.map(|wanted| wanted.algorithm);
        let see = &mut |_: &Piece| reservation.release();
        ladder.write_image(self.image, base, &mut cloners, see)?;
        self.diffs.finish_archives()?;
        ladder.sink.finish().map(|()| ladder.digest)
    }
}
