//! A block device as an output. It is written where it stands, and has old bytes where the holes go.
//!
//! The holes are made last, from a list of what was written. A thin volume may show old bytes in the
//! rest of a block that a write has just allocated, so only then is it known what must be zeroed.

use std::path::Path;
use std::sync::Mutex;

use super::writer::FileWriter;
use super::{Destination, NewFile, Output, Start, is_durable};
use crate::control::{Control, lock};
use crate::error::{Context, Error, ErrorKind, Name, Op, Result};
use crate::file::{File, Root};
use crate::range_list::try_push;
use crate::source::{Route, Source};
use crate::sys::{self, Advice, Errno, Identity, OFlags};
use crate::values::{Extent, PAGE, Phase};
use crate::workers::{Job, Load, WINDOW};

/// A disk that zeroes by writing takes this much in a second or two, between checkpoints.
const ZEROING_STEP: u64 = 256 << 20;

pub(super) struct Device<'a> {
    file: File<'a>,
    is_durable: bool,
}

impl<'a> Device<'a> {
    /// `None` unless the path leads to a block device.
    pub(super) fn open(
        path: &'a Path,
        new: &NewFile<'_, '_>,
        control: &Control<'_>,
    ) -> Result<Option<Self>> {
        let (root, name) = (Root::destination(control), Name::Path(path));
        let Some(status) = root.status(path).ok().filter(|it| it.is_block_device()) else {
            return Ok(None);
        };
        let refuse = |kind, cause| name.refused(Op::Open, kind, cause);
        let own = Identity::of_device(status.node);
        let under = sys::holders_of_bytes(own);
        if new
            .inputs
            .iter()
            .any(|it| under.contains(it) || sys::holders_of_bytes(*it).contains(&own))
        {
            return Err(refuse(
                ErrorKind::SameFile,
                "it is one of the job's inputs, or shares its bytes with one",
            ));
        } else if !new.overwrite {
            return Err(refuse(ErrorKind::Exists, "it is a block device")
                .advising("; set `overwrite` to write over what it holds"));
        } else if new.keep.is_demanding() {
            return Err(refuse(ErrorKind::InvalidArgument, "it is a block device")
                .advising(", to which `mode` and `preserve` do not apply"));
        }
        let read_only = || {
            refuse(ErrorKind::PermissionDenied, "the device is read-only").with_errno(Errno::ROFS)
        };
        let fd =
            root.open(path, OFlags::RDWR | OFlags::EXCL, Op::Open).map_err(|error| match error
                .errno()
            {
                libc::EBUSY => refuse(
                    ErrorKind::Busy,
                    "the device is mounted, or another program or device holds it",
                ),
                libc::EROFS => read_only(),
                _ => error,
            })?;
        let file = File::of_device(fd, OFlags::RDWR, name)?;
        if file.status.node != status.node {
            return Err(refuse(ErrorKind::SourceChanged, "it was replaced while it was opened"));
        } else if sys::is_read_only_device(file.fd()).during(Op::Stat, name)? {
            return Err(read_only());
        }
        Ok(Some(Self { file, is_durable: is_durable(new.sync, true) }))
    }

    fn too_short(&self, needed: &str) -> Error {
        let cause =
            format!("the device has {} bytes, but the image has {needed}", self.file.status.length);
        self.file.name.refused(Op::Write, ErrorKind::NoSpace, cause)
    }
}

impl Output for Device<'_> {
    fn name(&self) -> Name<'_> {
        self.file.name
    }

    fn start<'a>(&'a self, job: &'a Job<'a>, start: Start) -> Result<Box<dyn Destination + 'a>> {
        let Start::Blank { length, data } = start else {
            return Err(Error::internal("a device is only written whole"));
        };
        self.require_room(length)?;
        let writer = FileWriter::new(job, &self.file, self.is_durable, data);
        Ok(Box::new(DeviceWriter { device: self, writer, state: Mutex::new((length, Vec::new())) }))
    }

    fn commit(self: Box<Self>, control: &Control<'_>) -> Result<()> {
        if self.is_durable {
            control.enter(Phase::Sync)?;
            self.file.sync()?;
        }
        control.counts.files.add(1);
        Ok(())
    }

    fn is_durable(&self) -> bool {
        self.is_durable
    }

    fn is_device(&self) -> bool {
        true
    }

    fn require_room(&self, length: u64) -> Result<()> {
        if length > self.file.status.length {
            Err(self.too_short(&length.to_string()))
        } else {
            Ok(())
        }
    }
}

struct DeviceWriter<'a> {
    device: &'a Device<'a>,
    writer: FileWriter<'a>,
    /// The image's length, and what has been written, in any order.
    state: Mutex<(u64, Vec<Extent>)>,
}

impl DeviceWriter<'_> {
    fn reach(&self, end: u64) -> Result<()> {
        self.device.require_room(end).map_err(|_| self.device.too_short("more"))
    }

    fn note_changed(&self) {
        self.writer.job.partly_written.get_or_init(|| self.device.file.name.to_string());
    }

    /// Reads a stretch, and writes zeros over the pages that have anything else. So a thin volume
    /// allocates nothing. Discarding them instead would not be certain to give zeros.
    fn write_zeros(&self, part: Extent, buffer: &mut [u8]) -> Result<()> {
        let (file, control) = (&self.device.file, &self.writer.job.control);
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
                    let place = Extent::new(at + start as u64, (end - start) as u64);
                    bytes[start..end].fill(0);
                    control.pace(place.length)?;
                    self.writer
                        .dirtied(place, self.writer.write(&bytes[start..end], place.offset)?)?;
                }
                start = end;
            }
        }
        Ok(())
    }

    /// Has the device zero the whole pages of the holes, for as long as it can. Gives what is left.
    fn punch(&self, holes: impl Iterator<Item = Extent>) -> Result<Vec<Extent>> {
        let (mut left, mut can_punch) = (Vec::new(), true);
        for hole in holes {
            let start = hole.offset.next_multiple_of(PAGE).min(hole.end());
            let (mut at, end) = (start, (hole.end() / PAGE * PAGE).max(start));
            self.writer.job.control.checkpoint()?;
            self.note_changed();
            while can_punch && at < end {
                self.writer.job.control.checkpoint()?;
                let length = ZEROING_STEP.min(end - at);
                // On a device this succeeds only if the range is certain to read as zeros.
                can_punch = sys::punch(self.device.file.fd(), at, length).is_ok();
                at += if can_punch { length } else { 0 };
            }
            let parts = [(hole.offset, start), (at, end), (end, hole.end())]
                .map(|(a, b)| Extent::between(a, b));
            parts
                .into_iter()
                .filter(|it| it.length > 0)
                .try_for_each(|it| try_push(&mut left, it))?;
        }
        Ok(left)
    }
}

impl Destination for DeviceWriter<'_> {
    fn write_at(&self, parts: &[(u64, &[u8])]) -> Result<()> {
        for &(offset, bytes) in parts {
            let place = Extent::new(offset, bytes.len() as u64);
            self.reach(place.end())?;
            self.note_changed();
            self.writer.dirtied(place, self.writer.write(bytes, offset)?)?;
            let written = &mut lock(&self.state).1;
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
        self.device.require_room(length).map(|()| lock(&self.state).0 = length)
    }

    fn load(&self) -> Load {
        Load::Waiting
    }

    fn finish(&self) -> Result<()> {
        let (file, (length, mut written)) =
            (&self.device.file, std::mem::take(&mut *lock(&self.state)));
        written.sort_unstable_by_key(|it| it.offset);
        let mut at = 0;
        let holes = written.into_iter().chain([Extent::new(length, 0)]).filter_map(|next| {
            let start = at;
            at = next.end().max(at);
            (start < next.offset).then(|| Extent::between(start, next.offset))
        });
        let left = self.punch(holes)?;
        if !left.is_empty() {
            sys::sync_data(file.fd()).during(Op::Sync, file.name)?;
            sys::advise(file.fd(), 0, length, Advice::DontNeed);
            let mut buffer = self.writer.job.buffers.lend().during(Op::Read, file.name)?;
            left.into_iter().try_for_each(|part| self.write_zeros(part, buffer.bytes()))?;
        }
        self.writer.finish()
    }
}
