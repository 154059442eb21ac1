//! The consumer that holds one file against another.

use std::iter;
use std::ops::ControlFlow;

use super::Input;
use super::consumer::{Consumer, Filled};
use super::transfer::transfer;
use crate::control::FileCounts;
use crate::error::Result;
use crate::extent::CopyMap;
use crate::plan::{FIRST, Image, Piece, over};
use crate::values::{Extent, Holes, PAGE};
use crate::workers::{Job, Load};

/// Each has up to three buffers, and this many stay under 128 MiB.
const MOST_WORKERS: usize = 16;

/// What is looked for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Differences {
    FirstByte,
    Pages,
}

impl Consumer for Differences {
    type Rest = Vec<Piece>;

    fn load(&self) -> Load {
        Load::Computing
    }

    fn take(&self, filled: &mut Filled<'_, '_>) -> Result<Self::Rest> {
        let (window, mut found) = (filled.window, Vec::new());
        let [new, old] = filled.beside_second()?;
        for piece in &window.pieces {
            for start in (piece.start()..piece.end()).step_by(PAGE as usize) {
                let end = piece.end().min(start + PAGE);
                let [new, old] = [new, old].map(|bytes| &bytes[window.place(start, end)]);
                if new == old {
                    continue;
                } else if *self == Self::FirstByte {
                    let at = start + iter::zip(new, old).take_while(|(a, b)| a == b).count() as u64;
                    return Ok(vec![piece.part(at, at + 1)]);
                }
                found.push(piece.part(start, end));
            }
        }
        Ok(found)
    }
}

/// The pages of these pieces where a file has data. `offset` says where a piece lies in that file.
fn with_data(
    map: &mut CopyMap<'_>,
    mut pieces: impl Iterator<Item = Piece>,
    offset: fn(&Piece) -> u64,
) -> impl Iterator<Item = Piece> {
    let mut rest = None;
    iter::from_fn(move || {
        loop {
            let piece: Piece = rest.take().or_else(|| pieces.next())?;
            let Some(run) = map.run_within(offset(&piece), offset(&piece) + piece.range.length)
            else {
                continue;
            };
            let [start, end] =
                [run.offset, run.end()].map(|at| at - offset(&piece) + piece.start());
            let end = end.next_multiple_of(PAGE).min(piece.end());
            rest = (end < piece.end()).then(|| piece.part(end, piece.end()));
            return Some(piece.part(start / PAGE * PAGE, end));
        }
    })
}

impl Differences {
    /// Holds an image's changes, which begin on pages and come from the first input, against the
    /// second input. Where both have a hole, nothing is read.
    ///
    /// `add` is given each difference, in order. If a map turns out to be wrong, all begins again
    /// with a new `T`.
    pub(crate) fn find<T: Default>(
        self,
        job: &Job<'_>,
        (inputs, counts): (&[Input<'_>; 2], &FileCounts<'_>),
        (image, holes): (Image<'_>, Holes),
        add: impl Fn(&mut T, Piece) -> Result<()>,
    ) -> Result<T> {
        job.workers.limit_to(MOST_WORKERS);
        let [mut new, mut old] =
            inputs.each_ref().map(|it| CopyMap::new(it.file, holes, &job.control));
        let of_new = || image.changes().filter(|piece| piece.origin == FIRST);
        if !of_new().is_sorted_by(|a, b| a.range.source_end() <= b.range.source_offset) {
            new.prepare(of_new().map(|it| Extent::new(it.range.source_offset, it.range.length)))?;
        }
        loop {
            let mut found = T::default();
            let in_order = |pieces: Vec<Piece>| {
                let has_enough = self == Self::FirstByte && !pieces.is_empty();
                pieces.into_iter().try_for_each(|piece| add(&mut found, piece))?;
                Ok(if has_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            };
            transfer(job, (inputs, counts), &self, in_order, |queue| {
                let in_new = with_data(&mut new, of_new(), |piece| piece.range.source_offset);
                let in_old = with_data(&mut old, image.changes(), Piece::start);
                queue.push_all(over(in_new, in_old), image.length)
            })?;
            if !(new.give_up_if_doubted() | old.give_up_if_doubted()) {
                return Ok(found);
            }
            counts.rewind();
        }
    }
}
