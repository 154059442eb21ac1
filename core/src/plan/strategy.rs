//! Run by run, or in whole granules.

use super::{Piece, is_whole_pages, rounded};
use crate::options::MergeOptions;
use crate::values::{Extent, Rule, Strategy};

/// About what one more write costs, in bytes that could be moved in the same time.
pub(crate) const COST_OF_A_WRITE: u64 = 64 << 10;
/// In place, padding is read and written only for the granules' sake. On a slow disk, more than
/// this for each run takes longer than the writes that it saves (`busy-in-place`).
pub(crate) const COST_OF_A_WRITE_IN_PLACE: u64 = 16 << 10;

/// What a first pass over the diffs finds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RunTotals {
    pub runs: u64,
    pub diff_bytes: u64,
    pub rounded_bytes: u64,
    /// The first run that is not whole pages.
    pub ragged: Option<Extent>,
}

impl RunTotals {
    pub(crate) fn take(pieces: impl Iterator<Item = Piece>, granule: u64, length: u64) -> Self {
        let mut totals = Self::default();
        let runs = rounded(pieces.map(|piece| piece.place()), 1, length).inspect(|run| {
            (totals.runs, totals.diff_bytes) = (totals.runs + 1, totals.diff_bytes + run.length);
            totals.ragged = totals.ragged.or(Some(*run).filter(|it| !is_whole_pages(*it, length)));
        });
        let rounded_bytes = rounded(runs, granule, length).map(|it| it.length).sum();
        Self { rounded_bytes, ..totals }
    }

    fn pads_at_most(&self, per_run: u64) -> bool {
        self.rounded_bytes - self.diff_bytes <= self.runs.saturating_mul(per_run)
    }
}

pub(crate) struct Rules {
    strategy: Strategy,
    pub granule: u64,
    min_runs: u64,
    max_padding: u64,
}

impl Rules {
    pub(crate) fn new(options: &MergeOptions<'_>) -> Self {
        Self {
            strategy: options.strategy,
            granule: options.granule.unwrap_or(1 << 20),
            min_runs: options.min_runs.unwrap_or(1 << 18),
            max_padding: options.max_padding.unwrap_or(COST_OF_A_WRITE),
        }
    }

    /// Granules are free if the result would neither share their blocks with the base nor have holes there.
    ///
    /// The two questions are asked only if their answers matter, and `has_room` last, so that it
    /// may claim the room. Free granules pay if they pad each run by at most `cost_of_a_write`.
    pub(crate) fn choose(
        &self,
        totals: &RunTotals,
        cost_of_a_write: u64,
        is_free: impl FnOnce() -> bool,
        has_room: impl FnOnce() -> bool,
    ) -> (Strategy, Rule) {
        if self.strategy != Strategy::Auto {
            (self.strategy, Rule::Requested)
        } else if is_free() {
            let pays = !totals.pads_at_most(0) && totals.pads_at_most(cost_of_a_write);
            (if pays { Strategy::Granules } else { Strategy::Runs }, Rule::Faster)
        } else if totals.runs < self.min_runs {
            (Strategy::Runs, Rule::MinRuns)
        } else if !totals.pads_at_most(self.max_padding) {
            (Strategy::Runs, Rule::MaxPadding)
        } else if !has_room() {
            (Strategy::Runs, Rule::Room)
        } else {
            (Strategy::Granules, Rule::RulesMet)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::{Layer, Origin, newest};
    use crate::values::Range;

    #[test]
    fn runs_of_two_layers_that_touch_count_once() {
        let (old, new) = ([Range::new(0, 0, 10), Range::new(0, 250, 10)], [Range::new(0, 5, 10)]);
        let totals = RunTotals::take(
            newest(
                vec![
                    Layer { origin: Origin::Diff(0), ranges: &old },
                    Layer { origin: Origin::Diff(1), ranges: &new },
                ],
                0,
            ),
            100,
            270,
        );
        assert_eq!((totals.runs, totals.diff_bytes, totals.rounded_bytes), (2, 25, 170));
    }

    #[test]
    fn each_rule_decides_at_its_edge() {
        let choose = |runs: u64, excess: u64, is_free, room| {
            let totals = RunTotals {
                runs,
                diff_bytes: runs,
                rounded_bytes: runs * 65_537 + excess,
                ragged: None,
            };
            Rules::new(&MergeOptions::new()).choose(&totals, COST_OF_A_WRITE, || is_free, || room)
        };
        assert_eq!(choose(262_144, 0, false, true), (Strategy::Granules, Rule::RulesMet));
        assert_eq!(choose(262_143, 0, false, true), (Strategy::Runs, Rule::MinRuns));
        assert_eq!(choose(262_144, 1, false, true), (Strategy::Runs, Rule::MaxPadding));
        assert_eq!(choose(262_144, 0, false, false), (Strategy::Runs, Rule::Room));
        assert_eq!(choose(9, 0, true, false), (Strategy::Granules, Rule::Faster));
        assert_eq!(choose(9, 1, true, false), (Strategy::Runs, Rule::Faster));
    }
}
