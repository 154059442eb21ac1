//! Laying diffs over one another and over the base.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter;

use super::{Origin, Piece};
use crate::values::{Extent, PAGE, Range};

/// Ranges that are sorted, disjoint and not empty, and where their bytes come from.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    pub origin: Origin,
    pub ranges: &'a [Range],
}

/// Each changed byte from `start` on, from the newest layer that has it. They come oldest first.
pub(crate) fn newest<'a>(
    mut layers: Vec<Layer<'a>>,
    start: u64,
) -> impl Iterator<Item = Piece> + use<'a> {
    for Layer { ranges, .. } in &mut layers {
        *ranges = &ranges[ranges.partition_point(|range| range.destination_end() <= start)..];
    }
    let (count, waiting, begun) = (layers.len(), BinaryHeap::new(), BinaryHeap::new());
    let mut scan = LayerScan { left: layers, at: start, waiting, begun };
    (0..count).for_each(|layer| scan.queue(layer));
    let mut pieces = scan.peekable();
    iter::from_fn(move || {
        let mut piece = pieces.next()?;
        while pieces.next_if(|next| piece.absorb(next)).is_some() {}
        Some(piece)
    })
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
        let is_over = |range: &&Range| range.destination_end() <= self.at;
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

/// The extents rounded out to a unit, with neighbours joined, in a file of this length.
pub(crate) fn rounded(
    extents: impl Iterator<Item = Extent>,
    unit: u64,
    length: u64,
) -> impl Iterator<Item = Extent> {
    let round =
        move |it: Extent| (it.offset / unit * unit, it.end().next_multiple_of(unit).min(length));
    let mut rounded = extents.map(round).peekable();
    iter::from_fn(move || {
        let (start, mut end) = rounded.next()?;
        while let Some((_, further)) = rounded.next_if(|(next, _)| *next <= end) {
            end = further;
        }
        Some(Extent::between(start, end))
    })
}

/// What lies under the granules that these changes touch: the base, and zeros past its end.
pub(crate) fn padding(
    changes: impl Iterator<Item = Piece>,
    granule: u64,
    (base_length, length): (u64, u64),
) -> impl Iterator<Item = Piece> {
    let mut end = 0;
    changes.flat_map(move |change| {
        let start = (change.start() / granule * granule).max(end);
        end = change.end().next_multiple_of(granule).min(length);
        let edge = base_length.clamp(start, end);
        let beyond = Piece::new(Origin::Zeros, Extent::between(edge, end));
        let both = [Piece::of_base(Extent::between(start, edge)), beyond];
        both.into_iter().filter(|piece| piece.range.length > 0)
    })
}

/// Whether the map of a file of this length can hold just this extent.
pub(crate) fn is_whole_pages(extent: Extent, length: u64) -> bool {
    [extent.offset, extent.end()].iter().all(|at| at.is_multiple_of(PAGE) || *at == length)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LENGTH: u64 = 200;

    fn random_layer(random: &mut fastrand::Rng) -> Vec<Range> {
        let (mut ranges, mut at) = (Vec::new(), 0);
        loop {
            let (start, length) = (at + random.u64(0..40), random.u64(1..30));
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
            let diffs: Vec<_> = diffs
                .iter()
                .enumerate()
                .map(|(n, ranges)| Layer { origin: Origin::Diff(n), ranges })
                .collect();
            let (granule, base_length) = (random.u64(1..50), random.u64(0..=LENGTH));

            let mut expected = [None; LENGTH as usize];
            for Layer { origin, ranges } in &diffs {
                ranges.iter().for_each(|range| paint(&mut expected, Piece::new(*origin, *range)));
            }
            for (number, cell) in (0..).zip(expected.chunks_mut(granule as usize)) {
                if cell.iter().any(Option::is_some) {
                    for (at, byte) in (number * granule..).zip(cell) {
                        byte.get_or_insert((
                            if at < base_length { Origin::Base } else { Origin::Zeros },
                            at,
                        ));
                    }
                }
            }

            let start = random.u64(0..LENGTH) * u64::from(random.bool());
            expected[..start as usize].fill(None);
            let under = padding(newest(diffs.clone(), 0), granule, (base_length, LENGTH));
            let (mut planned, mut at) = ([None; LENGTH as usize], start);
            for piece in over(newest(diffs, start), under.filter_map(|it| it.from(start))) {
                assert!(piece.start() >= at && piece.end() > piece.start(), "{piece:?}");
                at = piece.end();
                paint(&mut planned, piece);
            }
            assert_eq!(planned, expected);
        }
    }
}
