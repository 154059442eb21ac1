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
    /// A frame that has been seen to hold `FRAME` zeros. Its like need not be decompressed again.
    zeros: Option<Vec<u8>>,
}

impl<'a> Decoder<'a> {
    fn new(job: &'a Job<'a>, name: Name<'a>, hasher: SharedHasher) -> Self {
        Self { job, name, hasher, zstd: None, zeros: None }
    }

    fn decode(&mut self, part: Part<'a>) -> Result<Decoded<'a>> {
        let frame = match part {
            Part::Frame(frame) if self.zeros.as_ref() == Some(&frame) => {
                return Ok(Ok(Chunk { buffer: None, length: FRAME, hashes: vec![] }));
            }
            Part::Frame(frame) => frame,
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

pub(crate) trait Chunks<'a> {
    fn next(&mut self) -> Result<Option<Decoded<'a>>>;

    fn frames(&self) -> &Frames<'a>;

    /// Has the frames from here on hashed.
    fn hash_with(&self, hasher: BlockHasher);
}

/// Does all the work on the calling thread, and reads no further than it must.
pub(crate) struct Serial<'a>(Frames<'a>, Decoder<'a>);

impl<'a> Serial<'a> {
    pub(crate) fn new(job: &'a Job<'a>, source: Incoming<'a>) -> Self {
        let decoder = Decoder::new(job, source.name, Arc::default());
        Self(Frames::new(job, source), decoder)
    }
}

impl<'a> Chunks<'a> for Serial<'a> {
    fn next(&mut self) -> Result<Option<Decoded<'a>>> {
        self.0.next()?.map(|part| self.1.decode(part)).transpose()
    }

    fn frames(&self) -> &Frames<'a> {
        &self.0
    }

    fn hash_with(&self, hasher: BlockHasher) {
        self.1.hasher.get_or_init(|| hasher);
    }
}

/// Reads ahead on the calling thread, and has every worker decode.
pub(crate) struct Parallel<'scope, 'env> {
    frames: Frames<'scope>,
    hasher: SharedHasher,
    pipeline: Pipeline<'scope, 'env, Part<'scope>, Decoded<'scope>>,
}

impl<'scope, 'env> Parallel<'scope, 'env> {
    pub(crate) fn new(
        job: &'scope Job<'scope>,
        threads: &Threads<'scope, 'env>,
        source: Incoming<'scope>,
    ) -> Self {
        let (name, hasher) = (source.name, SharedHasher::default());
        let shared = hasher.clone();
        let equip = move |_| -> Result<Work<'_, _, _>> {
            let mut decoder = Decoder::new(job, name, shared.clone());
            Ok(Box::new(move |part| decoder.decode(part)))
        };
        Self {
            frames: Frames::new(job, source),
            hasher,
            pipeline: Pipeline::new(job, threads, equip),
        }
    }
}

impl<'scope> Chunks<'scope> for Parallel<'scope, '_> {
    fn next(&mut self) -> Result<Option<Decoded<'scope>>> {
        while !self.pipeline.is_full(SPARE_FRAMES) {
            let Some(part) = self.frames.next()? else { break };
            self.pipeline.submit(part, Load::Computing);
        }
        self.pipeline.next()
    }

    fn frames(&self) -> &Frames<'scope> {
        &self.frames
    }

    fn hash_with(&self, hasher: BlockHasher) {
        self.hasher.get_or_init(|| hasher);
    }
}
