//! The calls into zstd.

use zstd::zstd_safe::zstd_sys::ZSTD_ErrorCode;
use zstd::zstd_safe::{CCtx, CParameter, DCtx, DParameter, InBuffer, OutBuffer};
use zstd::zstd_safe::{compress_bound, get_error_name};

use super::codec::{CodecError, Step};

/// A frame may look back over 128 MiB, as with `zstd --long`.
const LARGEST_WINDOW_LOG: u32 = 27;

fn error(code: usize) -> CodecError {
    // zstd returns its codes negated.
    if code.wrapping_neg() == ZSTD_ErrorCode::ZSTD_error_memory_allocation as usize {
        return CodecError::NoMemory;
    }
    CodecError::Other(get_error_name(code))
}

/// With room for the frame that it has last made.
pub(crate) struct Compressor(CCtx<'static>, Vec<u8>);

impl Compressor {
    pub(crate) fn new(level: i32) -> Result<Self, CodecError> {
        let mut context = CCtx::try_create().ok_or(CodecError::NoMemory)?;
        // On a small frame, level 1 finds too few matches. These make a guest's memory 3% smaller,
        // for an eighth more time (`pack`).
        let finer = [CParameter::MinMatch(5), CParameter::HashLog(14)];
        let usual = [CParameter::CompressionLevel(level), CParameter::ChecksumFlag(true)];
        for parameter in usual.into_iter().chain(finer.into_iter().filter(|_| level == 1)) {
            context.set_parameter(parameter).map_err(error)?;
        }
        Ok(Self(context, Vec::new()))
    }

    pub(crate) fn frame(&mut self, bytes: &[u8]) -> Result<&[u8], CodecError> {
        self.1.clear();
        self.1.try_reserve_exact(compress_bound(bytes.len())).map_err(|_| CodecError::NoMemory)?;
        self.0.compress2(&mut self.1, bytes).map(|_| &self.1[..]).map_err(error)
    }
}

pub(crate) struct Decompressor(DCtx<'static>);

impl Decompressor {
    pub(crate) fn new() -> Result<Self, CodecError> {
        let mut context = DCtx::try_create().ok_or(CodecError::NoMemory)?;
        let limit = DParameter::WindowLogMax(LARGEST_WINDOW_LOG);
        context.set_parameter(limit).map_err(error)?;
        Ok(Self(context))
    }

    /// Gives the length of the content of whole frames.
    pub(crate) fn frame(&mut self, frame: &[u8], into: &mut [u8]) -> Result<usize, CodecError> {
        self.0.decompress(into, frame).map_err(error)
    }

    /// Goes on with a frame.
    pub(crate) fn step(&mut self, bytes: &[u8], into: &mut [u8]) -> Result<Step, CodecError> {
        let (mut input, mut output) = (InBuffer::around(bytes), OutBuffer::around(into));
        let left = self.0.decompress_stream(&mut output, &mut input).map_err(error)?;
        Ok(Step { taken: input.pos(), made: output.pos(), has_ended: left == 0 })
    }
}
