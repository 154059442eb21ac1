//! What the compressors and decompressors have in common.

/// Why one of them cannot go on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum CodecError {
    /// This says nothing about the bytes.
    #[cfg_attr(not(feature = "zstd"), allow(dead_code))]
    NoMemory,
    /// In the codec's own words.
    Other(&'static str),
}
