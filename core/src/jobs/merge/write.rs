//! Chooses a merge's strategy, and hands its image to the engine.

use super::reservation::SpaceReservation;
use crate::control::FileCounts;
use crate::destination::{Output, Start, is_durable};
use crate::diffs::{BaseMap, check_map};
use crate::engine::{BaseRuns, Ladder, Layout, Sink, digest_of, rehearse};
use crate::error::{Name, Result};
use crate::extent::{hides_unwritten_blocks, may_have_holes};
use crate::file::is_guest_length;
use crate::options::{MergeOptions, WantedDigest};
use crate::plan::{Piece, Rules, RunTotals, padding};
use crate::report::MergeReport;
use crate::source::Image;
use crate::values::{Digest, Extent, Holes, Phase, Sparse, Strategy};
use crate::workers::Job;

pub(super) struct Merge<'a> {
    job: &'a Job<'a>,
    image: &'a Image<'a>,
    /// Present if each change is rounded out to this size.
    granule: Option<u64>,
    totals: RunTotals,
    wanted_digest: Option<WantedDigest>,
    counts: FileCounts<'a>,
}

impl<'a> Merge<'a> {
    /// Chooses the strategy, given what a write to the disk costs, whether granules cost no space,
    /// and where room for them is claimed.
    pub(super) fn plan(
        job: &'a Job<'a>,
        image: &'a Image<'a>,
        options: &MergeOptions<'_>,
        cost_of_a_write: u64,
        (is_free, reservation): (impl FnOnce() -> bool, &mut SpaceReservation<'_>),
        report: &mut MergeReport,
    ) -> Result<Self> {
        job.control.set_total(image.length);
        let rules = Rules::new(options);
        // Unless the merge waits for the disk, a write is too cheap to save.
        let cost = if is_durable(options.sync, true) { cost_of_a_write } else { 0 };
        let totals = image.totals(rules.granule, &job.control)?;
        let has_room = || reservation.claim(totals.rounded_bytes, image.length);
        (report.strategy, report.rule) = rules.choose(&totals, cost, is_free, has_room);
        (report.runs, report.diff_bytes) = (totals.runs, totals.diff_bytes);
        report.rounded_bytes = totals.rounded_bytes;
        job.control.checkpoint()?;
        let granule = (report.strategy == Strategy::Granules).then_some(rules.granule);
        let (wanted_digest, counts) =
            (options.wanted_digest()?, FileCounts::new(&job.control.counts));
        Ok(Self { job, image, granule, totals, wanted_digest, counts })
    }

    /// The bytes that are laid over the base.
    fn changed(&self) -> u64 {
        self.granule.map_or(self.totals.diff_bytes, |_| self.totals.rounded_bytes)
    }

    /// The map that the result must extend, if there is one. A marked result needs none.
    fn base_map(&self, is_copied: bool, is_marked: bool) -> Result<Option<BaseMap>> {
        let base = self.image.first().file().filter(|_| !is_marked && self.granule.is_none());
        base.map_or(Ok(None), |base| BaseMap::of(base, is_copied, &self.job.control))
    }

    /// Marks the base or its clone as an image, if it may have a hole and must not pass for a diff.
    /// Says whether it is marked.
    fn mark_over_base(&self, result: &dyn Output, is_clone: bool) -> Result<bool> {
        let (image, control) = (self.image, &self.job.control);
        let Some(base) = image.first().file().filter(|_| is_guest_length(image.length)) else {
            return Ok(false);
        };
        if base.is_marked()? {
            return Ok(!is_clone || result.mark());
        }
        // In place, whole pages that go run by run leave a diff a diff.
        let pads = self.granule.is_some() || self.totals.ragged.is_some();
        let has_holes = || {
            image.length > image.base_length()
                || may_have_holes(base, control)
                || self.granule.is_some() && hides_unwritten_blocks(base, control)
        };
        Ok((is_clone || pads) && has_holes() && result.mark())
    }

    fn check_map(&self, base_map: Option<BaseMap>, result: &dyn Output) -> Result<()> {
        let Some((map, file)) = base_map.zip(result.file()) else { return Ok(()) };
        let union = || self.image.pieces(self.image.whole(), map.runs().map(Piece::of_base));
        check_map(file, || union().map(|piece| piece.place()), &self.job.control)
    }

    /// Writes the changes into the base itself, or into a clone of it.
    pub(super) fn write_over_base(
        &self,
        result: &dyn Output,
        is_clone: bool,
        reservation: &mut SpaceReservation<'_>,
    ) -> Result<Option<Digest>> {
        let (image, control, base_length) =
            (self.image, &self.job.control, self.image.base_length());
        control.expect_data(self.changed());
        let base_map = self.base_map(false, self.mark_over_base(result, is_clone)?)?;
        if let Some((map, file)) = base_map.as_ref().zip(result.file()).filter(|_| !is_clone) {
            control.watch(map.holes(image.length), |holes| file.shield_holes(holes))??;
        }
        control.enter(Phase::Copy)?;
        let sink = Sink::new(self.job, result, &self.counts, Start::AsItIs)?;
        if image.length > base_length {
            sink.set_length(image.length)?;
        }
        let digest = self.write(sink, BaseRuns::Stored, reservation)?;
        if is_clone {
            // What a change covers is no longer shared with the base.
            let around =
                self.granule.map(|it| padding(image.changes(0), it, (base_length, image.length)));
            let changes = image.pieces(Extent::new(0, base_length), around.into_iter().flatten());
            let changed: u64 = control.watch(changes, |all| all.map(|it| it.range.length).sum())?;
            self.counts.cloned.add(base_length - changed);
        }
        self.check_map(base_map, result).map(|()| digest)
    }

    /// Writes all of the result into an empty file, in one pass.
    pub(super) fn write_whole(
        &self,
        result: &dyn Output,
        reservation: &mut SpaceReservation<'_>,
    ) -> Result<Option<Digest>> {
        let (base, length) = (self.image.first(), self.image.length);
        let is_marked = is_guest_length(length) && result.mark();
        let base_map = self.base_map(true, is_marked)?;
        let data = base.allocated().saturating_add(self.changed());
        self.job.control.expect_data(data);
        self.job.control.enter(Phase::Copy)?;
        let sink = Sink::new(self.job, result, &self.counts, Start::Blank { length, data })?;
        // The zeros of an archive's member become holes, as in `unpack`.
        let sparse = if base.file().is_none() { Sparse::Always } else { Sparse::Auto };
        let layout = Layout { sparse, holes: Holes::Check };
        let digest = match &base_map {
            Some(map) => self.write(sink, BaseRuns::Exact(&mut map.runs()), reservation),
            None => self.write(sink, BaseRuns::Found(layout), reservation),
        }?;
        if is_marked && self.counts.unwritten() == 0 && !base.is_marked()? {
            result.unmark();
        }
        self.check_map(base_map, result).map(|()| digest)
    }

    /// Reports and checks the digest that the result would have, if one is wanted. Nothing is written.
    pub(super) fn foresee_digest(&self, report: &mut MergeReport, name: Name<'_>) -> Result<()> {
        let Some(wanted) = self.wanted_digest else { return Ok(()) };
        self.job.control.enter(Phase::Copy)?;
        let digest = digest_of(self.job, self.image, (wanted.algorithm, Holes::Check))?;
        self.image.check()?;
        report.digest = Some(digest);
        self.check_digest(report, name, false)
    }

    /// Checks all that can be checked, for a result that cannot be taken back. Says whether that has
    /// taken a pass.
    pub(super) fn check_first(
        &mut self,
        options: &MergeOptions<'_>,
        report: &mut MergeReport,
        name: Name<'_>,
    ) -> Result<bool> {
        if options.expect_digest.is_none() {
            return rehearse(self.job, self.image);
        }
        self.job.control.set_total(self.image.length.saturating_mul(2));
        self.foresee_digest(report, name)?;
        self.wanted_digest = None;
        Ok(true)
    }

    pub(super) fn check_digest(
        &self,
        report: &MergeReport,
        name: Name<'_>,
        is_written: bool,
    ) -> Result<()> {
        let both = self.wanted_digest.zip(report.digest);
        both.map_or(Ok(()), |(wanted, found)| wanted.check(found, name, is_written))
    }

    fn write(
        &self,
        sink: Sink<'_>,
        base: BaseRuns<'_>,
        reservation: &mut SpaceReservation<'_>,
    ) -> Result<Option<Digest>> {
        let algorithm = self.wanted_digest.map(|wanted| wanted.algorithm);
        let ladder = Ladder { image: self.image, sink: &sink, algorithm };
        let digest = ladder.write(base, self.granule, &mut || reservation.release())?;
        sink.finish().map(|()| digest)
    }
}
