//! Stands in for `zstd.rs` in a build without that feature.

use super::codec::{CodecError, Step};

const MISSING: CodecError = CodecError::Other("this build of holecopy lacks the zstd feature");

pub(crate) enum Compressor {}

impl Compressor {
    pub(crate) fn new(_: i32) -> Result<Self, CodecError> {
        Err(MISSING)
    }

    pub(crate) fn frame(&mut self, _: &[u8]) -> Result<&[u8], CodecError> {
        match *self {}
    }
}

pub(crate) enum Decompressor {}

impl Decompressor {
    pub(crate) fn new() -> Result<Self, CodecError> {
        Err(MISSING)
    }

    pub(crate) fn frame(&mut self, _: &[u8], _: &mut [u8]) -> Result<usize, CodecError> {
        match *self {}
    }

    pub(crate) fn step(&mut self, _: &[u8], _: &mut [u8]) -> Result<Step, CodecError> {
        match *self {}
    }
}
