//! The calls into zstd.

use zstd::zstd_safe::zstd_sys::ZSTD_ErrorCode;
use zstd::zstd_safe::{CCtx, CParameter, DCtx, DParameter, InBuffer, OutBuffer};
use zstd::zstd_safe::{compress_bound, get_error_name};

use super::codec::CodecError;

/// A frame may look back over 128 MiB, as with `zstd --long`.
const LARGEST_WINDOW_LOG: u32 = 27;

fn error(code: usize) -> CodecError {
    // zstd returns its codes negated.
    if code.wrapping_neg() == ZSTD_ErrorCode::ZSTD_error_memory_allocation as usize {
        return CodecError::NoMemory;
    }
    CodecError::Other(get_error_name(code))
}

pub(crate) struct Compressor(CCtx<'static>);

impl Compressor {
    pub(crate) fn new(level: i32) -> Result<Self, CodecError> {
        let mut context = CCtx::try_create().ok_or(CodecError::NoMemory)?;
        for parameter in [CParameter::CompressionLevel(level), CParameter::ChecksumFlag(true)] {
            context.set_parameter(parameter).map_err(error)?;
        }
        Ok(Self(context))
    }

    /// One whole frame.
    pub(crate) fn frame(&mut self, bytes: &[u8]) -> Result<Vec<u8>, CodecError> {
        let mut frame = Vec::new();
        frame.try_reserve_exact(compress_bound(bytes.len())).map_err(|_| CodecError::NoMemory)?;
        self.0.compress2(&mut frame, bytes).map_err(error)?;
        Ok(frame)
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

    /// Gives the length of a whole frame's content.
    pub(crate) fn frame(&mut self, frame: &[u8], into: &mut [u8]) -> Result<usize, CodecError> {
        self.0.decompress(into, frame).map_err(error)
    }

    /// Goes on with a frame. Gives the bytes taken, the bytes made, and whether it has ended.
    pub(crate) fn step(
        &mut self,
        bytes: &[u8],
        into: &mut [u8],
    ) -> Result<(usize, usize, bool), CodecError> {
        let (mut input, mut output) = (InBuffer::around(bytes), OutBuffer::around(into));
        let left = self.0.decompress_stream(&mut output, &mut input).map_err(error)?;
        Ok((input.pos(), output.pos(), left == 0))
    }
}
