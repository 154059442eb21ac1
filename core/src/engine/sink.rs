//! Makes a file through its destination: writes the data, and leaves or makes the holes.

use std::sync::Once;

use super::consumer::{Consumer, Filled};
use super::server_copy::ServerCopy;
use super::stretch::{Stretch, split_zero_pages};
use crate::control::{Counter, FileCounts};
use crate::destination::{Destination, Order, Output, Start};
use crate::error::{Context, Name, Op, Result};
use crate::file::{File, is_guest_length};
use crate::plan::{Origin, Window};
use crate::values::Extent;
use crate::workers::{Job, Load, copy_of};

pub(crate) struct Sink<'a> {
    pub(super) job: &'a Job<'a>,
    name: Name<'a>,
    pub(super) file: Option<&'a File<'a>>,
    pub(super) counts: &'a FileCounts<'a>,
    pub(super) destination: Box<dyn Destination + 'a>,
    /// It was all hole at the start.
    pub(super) is_blank: bool,
    /// The length that a blank file was last given.
    pub(super) length: Counter,
    /// Where the last stretch that was allocated ahead of its writes ends.
    allocated_to: Counter,
    /// Present if the file is to be marked as an image before its first hole is made.
    marking: Option<Once>,
}

impl<'a> Sink<'a> {
    pub(crate) fn new(
        job: &'a Job<'a>,
        output: &'a dyn Output,
        counts: &'a FileCounts<'a>,
        start: Start,
    ) -> Result<Self> {
        let sink = Self {
            job,
            name: output.name(),
            file: output.file(),
            counts,
            destination: output.start(job, start)?,
            is_blank: matches!(start, Start::Blank { .. }),
            length: Counter::default(),
            allocated_to: Counter::default(),
            marking: None,
        };
        // XFS allocates extra blocks past the end of a growing file, and they would stay inside its
        // holes. So set the length first.
        if let Start::Blank { length: length @ 1.., .. } = start {
            sink.set_length(length)?;
        }
        Ok(sink)
    }

    /// With `true`, the file is marked as an image before its first hole is made.
    pub(crate) fn marking_holes(self, marks: bool) -> Self {
        Self { marking: marks.then(Once::new), ..self }
    }

    /// Whether a hole that is made now would have it marked.
    pub(super) fn awaits_hole(&self) -> bool {
        self.marking.as_ref().is_some_and(|once| !once.is_completed())
    }

    /// To be called before a hole is made in a file that is not blank.
    pub(super) fn expect_hole(&self) {
        self.marking.iter().for_each(|once| once.call_once(|| _ = self.file.map(File::mark)));
    }

    /// Sizes a blank file.
    pub(crate) fn set_length(&self, length: u64) -> Result<()> {
        self.length.set(length);
        self.destination.set_length(length)
    }

    /// Makes a blank file blank again.
    pub(super) fn empty(&self) -> Result<()> {
        let length = self.length.get();
        self.set_length(0).and_then(|()| self.set_length(length))
    }

    /// Gets ready for data that is certain to fill a stretch, ahead of its writes.
    pub(super) fn expect(&self, extent: Extent) {
        if self.destination.allocate(extent) {
            self.allocated_to.raise_to(extent.end());
        }
    }

    /// Makes a stretch a hole. Gives `false` if it cannot, and zeros must be written.
    pub(super) fn clear(&self, extent: Extent) -> Result<bool> {
        if extent.length == 0 {
            return Ok(true);
        }
        self.expect_hole();
        self.destination.zero(extent)
    }

    /// Writes stretches from a buffer that starts at `origin`.
    pub(super) fn put(
        &self,
        (buffer, origin): (&[u8], u64),
        stretches: &[Stretch],
        may_allocate: bool,
    ) -> Result<()> {
        let mut parts = Vec::with_capacity(stretches.len());
        for &Stretch { extent, is_hole } in stretches {
            if is_hole && self.clear(extent)? {
                self.counts.zeros.add(extent.length);
                continue;
            } else if may_allocate && extent.end() > self.allocated_to.get() {
                self.destination.allocate(extent);
            }
            let start = (extent.offset - origin) as usize;
            parts.push((extent.offset, &buffer[start..][..extent.length as usize]));
        }
        self.destination.write_at(&parts)?;
        self.job.control.counts.writes.add(parts.len() as u64);
        Ok(())
    }

    /// Writes bytes as they are, zeros too. They must come in order.
    pub(crate) fn put_bytes(&self, bytes: &[u8], offset: u64) -> Result<()> {
        let extent = Extent::new(offset, bytes.len() as u64);
        self.put((bytes, offset), &[Stretch { extent, is_hole: false }], true)
    }

    /// As `finish`, for a new file that is out of sight, and whose holes the job has chosen.
    pub(crate) fn finish_image(self, length: u64) -> Result<()> {
        let (file, counts) = (self.file, self.counts);
        self.finish()?;
        file.filter(|_| counts.unwritten() > 0 && is_guest_length(length)).map(File::mark);
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<()> {
        self.destination.finish()?;
        // Some filesystems, such as vfat, have no holes, and fill whatever is skipped.
        let is_filled = |file: &File<'_>| {
            let has_all_blocks = || file.status_now().is_ok_and(|it| it.allocated >= it.length);
            !file.capabilities.has_true_sizes
                && (self.destination.order() == Order::OnlyAppends || has_all_blocks())
        };
        if self.counts.unwritten() > 0 && self.file.is_some_and(is_filled) {
            self.counts.holes.set(0);
            self.counts.zeros.set(0);
        }
        Ok(())
    }
}

/// The consumer that gives its windows to a sink.
pub(super) struct Writing<'a> {
    pub sink: &'a Sink<'a>,
    /// Present if the server copies the base's pieces, which are then not read.
    pub server: Option<&'a ServerCopy<'a>>,
    /// The base's pages of zeros become holes.
    pub skips_zeros: bool,
    /// Each long write is allocated first, unless that is done already.
    pub may_allocate: bool,
}

/// A window that waits to be written in order.
pub(super) struct Unwritten {
    bytes: Vec<u8>,
    /// The offset in the file of the first byte.
    origin: u64,
    stretches: Vec<Stretch>,
}

impl Writing<'_> {
    /// To be called with what `take` has left of each window, in order.
    pub(super) fn put_in_order(&self, rest: Option<Unwritten>) -> Result<()> {
        let put = |it: Unwritten| self.sink.put((&it.bytes, it.origin), &it.stretches, false);
        rest.map_or(Ok(()), put)
    }
}

impl Consumer for Writing<'_> {
    type Rest = Option<Unwritten>;

    fn load(&self) -> Load {
        self.sink.destination.load()
    }

    fn has_large_rests(&self) -> bool {
        self.sink.destination.order() != Order::Any
    }

    fn take_unread(&self, window: &mut Window) -> Result<()> {
        let Some(server) = self.server else { return Ok(()) };
        let mut pieces = window.pieces.extract_if(.., |piece| piece.origin == Origin::Base);
        pieces.try_for_each(|piece| server.copy_short(piece.range))
    }

    fn take(&self, filled: &mut Filled<'_, '_>) -> Result<Self::Rest> {
        let (window, mut stretches) = (filled.window, Vec::new());
        for piece in window.pieces.iter().filter(|piece| !piece.is_stored) {
            let skips_zeros = self.skips_zeros && piece.origin == Origin::Base;
            split_zero_pages(&mut stretches, filled.bytes_of(piece), piece.start(), skips_zeros);
        }
        match window.pieces.first().zip(window.pieces.last()) {
            Some((first, last)) if self.has_large_rests() => {
                let bytes = copy_of(&filled.bytes()[window.place(first.start(), last.end())]);
                let bytes = bytes.during(Op::Write, self.sink.name)?;
                Ok(Some(Unwritten { bytes, origin: first.start(), stretches }))
            }
            _ => {
                let buffer = (&*filled.bytes(), window.origin);
                self.sink.put(buffer, &stretches, self.may_allocate).map(|()| None)
            }
        }
    }
}
