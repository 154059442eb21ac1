//! The calls into zstd.

use zstd::zstd_safe::zstd_sys::{ZSTD_EndDirective, ZSTD_ErrorCode};
use zstd::zstd_safe::{CCtx, CParameter, DCtx, DParameter, InBuffer, OutBuffer};
use zstd::zstd_safe::{compress_bound, get_error_name};

use super::codec::{CodecError, Step};

/// A frame may look back over 128 MiB, as with `zstd --long`.
const LARGEST_WINDOW_LOG: u32 = 27;

/// Up to this level a whole frame takes some tens of milliseconds. Steps would cost a copy of it.
const LAST_QUICK_LEVEL: i32 = 8;
/// One of zstd's blocks, which is the least that it compresses at a time.
const STEP: usize = 128 << 10;

fn error(code: usize) -> CodecError {
    // zstd returns its codes negated.
    if code.wrapping_neg() == ZSTD_ErrorCode::ZSTD_error_memory_allocation as usize {
        return CodecError::NoMemory;
    }
    CodecError::Other(get_error_name(code))
}

pub(crate) struct Compressor {
    context: CCtx<'static>,
    is_quick: bool,
}

impl Compressor {
    pub(crate) fn new(level: i32) -> Result<Self, CodecError> {
        let mut context = CCtx::try_create().ok_or(CodecError::NoMemory)?;
        for parameter in [CParameter::CompressionLevel(level), CParameter::ChecksumFlag(true)] {
            context.set_parameter(parameter).map_err(error)?;
        }
        Ok(Self { context, is_quick: level <= LAST_QUICK_LEVEL })
    }

    /// One whole frame. At a slow level `goes_on` is asked between steps. If it says no, there is no
    /// frame, and the compressor is of no further use.
    pub(crate) fn frame(
        &mut self,
        bytes: &[u8],
        mut goes_on: impl FnMut() -> bool,
    ) -> Result<Option<Vec<u8>>, CodecError> {
        let mut frame = Vec::new();
        frame.try_reserve_exact(compress_bound(bytes.len())).map_err(|_| CodecError::NoMemory)?;
        if self.is_quick || bytes.len() <= STEP {
            return self.context.compress2(&mut frame, bytes).map(|_| Some(frame)).map_err(error);
        }
        self.context.set_pledged_src_size(Some(bytes.len() as u64)).map_err(error)?;
        let (mut output, mut taken) = (OutBuffer::around(&mut frame), 0);
        while goes_on() {
            let end = bytes.len().min(taken + STEP);
            let (mut input, is_last) = (InBuffer::around(&bytes[taken..end]), end == bytes.len());
            let directive = match is_last {
                true => ZSTD_EndDirective::ZSTD_e_end,
                false => ZSTD_EndDirective::ZSTD_e_continue,
            };
            let left = self.context.compress_stream2(&mut output, &mut input, directive);
            taken += input.pos();
            if left.map_err(error)? == 0 && is_last {
                return Ok(Some(frame));
            }
        }
        Ok(None)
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

    /// Goes on with a frame.
    pub(crate) fn step(&mut self, bytes: &[u8], into: &mut [u8]) -> Result<Step, CodecError> {
        let (mut input, mut output) = (InBuffer::around(bytes), OutBuffer::around(into));
        let left = self.0.decompress_stream(&mut output, &mut input).map_err(error)?;
        Ok(Step { taken: input.pos(), made: output.pos(), has_ended: left == 0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_level_asks_before_each_step_and_stops_when_told_to() {
        let bytes = Vec::from_iter((0..5 * STEP + 1).map(|_| fastrand::u8(..)));
        let (mut zstd, mut asked) = (Compressor::new(19).unwrap(), 0);
        let goes_on = || {
            asked += 1;
            true
        };
        let (frame, mut back) = (zstd.frame(&bytes, goes_on).unwrap().unwrap(), vec![0; 6 * STEP]);
        let length = Decompressor::new().unwrap().frame(&frame, &mut back).unwrap();
        assert!(asked == 6 && back[..length] == bytes);

        let mut answers = [true, true, false].into_iter();
        assert!(zstd.frame(&bytes, || answers.next().unwrap()).unwrap().is_none());
    }
}
