//! Takes the writes to a block device, which has old bytes where the holes go.
//!
//! The holes are made last, from a list of what was written. A thin volume may show old bytes in the
//! rest of a block that a write has just allocated, so only then is it known what must be zeroed.

use std::sync::Mutex;

use super::Destination;
use super::writer::FileWriter;
use crate::control::{Counter, lock};
use crate::error::{Context, ErrorKind, Op, Result};
use crate::file::File;
use crate::range_list::try_push;
use crate::source::{Route, Source};
use crate::sys::{self, Advice, Errno};
use crate::values::{Extent, PAGE};
use crate::workers::{Load, WINDOW};

/// A disk that zeroes by writing takes this much in a second or two, between checkpoints.
const ZEROING_STEP: u64 = 256 << 20;

/// Fails if the device is shorter. In the message, `qualifier` comes before the length.
pub(super) fn require_room(device: &File<'_>, length: u64, qualifier: &str) -> Result<()> {
    let room = device.status.length;
    if length > room {
        let cause = format!("the device has {room} bytes, but the image has {qualifier}{length}");
        return Err(device.name.refused(Op::Write, ErrorKind::NoSpace, cause));
    }
    Ok(())
}

pub(super) struct DeviceWriter<'a> {
    writer: FileWriter<'a>,
    /// That of the image. It may be left too low if the image ends in data.
    length: Counter,
    /// In any order.
    written: Mutex<Vec<Extent>>,
}

impl<'a> DeviceWriter<'a> {
    pub(super) fn new(writer: FileWriter<'a>) -> Self {
        Self { writer, length: Counter::default(), written: Mutex::default() }
    }

    /// A stream does not say at first how long it is.
    fn reach(&self, end: u64) -> Result<()> {
        require_room(self.writer.file, end, "at least ")
    }

    /// From here on, an error says that the device is partly written.
    fn note_changed(&self) {
        self.writer.job.partly_written.get_or_init(|| self.writer.file.name.to_string());
    }

    /// Even a write that fails may have changed a part.
    fn write(&self, bytes: &[u8], offset: u64) -> Result<()> {
        self.writer.job.control.checkpoint()?;
        self.note_changed();
        let dirtied = self.writer.write(bytes, offset)?;
        self.writer.dirtied(Extent::new(offset, bytes.len() as u64), dirtied)
    }

    /// Has the device zero the whole pages of the holes, for as long as it can. Gives what is left.
    fn punch(&self, holes: impl Iterator<Item = Extent>) -> Result<Vec<Extent>> {
        let (mut left, mut can_punch) = (Vec::new(), true);
        for hole in holes {
            let start = hole.offset.next_multiple_of(PAGE).min(hole.end());
            let (mut at, end) = (start, (hole.end() / PAGE * PAGE).max(start));
            while can_punch && at < end {
                self.writer.job.control.checkpoint()?;
                let length = ZEROING_STEP.min(end - at);
                // On a device this succeeds only if the range is certain to read as zeros.
                let outcome = sys::punch(self.writer.file.fd(), at, length);
                if !outcome.is_err_and(|errno| sys::is_missing(errno) || errno == Errno::INVAL) {
                    self.note_changed();
                }
                can_punch = outcome.is_ok();
                at += if can_punch { length } else { 0 };
            }
            let parts = [(hole.offset, start), (at, end), (end, hole.end())];
            for (start, end) in parts.into_iter().filter(|(start, end)| start < end) {
                try_push(&mut left, Extent::between(start, end))?;
            }
        }
        Ok(left)
    }

    /// Reads a stretch, and writes zeros over the pages that have anything else. So a thin volume
    /// allocates nothing. Discarding them instead would not be certain to give zeros.
    fn write_zeros(&self, part: Extent, buffer: &mut [u8]) -> Result<()> {
        let (file, control) = (self.writer.file, &self.writer.job.control);
        for at in (part.offset..part.end()).step_by(WINDOW as usize) {
            let part = Extent::new(at, WINDOW.min(part.end() - at));
            let route =
                if (at | part.length).is_multiple_of(PAGE) { Route::Direct } else { Route::Plain };
            let bytes = &mut buffer[..part.length as usize];
            if file.fill(control, route, part, bytes)? < part.length {
                return Err(file.changed("became shorter"));
            }
            let (mut start, is_zero) =
                (0, Vec::from_iter(bytes.chunks(PAGE as usize).map(sys::is_zero)));
            for pages in is_zero.chunk_by(|a, b| a == b) {
                let end = bytes.len().min(start + pages.len() * PAGE as usize);
                if !pages[0] {
                    bytes[start..end].fill(0);
                    control.pace((end - start) as u64)?;
                    self.write(&bytes[start..end], at + start as u64)?;
                }
                start = end;
            }
        }
        Ok(())
    }
}

impl Destination for DeviceWriter<'_> {
    fn write_at(&self, parts: &[(u64, &[u8])]) -> Result<()> {
        parts.last().map_or(Ok(()), |(offset, bytes)| self.reach(offset + bytes.len() as u64))?;
        for &(offset, bytes) in parts {
            self.write(bytes, offset)?;
            let (place, written) =
                (Extent::new(offset, bytes.len() as u64), &mut lock(&self.written));
            match written.last_mut().filter(|last| last.end() == offset) {
                Some(last) => last.length += place.length,
                None => try_push(written, place)?,
            }
        }
        Ok(())
    }

    fn zero(&self, extent: Extent) -> Result<bool> {
        self.reach(extent.end()).map(|()| true)
    }

    fn set_length(&self, length: u64) -> Result<()> {
        require_room(self.writer.file, length, "").map(|()| self.length.set(length))
    }

    fn load(&self) -> Load {
        Load::Waiting
    }

    fn finish(&self) -> Result<()> {
        let (file, mut written) = (self.writer.file, std::mem::take(&mut *lock(&self.written)));
        written.sort_unstable_by_key(|it| it.offset);
        let (mut at, end) = (0, Extent::new(self.length.get(), 0));
        let holes = written.into_iter().chain([end]).filter_map(|next| {
            let start = at;
            at = next.end().max(at);
            (start < next.offset).then(|| Extent::between(start, next.offset))
        });
        let left = self.punch(holes)?;
        if !left.is_empty() {
            // Only the device itself knows what the writes have left around them.
            sys::sync_data(file.fd()).during(Op::Sync, file.name)?;
            sys::advise(file.fd(), 0, 0, Advice::DontNeed);
            let mut buffer = self.writer.job.buffers.lend().during(Op::Read, file.name)?;
            left.into_iter().try_for_each(|part| self.write_zeros(part, buffer.bytes()))?;
        }
        self.writer.finish()
    }
}
