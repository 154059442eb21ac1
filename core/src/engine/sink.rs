//! The consumer that makes a file: it writes data, and leaves or makes holes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, Once};

use super::consumer::{Consumer, Filled};
use super::in_order::InOrder;
use super::punch::punch;
use super::server_copy::ServerCopy;
use super::sleeping_lock::SleepingLock;
use super::stretch::{Stretch, split_zero_pages};
use super::writer::Writer;
use crate::control::{Counter, FileCounts, lock};
use crate::error::{Context, Op, Result};
use crate::file::{File, is_guest_length};
use crate::plan::{FIRST, Origin, Window};
use crate::sys;
use crate::values::Extent;
use crate::workers::{Job, Load, copy_of};

/// From here on, one `fallocate` costs less than ext4's reserving of each block as it is written.
const WORTH_ALLOCATING: u64 = 256 << 10;

/// With more than this in a window, each write is short.
const FEW_WRITES: usize = 8;

pub(crate) struct Sink<'a> {
    pub(super) job: &'a Job<'a>,
    pub file: &'a File<'a>,
    pub counts: &'a FileCounts<'a>,
    pub(super) writer: Writer<'a>,
    /// It was all hole at the start, so a hole needs no work.
    pub(super) is_blank: bool,
    /// Present while the server copies the first input's pieces, which are then not read.
    pub(super) server: Option<ServerCopy<'a>>,
    /// Present if the mount may need the writes in order.
    in_order: Option<Mutex<InOrder>>,
    /// The length that a blank file was last meant to have.
    length: Counter,
    /// No punch has failed yet.
    can_punch: AtomicBool,
    /// Where the last range that was allocated ahead of its writes ends.
    allocated_to: Counter,
    /// Each long write is allocated first, unless that is done already.
    pub(super) allocates_writes: bool,
    /// Present if the file is to be marked as an image before its first hole is made.
    pub marking: Option<Once>,
    /// Held for all the writes of one window, where sleeping beats waiting in the kernel.
    writing: SleepingLock,
}

/// A window that waits to be written in order.
pub(crate) struct Unwritten {
    bytes: Vec<u8>,
    /// The offset in the file of the first byte.
    origin: u64,
    stretches: Vec<Stretch>,
}

impl<'a> Sink<'a> {
    /// For a file that keeps the bytes which are not written.
    pub(crate) fn over(
        job: &'a Job<'a>,
        file: &'a File<'a>,
        counts: &'a FileCounts<'a>,
        durable: bool,
    ) -> Self {
        Self {
            job,
            file,
            counts,
            writer: Writer::new(job, file, durable),
            is_blank: false,
            server: None,
            in_order: None,
            length: Counter::default(),
            can_punch: true.into(),
            allocated_to: Counter::default(),
            allocates_writes: true,
            marking: None,
            writing: SleepingLock::default(),
        }
    }

    /// Makes a file all hole, and of this length. Sized first, it traps no spare blocks of XFS.
    pub(crate) fn blank(
        job: &'a Job<'a>,
        file: &'a File<'a>,
        counts: &'a FileCounts<'a>,
        (length, durable): (u64, bool),
    ) -> Result<Self> {
        let in_order = file.capabilities.may_need_writes_in_order.then(Mutex::default);
        let sink = Self { is_blank: true, in_order, ..Self::over(job, file, counts, durable) };
        let (old_length, block) = (file.status.length, file.capabilities.block_size);
        let old = Extent::new(0, old_length.next_multiple_of(block));
        // Cutting it to nothing would fault any mapping of it, make ext4 flush it when it is
        // closed, and be one long call.
        if old.length > 0 {
            let is_punched = punch(&job.control, file, old)?;
            file.resize(if is_punched { length } else { 0 })?;
            // When a file that ends inside a block grows, btrfs stores that block, even a hole.
            if is_punched && old_length < old.length.min(length) {
                punch(&job.control, file, Extent::new(old.length - block, block))?;
            }
        }
        if length > 0 {
            sink.set_length(length)?;
        }
        Ok(sink)
    }

    /// Says about how much data is coming, which may decide how it is written.
    pub(crate) fn expecting(mut self, bytes: u64) -> Self {
        self.writer.expect_bytes(bytes.min(self.length.get()));
        self
    }

    /// Sizes a blank file.
    pub(crate) fn set_length(&self, length: u64) -> Result<()> {
        self.length.set(length);
        match &self.in_order {
            Some(in_order) => lock(in_order).set_length(&self.writer, length),
            None => self.file.resize(length),
        }
    }

    /// Whether the mount has been seen to take nothing but writes at the file's end.
    pub(super) fn only_appends(&self) -> bool {
        self.in_order.as_ref().is_some_and(|it| lock(it).only_appends)
    }

    /// Gets ready to be written again from its start, and without the server.
    ///
    /// A blank file is emptied if a failed call of the server may have written anything into a
    /// hole, or if the mount may refuse to write over what it has.
    pub(super) fn begin_again(&mut self) -> Result<()> {
        let has_server_failed = self.server.take().is_some_and(|server| server.has_failed());
        if self.is_blank && (has_server_failed || self.in_order.is_some()) {
            let length = self.length.get();
            self.set_length(0).and_then(|()| self.set_length(length))?;
        }
        Ok(())
    }

    /// Gets ready for data that is certain to fill a range, where that makes writing it faster.
    pub(super) fn expect(&self, extent: Extent) {
        if self.allocate(extent) {
            self.allocated_to.raise_to(extent.end());
        }
    }

    /// Says whether that was worth a try. If it fails, the write says why.
    fn allocate(&self, extent: Extent) -> bool {
        let pays = self.is_blank
            && self.file.capabilities.gains_by_allocating
            && !self.writer.wants_direct;
        let allocate = || sys::allocate(self.file.fd(), extent.offset, extent.length);
        (pays && extent.length >= WORTH_ALLOCATING).then(allocate).is_some()
    }

    /// To be called before a hole is made in a file that is not blank.
    pub(super) fn expect_hole(&self) {
        self.marking.iter().for_each(|once| once.call_once(|| _ = self.file.mark()));
    }

    /// Makes a range a hole. Gives `false` if it cannot, and zeros must be written.
    pub(crate) fn clear(&self, extent: Extent) -> Result<bool> {
        if self.is_blank || extent.length == 0 {
            return Ok(true);
        } else if !self.can_punch.load(Ordering::Relaxed) {
            return Ok(false);
        }
        self.expect_hole();
        let is_punched = self.writer.alone(|| punch(&self.job.control, self.file, extent))?;
        self.can_punch.store(is_punched, Ordering::Relaxed);
        Ok(is_punched)
    }

    /// Writes stretches from a buffer that starts at `origin`. Gives the bytes that were dirtied.
    pub(super) fn put(&self, buffer: &[u8], origin: u64, stretches: &[Stretch]) -> Result<u64> {
        let mut dirtied = 0;
        for &Stretch { extent, is_hole } in stretches {
            if is_hole && self.clear(extent)? {
                self.counts.zeros.add(extent.length);
                continue;
            }
            if self.allocates_writes && extent.end() > self.allocated_to.get() {
                self.allocate(extent);
            }
            let bytes = &buffer[(extent.offset - origin) as usize..][..extent.length as usize];
            dirtied += match &self.in_order {
                Some(in_order) => lock(in_order).write(&self.writer, bytes, extent.offset),
                None => self.writer.write(bytes, extent.offset),
            }?;
            self.job.control.counts.writes.add(1);
        }
        Ok(dirtied)
    }

    /// As `put`, for a window of a transfer.
    ///
    /// Cached writes wait for the file's lock, and the kernel spins while it waits. That hands over
    /// soonest, but it slows a holder that makes many short writes, and it takes time from workers
    /// that have no processor of their own.
    fn put_window(&self, buffer: &[u8], origin: u64, stretches: &[Stretch]) -> Result<()> {
        let (Some(first), Some(last)) = (stretches.first(), stretches.last()) else {
            return Ok(());
        };
        let is_cached = !self.writer.wants_direct && self.file.capabilities.has_trusted_seeks;
        let sleeps = is_cached && (stretches.len() > FEW_WRITES || self.job.workers.is_crowded());
        let guard = sleeps.then(|| self.writing.enter(&self.job.control)).transpose()?;
        let dirtied = self.put(buffer, origin, stretches)?;
        drop(guard);
        self.writer.dirtied(Extent::between(first.extent.offset, last.extent.end()), dirtied)
    }

    /// Writes bytes that no transfer has read. They must come in order.
    pub(crate) fn put_bytes(&self, bytes: &[u8], offset: u64, skips_zeros: bool) -> Result<()> {
        let mut stretches = Vec::new();
        split_zero_pages(&mut stretches, bytes, offset, skips_zeros);
        self.put_window(bytes, offset, &stretches)
    }

    /// To be called with what `take` has left of each window, in order.
    pub(crate) fn put_in_order(&self, rest: Option<Unwritten>) -> Result<()> {
        rest.map_or(Ok(()), |it| self.put_window(&it.bytes, it.origin, &it.stretches))
    }

    /// As `finish`, for a new file that is out of sight and whose zeros were skipped.
    pub(crate) fn finish_image(self) -> Result<()> {
        let (file, counts, length) = (self.file, self.counts, self.length.get());
        self.finish()?;
        if counts.unwritten() > 0 && is_guest_length(length) {
            file.mark();
        }
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<()> {
        if let Some(in_order) = &self.in_order {
            lock(in_order).fill_up_to(&self.writer, self.length.get())?;
        }
        let (FileCounts { holes, zeros, .. }, file) = (self.counts, self.file);
        // Some filesystems, such as vfat, have no holes, and fill whatever is skipped.
        let is_filled = || file.status_now().is_ok_and(|it| it.allocated >= it.length);
        let may_be_filled = self.counts.unwritten() > 0 && !file.capabilities.has_true_sizes;
        if may_be_filled && (self.only_appends() || is_filled()) {
            holes.set(0);
            zeros.set(0);
        }
        self.writer.finish()
    }
}

impl Consumer for Sink<'_> {
    type Rest = Option<Unwritten>;

    fn load(&self) -> Load {
        if self.writer.waits() { Load::Waiting } else { Load::OneFile }
    }

    fn has_large_rests(&self) -> bool {
        self.in_order.is_some()
    }

    fn take_unread(&self, window: &mut Window) -> Result<()> {
        let Some(server) = &self.server else { return Ok(()) };
        let mut pieces = window.pieces.extract_if(.., |piece| piece.origin == FIRST);
        pieces.try_for_each(|piece| server.copy_short(piece.range))
    }

    fn take(&self, filled: &mut Filled<'_, '_>) -> Result<Self::Rest> {
        let (window, inputs, mut stretches) = (filled.window, filled.inputs, Vec::new());
        for piece in window.pieces.iter().filter(|piece| !piece.is_stored) {
            let skips_zeros = matches!(piece.origin, Origin::Input(it) if inputs[it].skips_zeros);
            split_zero_pages(&mut stretches, filled.bytes_of(piece), piece.start(), skips_zeros);
        }
        match (&self.in_order, window.pieces.first().zip(window.pieces.last())) {
            (Some(_), Some((first, last))) => {
                let bytes = copy_of(&filled.bytes()[window.place(first.start(), last.end())]);
                let bytes = bytes.during(Op::Write, self.file.name)?;
                Ok(Some(Unwritten { bytes, origin: first.start(), stretches }))
            }
            _ => self.put_window(filled.bytes(), window.origin, &stretches).map(|()| None),
        }
    }
}
