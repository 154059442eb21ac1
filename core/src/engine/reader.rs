//! Fills a window's buffer from an image.

use crate::control::{Control, POLL_INTERVAL};
use crate::error::{Context, Name, Op, Result};
use crate::plan::{Origin, Piece, Window};
use crate::source::{Image, Route, Source};
use crate::values::{Extent, PAGE};
use crate::workers::{Job, LentBuffer, reserve};

/// Reading across a gap of this size costs less than one more request (`busy-xfs`).
const SMALL_GAP: u64 = 128 << 10;

/// One worker's buffers.
pub(super) struct WindowReader<'a> {
    job: &'a Job<'a>,
    pub buffer: LentBuffer<'a>,
    /// For reads that cannot go straight to their place in `buffer`.
    scratch: Option<LentBuffer<'a>>,
    /// For a second file's bytes, beside those in `buffer`.
    second: Option<LentBuffer<'a>>,
    /// Whether a read has gone to a device or a server.
    pub has_waited: bool,
}

fn shift(piece: &Piece) -> u64 {
    piece.range.source_offset.wrapping_sub(piece.start())
}

fn forward_pieces<'a>(window: &'a Window, image: &'a Image<'_>) -> impl Iterator<Item = &'a Piece> {
    window.pieces.iter().filter(|piece| image.source(piece.origin).is_some_and(Source::is_forward))
}

/// The bytes, end to end, of a window's pieces whose sources are read only forward. The job's own
/// thread reads them as it cuts the windows.
pub(super) fn read_forward(
    window: &Window,
    image: &Image<'_>,
    control: &Control<'_>,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let length = forward_pieces(window, image).map(|piece| piece.range.length as usize).sum();
    reserve(&mut bytes, length).during(Op::Read, image.first().name())?;
    for piece in forward_pieces(window, image) {
        let start = bytes.len();
        bytes.resize(start + piece.range.length as usize, 0);
        image.read(control, (piece.origin, Route::Plain), piece.source(), &mut bytes[start..])?;
    }
    Ok(bytes)
}

impl<'a> WindowReader<'a> {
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

    /// Puts each piece in its place, given what `read_forward` gave. What lies between the pieces
    /// is left undefined.
    pub(super) fn fill(
        &mut self,
        window: &Window,
        image: &Image<'_>,
        mut forward: &[u8],
    ) -> Result<()> {
        let mut pieces = window.pieces.clone();
        pieces.sort_by_key(|piece| piece.origin);
        for (number, group) in pieces.chunk_by(|a, b| a.origin == b.origin).enumerate() {
            match image.source(group[0].origin) {
                Some(source) if source.is_forward() => {}
                Some(source) => self.read_group(window, (image, source), group, number == 0)?,
                None => group.iter().for_each(|piece| self.place(window, piece).fill(0)),
            }
        }
        for piece in forward_pieces(window, image) {
            let own;
            (own, forward) = forward.split_at(piece.range.length as usize);
            self.place(window, piece).copy_from_slice(own);
        }
        Ok(())
    }

    fn place(&mut self, window: &Window, piece: &Piece) -> &mut [u8] {
        &mut self.buffer.bytes()[window.place(piece.start(), piece.end())]
    }

    /// As `fill`, into a second buffer. Gives both.
    pub(super) fn fill_second(&mut self, window: &Window, image: &Image<'_>) -> Result<[&[u8]; 2]> {
        let second = self.second.take().map_or_else(|| self.job.buffers.lend(), Ok);
        let first =
            std::mem::replace(&mut self.buffer, second.during(Op::Read, image.first().name())?);
        let outcome = self.fill(window, image, &[]);
        let second = self.second.insert(std::mem::replace(&mut self.buffer, first));
        outcome.map(|()| [&*self.buffer.bytes(), &*second.bytes()])
    }

    /// Reads pieces of one source. Only the first source may spill over the gaps between its pieces.
    fn read_group(
        &mut self,
        window: &Window,
        (image, source): (&Image<'_>, &dyn Source),
        pieces: &[Piece],
        may_spill: bool,
    ) -> Result<()> {
        let (control, origin) = (&self.job.control, pieces[0].origin);
        let route = source.route(control.cache, pieces);
        self.has_waited |= route != Route::Plain || source.is_remote() || source.file().is_none();
        // The gaps in a merge's base hold data. Those in a sparse file would fill the cache with zeros.
        let is_under_diffs = origin == Origin::Base && !image.diffs.is_empty();
        let joins = route == Route::Direct || is_under_diffs && source.file().is_some();
        let is_near = |a: &Piece, b: &Piece| {
            a.range.source_end() == b.range.source_offset
                || joins && shift(a) == shift(b) && b.start() - a.end() <= SMALL_GAP
        };
        if let Some(file) = source.file().filter(|_| route == Route::FetchAndDrop) {
            file.fetch(pieces.chunk_by(is_near).map(Piece::reach));
        }
        for span in pieces.chunk_by(is_near) {
            control.counts.base_reads.add(is_under_diffs.into());
            let (first, last, part) = (span[0], span[span.len() - 1], Piece::reach(span));
            let is_aligned = (part.offset | part.length | first.start()).is_multiple_of(PAGE);
            let lands_as_it_lies = span.iter().all(|piece| shift(piece) == shift(&first))
                && (may_spill || span.len() == 1);
            if lands_as_it_lies && (is_aligned || route != Route::Direct) {
                let place = &mut self.buffer.bytes()[window.place(first.start(), last.end())];
                image.read(control, (origin, route), part, place)?;
            } else {
                self.read_scattered(window, (image, route), part, span)?;
            }
        }
        Ok(())
    }

    /// Reads a stretch of one source in one go, and copies its pieces to their places.
    fn read_scattered(
        &mut self,
        window: &Window,
        (image, route): (&Image<'_>, Route),
        part: Extent,
        span: &[Piece],
    ) -> Result<()> {
        let (control, origin) = (&self.job.control, span[0].origin);
        self.scratch = self.scratch.take().or_else(|| self.job.buffers.lend().ok());
        let Some(scratch) = self.scratch.as_mut().map(LentBuffer::bytes) else {
            return span.iter().try_for_each(|piece| {
                image.read(
                    control,
                    (origin, Route::Plain),
                    piece.source(),
                    self.place(window, piece),
                )
            });
        };
        let part = Extent::between(part.offset / PAGE * PAGE, part.end());
        let scratch = &mut scratch[..part.length.next_multiple_of(PAGE) as usize];
        image.read(control, (origin, route), part, scratch)?;
        for piece in span {
            let from = (piece.range.source_offset - part.offset) as usize;
            self.buffer.bytes()[window.place(piece.start(), piece.end())]
                .copy_from_slice(&scratch[from..][..piece.range.length as usize]);
        }
        Ok(())
    }
}
