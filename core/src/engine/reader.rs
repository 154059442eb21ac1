//! Fills a window's buffer from its inputs.

use super::input::{Input, Route, read};
use crate::control::POLL_INTERVAL;
use crate::error::{Context, Name, Op, Result};
use crate::plan::{Origin, Piece, Window};
use crate::values::{Extent, PAGE};
use crate::workers::{Job, Lease};

/// Reading across a gap of this size costs less than one more request.
const SMALL_GAP: u64 = 128 << 10;

/// One worker's buffers.
pub(super) struct Reader<'a> {
    job: &'a Job<'a>,
    pub buffer: Lease<'a>,
    /// For reads that cannot go straight to their place in `buffer`.
    scratch: Option<Lease<'a>>,
    /// For a second file's bytes, beside those in `buffer`.
    second: Option<Lease<'a>>,
    /// Whether a read has gone to a device or a server.
    pub has_waited: bool,
}

fn shift(piece: &Piece) -> u64 {
    piece.range.source_offset.wrapping_sub(piece.start())
}

impl<'a> Reader<'a> {
    /// If it `is_needed`, it waits for memory that the job's other files are going to give back.
    pub(super) fn new(job: &'a Job<'a>, name: Name<'_>, is_needed: bool) -> Result<Self> {
        loop {
            match job.buffers.lend() {
                Ok(buffer) => {
                    return Ok(Self {
                        job,
                        buffer,
                        scratch: None,
                        second: None,
                        has_waited: false,
                    });
                }
                Err(_) if is_needed && job.buffers.has_buffers() => job.control.checkpoint()?,
                Err(errno) => return Err(name.failed(Op::Read, errno)),
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    /// Puts each piece in its place. What lies between them is left undefined.
    pub(super) fn fill(&mut self, window: &Window, inputs: &[Input<'_>]) -> Result<()> {
        let mut pieces = window.pieces.clone();
        pieces.sort_by_key(|piece| piece.origin);
        for (number, group) in pieces.chunk_by(|a, b| a.origin == b.origin).enumerate() {
            match group[0].origin {
                Origin::Input(index) => {
                    self.read_group(window, &inputs[index], group, number == 0)?
                }
                // `place_streamed` is for these.
                Origin::Stream(_) => {}
                Origin::Zeros => group.iter().for_each(|piece| {
                    self.buffer.bytes()[window.place(piece.start(), piece.end())].fill(0);
                }),
            }
        }
        Ok(())
    }

    /// Puts the pieces from streams in their places, given their bytes end to end.
    pub(super) fn place_streamed(&mut self, window: &Window, mut bytes: &[u8]) {
        for piece in window.pieces.iter().filter(|it| matches!(it.origin, Origin::Stream(_))) {
            let own;
            (own, bytes) = bytes.split_at(piece.range.length as usize);
            self.buffer.bytes()[window.place(piece.start(), piece.end())].copy_from_slice(own);
        }
    }

    /// As `fill`, into a second buffer. Gives both.
    pub(super) fn fill_second(
        &mut self,
        window: &Window,
        inputs: &[Input<'_>],
    ) -> Result<[&[u8]; 2]> {
        let second = self.second.take().map_or_else(|| self.job.buffers.lend(), Ok);
        let first =
            std::mem::replace(&mut self.buffer, second.during(Op::Read, inputs[0].file.name)?);
        let outcome = self.fill(window, inputs);
        let second = self.second.insert(std::mem::replace(&mut self.buffer, first));
        outcome.map(|()| [&*self.buffer.bytes(), &*second.bytes()])
    }

    /// Only the first input may spill over the gaps between its pieces.
    fn read_group(
        &mut self,
        window: &Window,
        input: &Input<'_>,
        pieces: &[Piece],
        may_spill: bool,
    ) -> Result<()> {
        let route = input.route(self.job.control.cache, pieces);
        self.has_waited |= route == Route::Direct || input.file.capabilities.is_remote;
        // Through the cache, reading a sparse file's gaps would fill memory with zeros.
        let joins = route == Route::Direct || input.is_base;
        let is_near = |a: &Piece, b: &Piece| {
            a.range.source_end() == b.range.source_offset
                || joins && shift(a) == shift(b) && b.start() - a.end() <= SMALL_GAP
        };
        for span in pieces.chunk_by(is_near) {
            let (first, last) = (span[0], span[span.len() - 1]);
            let source = Extent::between(first.range.source_offset, last.range.source_end());
            let is_aligned = (source.offset | source.length | first.start()).is_multiple_of(PAGE);
            let lands_as_it_lies = span.iter().all(|piece| shift(piece) == shift(&first))
                && (may_spill || span.len() == 1);
            if lands_as_it_lies && (is_aligned || route != Route::Direct) {
                let place = &mut self.buffer.bytes()[window.place(first.start(), last.end())];
                read(self.job, input, route, source, place)?;
            } else {
                self.read_scattered(window, input, route, source, span)?;
            }
        }
        Ok(())
    }

    fn read_scattered(
        &mut self,
        window: &Window,
        input: &Input<'_>,
        route: Route,
        source: Extent,
        span: &[Piece],
    ) -> Result<()> {
        self.scratch = self.scratch.take().or_else(|| self.job.buffers.lend().ok());
        let Some(scratch) = self.scratch.as_mut().map(Lease::bytes) else {
            return span.iter().try_for_each(|piece| {
                let source = Extent::new(piece.range.source_offset, piece.range.length);
                let place = &mut self.buffer.bytes()[window.place(piece.start(), piece.end())];
                read(self.job, input, Route::Cache, source, place)
            });
        };
        let source = Extent::between(source.offset / PAGE * PAGE, source.end());
        let scratch = &mut scratch[..source.length.next_multiple_of(PAGE) as usize];
        read(self.job, input, route, source, scratch)?;
        for piece in span {
            let from = (piece.range.source_offset - source.offset) as usize;
            self.buffer.bytes()[window.place(piece.start(), piece.end())]
                .copy_from_slice(&scratch[from..][..piece.range.length as usize]);
        }
        Ok(())
    }
}
