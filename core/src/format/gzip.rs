//! The calls that decompress gzip.

use zlib_rs::{Inflate, InflateFlush, Status};

use super::codec::{CodecError, Step};

/// How each member of a gzip file begins.
pub(crate) const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b, 8];
/// As in zlib: 15 for a window of 32 KiB, and 16 more to ask for the header and trailer of gzip.
const WINDOW_BITS: u8 = 15 + 16;

pub(crate) struct Gunzip(Inflate);

impl Gunzip {
    pub(crate) fn new() -> Self {
        Self(Inflate::new(true, WINDOW_BITS))
    }

    /// Goes on with a member. It ends only if its checksum and its length are right, and another
    /// may then follow.
    pub(crate) fn step(&mut self, bytes: &[u8], into: &mut [u8]) -> Result<Step, CodecError> {
        let (had_taken, had_made) = (self.0.total_in(), self.0.total_out());
        let status = self.0.decompress(bytes, into, InflateFlush::NoFlush);
        let status = status
            .map_err(|it| CodecError::Other(self.0.error_message().unwrap_or(it.as_str())))?;
        let step = Step {
            taken: (self.0.total_in() - had_taken) as usize,
            made: (self.0.total_out() - had_made) as usize,
            has_ended: status == Status::StreamEnd,
        };
        if step.has_ended {
            *self = Self::new();
        }
        Ok(step)
    }
}
