//! The consumer that holds one file against another.

use std::iter;
use std::ops::ControlFlow;

use super::consumer::{Consumer, Filled};
use super::transfer::transfer;
use crate::control::{Control, FileCounts};
use crate::error::Result;
use crate::extent::{Clones, CopyMap, with_maps};
use crate::plan::{Origin, Piece, over};
use crate::source::Image;
use crate::values::{Holes, PAGE, Range};
use crate::workers::{Job, Load};

/// Each has up to three buffers, and this many stay under 128 MiB.
const MOST_WORKERS: usize = 16;

/// So many pieces are fetched at a time, if they are short and lie far apart (`clones-xfs`).
const BATCH: usize = 256;
const SHORT_PIECE: u64 = 32 << 10;
/// They lie far apart if the stretch around them is this many times their bytes.
const FAR_APART: u64 = 32;

/// What is looked for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Differences {
    FirstByte,
    Pages,
}

/// Holds each window against the old image.
struct Comparing<'a> {
    wanted: Differences,
    old: &'a Image<'a>,
}

impl Consumer for Comparing<'_> {
    type Rest = Vec<Piece>;

    fn load(&self) -> Load {
        Load::Computing
    }

    fn take(&self, filled: &mut Filled<'_, '_>) -> Result<Self::Rest> {
        let (window, mut found) = (filled.window, Vec::new());
        let [new, old] = filled.beside(self.old)?;
        for piece in &window.pieces {
            for start in (piece.start()..piece.end()).step_by(PAGE as usize) {
                let end = piece.end().min(start + PAGE);
                let [new, old] = [new, old].map(|bytes| &bytes[window.place(start, end)]);
                if new == old {
                    continue;
                } else if self.wanted == Differences::FirstByte {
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

/// Passes pieces on, and has both images fetch them first where a worker would wait for each alone.
fn fetching<'a>(
    mut pieces: impl Iterator<Item = Piece> + 'a,
    [new, old]: [&'a Image<'_>; 2],
    control: &'a Control<'_>,
) -> impl Iterator<Item = Piece> + 'a {
    let next_batch = move || {
        let batch = Vec::from_iter(pieces.by_ref().take(BATCH));
        let stretch = batch.last()?.end() - batch[0].start();
        let bytes: u64 = batch.iter().map(|it| it.range.length).sum();
        if bytes <= (batch.len() as u64 * SHORT_PIECE).min(stretch / FAR_APART) {
            // A read reports whatever goes wrong here.
            let _ =
                old.prefetch(control, batch.iter().map(|it| Piece::of_base(it.place())).collect());
            let _ = new.prefetch(control, batch.clone());
        }
        Some(batch)
    };
    iter::from_fn(next_batch).flatten()
}

impl Differences {
    /// Holds the changes of `new` against the base of `old`. They come from one diff, and begin on
    /// pages. Where both have a hole or the same blocks, nothing is read.
    ///
    /// `add` is given each difference, in order. If a map turns out to be wrong, all begins again
    /// with a new `T`.
    pub(crate) fn find<T: Default>(
        self,
        (job, counts): (&Job<'_>, &FileCounts<'_>),
        [new, old]: [&Image<'_>; 2],
        holes: Holes,
        add: impl Fn(&mut T, Piece) -> Result<()>,
    ) -> Result<T> {
        job.workers.limit_to(MOST_WORKERS);
        let control = &job.control;
        let mut maps = [new, old].map(|image| image.map(holes, false, control));
        let data = || new.changes(0).filter(|piece| piece.origin != Origin::Zeros);
        let is_in_order = |a: &Piece, b: &Piece| a.range.source_end() <= b.range.source_offset;
        if !control.watch(data(), |data| data.is_sorted_by(is_in_order))? {
            maps[0].prepare(data().map(|piece| piece.source()))?;
        }
        // A caller who lists the dirty pages knows better where to look.
        let is_whole = data().next().is_some_and(|it| it.range == Range::new(0, 0, new.length));
        let files = new.first().mapped_file().zip(old.first().mapped_file()).filter(|_| is_whole);
        let clones = files.and_then(|(new, old)| Clones::find([new, old]));
        with_maps((control, counts), maps, |[new_map, old_map]| {
            let mut found = T::default();
            let in_order = |pieces: Vec<Piece>| {
                let has_enough = self == Self::FirstByte && !pieces.is_empty();
                pieces.into_iter().try_for_each(|piece| add(&mut found, piece))?;
                Ok(if has_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            };
            transfer(job, (new, counts), &Comparing { wanted: self, old }, in_order, |queue| {
                control.watch(data(), |data| {
                    control.watch(new.changes(0), |changes| {
                        let in_new = with_data(new_map, data, |piece| piece.range.source_offset);
                        let in_either = over(in_new, with_data(old_map, changes, Piece::start));
                        let same = clones.into_iter().flat_map(|it| it.same_pages(control));
                        control.watch(over(same.map(Piece::of_base), in_either), |all| {
                            let to_read = all.filter(|it| it.origin != Origin::Base);
                            queue.push_all(fetching(to_read, [new, old], control))
                        })?
                    })?
                })?
            })?;
            Ok(Some(found))
        })
    }
}
