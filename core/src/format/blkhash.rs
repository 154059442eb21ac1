//! The digest of a file: `H(H(block 1) ‖ … ‖ H(block N) ‖ length)`.
//!
//! This is the construction of blkhash, by Nir Soffer and Erez Waisbard. Blocks can be hashed in any
//! order, and all blocks of zeros have one hash, so holes are never read.

use sha2::{Digest as _, Sha256};

use crate::sys;
use crate::values::{Algorithm, Digest};

/// The size of each block but the last, which may be shorter.
pub(crate) const BLOCK: u64 = 64 << 10;

pub(crate) type BlockHash = [u8; 32];

pub(crate) type FrameHash = [u8; 16];

pub(crate) fn frame_hash(hash: &BlockHash) -> FrameHash {
    hash.as_chunks().0[0]
}

pub(crate) static ZEROS: [u8; BLOCK as usize] = [0; BLOCK as usize];

fn hash(algorithm: Algorithm, bytes: &[u8]) -> BlockHash {
    match algorithm {
        Algorithm::Blake3 => blake3::hash(bytes).into(),
        Algorithm::Sha256 => Sha256::digest(bytes).into(),
    }
}

#[derive(Clone, Copy)]
pub(crate) struct BlockHasher {
    algorithm: Algorithm,
    /// The hash of a whole block of zeros.
    of_zeros: BlockHash,
}

impl BlockHasher {
    pub(crate) fn new(algorithm: Algorithm) -> Self {
        Self { algorithm, of_zeros: hash(algorithm, &ZEROS) }
    }

    pub(crate) fn hash(&self, block: &[u8]) -> BlockHash {
        let is_zeros = block.len() == ZEROS.len() && sys::is_zero(block);
        if is_zeros { self.of_zeros } else { hash(self.algorithm, block) }
    }
}

enum Outer {
    Blake3(Box<blake3::Hasher>),
    Sha256(Sha256),
}

/// Takes a file's bytes, or the hashes of its blocks, from its start to its end.
pub(crate) struct Digester {
    pub blocks: BlockHasher,
    outer: Outer,
    /// Hashes that wait for `outer`, which is fastest with many at once. It is shorter than a block.
    hashes: Vec<u8>,
    /// The bytes of a block that is not whole yet.
    partial: Vec<u8>,
    /// All the bytes so far.
    pub length: u64,
    /// If present, it gets the start of each block's hash, as an archive's index has them.
    pub listed: Option<Vec<FrameHash>>,
}

impl Digester {
    pub(crate) fn new(algorithm: Algorithm) -> Self {
        let outer = match algorithm {
            Algorithm::Blake3 => Outer::Blake3(Box::default()),
            Algorithm::Sha256 => Outer::Sha256(Sha256::new()),
        };
        let blocks = BlockHasher::new(algorithm);
        Self { blocks, outer, hashes: Vec::new(), partial: Vec::new(), length: 0, listed: None }
    }

    /// Adds blocks that have `bytes` in all. The bytes so far must be whole blocks, and only the
    /// file's last block may be short.
    pub(crate) fn add_hashes(&mut self, hashes: &[BlockHash], bytes: u64) {
        assert!(self.length.is_multiple_of(BLOCK) && bytes.div_ceil(BLOCK) == hashes.len() as u64);
        hashes.iter().for_each(|hash| self.push(hash));
        self.length += bytes;
    }

    pub(crate) fn add_bytes(&mut self, mut bytes: &[u8]) {
        self.length += bytes.len() as u64;
        while !bytes.is_empty() {
            let part;
            (part, bytes) = bytes.split_at(bytes.len().min(ZEROS.len() - self.partial.len()));
            if part.len() == ZEROS.len() {
                self.push(&self.blocks.hash(part));
                continue;
            }
            self.partial.extend_from_slice(part);
            if self.partial.len() == ZEROS.len() {
                self.end_block();
            }
        }
    }

    pub(crate) fn add_zeros(&mut self, count: u64) {
        let head = count.min(self.length.next_multiple_of(BLOCK) - self.length);
        self.add_bytes(&ZEROS[..head as usize]);
        let (blocks, of_zeros) = ((count - head) / BLOCK, self.blocks.of_zeros);
        (0..blocks).for_each(|_| self.push(&of_zeros));
        self.length += blocks * BLOCK;
        self.add_bytes(&ZEROS[..((count - head) % BLOCK) as usize]);
    }

    /// After a block that is short, no more bytes may be added.
    pub(crate) fn end_block(&mut self) {
        if !self.partial.is_empty() {
            self.push(&self.blocks.hash(&self.partial));
            self.partial.clear();
        }
    }

    #[inline]
    fn push(&mut self, hash: &BlockHash) {
        self.listed.iter_mut().for_each(|listed| listed.push(frame_hash(hash)));
        self.hashes.extend_from_slice(hash);
        if self.hashes.len() == ZEROS.len() {
            self.flush();
        }
    }

    fn flush(&mut self) {
        match &mut self.outer {
            Outer::Blake3(outer) => _ = outer.update(&self.hashes),
            Outer::Sha256(outer) => outer.update(&self.hashes),
        }
        self.hashes.clear();
    }

    pub(crate) fn finish(mut self) -> Digest {
        self.end_block();
        self.hashes.extend(self.length.to_le_bytes());
        self.flush();
        let bytes = match self.outer {
            Outer::Blake3(outer) => outer.finalize().into(),
            Outer::Sha256(outer) => outer.finalize().into(),
        };
        Digest { algorithm: self.blocks.algorithm, bytes }
    }
}
