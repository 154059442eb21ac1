//! Writes an archive. Each section of it begins a new frame, so that workers can hash the frames.

use std::ops::ControlFlow;
use std::sync::{Mutex, OnceLock};

use crate::control::{Control, FileCounts, lock};
use crate::engine::{Consumer, Filled, transfer};
use crate::error::{Context, Error, ErrorKind, Name, Op, Result};
use crate::format::{BLOCK, BlockHash, BlockHasher, Compressor, DIGESTS, Digester, Digests, FRAME};
use crate::format::{CodecError, seek_entry, seek_table_ends, tar_padding, write_headers};
use crate::format::{INDEX, IndexWriter, frame_hash};
use crate::format::{MANIFEST, Manifest, MemberDigests, TAR_BLOCK, TarFile, own_header};
use crate::plan::Piece;
use crate::source::Image;
use crate::sys::{self, Errno};
use crate::values::{Algorithm, Digest, Range};
use crate::workers::{Job, Load, append, check_room, reserve};

/// What an error names if memory is short.
const ARCHIVE: Name<'static> = Name::Role("the archive");

/// At most `FRAME` bytes of the tar stream, as they are stored: one frame for each block.
#[derive(Default)]
struct Encoded {
    stored: Vec<u8>,
    length: usize,
    /// What the seek table says of the frames.
    entries: Vec<[u8; 8]>,
    hashes: Vec<BlockHash>,
}

/// Makes frames, on any thread.
struct Encoder<'a> {
    control: &'a Control<'a>,
    level: Option<i32>,
    hasher: BlockHasher,
    /// The compressors that are not in use.
    spare: Mutex<Vec<Compressor>>,
    /// A block of zeros, compressed.
    zeros: OnceLock<Vec<u8>>,
}

fn failed(error: CodecError) -> Error {
    match error {
        CodecError::NoMemory => ARCHIVE.failed(Op::Write, Errno::NOMEM),
        CodecError::Other(cause) => {
            Error::bare(Op::Pack, ErrorKind::Unsupported, format!("cannot compress: {cause}"))
        }
    }
}

impl Encoder<'_> {
    fn encode(&self, bytes: &[u8]) -> Result<Encoded> {
        let mut made = Encoded { length: bytes.len(), ..Encoded::default() };
        let spare = |level| lock(&self.spare).pop().map_or_else(|| Compressor::new(level), Ok);
        let mut zstd = self.level.map(spare).transpose().map_err(failed)?;
        reserve(&mut made.stored, bytes.len() + bytes.len() / 128).during(Op::Write, ARCHIVE)?;
        for block in bytes.chunks(BLOCK as usize) {
            self.control.checkpoint()?;
            let is_zeros = block.len() == BLOCK as usize && sys::is_zero(block);
            let frame = match (&mut zstd, self.zeros.get().filter(|_| is_zeros)) {
                (None, _) => block,
                (_, Some(zeros)) => zeros,
                (Some(zstd), None) => zstd.frame(block).map_err(failed)?,
            };
            if is_zeros {
                self.zeros.get_or_init(|| frame.to_vec());
            }
            append(&mut made.stored, frame).during(Op::Write, ARCHIVE)?;
            made.entries.push(seek_entry(frame.len(), block.len()));
            made.hashes.push(self.hasher.hash(block));
        }
        // zstd may have taken the last of the memory. It is then freed at once.
        let zstd = check_room(bytes.len()).map(|()| zstd).during(Op::Write, ARCHIVE)?;
        lock(&self.spare).extend(zstd);
        Ok(made)
    }
}

/// Its windows are those of a member's stored data, which has no gaps.
impl Consumer for Encoder<'_> {
    type Rest = Encoded;

    fn load(&self) -> Load {
        Load::Computing
    }

    fn has_large_rests(&self) -> bool {
        true
    }

    fn least_window(&self) -> u64 {
        FRAME as u64
    }

    fn take(&self, filled: &mut Filled<'_, '_>) -> Result<Encoded> {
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
    /// The bytes of the tar stream so far.
    position: u64,
}

impl FrameOutput<'_> {
    fn add(&mut self, frames: &Encoded) -> Result<()> {
        self.digester.add_hashes(&frames.hashes, frames.length as u64);
        self.position += frames.length as u64;
        append(&mut self.entries, frames.entries.as_flattened()).during(Op::Write, ARCHIVE)?;
        (self.put)(&frames.stored)
    }
}

/// The index, which is held until the archive's end.
struct HeldIndex(IndexWriter, Vec<u8>);

impl HeldIndex {
    fn add(&mut self, add: impl FnOnce(&mut IndexWriter)) -> Result<()> {
        add(&mut self.0);
        append(&mut self.1, &self.0.take(false)).during(Op::Write, ARCHIVE)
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
    index: HeldIndex,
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
        let (entries, pending, digests, json) =
            (Vec::new(), Vec::new(), Digests::default(), manifest.to_json());
        let output = FrameOutput { put, digester, entries, position: 0 };
        let index = HeldIndex(IndexWriter::new(&json), Vec::new());
        let mut this = Self { job, algorithm, encoder, output, pending, digests, index };
        this.add_own(MANIFEST, &json)?;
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

    fn add_own(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let header = self.write(&own_header(name, bytes.len() as u64)).and_then(|()| self.cut())?;
        self.write(bytes)?;
        self.write(tar_padding(bytes.len() as u64))?;
        self.end_member(header)
    }

    /// The member holds the image's changes.
    pub(crate) fn add_file(&mut self, file: &TarFile, image: &Image<'_>) -> Result<()> {
        write_headers(file, || image.changed_runs(), |bytes| self.write(bytes))?;
        let header = self.cut()?;
        self.index.add(|index| index.begin_file(file))?;
        image.changed_runs().try_for_each(|run| self.index.add(|index| index.add_run(run)))?;
        self.index.add(|index| index.begin_data(self.output.position))?;

        let counts = FileCounts::new(&self.job.control.counts);
        let in_order = |frames: Encoded| {
            let hashes = Vec::from_iter(frames.hashes.iter().map(frame_hash));
            self.index.add(|index| index.add_hashes(&hashes))?;
            self.output.add(&frames).map(ControlFlow::Continue)
        };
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
        self.add_own(DIGESTS, &self.digests.to_json())?;
        let mut index = std::mem::take(&mut self.index.1);
        append(&mut index, &self.index.0.take(true)).during(Op::Write, ARCHIVE)?;
        self.add_own(INDEX, &index)?;
        self.write(&[0; 2 * TAR_BLOCK as usize]).and_then(|()| self.flush())?;
        if self.encoder.level.is_none() {
            return Ok(());
        }
        let FrameOutput { put, entries, .. } = self.output;
        let [head, tail] = seek_table_ends((entries.len() / 8) as u32);
        [head, entries, tail].iter().try_for_each(|part| put(part))
    }
}
