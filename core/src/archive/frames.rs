//! Cuts an archive into parts that any thread can turn into a piece of its tar stream.

use super::wrapper::{Unwrapper, Wrapper};
use crate::error::{Context, Name, Op, Result};
use crate::format::{BLOCK, Digester, FRAME, FRAME_HEADER, FrameStart, LARGEST_FRAME};
use crate::format::{TAR_BLOCK, frame_block, seek_entry, seek_table_ends};
use crate::stream::Incoming;
use crate::sys;
use crate::values::{Algorithm, Digest};
use crate::workers::{Job, LentBuffer, check_room, copy_of, reserve};

pub(super) const CUT_SHORT: &str = "the archive is cut short";
pub(super) const TRAILING_BYTES: &str = "the archive has bytes after its end";

/// How much is asked of the source at a time.
const READ: usize = 256 << 10;

pub(super) enum Part<'a> {
    /// Whole frames, with at most `FRAME` bytes of content in all.
    Frames(Vec<u8>),
    /// This many bytes of the tar stream itself.
    Plain(LentBuffer<'a>, usize),
    /// Why the archive can be read no further. It takes its turn, so that the right member is named.
    Fault(String),
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Start,
    Uncompressed,
    BetweenFrames,
    /// Within a frame that may be too large to hold, and is decompressed as it comes. Each member
    /// of a gzip file counts as one.
    InLargeFrame(Wrapper),
    Ended,
}

pub(crate) struct Frames<'a> {
    job: &'a Job<'a>,
    source: Incoming<'a>,
    /// What was read ahead lies between `start` and `end`.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    state: State,
    /// It is known once the first part has been given.
    pub(super) wrapper: Option<Wrapper>,
    unwrapper: Option<Unwrapper>,
    /// Zeros have followed the last frame.
    pub(super) is_padded: bool,
    /// The digest of the entries that a seek table should have, and how many those are.
    entries: (Digester, u32),
    /// The first frame held one tar header, as it does when `pack` has made the frames.
    is_framed_by_pack: bool,
    /// The last frame had no content. It may hide an index that no reader of the stream sees.
    has_skipped_last: bool,
    has_right_seek_table: bool,
}

impl<'a> Frames<'a> {
    pub(super) fn new(job: &'a Job<'a>, source: Incoming<'a>) -> Self {
        Self {
            job,
            source,
            buffer: Vec::new(),
            start: 0,
            end: 0,
            state: State::Start,
            wrapper: None,
            unwrapper: None,
            is_padded: false,
            entries: (Digester::new(Algorithm::Blake3), 0),
            is_framed_by_pack: false,
            has_skipped_last: false,
            has_right_seek_table: false,
        }
    }

    pub(super) fn name(&self) -> Name<'a> {
        self.source.name
    }

    /// Fails if the archive is a file that has been written since it was opened.
    pub(super) fn check_unchanged(&self) -> Result<()> {
        self.source.source().map_or(Ok(()), |source| source.check())
    }

    /// At the end, whether the seek table is cut off or wrong. A recompressed archive needs none.
    pub(super) fn lacks_seek_table(&self, has_index: bool) -> bool {
        (self.is_framed_by_pack || has_index && self.has_skipped_last) && !self.has_right_seek_table
    }

    /// The next bytes: at least `wanted`, unless the source ends first.
    fn peek(&mut self, wanted: usize) -> Result<&[u8]> {
        if self.end - self.start < wanted && self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        while self.end - self.start < wanted {
            let more = (self.end + READ).saturating_sub(self.buffer.len());
            reserve(&mut self.buffer, more).during(Op::Read, self.source.name)?;
            self.buffer.resize(self.buffer.len() + more, 0);
            match self.source.read(&mut self.buffer[self.end..][..READ])? {
                0 => break,
                count => self.end += count,
            }
        }
        Ok(&self.buffer[self.start..self.end])
    }

    fn fault(&mut self, cause: impl Into<String>) -> Option<Part<'a>> {
        self.state = State::Ended;
        Some(Part::Fault(cause.into()))
    }

    pub(super) fn next(&mut self) -> Result<Option<Part<'a>>> {
        loop {
            self.job.control.checkpoint()?;
            let part = match self.state {
                State::Start => {
                    self.wrapper = Wrapper::of(self.peek(FRAME_HEADER)?);
                    self.state = self.wrapper.map_or(State::Uncompressed, |_| State::BetweenFrames);
                    None
                }
                State::Uncompressed => self.uncompressed()?,
                State::BetweenFrames => self.frame()?,
                State::InLargeFrame(wrapper) => self.more_of_large_frame(wrapper)?,
                State::Ended => return Ok(None),
            };
            if part.is_some() {
                return Ok(part);
            }
        }
    }

    fn uncompressed(&mut self) -> Result<Option<Part<'a>>> {
        let mut lease = self.job.frame_buffers.lend().during(Op::Read, self.name())?;
        let (ahead, rest) = lease.bytes()[..FRAME].split_at_mut(self.end - self.start);
        ahead.copy_from_slice(&self.buffer[self.start..self.end]);
        let length = ahead.len() + self.source.fill(rest)?;
        self.start = self.end;
        if length < FRAME {
            self.state = State::Ended;
        }
        Ok(Some(Part::Plain(lease, length)))
    }

    fn frame(&mut self) -> Result<Option<Part<'a>>> {
        if Wrapper::of(self.peek(FRAME_HEADER)?) != self.wrapper {
            return self.pass_padding();
        }
        self.has_skipped_last = false;
        let (mut length, mut content) = (0, 0);
        // Blocks go together, up to a short one, which ends its section.
        while content < FRAME as u64 && content.is_multiple_of(BLOCK) {
            let Some((more, its)) = self.whole_frame(length, FRAME as u64 - content)? else {
                break;
            };
            self.is_framed_by_pack |= self.entries.1 == 0 && its == TAR_BLOCK;
            self.entries.0.add_bytes(&seek_entry(more, its as usize));
            self.entries.1 = self.entries.1.saturating_add(1);
            (length, content) = (length + more, content + its);
        }
        if length > 0 {
            let frames = copy_of(&self.peek(length)?[..length]).during(Op::Read, self.name())?;
            self.start += length;
            return Ok(Some(Part::Frames(frames)));
        }
        self.state = State::InLargeFrame(match FrameStart::of(self.peek(FRAME_HEADER)?) {
            None => Wrapper::Gzip,
            Some(FrameStart::Data { .. }) => Wrapper::Zstd,
            Some(FrameStart::Skippable { length, is_seek_table }) => {
                return self.skip(length, is_seek_table);
            }
        });
        Ok(None)
    }

    /// The length of the frame that begins this far ahead, and of its content. `None` unless it is
    /// all there, and says that it has at most `room` bytes of content.
    fn whole_frame(&mut self, start: usize, room: u64) -> Result<Option<(usize, u64)>> {
        let bytes = &self.peek(start + FRAME_HEADER)?[start..];
        let Some(FrameStart::Data { header, trailer, content: Some(content) }) =
            FrameStart::of(bytes)
        else {
            return Ok(None);
        };
        let mut end = start + header;
        while content <= room && end <= LARGEST_FRAME {
            let Some(header) = self.peek(end + 3)?.get(end..end + 3) else { break };
            let (block, is_last) = frame_block(header);
            end += block + if is_last { trailer } else { 0 };
            if is_last {
                let is_there = end <= LARGEST_FRAME && self.peek(end)?.len() >= end;
                return Ok(is_there.then_some((end - start, content)));
            }
        }
        Ok(None)
    }

    /// Reads what follows the last frame. bsdtar fills up its last record there with zeros.
    fn pass_padding(&mut self) -> Result<Option<Part<'a>>> {
        while let bytes @ [_, ..] = self.peek(1)? {
            if !sys::is_zero(bytes) {
                return Ok(self.fault("the archive is cut short, or has bytes that are no frame"));
            }
            (self.start, self.is_padded) = (self.end, true);
        }
        self.state = State::Ended;
        Ok(None)
    }

    /// Passes over a frame that has no content. Nothing may follow a seek table.
    fn skip(&mut self, length: u64, is_seek_table: bool) -> Result<Option<Part<'a>>> {
        self.has_skipped_last = true;
        let [head, tail] = seek_table_ends(self.entries.1);
        let fits = is_seek_table && self.peek(head.len())?.starts_with(&head);
        let Some(entries) = length.checked_sub(17).filter(|_| fits) else {
            return Ok(match self.pass(length)? {
                None => self.fault(CUT_SHORT),
                Some(_) => None,
            });
        };
        self.start += head.len();
        let found = self.pass(entries)?;
        let wanted = std::mem::replace(&mut self.entries.0, Digester::new(Algorithm::Blake3));
        let rest = self.peek(tail.len() + 1)?;
        if rest.len() != tail.len() {
            let cause = if rest.len() < tail.len() { CUT_SHORT } else { TRAILING_BYTES };
            return Ok(self.fault(cause));
        }
        self.has_right_seek_table = rest == tail && found == Some(wanted.finish());
        self.state = State::Ended;
        Ok(None)
    }

    /// The digest of the next bytes, or `None` if there are not that many.
    fn pass(&mut self, mut length: u64) -> Result<Option<Digest>> {
        let mut digester = Digester::new(Algorithm::Blake3);
        while length > 0 {
            let bytes = self.peek(1)?;
            let count = length.min(bytes.len() as u64) as usize;
            if count == 0 {
                return Ok(None);
            }
            digester.add_bytes(&bytes[..count]);
            (self.start, length) = (self.start + count, length - count as u64);
        }
        Ok(Some(digester.finish()))
    }

    fn more_of_large_frame(&mut self, wrapper: Wrapper) -> Result<Option<Part<'a>>> {
        let name = self.name();
        let mut lease = self.job.frame_buffers.lend().during(Op::Read, name)?;
        let mut unwrapper =
            self.unwrapper.take().map_or_else(|| Unwrapper::new(wrapper, name), Ok)?;
        let mut length = 0;
        while length < FRAME && self.state != State::BetweenFrames {
            match unwrapper.step(self.peek(1)?, &mut lease.bytes()[length..FRAME]) {
                Err(error) => return wrapper.fault(error, name).map(|it| self.fault(it)),
                Ok(step) if step.is_stuck() => return Ok(self.fault(CUT_SHORT)),
                Ok(step) => {
                    (self.start, length) = (self.start + step.taken, length + step.made);
                    self.state = if step.has_ended { State::BetweenFrames } else { self.state };
                }
            }
        }
        // zstd may have taken the last of the memory for its window. It is then freed at once.
        self.unwrapper = Some(check_room(READ).map(|()| unwrapper).during(Op::Read, name)?);
        Ok(Some(Part::Plain(lease, length)))
    }
}
