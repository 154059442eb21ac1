//! The unit of every plan.

use crate::values::{Extent, Range};

/// Where a piece's bytes come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    /// The source of a copy, or the base of a merge.
    Base,
    /// The diff with this index, oldest first.
    Diff(usize),
    Zeros,
}

/// A range of the destination with what fills it. Every list of them is sorted and disjoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    pub origin: Origin,
    pub range: Range,
    /// The result has these bytes already. They are only read, for its digest.
    pub is_stored: bool,
}

impl Piece {
    /// The stretch of their source from the first of these pieces to the last.
    pub(crate) fn reach(pieces: &[Self]) -> Extent {
        Extent::between(pieces[0].range.source_offset, pieces[pieces.len() - 1].range.source_end())
    }

    pub(crate) fn new(origin: Origin, range: impl Into<Range>) -> Self {
        Self { origin, range: range.into(), is_stored: false }
    }

    pub(crate) fn of_base(run: Extent) -> Self {
        Self::new(Origin::Base, run)
    }

    pub(crate) fn source(&self) -> Extent {
        self.range.source()
    }

    pub(crate) fn place(&self) -> Extent {
        self.range.place()
    }

    pub(crate) fn start(&self) -> u64 {
        self.range.destination_offset
    }

    pub(crate) fn end(&self) -> u64 {
        self.range.destination_end()
    }

    /// The part that lands between two offsets of the destination, which both lie within it.
    pub(crate) fn part(&self, start: u64, end: u64) -> Self {
        let source_offset = self.range.source_offset + (start - self.start());
        Self { range: Range::new(source_offset, start, end - start), ..*self }
    }

    /// What is left of it from this offset of the destination on.
    pub(crate) fn from(&self, offset: u64) -> Option<Self> {
        (offset < self.end()).then(|| self.part(offset.max(self.start()), self.end()))
    }

    /// Takes in the next piece, if that only carries on.
    pub(super) fn absorb(&mut self, next: &Self) -> bool {
        let carries_on = (next.origin, next.start(), next.range.source_offset)
            == (self.origin, self.end(), self.range.source_end())
            && next.is_stored == self.is_stored;
        if carries_on {
            self.range.length += next.range.length;
        }
        carries_on
    }
}
