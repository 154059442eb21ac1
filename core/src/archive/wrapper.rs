//! The kinds of compression that an archive's tar stream may be wrapped in.

use crate::error::{ErrorKind, Name, Op, Result};
use crate::format::{CodecError, Decompressor, FrameStart, GZIP_MAGIC, Gunzip, Step};
use crate::sys::Errno;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wrapper {
    Zstd,
    Gzip,
}

impl Wrapper {
    /// The one that these bytes begin as, if any.
    pub(super) fn of(bytes: &[u8]) -> Option<Self> {
        match FrameStart::of(bytes) {
            Some(_) => Some(Self::Zstd),
            None => bytes.starts_with(GZIP_MAGIC).then_some(Self::Gzip),
        }
    }

    pub(super) fn program(self) -> &'static str {
        match self {
            Self::Zstd => "zstd",
            Self::Gzip => "gzip",
        }
    }

    /// What is wrong with bytes that could not be decompressed, unless only memory was lacking.
    pub(super) fn fault(self, error: CodecError, name: Name<'_>) -> Result<String> {
        let CodecError::Other(cause) = error else {
            return Err(name.failed(Op::Unpack, Errno::NOMEM));
        };
        Ok(match self {
            Self::Zstd => format!("a zstd frame is damaged or past the limits ({cause})"),
            Self::Gzip => format!("its gzip stream is damaged ({cause})"),
        })
    }
}

pub(super) fn decompressor(name: Name<'_>) -> Result<Decompressor> {
    Decompressor::new().map_err(|error| match error {
        CodecError::NoMemory => name.failed(Op::Unpack, Errno::NOMEM),
        CodecError::Other(cause) => name.refused(Op::Unpack, ErrorKind::Unsupported, cause),
    })
}

/// Decompresses bytes as they come.
pub(super) enum Unwrapper {
    Zstd(Decompressor),
    Gzip(Gunzip),
}

impl Unwrapper {
    pub(super) fn new(wrapper: Wrapper, name: Name<'_>) -> Result<Self> {
        match wrapper {
            Wrapper::Zstd => decompressor(name).map(Self::Zstd),
            Wrapper::Gzip => Ok(Self::Gzip(Gunzip::new())),
        }
    }

    pub(super) fn step(&mut self, bytes: &[u8], into: &mut [u8]) -> Result<Step, CodecError> {
        match self {
            Self::Zstd(zstd) => zstd.step(bytes, into),
            Self::Gzip(gzip) => gzip.step(bytes, into),
        }
    }
}
