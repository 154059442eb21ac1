//! Reading, writing, seeking and copying, rightly or wrongly.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::time::{Duration, Instant};

use rustix::fs::{FallocateFlags, SeekFrom};

use super::Server;
use super::behaviour::{Feature, LateError, Offload, Seek, Sizing, Writes};

const MIB: u64 = 1 << 20;

/// A copy that ends with this much hole on either side of it has ended inside a long hole.
const LONG_HOLE: u64 = 4 * MIB;

pub(super) fn fail<T>(errno: i32) -> io::Result<T> {
    Err(io::Error::from_raw_os_error(errno))
}

fn seek(file: &File, offset: u64, for_data: bool) -> io::Result<u64> {
    let from = if for_data { SeekFrom::Data(offset) } else { SeekFrom::Hole(offset) };
    Ok(rustix::fs::seek(file, from)?)
}

/// The first run at or after `offset`, or an empty one at the largest offset.
fn next_run(file: &File, offset: u64) -> io::Result<(u64, u64)> {
    match seek(file, offset, true) {
        Ok(start) => Ok((start, seek(file, start, false)?)),
        Err(error) if error.raw_os_error() == Some(libc::ENXIO) => Ok((u64::MAX, u64::MAX)),
        Err(error) => Err(error),
    }
}

impl Server {
    /// Receives a request that may be interrupted, and returns its number.
    fn begin(&self, name: &'static str) -> io::Result<u64> {
        let number = self.receive(name);
        match self.behaviour.interrupt_every {
            Some(every) if number.is_multiple_of(every) => fail(libc::EINTR),
            _ => Ok(number),
        }
    }

    /// Receives a read or a write, and returns how much of it to serve.
    fn begin_transfer(&self, name: &'static str, length: usize, flags: i32) -> io::Result<usize> {
        self.begin(name)?;
        if flags & libc::O_DIRECT != 0 {
            self.behaviour.require(Feature::DirectTransfer, libc::EINVAL)?;
        }
        let length = self.shorten(length as u64);
        self.pace(Instant::now(), length);
        Ok(length as usize)
    }

    fn shorten(&self, length: u64) -> u64 {
        length.min(self.behaviour.short.unwrap_or(u64::MAX))
    }

    /// Waits until `bytes` could have been moved since `start`.
    fn pace(&self, start: Instant, bytes: u64) {
        let seconds = bytes as f64 / MIB as f64 / self.behaviour.mib_per_second as f64;
        std::thread::sleep(Duration::from_secs_f64(seconds).saturating_sub(start.elapsed()));
    }

    pub(super) fn resize(&self, file: &File, length: u64) -> io::Result<()> {
        let grows = length > file.metadata()?.len();
        match self.behaviour.sizing {
            Sizing::Refused if grows => fail(libc::EPERM),
            Sizing::Ignored if grows => Ok(()),
            _ => file.set_len(length),
        }
    }

    fn store(&self, file: &File, data: &[u8], offset: u64) -> io::Result<()> {
        let is_allowed = match self.behaviour.writes {
            Writes::Anywhere => true,
            Writes::WithoutGaps => offset == 0 || next_run(file, offset - 1)?.0 < offset,
            Writes::AtEnd => offset == file.metadata()?.len(),
        };
        if !is_allowed {
            return fail(libc::EOPNOTSUPP);
        }
        let stored = self.add("bytes_stored", data.len() as u64);
        if self.behaviour.capacity.is_some_and(|capacity| stored > capacity) {
            return fail(libc::ENOSPC);
        }
        match self.behaviour.lose_writes_until {
            None => file.write_all_at(data, offset),
            Some(_) => file.set_len(file.metadata()?.len().max(offset + data.len() as u64)),
        }
    }

    /// Owns up to lost writes, if this is the request at which to do so.
    pub(super) fn confess(&self, file: &File, request: LateError) -> io::Result<()> {
        let writable = rustix::fs::fcntl_getfl(file)?.contains(rustix::fs::OFlags::RDWR);
        if writable && self.behaviour.lose_writes_until == Some(request) {
            return fail(self.behaviour.errno);
        }
        Ok(())
    }

    pub(super) fn read_at(
        &self,
        file: &File,
        offset: u64,
        length: usize,
        flags: i32,
    ) -> io::Result<Vec<u8>> {
        let mut data = vec![0; self.begin_transfer("read", length, flags)?];
        let count = file.read_at(&mut data, offset)?;
        data.truncate(count);
        self.add("bytes_read", count as u64);
        Ok(data)
    }

    pub(super) fn write_at(
        &self,
        file: &File,
        offset: u64,
        data: &[u8],
        flags: i32,
    ) -> io::Result<u32> {
        let length = self.begin_transfer("write", data.len(), flags)?;
        self.store(file, &data[..length], offset)?;
        Ok(length as u32)
    }

    pub(super) fn seek_from(&self, file: &File, offset: u64, for_data: bool) -> io::Result<u64> {
        let honest = self.begin("lseek")? <= self.behaviour.honest_seeks;
        let size = file.metadata()?.len();
        match if honest { Seek::Honest } else { self.behaviour.seek } {
            Seek::Honest => seek(file, offset, for_data),
            Seek::Unsupported => fail(libc::ENOSYS),
            Seek::AllData | Seek::AllHoles if offset >= size => fail(libc::ENXIO),
            Seek::AllData => Ok(if for_data { offset } else { size }),
            Seek::AllHoles if for_data => fail(libc::ENXIO),
            Seek::AllHoles | Seek::Echo => Ok(offset),
            Seek::Size => Ok(size),
            Seek::Backwards => Ok(offset / 2),
            Seek::PastEnd => Ok(size.max(offset) + MIB),
            Seek::Swapped => seek(file, offset, !for_data),
            Seek::Fail => fail(self.behaviour.errno),
            Seek::HideMiddle => match next_run(file, offset)? {
                (start, end) if start > size / 2 || end < next_run(file, size / 2)?.1 => {
                    seek(file, offset, for_data)
                }
                (_, end) if for_data => seek(file, end, true),
                _ => Ok(offset),
            },
        }
    }

    pub(super) fn copy_range(
        &self,
        (source, from): (&File, u64),
        (destination, to): (&File, u64),
        length: u64,
    ) -> io::Result<u32> {
        let honest = self.begin("copy_file_range")? <= self.behaviour.honest_copies;
        let size = source.metadata()?.len();
        // The answer has 32 bits.
        let length = self.shorten(length).min(size.saturating_sub(from)).min(4095 * MIB);
        let keep_holes = match if honest { Offload::KeepHoles } else { self.behaviour.copy } {
            Offload::KeepHoles => true,
            Offload::FillHoles => false,
            Offload::Unsupported => return fail(libc::ENOSYS),
            Offload::Zero => return Ok(0),
            Offload::Fail => return fail(self.behaviour.errno),
            Offload::Scribble => {
                destination.write_all_at(&vec![0xbd; length.min(MIB) as usize], to)?;
                return fail(self.behaviour.errno);
            }
        };

        let (started, end) = (Instant::now(), from + length);
        if keep_holes && next_run(destination, to)?.0 < to + length {
            let punch = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
            rustix::fs::fallocate(destination, punch, to, length)?;
        }
        if destination.metadata()?.len() < to + length {
            destination.set_len(to + length)?;
        }
        let mut buffer = vec![0; length.min(MIB) as usize];
        let (mut at, mut moved) = (from, 0);
        while at < end {
            let (start, stop) = if keep_holes { next_run(source, at)? } else { (at, end) };
            let stop = stop.min(end);
            for offset in (start..stop).step_by(MIB as usize) {
                let piece = &mut buffer[..(stop - offset).min(MIB) as usize];
                source.read_exact_at(piece, offset)?;
                self.store(destination, piece, to + (offset - from))?;
                moved += piece.len() as u64;
            }
            at = stop;
        }
        self.pace(started, moved);

        self.keep_largest("largest_copy_bytes", moved);
        let around = (end.saturating_sub(LONG_HOLE), end + LONG_HOLE);
        if around.1 <= size && next_run(source, around.0)?.0 >= around.1 {
            self.add("copies_ended_in_long_hole", 1);
        }
        Ok(length as u32)
    }
}
