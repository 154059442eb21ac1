//! Writes to a caller's descriptor or stream.

use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use crate::control::{Control, POLL_INTERVAL};
use crate::error::{Context, Name, Op, Result};
use crate::file::Capabilities;
use crate::sys::{self, Advice, Errno, OFlags, SeekFrom};
use crate::values::{Cache, EntryKind, PAGE};

/// With `cache=bypass`, the most of a file that waits in the page cache.
const MOST_CACHED: u64 = 64 << 20;

/// How a pipe is written without waiting. Each is tried once the one before it has been refused.
enum Way {
    /// With a flag for each write, which a named pipe does not take.
    Flag,
    /// Through a second description, which does not block.
    Twin(OwnedFd),
    /// A page at a time. A pipe that is ready has room for that much.
    Pages,
}

enum End<'a> {
    /// A file or a device, which does not wait for a reader.
    File(BorrowedFd<'a>, Capabilities),
    /// A pipe or a socket.
    Pipe(BorrowedFd<'a>, Way),
    Stream(&'a mut dyn Write),
}

pub(crate) struct Outgoing<'a> {
    control: &'a Control<'a>,
    name: Name<'a>,
    end: End<'a>,
}

impl<'a> Outgoing<'a> {
    pub(crate) fn to_stream(
        stream: &'a mut dyn Write,
        name: Name<'a>,
        control: &'a Control<'a>,
    ) -> Self {
        Self { control, name, end: End::Stream(stream) }
    }

    pub(crate) fn to_descriptor(
        fd: BorrowedFd<'a>,
        name: Name<'a>,
        control: &'a Control<'a>,
    ) -> Result<Self> {
        if sys::flags(fd).during(Op::Write, name)? & OFlags::ACCMODE == OFlags::RDONLY {
            return Err(name.failed(Op::Write, Errno::BADF));
        }
        let end = match sys::status(fd).during(Op::Stat, name)?.kind {
            Some(EntryKind::Fifo | EntryKind::Socket) => {
                sys::widen_pipe(fd);
                End::Pipe(fd, Way::Flag)
            }
            _ => End::File(fd, Capabilities::of(fd)),
        };
        Ok(Self { control, name, end })
    }

    pub(crate) fn write(&mut self, mut bytes: &[u8]) -> Result<()> {
        let (control, name) = (self.control, self.name);
        while !bytes.is_empty() {
            control.checkpoint()?;
            let count = match &mut self.end {
                End::File(fd, capabilities) => {
                    Some(sys::write(*fd, capabilities.one_write(bytes)).during(Op::Write, name)?)
                }
                End::Pipe(fd, way) => write_if_ready(*fd, bytes, way).during(Op::Write, name)?,
                End::Stream(stream) => match control.call_back(|| stream.write(bytes)) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => None,
                    count => Some(count.map_err(|error| name.stream_failed(Op::Write, error))?),
                },
            };
            if count == Some(0) {
                return Err(name.stream_failed(Op::Write, io::ErrorKind::WriteZero.into()));
            }
            let count = count.unwrap_or(0).min(bytes.len());
            let written = control.counts.written.add(count as u64);
            if written / MOST_CACHED > (written - count as u64) / MOST_CACHED {
                self.drop_pages()?;
            }
            bytes = &bytes[count..];
        }
        Ok(())
    }

    /// With `cache=bypass`, writes out what a file has been given, and drops it from the cache.
    fn drop_pages(&self) -> Result<()> {
        let (End::File(fd, _), Cache::Bypass) = (&self.end, self.control.cache) else {
            return Ok(());
        };
        let (Ok(end @ 1..), written) =
            (sys::seek(*fd, SeekFrom::Current(0)), &self.control.counts.written)
        else {
            return Ok(());
        };
        sys::sync_data(*fd).during(Op::Sync, self.name)?;
        sys::advise(*fd, end.saturating_sub(written.get()), 0, Advice::DontNeed);
        Ok(())
    }

    /// Flushes a stream. A file is synced if it must be `durable`.
    pub(crate) fn finish(self, durable: bool) -> Result<()> {
        self.drop_pages()?;
        match self.end {
            End::File(fd, _) if durable => sys::sync(fd).during(Op::Sync, self.name),
            End::Stream(stream) => {
                let flushed = self.control.call_back(|| stream.flush());
                flushed.map_err(|error| self.name.stream_failed(Op::Write, error))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn is_file(&self) -> bool {
        matches!(self.end, End::File(..))
    }
}

fn write_if_ready(fd: BorrowedFd<'_>, bytes: &[u8], way: &mut Way) -> sys::Result<Option<usize>> {
    if !sys::await_room(fd, POLL_INTERVAL)? {
        return Ok(None);
    }
    let count = match way {
        Way::Flag => sys::write_promptly(fd, bytes),
        Way::Twin(twin) => sys::write(twin.as_fd(), bytes),
        Way::Pages => sys::write(fd, &bytes[..bytes.len().min(PAGE as usize)]),
    };
    match count {
        Err(errno)
            if matches!(way, Way::Flag) && (sys::is_missing(errno) || errno == Errno::INVAL) =>
        {
            *way = sys::reopen(fd, OFlags::WRONLY).map_or(Way::Pages, Way::Twin);
            Ok(None)
        }
        Err(Errno::AGAIN) => Ok(None),
        count => count.map(Some),
    }
}
