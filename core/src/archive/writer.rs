//! Writes an archive. Each section of it begins a new frame, so that workers can hash the frames.

use std::ops::ControlFlow;
use std::sync::{Mutex, OnceLock};

use crate::control::{Control, FileCounts, lock};
use crate::engine::{Consumer, Filled, transfer};
use crate::error::{Context, Error, ErrorKind, Name, Op, Result};
use crate::format::{BLOCK, BlockHash, BlockHasher, Compressor, DIGESTS, Digester, Digests, FRAME};
use crate::format::{CodecError, seek_entry, seek_table_ends, tar_padding, write_headers};
use crate::format::{MANIFEST, Manifest, MemberDigests, TAR_BLOCK, TarFile, json_header};
use crate::plan::Piece;
use crate::source::Image;
use crate::sys::{self, Errno};
use crate::values::{Algorithm, Digest, Range};
use crate::workers::{Job, Load, append, check_room, copy_of};

/// What an error names if memory is short.
const ARCHIVE: Name<'static> = Name::Role("the archive");

/// At most `FRAME` bytes of the tar stream, as they are stored.
struct Frame {
    stored: Vec<u8>,
    length: usize,
    hashes: Vec<BlockHash>,
}

/// Makes frames, on any thread.
struct Encoder<'a> {
    control: &'a Control<'a>,
    level: Option<i32>,
    hasher: BlockHasher,
    /// The compressors that are not in use.
    spare: Mutex<Vec<Compressor>>,
    /// A whole frame of zeros, compressed.
    zeros: OnceLock<Vec<u8>>,
}

impl Encoder<'_> {
    fn encode(&self, bytes: &[u8]) -> Result<Frame> {
        let hashes = bytes.chunks(BLOCK as usize).map(|block| self.hasher.hash(block)).collect();
        let stored = match self.level {
            None => copy_of(bytes).during(Op::Write, ARCHIVE)?,
            Some(level) if bytes.len() < FRAME || !sys::is_zero(bytes) => {
                self.compress(level, bytes)?
            }
            Some(level) => match self.zeros.get() {
                Some(zeros) => zeros.clone(),
                None => self.compress(level, bytes).inspect(|it| _ = self.zeros.set(it.clone()))?,
            },
        };
        Ok(Frame { stored, length: bytes.len(), hashes })
    }

    fn compress(&self, level: i32, bytes: &[u8]) -> Result<Vec<u8>> {
        let failed = |error| match error {
            CodecError::NoMemory => ARCHIVE.failed(Op::Write, Errno::NOMEM),
            CodecError::Other(cause) => {
                Error::bare(Op::Pack, ErrorKind::Unsupported, format!("cannot compress: {cause}"))
            }
        };
        let spare = lock(&self.spare).pop();
        let mut zstd = spare.map_or_else(|| Compressor::new(level), Ok).map_err(failed)?;
        let frame = zstd.frame(bytes, || self.control.checkpoint().is_ok()).map_err(failed)?;
        // A checkpoint that has failed once fails again.
        self.control.checkpoint()?;
        let frame = frame.ok_or_else(|| Error::internal("a frame was given up"))?;
        // zstd may have taken the last of the memory. Both are then freed at once.
        let both = check_room(bytes.len()).map(|()| (zstd, frame));
        let (zstd, frame) = both.during(Op::Write, ARCHIVE)?;
        lock(&self.spare).push(zstd);
        Ok(frame)
    }
}

/// Its windows are those of a member's stored data, which has no gaps.
impl Consumer for Encoder<'_> {
    type Rest = Frame;

    fn load(&self) -> Load {
        Load::Computing
    }

    fn has_large_rests(&self) -> bool {
        true
    }

    fn least_window(&self) -> u64 {
        FRAME as u64
    }

    fn take(&self, filled: &mut Filled<'_, '_>) -> Result<Frame> {
        // A window need not begin at the start of its buffer.
        let (window, length) = (filled.window, filled.window.bytes() as usize);
        let start = window.pieces.first().map_or(window.origin, Piece::start);
        let end = start + window.bytes().next_multiple_of(TAR_BLOCK);
        let padded = &mut filled.bytes()[window.place(start, end)];
        padded[length..].fill(0);
        self.encode(padded)
    }
}

/// Takes the frames in order.
struct FrameOutput<'a> {
    put: &'a mut dyn FnMut(&[u8]) -> Result<()>,
    /// That of the current section.
    digester: Digester,
    /// The entries of the seek table.
    entries: Vec<u8>,
}

impl FrameOutput<'_> {
    fn add(&mut self, frame: &Frame) -> Result<()> {
        self.digester.add_hashes(&frame.hashes, frame.length as u64);
        let entry = seek_entry(frame.stored.len(), frame.length);
        append(&mut self.entries, &entry).during(Op::Write, ARCHIVE)?;
        (self.put)(&frame.stored)
    }
}

pub(crate) struct ArchiveWriter<'a> {
    job: &'a Job<'a>,
    algorithm: Algorithm,
    encoder: Encoder<'a>,
    output: FrameOutput<'a>,
    /// Bytes of headers that are not yet a frame. They are fewer than `FRAME`.
    pending: Vec<u8>,
    digests: Digests,
}

impl<'a> ArchiveWriter<'a> {
    /// Writes the manifest. The files must follow as it lists them. Without a `level` of zstd,
    /// nothing is compressed.
    pub(crate) fn new(
        job: &'a Job<'a>,
        level: Option<i32>,
        manifest: &Manifest,
        put: &'a mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<Self> {
        let algorithm = manifest.algorithm;
        let digester = Digester::new(algorithm);
        let (hasher, spare, zeros) = (digester.blocks, Mutex::default(), OnceLock::new());
        let encoder = Encoder { control: &job.control, level, hasher, spare, zeros };
        let (output, digests) =
            (FrameOutput { put, digester, entries: Vec::new() }, Digests::default());
        let mut this = Self { job, algorithm, encoder, output, pending: Vec::new(), digests };
        this.add_json(MANIFEST, &manifest.to_json())?;
        Ok(this)
    }

    fn write(&mut self, mut bytes: &[u8]) -> Result<()> {
        while let Some((head, rest)) = bytes.split_at_checked(FRAME - self.pending.len()) {
            append(&mut self.pending, head).during(Op::Write, ARCHIVE)?;
            self.flush()?;
            bytes = rest;
        }
        append(&mut self.pending, bytes).during(Op::Write, ARCHIVE)
    }

    fn flush(&mut self) -> Result<()> {
        if !self.pending.is_empty() {
            self.output.add(&self.encoder.encode(&self.pending)?)?;
            self.pending.clear();
        }
        Ok(())
    }

    /// Ends a section, and gives its digest.
    fn cut(&mut self) -> Result<Digest> {
        self.flush()?;
        Ok(std::mem::replace(&mut self.output.digester, Digester::new(self.algorithm)).finish())
    }

    fn end_member(&mut self, header: Digest) -> Result<()> {
        self.cut().map(|data| self.digests.members.push(MemberDigests::new(header, data)))
    }

    fn add_json(&mut self, name: &str, json: &[u8]) -> Result<()> {
        let header = self.write(&json_header(name, json)).and_then(|()| self.cut())?;
        self.write(json)?;
        self.write(tar_padding(json.len() as u64))?;
        self.end_member(header)
    }

    /// The member holds the image's changes.
    pub(crate) fn add_file(&mut self, file: &TarFile, image: &Image<'_>) -> Result<()> {
        write_headers(file, || image.changed_runs(), |bytes| self.write(bytes))?;
        let header = self.cut()?;

        let counts = FileCounts::new(&self.job.control.counts);
        let in_order = |frame| self.output.add(&frame).map(ControlFlow::Continue);
        transfer(self.job, (image, &counts), &self.encoder, in_order, |queue| {
            let (mut at, mut stored) = (0, 0);
            for piece in image.changes(0) {
                queue.skip(piece.start() - std::mem::replace(&mut at, piece.end()));
                let Range { source_offset, length, .. } = piece.range;
                queue.push(Piece::new(piece.origin, Range::new(source_offset, stored, length)))?;
                stored += length;
            }
            queue.skip(file.length - at);
            counts.holes.add(file.length - stored);
            Ok(())
        })?;
        self.end_member(header)
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        self.add_json(DIGESTS, &self.digests.to_json())?;
        self.write(&[0; 2 * TAR_BLOCK as usize]).and_then(|()| self.flush())?;
        if self.encoder.level.is_none() {
            return Ok(());
        }
        let FrameOutput { put, entries, .. } = self.output;
        let [head, tail] = seek_table_ends((entries.len() / 8) as u32);
        [head, entries, tail].iter().try_for_each(|part| put(part))
    }
}
