//! The bytes that a job reads or makes: a base, diffs, or diffs over a base.

use std::borrow::Cow;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{Route, SharedSource, Source};
use crate::control::Control;
use crate::error::Result;
use crate::extent::CopyMap;
use crate::file::{File, ended_early};
use crate::plan::{Layer, Origin, Piece, RunTotals, newest, over, rounded};
use crate::values::{Extent, Holes, Range};

/// A diff, with the bytes that it changes. Its two lists are sorted, and have no empty range.
pub(crate) struct MappedDiff<'a> {
    pub source: SharedSource<'a>,
    /// The bytes to take from the source. `None` stands for its own `runs`.
    pub data: Option<Cow<'a, [Range]>>,
    /// The bytes that become zeros.
    pub zeros: Vec<Range>,
    /// Each byte of `data` is known to be stored in the source, and not to be a hole there.
    pub is_all_stored: bool,
}

impl<'a> MappedDiff<'a> {
    pub(crate) fn new(source: SharedSource<'a>, data: impl Into<Cow<'a, [Range]>>) -> Self {
        Self { source, data: Some(data.into()), zeros: Vec::new(), is_all_stored: false }
    }

    fn layers(&self, index: usize) -> [Layer<'_>; 2] {
        let data = self.data.as_deref().or(self.source.runs()).unwrap_or_default();
        [(Origin::Diff(index), data), (Origin::Zeros, &self.zeros)]
            .map(|(origin, ranges)| Layer { origin, ranges })
    }
}

/// Sources laid over one another. It has at least one, and any thread may ask it for any part.
pub(crate) struct Image<'a> {
    pub base: Option<SharedSource<'a>>,
    /// Oldest first.
    pub diffs: Vec<MappedDiff<'a>>,
    /// It reaches to the end of the base, and of every change.
    pub length: u64,
    /// Present if the base may end early, and then reads as zeros: the lowest end that was seen.
    seen_end: Option<AtomicU64>,
}

impl<'a> Image<'a> {
    pub(crate) fn of(base: SharedSource<'a>) -> Self {
        Self::new(Some(base), Vec::new(), 0)
    }

    pub(crate) fn new(
        base: Option<SharedSource<'a>>,
        diffs: Vec<MappedDiff<'a>>,
        least: u64,
    ) -> Self {
        let layers = diffs.iter().flat_map(|diff| diff.layers(0));
        let ends = layers.filter_map(|layer| layer.ranges.last().map(Range::destination_end));
        let length = ends.chain(base.as_ref().map(|it| it.length())).fold(least, u64::max);
        Self { base, diffs, length, seen_end: None }
    }

    /// With `true`, it is no error if the base ends before what is read.
    pub(crate) fn may_end_early(self, it_may: bool) -> Self {
        Self { seen_end: it_may.then(|| u64::MAX.into()), ..self }
    }

    /// Where the base has been seen to end, or the largest offset if it has not.
    pub(crate) fn seen_end(&self) -> u64 {
        self.seen_end.as_ref().map_or(u64::MAX, |end| end.load(Relaxed))
    }

    pub(crate) fn whole(&self) -> Extent {
        Extent::new(0, self.length)
    }

    pub(crate) fn base_length(&self) -> u64 {
        self.base.as_ref().map_or(0, |base| base.length())
    }

    /// The base, and then the diffs.
    pub(crate) fn sources(&self) -> impl Iterator<Item = &(dyn Source + 'a)> {
        self.base.iter().chain(self.diffs.iter().map(|diff| &diff.source)).map(|it| &**it)
    }

    /// The base, or else the oldest diff.
    pub(crate) fn first(&self) -> &(dyn Source + 'a) {
        self.base.as_deref().unwrap_or_else(|| &*self.diffs[0].source)
    }

    /// `None` for what reads as zeros.
    pub(crate) fn source(&self, origin: Origin) -> Option<&(dyn Source + 'a)> {
        match origin {
            Origin::Base => self.base.as_deref(),
            Origin::Diff(index) => Some(&*self.diffs[index].source),
            Origin::Zeros => None,
        }
    }

    /// Whether a source is read only forward.
    pub(crate) fn is_forward(&self) -> bool {
        self.sources().any(Source::is_forward)
    }

    /// The map of the first source. A job that `cannot_begin_again` gets none that it may have to doubt.
    pub(crate) fn map<'b>(
        &'b self,
        holes: Holes,
        cannot_begin_again: bool,
        control: &'b Control<'b>,
    ) -> CopyMap<'b> {
        let may_doubt = self.first().file().is_some_and(|it| !it.capabilities.has_trusted_seeks);
        let ignores = may_doubt && (cannot_begin_again || self.is_forward());
        self.first().map(if ignores { Holes::Ignore } else { holes }, control)
    }

    /// Each changed byte from `start` on, from the newest diff that has it.
    pub(crate) fn changes(&self, start: u64) -> impl Iterator<Item = Piece> {
        let layers = self.diffs.iter().enumerate().flat_map(|(index, diff)| diff.layers(index));
        newest(layers.collect(), start)
    }

    /// The changes within a stretch, and what shows between them of the pieces `under` them.
    /// Finding the stretch takes one binary search for each diff.
    pub(crate) fn pieces(
        &self,
        within: Extent,
        under: impl Iterator<Item = Piece>,
    ) -> impl Iterator<Item = Piece> {
        over(self.changes(within.offset), under.filter_map(move |it| it.from(within.offset)))
            .take_while(move |piece| piece.start() < within.end())
            .map(move |piece| piece.part(piece.start(), piece.end().min(within.end())))
    }

    /// The first piece of a stretch, as it is with only the oldest `diffs` laid over the base. Where
    /// none of those has changed it, it is of the base, even if there is none.
    pub(crate) fn first_piece(&self, diffs: usize, within: Extent) -> Piece {
        let (at, mut end) = (within.offset, within.end());
        for (index, diff) in self.diffs[..diffs].iter().enumerate().rev() {
            for Layer { origin, ranges } in diff.layers(index) {
                match ranges.get(ranges.partition_point(|it| it.destination_end() <= at)) {
                    Some(next) if next.destination_offset > at => {
                        end = end.min(next.destination_offset)
                    }
                    Some(it) => {
                        return Piece::new(origin, *it).part(at, end.min(it.destination_end()));
                    }
                    None => {}
                }
            }
        }
        match self.base.as_ref().map_or(end, |base| base.length().min(end)) {
            base_end if base_end > at => Piece::of_base(Extent::between(at, base_end)),
            _ => Piece::new(Origin::Zeros, Extent::between(at, end)),
        }
    }

    /// All the pieces that `first_piece` gives for a short stretch.
    pub(crate) fn few_pieces(&self, diffs: usize, within: Extent) -> impl Iterator<Item = Piece> {
        let from = move |at| {
            (at < within.end()).then(|| self.first_piece(diffs, Extent::between(at, within.end())))
        };
        std::iter::successors(from(within.offset), move |piece| from(piece.end()))
    }

    /// Reads a piece into a buffer of its length.
    pub(crate) fn read_piece(
        &self,
        control: &Control<'_>,
        piece: &Piece,
        buffer: &mut [u8],
    ) -> Result<()> {
        match self.source(piece.origin) {
            Some(source) => source.read_exactly(control, buffer, piece.range.source_offset),
            None => {
                buffer.fill(0);
                Ok(())
            }
        }
    }

    /// Tells each source which of these pieces are read soon.
    pub(crate) fn prefetch(&self, control: &Control<'_>, mut pieces: Vec<Piece>) -> Result<()> {
        pieces.sort_unstable_by_key(|piece| (piece.origin, piece.range.source_offset));
        pieces.chunk_by(|a, b| a.origin == b.origin).try_for_each(|own| {
            let parts = Vec::from_iter(own.iter().map(Piece::source));
            self.source(own[0].origin).map_or(Ok(()), |source| source.prefetch(control, &parts))
        })
    }

    /// The runs of all its changes.
    pub(crate) fn changed_runs(&self) -> impl Iterator<Item = Extent> {
        rounded(self.changes(0).map(|piece| piece.place()), 1, self.length)
    }

    pub(crate) fn totals(&self, granule: u64, control: &Control<'_>) -> Result<RunTotals> {
        control.watch(self.changes(0), |changes| RunTotals::take(changes, granule, self.length))
    }

    /// Reads a stretch of one source to the start of `buffer`.
    pub(crate) fn read(
        &self,
        control: &Control<'_>,
        (origin, route): (Origin, Route),
        part: Extent,
        buffer: &mut [u8],
    ) -> Result<()> {
        let mut count = 0;
        if let Some(source) = self.source(origin) {
            count = source.fill(control, route, part, buffer)?;
            match self.seen_end.as_ref().filter(|_| origin == Origin::Base) {
                _ if count == part.length => {}
                Some(end) => _ = end.fetch_min(part.offset + count, Relaxed),
                None => {
                    return Err(ended_early(source.name(), source.length(), part.offset + count));
                }
            }
        }
        buffer[count as usize..part.length as usize].fill(0);
        Ok(())
    }

    /// To be called when no more reads are coming for now.
    pub(crate) fn close_direct(&self) {
        self.sources().filter_map(Source::file).for_each(File::close_direct);
    }

    /// Fails unless all that was read was right, and is still so.
    pub(crate) fn check(&self) -> Result<()> {
        self.check_diffs()?;
        self.base.as_ref().map_or(Ok(()), |base| base.check())
    }

    /// As `check`, for a job that changes the base itself.
    pub(crate) fn check_diffs(&self) -> Result<()> {
        self.diffs.iter().try_for_each(|diff| diff.source.check())
    }
}
