//! Every way to write a file, from the fastest down, and every fallback between them.
//!
//! 1. Clone the whole file. A job asks `clone_file` first, since its plan depends on the answer.
//! 2. Clone each piece. `RangeCloner` stops asking after one refusal.
//! 3. Have the server copy each piece.
//! 4. Read the pieces that the map shows, and write them.
//! 5. Read everything, and leave the zeros as holes.
//!
//! A failure at 3 or a doubt at 4 begins the file again, in `Ladder::with_fallbacks`. Reads and
//! writes have fallbacks of their own that need no new start: from direct to cached in `input` and
//! `writer`, and from holes to written zeros in `sink` and `in_order`.

use std::iter;
use std::ops::ControlFlow;

use super::hashing::HashesInOrder;
use super::server_copy::ServerCopy;
use super::transfer::{PieceQueue, Streams, transfer_with_streams};
use super::{Input, RangeCloner, Sink};
use crate::error::Result;
use crate::extent::CopyMap;
use crate::file::File;
use crate::plan::{FIRST, Image, Origin, Piece};
use crate::sys::{Errno, SeekFrom};
use crate::values::{Algorithm, Digest, Extent, Fallback, Holes, Sparse};
use crate::workers::WINDOW;

/// How much is allocated ahead of the writes at a time.
const STRIDE: u64 = 32 << 20;

/// What the caller asks about the holes of the first input.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub sparse: Sparse,
    pub holes: Holes,
}

impl Layout {
    /// Whether zeros that are read become holes.
    pub(crate) fn skips_zeros(self, source: &File<'_>, shows_holes: bool) -> bool {
        let hides_holes =
            !source.capabilities.has_true_sizes && source.status.allocated < source.status.length;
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

/// Writes one file from its inputs. The first input is a copy's source, or a merge's base.
pub(crate) struct Ladder<'a> {
    pub inputs: Vec<Input<'a>>,
    /// Present if some pieces come from streams.
    pub streams: Option<Streams<'a>>,
    pub sink: Sink<'a>,
    /// The server may be asked to copy the first input.
    pub may_use_server: bool,
    /// With one, `write_image` also makes the file's digest. It reads what it clones for that.
    pub algorithm: Option<Algorithm>,
    /// The digest, once it is made.
    pub digest: Option<Digest>,
    /// The length of the image that is being written.
    length: u64,
}

impl<'a> Ladder<'a> {
    pub(crate) fn new(inputs: Vec<Input<'a>>, mut sink: Sink<'a>) -> Self {
        // A server's windows are short and come in any order, so each would become an extent.
        sink.allocates_writes = !inputs[0].file.capabilities.is_remote;
        Self {
            inputs,
            streams: None,
            sink,
            may_use_server: false,
            algorithm: None,
            digest: None,
            length: 0,
        }
    }

    /// Writes an image. `cloners` has one for each diff whose pieces may be cloned, and `see` is
    /// shown each piece before it is written.
    pub(crate) fn write_image(
        &mut self,
        mut image: Image<'_>,
        base: BaseRuns<'_>,
        cloners: &mut [RangeCloner<'_>],
        see: &mut dyn FnMut(&Piece),
    ) -> Result<()> {
        (self.length, image.is_base_stored) = (image.length, matches!(base, BaseRuns::Stored));
        let mut write = |pass: &mut Pass<'_, '_>, runs: &mut dyn Iterator<Item = Extent>| {
            let mut at = 0;
            for piece in image.pieces(image.whole(), runs) {
                if !piece.is_stored {
                    see(&piece);
                }
                let gap = Extent::between(std::mem::replace(&mut at, piece.end()), piece.start());
                pass.leave(gap)?;
                pass.sink.server.as_ref().map_or(Ok(()), |server| server.try_hole(gap))?;
                let cloner = match piece.origin {
                    Origin::Input(diff @ 1..) => cloners.get_mut(diff - 1),
                    _ => None,
                };
                match cloner {
                    Some(cloner) => cloner.clone(pass.sink, piece.range, |range, is_stored| {
                        pass.copy(Piece { range, is_stored, ..piece })
                    }),
                    None => pass.copy(piece),
                }?;
            }
            pass.leave(Extent::between(at, image.length))
        };
        match base {
            BaseRuns::Stored if self.algorithm.is_some() => {
                let layout = Layout { sparse: Sparse::Exact, holes: Holes::Check };
                self.with_fallbacks(layout, |pass, map| write(pass, &mut map.runs()))
            }
            BaseRuns::Stored => self.pass(false, |pass| write(pass, &mut iter::empty())),
            BaseRuns::Exact(runs) => self.pass(false, |pass| write(pass, runs)),
            BaseRuns::Found(layout) => self.with_fallbacks(layout, |pass, map| {
                let server = pass.sink.server.as_ref();
                write(pass, &mut map.runs_or_spans(|| server?.reach()))
            }),
        }
    }

    /// Has `write` go through the first input by its map, and again after each way that fails.
    pub(crate) fn with_fallbacks(
        &mut self,
        mut layout: Layout,
        mut write: impl FnMut(&mut Pass<'_, '_>, &mut CopyMap<'_>) -> Result<()>,
    ) -> Result<()> {
        let (source, control) = (self.inputs[0].file, &self.sink.job.control);
        let goes_once = self.sink.only_appends() || self.streams.is_some();
        if goes_once && !source.capabilities.has_trusted_seeks {
            // There can be no new start, so no map is used that might have to be doubted.
            layout.holes = Holes::Ignore;
        }
        let mut map = CopyMap::new(source, layout.holes, control);
        self.sink.server = self.server(layout, &mut map);
        loop {
            self.sink.counts.rewind();
            self.inputs[0].skips_zeros = layout.skips_zeros(source, map.shows_holes());
            if layout.sparse == Sparse::Never || !map.shows_holes() {
                control.counts.data_expected.set(u64::MAX);
            }
            let outcome = self.pass(layout.sparse == Sparse::Never, |pass| write(pass, &mut map));
            let must_begin_again = match outcome {
                Err(_) => self.sink.server.as_ref().is_some_and(ServerCopy::has_failed),
                Ok(()) => map.give_up_if_doubted(),
            };
            if !must_begin_again {
                control.counts.fell_back(map.lack);
                return outcome;
            }
            control.checkpoint()?;
            self.sink.begin_again()?;
        }
    }

    /// A server neither finds holes nor fills them on request, so it suits only some layouts.
    fn server(&self, layout: Layout, map: &mut CopyMap<'_>) -> Option<ServerCopy<'a>> {
        let (source, sink) = (self.inputs[0].file, &self.sink);
        let suits = self.may_use_server
            && self.algorithm.is_none()
            && matches!(layout.sparse, Sparse::Auto | Sparse::Keep)
            && !sink.only_appends()
            // Other threads may be writing to a file that is not new.
            && (sink.is_blank || !source.capabilities.drops_pages_at_copy);
        let server =
            ServerCopy::between(sink.job, source, sink.file, sink.counts).filter(|_| suits)?;
        if !map.shows_holes() {
            // A mount that hides its holes would have them filled. A blank file shows if it does.
            let takes_all_space =
                source.capabilities.counts_holes && source.status.allocated >= source.status.length;
            let is_dense = map.lack == Fallback::NoMap
                && sink.is_blank
                && (takes_all_space || sink.file.seek(SeekFrom::Data(0)) == Err(Errno::NXIO));
            map.lack = is_dense.then_some(Fallback::None)?;
        }
        Some(server)
    }

    fn pass(
        &mut self,
        fills_holes: bool,
        write: impl FnOnce(&mut Pass<'_, '_>) -> Result<()>,
    ) -> Result<()> {
        let (inputs, sink, reads_stored) = (&self.inputs[..], &self.sink, self.algorithm.is_some());
        let mut hashes =
            self.algorithm.map(|it| HashesInOrder::new(&sink.job.control, it, self.length));
        let consumer = (sink, hashes.as_ref().map(HashesInOrder::consumer));
        let in_order = |(unwritten, hashed): (_, Option<Vec<_>>)| {
            hashes.as_mut().zip(hashed).map_or(Ok(()), |(all, more)| all.add(&more))?;
            sink.put_in_order(unwritten).map(ControlFlow::Continue)
        };
        transfer_with_streams(
            sink.job,
            (inputs, self.streams, sink.counts),
            &consumer,
            in_order,
            |queue| write(&mut Pass { queue, inputs, sink, fills_holes, reads_stored }),
        )?;
        self.digest = hashes.map(HashesInOrder::finish).transpose()?;
        Ok(())
    }
}

/// One go through the file, from its start to its end.
pub(crate) struct Pass<'a, 'q> {
    queue: &'a mut PieceQueue<'q>,
    inputs: &'a [Input<'a>],
    pub sink: &'a Sink<'a>,
    /// Holes are written as zeros.
    fills_holes: bool,
    /// Pieces that the file has already are read all the same.
    reads_stored: bool,
}

impl Pass<'_, '_> {
    /// Has the server copy a piece, or else has it read and written.
    pub(crate) fn copy(&mut self, piece: Piece) -> Result<()> {
        if piece.is_stored && !self.reads_stored {
            self.sink.counts.advance(piece.range.length);
            return Ok(());
        }
        let server = self.sink.server.as_ref().filter(|_| piece.origin == FIRST);
        if let Some(server) = server.filter(|server| server.is_long(piece.range)) {
            return server.copy_long(piece.range);
        }
        let is_all_data = !matches!(piece.origin, Origin::Input(it) if self.inputs[it].skips_zeros);
        let mut at = piece.start();
        while at < piece.end().min(self.inputs[0].end()) {
            let part = piece.part(at, (at / WINDOW * WINDOW + STRIDE).min(piece.end()));
            if is_all_data && !piece.is_stored {
                self.sink.expect(Extent::between(at, part.end()));
            }
            at = part.end();
            self.queue.push(part)?;
        }
        Ok(())
    }

    /// Makes a range a hole, or zeros where it cannot be one.
    pub(crate) fn clear(&mut self, extent: Extent) -> Result<()> {
        if self.fills_holes || !self.sink.clear(extent)? {
            return self.copy(Piece::new(Origin::Zeros, extent));
        }
        self.sink.counts.holes.add(extent.length);
        self.queue.skip(extent.length);
        Ok(())
    }

    /// Leaves a range as it is, which in a blank file is a hole.
    fn leave(&mut self, extent: Extent) -> Result<()> {
        if self.sink.is_blank {
            return self.clear(extent);
        }
        self.queue.skip(extent.length);
        Ok(())
    }
}
