//! An output in memory, for the tests. Once it is committed, it is a source in memory.

use std::path::PathBuf;
use std::sync::Mutex;

use super::{Destination, Output, Start};
use crate::control::{Control, lock};
use crate::error::{Name, Result};
use crate::range_list::try_append;
use crate::source::memory::{MEMORIES, Memory};
use crate::values::{Extent, FileRef};
use crate::workers::Job;

pub(super) struct MemoryOutput {
    path: PathBuf,
    /// A hole is `None`.
    bytes: Mutex<Vec<Option<u8>>>,
}

impl MemoryOutput {
    pub(super) fn at(given: FileRef<'_>) -> Option<Box<dyn Output>> {
        let (path, old) = Memory::at(given)?;
        let mut bytes = vec![None; old.bytes.len()];
        for at in old.runs.iter().flat_map(|run| run.source_offset..run.source_end()) {
            bytes[at as usize] = Some(old.bytes[at as usize]);
        }
        Some(Box::new(Self { path, bytes: bytes.into() }))
    }

    fn put(&self, offset: u64, new: impl ExactSizeIterator<Item = Option<u8>>) {
        let (mut bytes, place) = (lock(&self.bytes), offset as usize..offset as usize + new.len());
        let length = bytes.len().max(place.end);
        bytes.resize(length, None);
        bytes.splice(place, new);
    }
}

impl Output for MemoryOutput {
    fn name(&self) -> Name<'_> {
        Name::Path(&self.path)
    }

    fn start<'a>(&'a self, _: &'a Job<'a>, start: Start) -> Result<Box<dyn Destination + 'a>> {
        if matches!(start, Start::Blank { .. }) {
            lock(&self.bytes).clear();
        }
        Ok(Box::new(self))
    }

    fn commit(self: Box<Self>, _: &Control<'_>) -> Result<()> {
        let mut memory = Memory::default();
        for (at, byte) in (0..).zip(lock(&self.bytes).iter()) {
            memory.bytes.push(byte.unwrap_or(0));
            byte.map_or(Ok(()), |_| try_append(&mut memory.runs, Extent::new(at, 1).into()))?;
        }
        MEMORIES.with_borrow_mut(|all| all.insert(self.path, memory.into()));
        Ok(())
    }
}

impl Destination for &MemoryOutput {
    fn write_at(&self, parts: &[(u64, &[u8])]) -> Result<()> {
        parts.iter().for_each(|(offset, bytes)| self.put(*offset, bytes.iter().copied().map(Some)));
        Ok(())
    }

    fn zero(&self, extent: Extent) -> Result<bool> {
        self.put(extent.offset, std::iter::repeat_n(None, extent.length as usize));
        Ok(true)
    }

    fn set_length(&self, length: u64) -> Result<()> {
        lock(&self.bytes).resize(length as usize, None);
        Ok(())
    }
}
