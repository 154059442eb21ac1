//! Laying diffs over one another and over the base.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter;

use super::{FIRST, Origin, Piece};
use crate::values::{Extent, Range};

/// Ranges that are sorted and disjoint, and where their bytes come from.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    pub origin: Origin,
    pub ranges: &'a [Range],
}

impl<'a> Layer<'a> {
    /// The ranges of the diff with this index, counted from 0.
    pub(crate) fn of_diff(index: usize, ranges: &'a [Range]) -> Self {
        Self { origin: Origin::Input(index + 1), ranges }
    }

    /// Where the last byte ends.
    pub(crate) fn end(&self) -> u64 {
        self.ranges.iter().rfind(|range| range.length > 0).map_or(0, Range::destination_end)
    }
}

/// The changes of a merge, oldest first.
#[derive(Clone, Copy)]
pub(crate) struct Layers<'a>(pub &'a [Layer<'a>]);

impl<'a> Layers<'a> {
    /// Each changed byte once, from the newest diff that has it.
    pub(crate) fn pieces(self) -> impl Iterator<Item = Piece> + 'a {
        let mut scan = LayerScan {
            left: self.0.to_vec(),
            at: 0,
            waiting: BinaryHeap::new(),
            begun: BinaryHeap::new(),
        };
        (0..self.0.len()).for_each(|layer| scan.queue(layer));
        let mut pieces = scan.peekable();
        iter::from_fn(move || {
            let mut piece = pieces.next()?;
            while pieces.next_if(|next| piece.absorb(next)).is_some() {}
            Some(piece)
        })
    }

    /// Where the last changed byte ends.
    pub(crate) fn end(self) -> u64 {
        self.0.iter().map(Layer::end).max().unwrap_or(0)
    }
}

/// One pass from the start of the file to its end, at a cost of log(layers) for each range.
struct LayerScan<'a> {
    /// Each layer, without the ranges that are known to be over.
    left: Vec<Layer<'a>>,
    /// Where the last piece ended.
    at: u64,
    /// The layers whose next range has not begun, by its start.
    waiting: BinaryHeap<Reverse<(u64, usize)>>,
    /// The others, newest first. One whose range has ended is noticed when it comes to the top.
    begun: BinaryHeap<usize>,
}

impl LayerScan<'_> {
    fn queue(&mut self, layer: usize) {
        let is_over = |range: &&Range| range.length == 0 || range.destination_end() <= self.at;
        let ranges = &mut self.left[layer].ranges;
        *ranges = &ranges[ranges.iter().take_while(is_over).count()..];
        if let Some(range) = ranges.first() {
            self.waiting.push(Reverse((range.destination_offset, layer)));
        }
    }
}

impl Iterator for LayerScan<'_> {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        loop {
            let upcoming = self.waiting.peek().map(|Reverse(next)| *next);
            if let Some((_, layer)) = upcoming.filter(|(start, _)| *start <= self.at) {
                self.waiting.pop();
                self.begun.push(layer);
            } else if let Some(&layer) = self.begun.peek() {
                let whole = Piece::new(self.left[layer].origin, self.left[layer].ranges[0]);
                if whole.end() > self.at {
                    let end = upcoming.map_or(whole.end(), |(start, _)| start.min(whole.end()));
                    return Some(whole.part(std::mem::replace(&mut self.at, end), end));
                }
                self.begun.pop();
                self.queue(layer);
            } else {
                self.at = upcoming?.0;
            }
        }
    }
}

/// All of `top`, and of `bottom` what shows through.
pub(crate) fn over(
    top: impl Iterator<Item = Piece>,
    bottom: impl Iterator<Item = Piece>,
) -> impl Iterator<Item = Piece> {
    let (mut top, mut bottom) = (top.peekable(), bottom.fuse());
    let (mut under, mut at) = (None::<Piece>, 0);
    iter::from_fn(move || {
        under = under.and_then(|it| it.from(at)).or_else(|| bottom.find_map(|it| it.from(at)));
        let cover = top.peek().map_or(u64::MAX, Piece::start);
        let piece = match under {
            Some(under) if under.start() < cover => {
                under.part(under.start(), under.end().min(cover))
            }
            _ => top.next()?,
        };
        at = piece.end();
        Some(piece)
    })
}

/// The pieces rounded out to granules, with neighbours joined, in a file of this length.
pub(crate) fn granules(
    pieces: impl Iterator<Item = Piece>,
    granule: u64,
    length: u64,
) -> impl Iterator<Item = Extent> {
    let round = move |piece: Piece| {
        (piece.start() / granule * granule, piece.end().next_multiple_of(granule).min(length))
    };
    let mut rounded = pieces.map(round).peekable();
    iter::from_fn(move || {
        let (start, mut end) = rounded.next()?;
        while let Some((_, further)) = rounded.next_if(|(next, _)| *next <= end) {
            end = further;
        }
        Some(Extent::between(start, end))
    })
}

/// What lies under the runs of these granules: the base, and zeros past its end.
pub(crate) fn padding(
    granules: impl Iterator<Item = Extent>,
    base_length: u64,
) -> impl Iterator<Item = Piece> {
    granules.flat_map(move |granule| {
        let edge = base_length.clamp(granule.offset, granule.end());
        let base = Piece::new(FIRST, Extent::between(granule.offset, edge));
        let beyond = Piece::new(Origin::Zeros, Extent::between(edge, granule.end()));
        [base, beyond].into_iter().filter(|piece| piece.range.length > 0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const LENGTH: u64 = 200;

    fn random_layer(random: &mut fastrand::Rng) -> Vec<Range> {
        let (mut ranges, mut at) = (Vec::new(), 0);
        loop {
            let (start, length) = (at + random.u64(0..40), random.u64(0..30));
            at = start + length;
            if at > LENGTH {
                return ranges;
            }
            ranges.push(Range::new(random.u64(0..999), start, length));
        }
    }

    fn paint(canvas: &mut [Option<(Origin, u64)>], piece: Piece) {
        for at in piece.start()..piece.end() {
            canvas[at as usize] = Some((piece.origin, piece.part(at, at).range.source_offset));
        }
    }

    #[test]
    fn each_byte_comes_once_from_where_painting_in_order_would_leave_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let diffs: Vec<_> =
                (0..random.usize(0..6)).map(|_| random_layer(&mut random)).collect();
            let diffs: Vec<_> =
                diffs.iter().enumerate().map(|(n, it)| Layer::of_diff(n, it)).collect();
            let (granule, base_length) = (random.u64(1..50), random.u64(0..=LENGTH));

            let mut expected = [None; LENGTH as usize];
            for Layer { origin, ranges } in &diffs {
                ranges.iter().for_each(|range| paint(&mut expected, Piece::new(*origin, *range)));
            }
            for (number, cell) in (0..).zip(expected.chunks_mut(granule as usize)) {
                if cell.iter().any(Option::is_some) {
                    for (at, byte) in (number * granule..).zip(cell) {
                        byte.get_or_insert((
                            if at < base_length { FIRST } else { Origin::Zeros },
                            at,
                        ));
                    }
                }
            }

            let layers = Layers(&diffs);
            let under = padding(granules(layers.pieces(), granule, LENGTH), base_length);
            let (mut planned, mut at) = ([None; LENGTH as usize], 0);
            for piece in over(layers.pieces(), under) {
                assert!(piece.start() >= at && piece.end() > piece.start(), "{piece:?}");
                at = piece.end();
                paint(&mut planned, piece);
            }
            assert_eq!(planned, expected);
        }
    }
}
