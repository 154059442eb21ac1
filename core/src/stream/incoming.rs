//! Reads a source.

use std::io::{self, Read};

use super::pipe_reader::PipeReader;
use crate::control::Control;
use crate::error::{Context, Name, Op, Result};
use crate::file::Root;
use crate::source::{SharedSource, open_source};
use crate::sys::{self, Errno, OFlags, SeekFrom};
use crate::values::{EntryKind, FileRef, Source};

enum End<'a> {
    /// What can be read at any offset, and the offset of the next read.
    Source(SharedSource<'a>, u64),
    /// Anything else that has a descriptor.
    Pipe(PipeReader<'a>),
    Stream(Box<dyn Read + 'a>),
}

pub(crate) struct Incoming<'a> {
    control: &'a Control<'a>,
    pub name: Name<'a>,
    end: End<'a>,
    /// A read has found the end. No other follows, since a terminal would wait again.
    has_ended: bool,
}

impl<'a> Incoming<'a> {
    /// `role` is what messages call a source that has no path.
    pub(crate) fn of(
        source: &'a mut Source<'_>,
        role: &'static str,
        control: &'a Control<'a>,
    ) -> Result<Self> {
        match source {
            Source::Path(path) => Self::open(FileRef::Path(path), role, control),
            Source::Open(fd) => Self::open(FileRef::Open(*fd), role, control),
            Source::Stream(stream) => Ok(Self::of_stream(stream, role, control)),
        }
    }

    pub(crate) fn of_stream(
        stream: impl Read + 'a,
        role: impl Into<Name<'static>> + Copy,
        control: &'a Control<'a>,
    ) -> Self {
        Self { control, name: role.into(), end: End::Stream(Box::new(stream)), has_ended: false }
    }

    pub(crate) fn of_source(
        (source, at): (SharedSource<'a>, u64),
        name: Name<'a>,
        control: &'a Control<'a>,
    ) -> Self {
        Self { control, name, end: End::Source(source, at), has_ended: false }
    }

    pub(crate) fn open(
        file: FileRef<'a>,
        role: impl Into<Name<'static>> + Copy,
        control: &'a Control<'a>,
    ) -> Result<Self> {
        let root = Root::source(control);
        let (name, status, offset) = match file {
            FileRef::Path(path) => (Name::Path(path), root.status(path)?, Ok(0)),
            FileRef::Open(fd) => {
                let status = sys::status(fd).during(Op::Stat, role.into())?;
                (role.into(), status, sys::seek(fd, SeekFrom::Current(0)))
            }
        };
        let end = match (file, status.kind) {
            (_, Some(EntryKind::File | EntryKind::Directory | EntryKind::BlockDevice)) => {
                End::Source(open_source(root, file, role, control)?, offset.during(Op::Read, name)?)
            }
            (FileRef::Path(path), _) => {
                End::Pipe(PipeReader::new(root.open_promptly(path, OFlags::RDONLY)?, status.kind))
            }
            // Such a one would never be ready.
            (FileRef::Open(fd), _)
                if sys::flags(fd).is_ok_and(|it| it & OFlags::ACCMODE == OFlags::WRONLY) =>
            {
                return Err(name.failed(Op::Read, Errno::BADF));
            }
            (FileRef::Open(fd), _) => End::Pipe(PipeReader::new(fd, status.kind)),
        };
        Ok(Self { control, name, end, has_ended: false })
    }

    /// What it reads, unless that is a pipe or a caller's stream.
    pub(crate) fn source(&self) -> Option<SharedSource<'a>> {
        if let End::Source(source, _) = &self.end { Some(source.clone()) } else { None }
    }

    /// How many bytes are left, if that is known.
    pub(crate) fn left(&self) -> Option<u64> {
        let End::Source(source, at) = &self.end else { return None };
        (!source.has_false_size()).then(|| source.length().saturating_sub(*at))
    }

    /// A second reader of the bytes that are left, if they can be read twice.
    pub(crate) fn twin(&self) -> Option<Self> {
        let End::Source(source, at) = &self.end else { return None };
        Some(Self { end: End::Source(source.clone(), *at), ..*self })
    }

    /// Waits for at least one byte, or gives 0 at the end.
    pub(crate) fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let (control, name) = (self.control, self.name);
        while !self.has_ended && !buffer.is_empty() {
            control.checkpoint()?;
            let count = match &mut self.end {
                End::Source(source, at) => {
                    let count = source.read_at(control, buffer, *at)?;
                    *at += count as u64;
                    Some(count)
                }
                End::Pipe(pipe) => pipe.read(buffer).during(Op::Read, name)?,
                End::Stream(stream) => match control.call_back(|| stream.read(buffer)) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => None,
                    count => Some(count.map_err(|error| name.stream_failed(Op::Read, error))?),
                },
            };
            match count {
                Some(count @ 1..) => return Ok(count.min(buffer.len())),
                _ => self.has_ended = count.is_some(),
            }
        }
        Ok(0)
    }

    /// Fills the buffer, unless the source ends first.
    pub(crate) fn fill(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let mut filled = 0;
        while let count @ 1.. = self.read(&mut buffer[filled..])? {
            filled += count;
        }
        Ok(filled)
    }
}
