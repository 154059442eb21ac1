//! The caller's bytes in memory, as a source.

use super::Source;
use crate::control::Control;
use crate::error::{Name, Result};

pub(crate) struct BytesSource<'a>(pub &'a [u8]);

impl Source for BytesSource<'_> {
    fn name(&self) -> Name<'_> {
        Name::Role("a member in memory")
    }

    fn length(&self) -> u64 {
        self.0.len() as u64
    }

    fn read_at(&self, _: &Control<'_>, buffer: &mut [u8], offset: u64) -> Result<usize> {
        let rest = self.0.get(offset as usize..).unwrap_or_default();
        let count = rest.len().min(buffer.len());
        buffer[..count].copy_from_slice(&rest[..count]);
        Ok(count)
    }
}
