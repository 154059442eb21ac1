//! The name of a file's bytes.

use std::fmt;

use super::Algorithm;

/// A checksum of a file's bytes and length, whatever its holes. It prints as `blkhash-blake3:HEX`
/// or `blkhash-sha256:HEX`, and parses from that.
///
/// Zeros and holes hash alike, so a digest does not identify a diff.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digest {
    pub(crate) algorithm: Algorithm,
    pub(crate) bytes: [u8; 32],
}

impl Digest {
    /// The hash that it was made with.
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "blkhash-{}:{}", self.algorithm, blake3::Hash::from_bytes(self.bytes).to_hex())
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
