//! Chooses a merge's strategy, and hands its pieces to the engine.

use super::base_map::BaseMap;
use super::diffs::OpenDiff;
use super::reservation::SpaceReservation;
use super::{Planned, is_durable};
use crate::control::{FileCounts, Phase};
use crate::engine::{Input, Job, RangeCloner, Sink, transfer};
use crate::error::Result;
use crate::extent::with_walk;
use crate::file::File;
use crate::options::{Holes, MergeOptions, Strategy};
use crate::plan::{
    Cost, FIRST, Layer, Layers, Origin, Piece, Rules, RunTotals, granules, over, padding,
};
use crate::range::Extent;
use crate::report::MergeReport;

/// With more layers than this, a second descriptor for each would be too many.
const FEW_LAYERS: usize = 64;

pub(super) struct Merge<'a> {
    job: &'a Job<'a>,
    base: &'a File<'a>,
    diffs: &'a [OpenDiff<'a>],
    layers: Layers<'a>,
    rules: Rules,
    durable: bool,
    planned: &'a Planned,
    /// Of the result.
    pub length: u64,
    in_granules: bool,
    counts: FileCounts<'a>,
}

impl<'a> Merge<'a> {
    pub(super) fn new(
        job: &'a Job<'a>,
        base: &'a File<'a>,
        diffs: &'a [OpenDiff<'a>],
        layers: &'a [Layer<'a>],
        options: &MergeOptions<'_>,
        planned: &'a Planned,
    ) -> Self {
        let (layers, rules, durable) = (Layers(layers), Rules::new(options), is_durable(options));
        let (length, counts) =
            (layers.end().max(base.status.length), FileCounts::new(&job.control.counts));
        job.control.set_total(length);
        Self {
            job,
            base,
            diffs,
            layers,
            rules,
            durable,
            planned,
            length,
            in_granules: false,
            counts,
        }
    }

    pub(super) fn choose(
        &mut self,
        cost: impl FnOnce() -> Cost,
        reservation: &mut SpaceReservation<'_>,
    ) -> Result<()> {
        let totals = RunTotals::take(self.pieces(), self.rules.granule, self.length);
        self.job.control.checkpoint()?;
        let has_room = || reservation.claim(totals.rounded_bytes, self.length);
        let (strategy, rule) = self.rules.choose(&totals, self.durable, cost, has_room);
        self.in_granules = strategy == Strategy::Granules;
        let RunTotals { runs, diff_bytes, rounded_bytes } = totals;
        let report = MergeReport {
            strategy,
            rule,
            runs,
            diff_bytes,
            rounded_bytes,
            ..MergeReport::default()
        };
        self.planned.replace(report);
        self.job.control.checkpoint()
    }

    /// Each changed byte once. After a cancel it ends early.
    fn pieces(&self) -> impl Iterator<Item = Piece> + 'a {
        self.job.control.watch(self.layers.pieces())
    }

    /// The runs and, in granule form, the base's bytes around them.
    fn changes(&self) -> impl Iterator<Item = Piece> + 'a {
        let rounded =
            self.in_granules.then(|| granules(self.pieces(), self.rules.granule, self.length));
        over(self.pieces(), padding(rounded.into_iter().flatten(), self.base.status.length))
    }

    fn inputs(&self) -> Vec<Input<'a>> {
        let mut inputs: Vec<_> = [self.base]
            .into_iter()
            .chain(self.diffs.iter().map(|it| &it.file))
            .map(Input::new)
            .collect();
        inputs[0].is_base = true;
        inputs[1..].iter_mut().for_each(|diff| diff.may_reopen = self.diffs.len() <= FEW_LAYERS);
        inputs
    }

    /// The map that the result must extend, if there is one.
    fn base_map(&self, is_copied: bool) -> Result<Option<BaseMap>> {
        if self.in_granules {
            Ok(None)
        } else {
            BaseMap::of(self.base, is_copied, &self.job.control)
        }
    }

    fn check_map(&self, base_map: Option<BaseMap>, result: &File<'_>) -> Result<()> {
        base_map.map_or(Ok(()), |map| map.check(result, || self.pieces(), &self.job.control))
    }

    /// Writes the changes into the base itself, or into a clone of it.
    pub(super) fn lay_over_base(
        &self,
        clone: Option<&File<'_>>,
        reservation: &mut SpaceReservation<'_>,
    ) -> Result<()> {
        let (result, base_length) = (clone.unwrap_or(self.base), self.base.status.length);
        let shared = clone.map_or(0, |_| base_length);
        self.counts.cloned.add(shared);
        let base_map = self.base_map(false)?;
        if let (Some(map), None) = (&base_map, clone) {
            result.shield_holes(self.job.control.watch(map.holes(self.length)))?;
        }
        self.job.control.enter(Phase::Copy)?;
        if self.length > base_length {
            result.resize(self.length)?;
        }
        let sink = Sink::new(self.job, result, &self.counts, false, self.durable);
        // What a change covers is no longer shared with the base.
        let changes = self.changes().inspect(|piece| {
            self.counts.cloned.subtract(piece.end().min(shared).saturating_sub(piece.start()));
        });
        self.write(&self.inputs(), &sink, changes, reservation)?;
        sink.finish()?;
        self.check_map(base_map, result)
    }

    /// Writes all of the result into an empty file, in one pass.
    pub(super) fn write_whole(
        &self,
        result: &File<'_>,
        reservation: &mut SpaceReservation<'_>,
    ) -> Result<()> {
        let (base_map, control) = (self.base_map(true)?, &self.job.control);
        control.enter(Phase::Copy)?;
        result.resize(self.length)?;
        let (sink, mut inputs) =
            (Sink::new(self.job, result, &self.counts, true, self.durable), self.inputs());
        match &base_map {
            Some(map) => {
                self.write(&inputs, &sink, over(self.changes(), map.pieces()), reservation)
            }
            None => with_walk(self.base, self.base.status.length, Holes::Check, control, |map| {
                self.counts.rewind();
                inputs[0].skips_zeros = !map.shows_holes();
                let base = map.runs_from(0).map(|run| Piece::new(FIRST, run));
                self.write(&inputs, &sink, over(self.changes(), base), reservation)
            }),
        }?;
        sink.finish()?;
        self.check_map(base_map, result)
    }

    fn write(
        &self,
        inputs: &[Input<'_>],
        sink: &Sink<'_>,
        pieces: impl Iterator<Item = Piece>,
        reservation: &mut SpaceReservation<'_>,
    ) -> Result<()> {
        let mut cloners: Vec<_> = (self.diffs.iter())
            .map(|diff| {
                let mut cloner = RangeCloner::new(self.job, &diff.file, sink);
                cloner.clones_only_data = diff.has_given_ranges();
                cloner
            })
            .collect();
        transfer(self.job, inputs, sink, |queue| {
            let mut at = 0;
            for piece in pieces {
                queue.pass(Extent::between(std::mem::replace(&mut at, piece.end()), piece.start()));
                match piece.origin {
                    origin @ Origin::Input(diff @ 1..) if !self.in_granules => cloners[diff - 1]
                        .clone(piece.range, |rest| queue.push(Piece::new(origin, rest)))?,
                    _ => queue.push(piece)?,
                }
                reservation.release_what_is_written();
            }
            queue.pass(Extent::between(at, self.length));
            Ok(())
        })
    }
}
