//! Cutting pieces into the units that one worker moves with one buffer.

use super::Piece;

/// Pages never make this many, so only ranges of a few bytes are cut short by it.
const MOST_PIECES: usize = 1024;

/// A cell is cut short only at a multiple of this, so that a digest's block stays in one window.
const UNIT: u64 = 64 << 10;

/// Pieces that land in one aligned cell of the destination. A cell with very many pieces has several
/// windows, so even without gaps the first piece may lie past `origin`: always use `place`.
pub(crate) struct Window {
    /// The offset of the destination that the start of the buffer stands for.
    pub origin: u64,
    pub pieces: Vec<Piece>,
}

impl Window {
    pub(crate) fn bytes(&self) -> u64 {
        self.pieces.iter().map(|piece| piece.range.length).sum()
    }

    /// The bytes of the buffer that stand for this part of the destination.
    pub(crate) fn place(&self, start: u64, end: u64) -> std::ops::Range<usize> {
        (start - self.origin) as usize..(end - self.origin) as usize
    }
}

pub(crate) struct Windows {
    /// The size of a cell. No window crosses a multiple of it.
    cell: u64,
    /// The window that is being filled.
    open: Option<Window>,
}

impl Windows {
    pub(crate) fn new(cell: u64) -> Self {
        Self { cell, open: None }
    }

    /// Takes from the front of `piece`. Gives a window when one is full, and `None` when the
    /// piece is used up.
    pub(crate) fn fill(&mut self, piece: &mut Piece) -> Option<Window> {
        while piece.range.length > 0 {
            let origin = piece.start() / self.cell * self.cell;
            let window = self.open.get_or_insert_with(|| Window { origin, pieces: Vec::new() });
            let is_full = window.pieces.len() >= MOST_PIECES
                && window
                    .pieces
                    .last()
                    .is_some_and(|it| (it.end() - 1) / UNIT < piece.start() / UNIT);
            if window.origin != origin || is_full {
                return self.flush();
            }
            let cut = piece.end().min(origin + self.cell);
            let front = piece.part(piece.start(), cut);
            if !window.pieces.last_mut().is_some_and(|last| last.absorb(&front)) {
                window.pieces.push(front);
            }
            *piece = piece.part(cut, piece.end());
        }
        None
    }

    pub(crate) fn flush(&mut self) -> Option<Window> {
        self.open.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Origin;
    use crate::values::Range;

    #[test]
    fn pieces_are_cut_at_cells_and_joined_where_they_carry_on() {
        let (mut windows, mut made) = (Windows::new(100), Vec::new());
        for (from, to, length) in [(0, 10, 20), (20, 30, 20), (7, 50, 200), (0, 990, 10)] {
            let mut piece = Piece::new(Origin::Base, Range::new(from, to, length));
            made.extend(std::iter::from_fn(|| windows.fill(&mut piece)));
        }
        made.extend(windows.flush());
        let ranges = |window: &Window| window.pieces.iter().map(|it| it.range).collect();
        let made: Vec<(u64, Vec<_>)> = made.iter().map(|it| (it.origin, ranges(it))).collect();
        let expected = [
            (0, vec![Range::new(0, 10, 40), Range::new(7, 50, 50)]),
            (100, vec![Range::new(57, 100, 100)]),
            (200, vec![Range::new(157, 200, 50)]),
            (900, vec![Range::new(0, 990, 10)]),
        ];
        assert_eq!(made, expected);
    }
}
