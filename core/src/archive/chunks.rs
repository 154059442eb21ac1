//! Decompresses and hashes the frames of an archive, on one thread or on all.

use std::sync::{Arc, OnceLock};

use super::frames::{Frames, Part};
use super::wrapper::{Wrapper, decompressor};
use crate::error::{Context, Name, Op, Result};
use crate::format::{BLOCK, BlockHash, BlockHasher, Decompressor, FRAME};
use crate::stream::Incoming;
use crate::sys;
use crate::workers::{Job, LentBuffer, Load, Pipeline, Threads, Work};

/// Frames for the helpers to go on with while the calling thread writes (`unpack`).
const SPARE_FRAMES: usize = 4;

/// A piece of the tar stream.
pub(crate) struct Chunk<'a> {
    /// Absent if the bytes are known to be zeros.
    pub(super) buffer: Option<LentBuffer<'a>>,
    pub(super) length: usize,
    /// Those of its blocks, counted from its start. It is empty if they were not hashed.
    pub(super) hashes: Vec<BlockHash>,
}

/// A chunk, or why the archive can be read no further.
type Decoded<'a> = Result<Chunk<'a>, String>;

/// It is set when the manifest has named the algorithm.
type SharedHasher = Arc<OnceLock<BlockHasher>>;

/// What one thread needs to make chunks.
struct Decoder<'a> {
    job: &'a Job<'a>,
    name: Name<'a>,
    hasher: SharedHasher,
    zstd: Option<Decompressor>,
    /// Frames that have been seen to hold `FRAME` zeros. Their like need not be decompressed again.
    zeros: Option<Vec<u8>>,
}

impl<'a> Decoder<'a> {
    fn decode(&mut self, part: Part<'a>) -> Result<Decoded<'a>> {
        let frame = match part {
            Part::Frames(frame) if self.zeros.as_ref() == Some(&frame) => {
                return Ok(Ok(Chunk { buffer: None, length: FRAME, hashes: vec![] }));
            }
            Part::Frames(frame) => frame,
            Part::Plain(buffer, length) => {
                return Ok(Ok(Chunk { buffer: Some(buffer), length, hashes: vec![] }));
            }
            Part::Fault(cause) => return Ok(Err(cause)),
        };
        let zstd = match &mut self.zstd {
            Some(zstd) => zstd,
            none => none.insert(decompressor(self.name)?),
        };
        let mut buffer = self.job.frame_buffers.lend().during(Op::Read, self.name)?;
        let length = match zstd.frame(&frame, &mut buffer.bytes()[..FRAME]) {
            Ok(length) => length,
            Err(error) => return Wrapper::Zstd.fault(error, self.name).map(Err),
        };
        let bytes = &buffer.bytes()[..length];
        if self.zeros.is_none() && length == FRAME && sys::is_zero(bytes) {
            self.zeros = Some(frame);
        }
        let blocks = bytes.chunks(BLOCK as usize);
        let hashes = self.hasher.get().map(|it| blocks.map(|block| it.hash(block)).collect());
        Ok(Ok(Chunk { buffer: Some(buffer), length, hashes: hashes.unwrap_or_default() }))
    }
}

/// Gives the chunks of an archive in order.
pub(super) struct Chunks<'a, 'env> {
    pub frames: Frames<'a>,
    hasher: SharedHasher,
    pipeline: Pipeline<'a, 'env, Part<'a>, Decoded<'a>>,
}

impl<'a, 'env> Chunks<'a, 'env> {
    /// With `threads`, it reads ahead and has every worker decode. Without, it does all the work on
    /// the calling thread, and reads no further than it must.
    pub(super) fn new(
        job: &'a Job<'a>,
        threads: Option<&Threads<'a, 'env>>,
        source: Incoming<'a>,
    ) -> Self {
        let (name, hasher) = (source.name, SharedHasher::default());
        let shared = hasher.clone();
        let equip = move |_| -> Result<Work<'_, _, _>> {
            let mut decoder =
                Decoder { job, name, hasher: shared.clone(), zstd: None, zeros: None };
            Ok(Box::new(move |part| decoder.decode(part)))
        };
        let pipeline = Pipeline::new(job, threads, equip);
        Self { frames: Frames::new(job, source), hasher, pipeline }
    }

    pub(super) fn next(&mut self) -> Result<Option<Decoded<'a>>> {
        while !self.pipeline.is_full(SPARE_FRAMES) {
            let Some(part) = self.frames.next()? else { break };
            self.pipeline.submit(part, Load::Computing);
        }
        self.pipeline.next()
    }

    /// Has the frames from here on hashed.
    pub(super) fn hash_with(&self, hasher: BlockHasher) {
        self.hasher.get_or_init(|| hasher);
    }
}
