//! What the compressors and decompressors have in common.

/// Why one of them cannot go on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum CodecError {
    /// This says nothing about the bytes.
    #[cfg_attr(not(feature = "zstd"), allow(dead_code))]
    NoMemory,
    /// What is wrong, in a few words.
    Other(&'static str),
}

/// What one call of a decompressor has done.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub taken: usize,
    pub made: usize,
    /// It has come to the end of a frame of zstd, or of a member of gzip.
    pub has_ended: bool,
}

impl Step {
    /// Whether it can do nothing without more input, or more room.
    pub(crate) fn is_stuck(self) -> bool {
        self.taken == 0 && self.made == 0 && !self.has_ended
    }
}
