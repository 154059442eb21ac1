//! Writes a new file on a mount that may take nothing but plain writes, each at the file's end.
//!
//! `rclone mount` and the mounts of S3 are like that. The writes always come in order here. A hole
//! is left only once the mount has made the file longer, and otherwise it is written as zeros.

use std::sync::Mutex;

use super::file::FileDestination;
use super::writer::FileWriter;
use super::{Destination, Order};
use crate::control::lock;
use crate::error::{Op, Result};
use crate::sys::{self, Errno};
use crate::values::Extent;
use crate::workers::Load;

pub(super) struct InOrder<'a> {
    writer: FileWriter<'a>,
    state: Mutex<State>,
}

impl<'a> InOrder<'a> {
    pub(super) fn new(blank: FileDestination<'a>) -> Self {
        Self { writer: blank.writer, state: Mutex::default() }
    }
}

impl Destination for InOrder<'_> {
    fn write_at(&self, parts: &[(u64, &[u8])]) -> Result<()> {
        parts.iter().try_for_each(|&(offset, bytes)| {
            let dirtied = lock(&self.state).write(&self.writer, bytes, offset)?;
            self.writer.dirtied(Extent::new(offset, bytes.len() as u64), dirtied)
        })
    }

    /// A gap is filled when the next write comes.
    fn zero(&self, _: Extent) -> Result<bool> {
        Ok(true)
    }

    fn set_length(&self, length: u64) -> Result<()> {
        let mut state = lock(&self.state);
        state.length = length;
        state.set_length(&self.writer, length)
    }

    fn order(&self) -> Order {
        if lock(&self.state).only_appends { Order::OnlyAppends } else { Order::FrontToBack }
    }

    fn load(&self) -> Load {
        Load::Waiting
    }

    fn finish(&self) -> Result<()> {
        let mut state = lock(&self.state);
        let length = state.length;
        state.fill_up_to(&self.writer, length).and_then(|()| self.writer.finish())
    }
}

#[derive(Default)]
struct State {
    /// The length that the file is meant to have.
    length: u64,
    /// Where the last write ended.
    written_to: u64,
    /// The length that the file has been given.
    sized_to: u64,
    /// The mount has refused or ignored more than that. The file then ends at `written_to`.
    only_appends: bool,
}

fn is_refusal(errno: Errno) -> bool {
    sys::is_missing(errno) || matches!(errno, Errno::INVAL | Errno::SPIPE)
}

impl State {
    /// Gives the file this length, if the mount does that.
    fn set_length(&mut self, writer: &FileWriter<'_>, length: u64) -> Result<()> {
        let file = writer.file;
        if length < self.written_to.max(self.sized_to) {
            file.resize(length)?;
            (self.written_to, self.sized_to) = (self.written_to.min(length), length);
        } else if !self.only_appends {
            match sys::resize(file.fd(), length) {
                Ok(()) if file.status_now()?.length == length => self.sized_to = length,
                Err(errno) if !is_refusal(errno) => {
                    return Err(file.name.failed(Op::Resize, errno));
                }
                _ => self.only_append(writer)?,
            }
        }
        Ok(())
    }

    fn only_append(&mut self, writer: &FileWriter<'_>) -> Result<()> {
        self.only_appends = true;
        if std::mem::take(&mut self.sized_to) > self.written_to {
            writer.file.resize(self.written_to)?;
        }
        Ok(())
    }

    /// Gives the bytes that it has left dirty in the cache.
    fn write(&mut self, writer: &FileWriter<'_>, bytes: &[u8], offset: u64) -> Result<u64> {
        if offset > self.written_to.max(self.sized_to) {
            self.set_length(writer, offset)?;
        }
        self.fill_up_to(writer, offset)?;
        let may_retry = !self.only_appends && self.sized_to > self.written_to;
        match writer.write(bytes, offset) {
            Err(error) if may_retry && is_refusal(Errno::from_raw_os_error(error.errno())) => {
                self.only_append(writer)?;
                self.write(writer, bytes, offset)
            }
            written => {
                self.written_to = self.written_to.max(offset + bytes.len() as u64);
                written
            }
        }
    }

    /// Writes the hole before this offset as zeros, if the mount cannot leave it.
    fn fill_up_to(&mut self, writer: &FileWriter<'_>, offset: u64) -> Result<()> {
        static ZEROS: [u8; 128 << 10] = [0; 128 << 10];
        while self.only_appends && self.written_to < offset {
            let part = Extent::new(self.written_to, (offset - self.written_to).min(128 << 10));
            writer.job.control.pace(part.length)?;
            writer.dirtied(part, writer.write(&ZEROS[..part.length as usize], part.offset)?)?;
            self.written_to = part.end();
        }
        Ok(())
    }
}
