//! The bytes that a job reads or makes.

use super::layers::{Layer, Layers, granules, over, padding};
use super::{FIRST, Piece};
use crate::values::Extent;

/// A base with diffs laid over it. A plain file is an image with no diffs.
#[derive(Clone, Copy)]
pub(crate) struct Image<'a> {
    pub base_length: u64,
    /// It is longer than the base if a diff has data past that.
    pub length: u64,
    layers: Layers<'a>,
    /// With one, each change is rounded out to this size with the base's bytes.
    pub granule: Option<u64>,
    /// The result has the base already, as a clone does.
    pub is_base_stored: bool,
    /// Asked now and then during a long list of changes. With `false`, the list ends early.
    goes_on: &'a dyn Fn() -> bool,
}

impl<'a> Image<'a> {
    pub(crate) fn plain(length: u64) -> Self {
        Self::new(length, &[], &|| true)
    }

    /// The layers come oldest first.
    pub(crate) fn new(
        base_length: u64,
        layers: &'a [Layer<'a>],
        goes_on: &'a dyn Fn() -> bool,
    ) -> Self {
        let layers = Layers(layers);
        Self {
            base_length,
            length: layers.end().max(base_length),
            layers,
            granule: None,
            is_base_stored: false,
            goes_on,
        }
    }

    pub(crate) fn whole(&self) -> Extent {
        Extent::new(0, self.length)
    }

    /// Each changed byte once, from the newest diff that has it.
    pub(crate) fn changes(self) -> impl Iterator<Item = Piece> + 'a {
        let goes_on = move |number: &u64| !number.is_multiple_of(4096) || (self.goes_on)();
        self.layers.pieces().zip((1..).take_while(goes_on)).map(|(piece, _)| piece).fuse()
    }

    /// The changes within a stretch, and what shows between them of the given runs of the base.
    pub(crate) fn pieces(
        self,
        within: Extent,
        base_runs: impl Iterator<Item = Extent>,
    ) -> impl Iterator<Item = Piece> {
        let rounded = self.granule.map(|granule| granules(self.changes(), granule, self.length));
        let around = padding(rounded.into_iter().flatten(), self.base_length);
        let of_base = move |run| Piece { is_stored: self.is_base_stored, ..Piece::new(FIRST, run) };
        over(over(self.changes(), around), base_runs.map(of_base))
            .filter_map(move |piece| piece.from(within.offset))
            .take_while(move |piece| piece.start() < within.end())
            .map(move |piece| piece.part(piece.start(), piece.end().min(within.end())))
    }
}
