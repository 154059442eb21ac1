//! The calls into zstd. An error is zstd's own name for it.

use zstd::zstd_safe::{CCtx, CParameter, DCtx, DParameter, InBuffer, OutBuffer};
use zstd::zstd_safe::{compress_bound, get_error_name};

const NO_MEMORY: &str = "there is no memory for zstd";
/// A frame may look back over 128 MiB, as with `zstd --long`.
const LARGEST_WINDOW_LOG: u32 = 27;

pub(crate) struct Compressor(CCtx<'static>);

impl Compressor {
    pub(crate) fn new(level: i32) -> Result<Self, &'static str> {
        let mut context = CCtx::try_create().ok_or(NO_MEMORY)?;
        for parameter in [CParameter::CompressionLevel(level), CParameter::ChecksumFlag(true)] {
            context.set_parameter(parameter).map_err(get_error_name)?;
        }
        Ok(Self(context))
    }

    /// One whole frame.
    pub(crate) fn frame(&mut self, bytes: &[u8]) -> Result<Vec<u8>, &'static str> {
        let mut frame = Vec::new();
        frame.try_reserve_exact(compress_bound(bytes.len())).map_err(|_| NO_MEMORY)?;
        self.0.compress2(&mut frame, bytes).map_err(get_error_name)?;
        Ok(frame)
    }
}

pub(crate) struct Decompressor(DCtx<'static>);

impl Decompressor {
    pub(crate) fn new() -> Result<Self, &'static str> {
        let mut context = DCtx::try_create().ok_or(NO_MEMORY)?;
        let limit = DParameter::WindowLogMax(LARGEST_WINDOW_LOG);
        context.set_parameter(limit).map_err(get_error_name)?;
        Ok(Self(context))
    }

    /// Gives the length of a whole frame's content.
    pub(crate) fn frame(&mut self, frame: &[u8], into: &mut [u8]) -> Result<usize, &'static str> {
        self.0.decompress(into, frame).map_err(get_error_name)
    }

    /// Goes on with a frame. Gives the bytes taken, the bytes made, and whether it has ended.
    pub(crate) fn step(
        &mut self,
        bytes: &[u8],
        into: &mut [u8],
    ) -> Result<(usize, usize, bool), &'static str> {
        let (mut input, mut output) = (InBuffer::around(bytes), OutBuffer::around(into));
        let left = self.0.decompress_stream(&mut output, &mut input).map_err(get_error_name)?;
        Ok((input.pos(), output.pos(), left == 0))
    }
}
