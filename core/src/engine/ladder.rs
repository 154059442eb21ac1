//! Every way to write a file, from the fastest down, and every fallback between them.
//!
//! 1. Clone the whole file. A job asks `clone_file` first, since its plan depends on the answer.
//! 2. Clone each piece. `RangeCloner` stops asking after one refusal.
//! 3. Have the server copy each piece.
//! 4. Read the pieces that the map shows, and write them.
//! 5. Read everything, and leave the zeros as holes.
//!
//! A failure at 3 or a doubt at 4 begins the file again. Reads and writes have fallbacks of their own
//! that need no new start: from direct to cached, and from holes to written zeros.

use std::iter;
use std::mem::{replace, take};
use std::ops::ControlFlow;

use super::hashing::HashesInOrder;
use super::server_copy::ServerCopy;
use super::sink::Writing;
use super::transfer::{PieceQueue, transfer};
use super::{Cloning, RangeCloner, Sink};
use crate::destination::Order;
use crate::error::Result;
use crate::extent::{CopyMap, with_maps};
use crate::plan::{Origin, Piece, over, padding};
use crate::source::{Image, MappedDiff, Source};
use crate::sys::{Errno, SeekFrom};
use crate::values::{Algorithm, Digest, Extent, Fallback, Holes, Sparse};
use crate::workers::WINDOW;

/// How much is allocated ahead of the writes at a time. One call for each write would take a third
/// more processor time (`image-cold`).
const STRIDE: u64 = 32 << 20;

/// What the caller asks about the holes of the base.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub sparse: Sparse,
    pub holes: Holes,
}

impl Layout {
    /// Whether zeros that are read become holes.
    pub(crate) fn skips_zeros(self, source: &dyn Source, shows_holes: bool) -> bool {
        let hides_holes = source.file().is_some_and(|it| !it.capabilities.has_true_sizes)
            && source.allocated() < source.length();
        match self.sparse {
            Sparse::Always => true,
            Sparse::Auto => !shows_holes,
            Sparse::Keep => !shows_holes && hides_holes,
            Sparse::Exact | Sparse::Never => false,
        }
    }
}

/// Which bytes of an image's base are written.
pub(crate) enum BaseRuns<'a> {
    /// None, since the file has them already.
    Stored,
    /// These runs, with their zeros.
    Exact(&'a mut dyn Iterator<Item = Extent>),
    /// Those that its map shows, as far as that can be believed.
    Found(Layout),
}

/// Writes an image into a sink.
pub(crate) struct Ladder<'a> {
    pub image: &'a Image<'a>,
    pub sink: &'a Sink<'a>,
    /// With one, the file's digest is made too. What is cloned is then read for that.
    pub algorithm: Option<Algorithm>,
}

impl<'a> Ladder<'a> {
    /// With a `granule`, each change is rounded out to that size with the base's bytes. `before_piece`
    /// is called before each piece is written.
    pub(crate) fn write(
        &self,
        base: BaseRuns<'_>,
        granule: Option<u64>,
        before_piece: &mut dyn FnMut(),
    ) -> Result<Option<Digest>> {
        let (image, is_stored) = (self.image, matches!(base, BaseRuns::Stored));
        let cloned = image.diffs.iter().filter(|_| granule.is_none());
        let mut cloners: Vec<_> = cloned.map(|diff| self.cloner(diff)).collect();
        let mut write = |pass: &mut Pass<'_, '_>, runs: &mut dyn Iterator<Item = Extent>| {
            let lengths = (image.base_length(), image.length);
            let around = granule.map(|granule| padding(image.changes(0), granule, lengths));
            let of_base = runs.map(|run| Piece { is_stored, ..Piece::of_base(run) });
            let mut at = 0;
            for piece in image.pieces(image.whole(), over(around.into_iter().flatten(), of_base)) {
                before_piece();
                pass.leave(Extent::between(replace(&mut at, piece.end()), piece.start()))?;
                match piece.origin {
                    Origin::Diff(index) if index < cloners.len() => cloners[index]
                        .clone(piece.range, |range, is_stored| {
                            pass.copy(Piece { range, is_stored, ..piece })
                        }),
                    _ => pass.copy(piece),
                }?;
            }
            pass.leave_end(Extent::between(at, image.length))
        };
        let plain = self.writing(None, false);
        match base {
            BaseRuns::Stored if self.algorithm.is_some() => {
                let layout = Layout { sparse: Sparse::Exact, holes: Holes::Check };
                self.by_map(layout, |pass, map| write(pass, &mut map.runs()))
            }
            BaseRuns::Stored => self.pass(&plain, false, |pass| write(pass, &mut iter::empty())),
            BaseRuns::Exact(runs) => self.pass(&plain, false, |pass| write(pass, runs)),
            BaseRuns::Found(layout) => self.by_map(layout, |pass, map| {
                let server = pass.writing.server;
                write(pass, &mut map.runs_or_spans(|| server?.reach()))
            }),
        }
    }

    /// In a new diff, a hole that is cloned would mean "unchanged". A merge tells of its base alone.
    fn cloner(&self, diff: &'a MappedDiff<'a>) -> RangeCloner<'a> {
        let makes_diff = self.image.base.is_none();
        let how =
            Cloning { only_data: makes_diff || !diff.is_all_stored, reports_refusal: makes_diff };
        RangeCloner::new(&*diff.source, self.sink, how)
    }

    /// Has `write` go through the base by its map, and again after each way that fails.
    pub(crate) fn by_map(
        &self,
        layout: Layout,
        mut write: impl FnMut(&mut Pass<'_, '_>, &mut CopyMap<'_>) -> Result<()>,
    ) -> Result<Option<Digest>> {
        let (sink, control, fills_holes) =
            (self.sink, &self.sink.job.control, layout.sparse == Sparse::Never);
        let order = sink.destination.order();
        let mut map = self.image.map(layout.holes, order == Order::OnlyAppends, control);
        let (mut server, mut must_empty) = (self.server(layout, &mut map), false);
        with_maps((control, sink.counts), [map], |[map]| {
            if take(&mut must_empty) && sink.is_blank {
                sink.empty()?;
            }
            if fills_holes || !map.shows_holes() {
                control.counts.data_expected.set(u64::MAX);
            }
            control.counts.fell_back(map.lack);
            let server = server.take();
            let skips_zeros = layout.skips_zeros(self.image.first(), map.shows_holes());
            let writing = self.writing(server.as_ref(), skips_zeros);
            let outcome = self.pass(&writing, fills_holes, |pass| write(pass, map));
            // A failed call of the server may have written anything into a hole, and a mount that
            // needs its writes in order may refuse to write over what it has.
            let has_server_failed = server.is_some_and(|it| it.has_failed());
            must_empty = has_server_failed || order != Order::Any;
            if has_server_failed { Ok(None) } else { outcome.map(Some) }
        })
    }

    /// A server neither finds holes nor fills them on request, so it suits only some copies.
    fn server(&self, layout: Layout, map: &mut CopyMap<'_>) -> Option<ServerCopy<'a>> {
        let (sink, source, file) = (self.sink, self.image.first().file()?, self.sink.file?);
        let suits = self.image.diffs.is_empty()
            && self.algorithm.is_none()
            && matches!(layout.sparse, Sparse::Auto | Sparse::Keep)
            && sink.destination.order() != Order::OnlyAppends
            // Other threads may be writing to a file that is not new.
            && (sink.is_blank || !source.capabilities.drops_pages_at_copy);
        let server = ServerCopy::between(sink.job, source, file, sink.counts).filter(|_| suits)?;
        if !map.shows_holes() {
            // A mount that hides its holes would have them filled. A blank file shows if it does.
            let takes_all_space =
                source.capabilities.counts_holes && source.status.allocated >= source.status.length;
            let is_dense = map.lack == Fallback::NoMap
                && sink.is_blank
                && (takes_all_space || file.seek(SeekFrom::Data(0)) == Err(Errno::NXIO));
            map.lack = is_dense.then_some(Fallback::None)?;
        }
        Some(server)
    }

    fn writing<'b>(&'b self, server: Option<&'b ServerCopy<'b>>, skips_zeros: bool) -> Writing<'b> {
        // A server's windows are short and come in any order, so each would become an extent.
        Writing {
            sink: self.sink,
            server,
            skips_zeros,
            may_allocate: !self.image.first().is_remote(),
        }
    }

    fn pass(
        &self,
        writing: &Writing<'_>,
        fills_holes: bool,
        write: impl FnOnce(&mut Pass<'_, '_>) -> Result<()>,
    ) -> Result<Option<Digest>> {
        let (image, job, reads_stored) = (self.image, self.sink.job, self.algorithm.is_some());
        let mut hashes =
            self.algorithm.map(|it| HashesInOrder::new(&job.control, it, image.length));
        let consumer = (writing, hashes.as_ref().map(HashesInOrder::consumer));
        let in_order = |(unwritten, hashed): (_, Option<Vec<_>>)| {
            hashes.as_mut().zip(hashed).map_or(Ok(()), |(all, more)| all.add(&more))?;
            writing.put_in_order(unwritten).map(ControlFlow::Continue)
        };
        transfer(job, (image, self.sink.counts), &consumer, in_order, |queue| {
            write(&mut Pass { queue, image, writing, fills_holes, reads_stored })
        })?;
        hashes.map(HashesInOrder::finish).transpose()
    }
}

/// One go through the file, from its start to its end.
pub(crate) struct Pass<'a, 'q> {
    queue: &'a mut PieceQueue<'q>,
    image: &'a Image<'a>,
    writing: &'a Writing<'a>,
    /// Holes are written as zeros.
    fills_holes: bool,
    /// Pieces that the file has already are read all the same.
    reads_stored: bool,
}

impl Pass<'_, '_> {
    /// Has the server copy a piece, or else has it read and written.
    pub(crate) fn copy(&mut self, piece: Piece) -> Result<()> {
        let (Writing { sink, server, skips_zeros, .. }, is_base) =
            (self.writing, piece.origin == Origin::Base);
        if piece.is_stored && !self.reads_stored {
            sink.counts.advance(piece.range.length);
            return Ok(());
        } else if let Some(server) = server.filter(|it| is_base && it.is_long(piece.range)) {
            return server.copy_long(piece.range);
        }
        let is_all_written = !(piece.is_stored || is_base && *skips_zeros);
        let mut at = piece.start();
        while at < piece.end().min(self.image.seen_end()) {
            let part = piece.part(at, (at / WINDOW * WINDOW + STRIDE).min(piece.end()));
            if is_all_written {
                sink.expect(part.place());
            }
            at = part.end();
            self.queue.push(part)?;
        }
        Ok(())
    }

    /// Makes a stretch a hole, or zeros where it cannot be one.
    pub(crate) fn clear(&mut self, extent: Extent) -> Result<()> {
        if self.fills_holes || !self.writing.sink.clear(extent)? {
            return self.copy(Piece::new(Origin::Zeros, extent));
        }
        self.writing.sink.counts.holes.add(extent.length);
        self.queue.skip(extent.length);
        Ok(())
    }

    /// Leaves the stretch after the last piece as it is, which in a blank file is a hole.
    fn leave_end(&mut self, extent: Extent) -> Result<()> {
        if self.writing.sink.is_blank {
            return self.clear(extent);
        }
        self.queue.skip(extent.length);
        Ok(())
    }

    /// As `leave_end`, for the gap before a piece.
    fn leave(&mut self, gap: Extent) -> Result<()> {
        self.leave_end(gap)?;
        self.writing.server.map_or(Ok(()), |server| server.try_hole(gap))
    }
}
