//! The consumer that makes a digest.

use std::ops::ControlFlow;

use super::Feed;
use super::consumer::{Consumer, Filled};
use super::transfer::transfer;
use crate::control::{Control, FileCounts};
use crate::error::{Error, Result};
use crate::extent::with_maps;
use crate::format::{BLOCK, BlockHash, BlockHasher, Digester};
use crate::plan::Piece;
use crate::source::{Image, SharedSource};
use crate::values::{Algorithm, Digest, Holes};
use crate::workers::{Job, Load};

/// A hole is hashed this much at a time, between checkpoints.
const HOLE_STEP: u64 = 4 << 30;

/// Hashes each block of an image that a piece touches.
pub(super) struct Hashing {
    blocks: BlockHasher,
    /// That of the image.
    length: u64,
}

impl Consumer for Hashing {
    /// Each block's offset and hash.
    type Rest = Vec<(u64, BlockHash)>;

    fn load(&self) -> Load {
        Load::Computing
    }

    fn least_window(&self) -> u64 {
        BLOCK
    }

    fn take(&self, filled: &mut Filled<'_, '_>) -> Result<Self::Rest> {
        let (window, mut hashes) = (filled.window, Vec::new());
        let buffer = filled.bytes();
        // Pieces that share a block, with a neighbour or through one.
        for group in window.pieces.chunk_by(|a, b| (a.end() - 1) / BLOCK == b.start() / BLOCK) {
            let start = group[0].start() / BLOCK * BLOCK;
            let end = group[group.len() - 1].end().next_multiple_of(BLOCK).min(self.length);
            let mut at = start;
            for piece in group {
                buffer[window.place(std::mem::replace(&mut at, piece.end()), piece.start())]
                    .fill(0);
            }
            buffer[window.place(at, end)].fill(0);
            let blocks = buffer[window.place(start, end)].chunks(BLOCK as usize);
            hashes.extend(
                (start..).step_by(BLOCK as usize).zip(blocks.map(|it| self.blocks.hash(it))),
            );
        }
        Ok(hashes)
    }
}

/// Takes what `Hashing` gives, in order. All blocks that it has left out are zeros.
pub(super) struct HashesInOrder<'a> {
    control: &'a Control<'a>,
    digester: Digester,
    /// That of the image.
    length: u64,
}

impl<'a> HashesInOrder<'a> {
    pub(super) fn new(control: &'a Control<'a>, algorithm: Algorithm, length: u64) -> Self {
        Self { control, digester: Digester::new(algorithm), length }
    }

    pub(super) fn consumer(&self) -> Hashing {
        Hashing { blocks: self.digester.blocks, length: self.length }
    }

    pub(super) fn add(&mut self, hashes: &[(u64, BlockHash)]) -> Result<()> {
        for &(offset, hash) in hashes {
            self.add_zeros_up_to(offset)?;
            self.digester.add_hashes(&[hash], BLOCK.min(self.length - offset));
        }
        Ok(())
    }

    fn add_zeros_up_to(&mut self, offset: u64) -> Result<()> {
        while self.digester.length < offset {
            self.control.checkpoint()?;
            self.digester.add_zeros((offset - self.digester.length).min(HOLE_STEP));
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Digest> {
        self.add_zeros_up_to(self.length).map(|()| self.digester.finish())
    }
}

/// The digest of all that reading a source gives, and the length of that.
pub(crate) fn digest_of_source(
    job: &Job<'_>,
    source: &SharedSource<'_>,
    how: (Algorithm, Holes),
) -> Result<(Digest, u64)> {
    if source.has_false_size() {
        return digest_to_end(job, how.0, |buffer, at| source.read_at(&job.control, buffer, at));
    }
    let digest = digest_of(job, &Image::of(source.clone()), how)?;
    source.check().map(|()| (digest, source.length()))
}

/// As `digest_of_source`, for bytes of no known length. `read` is told how many it has given.
pub(crate) fn digest_to_end(
    job: &Job<'_>,
    algorithm: Algorithm,
    mut read: impl FnMut(&mut [u8], u64) -> Result<usize>,
) -> Result<(Digest, u64)> {
    let (counts, mut buffer) = (FileCounts::new(&job.control.counts), vec![0; BLOCK as usize]);
    let mut feed = Feed::new(&job.control, &counts).hashing(Some(algorithm));
    while let count @ 1.. = read(&mut buffer, feed.at)? {
        feed.put(&buffer[..count])?;
    }
    let length = feed.at;
    Ok((feed.finish()?.ok_or_else(|| Error::internal("no digest was made"))?, length))
}

/// The digest of an image that has a base. Nothing is written.
pub(crate) fn digest_of(
    job: &Job<'_>,
    image: &Image<'_>,
    (algorithm, holes): (Algorithm, Holes),
) -> Result<Digest> {
    let (control, counts) = (&job.control, FileCounts::new(&job.control.counts));
    let hashes = with_maps((control, &counts), [image.map(holes, false, control)], |[map]| {
        let mut hashes = HashesInOrder::new(control, algorithm, image.length);
        let consumer = hashes.consumer();
        let in_order = |rest: Vec<_>| hashes.add(&rest).map(ControlFlow::Continue);
        transfer(job, (image, &counts), &consumer, in_order, |queue| {
            queue.push_all(image.pieces(image.whole(), map.runs().map(Piece::of_base)))
        })?;
        Ok(Some(hashes))
    });
    hashes?.finish()
}
