//! A source in memory, for the tests. It stands where an empty file is, as a device has a node.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::Source;
use crate::control::Control;
use crate::error::{Name, Result};
use crate::sys;
use crate::values::{FileRef, Range};

thread_local! {
    /// What stands at each path.
    pub(crate) static MEMORIES: RefCell<HashMap<PathBuf, Arc<Memory>>> = RefCell::default();
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Memory {
    pub bytes: Vec<u8>,
    pub runs: Vec<Range>,
}

impl Memory {
    pub(crate) fn at(given: FileRef<'_>) -> Option<(PathBuf, Arc<Self>)> {
        let path = match given {
            FileRef::Path(path) => path.to_owned(),
            FileRef::Open(fd) => sys::path_of(fd).ok()?,
        };
        MEMORIES.with_borrow(|all| all.get(&path).cloned()).map(|memory| (path, memory))
    }
}

impl Source for Memory {
    fn name(&self) -> Name<'_> {
        Name::Role("the memory")
    }

    fn length(&self) -> u64 {
        self.bytes.len() as u64
    }

    /// It gives less than is asked for, as any source may.
    fn read_at(&self, _: &Control<'_>, buffer: &mut [u8], offset: u64) -> Result<usize> {
        let rest = self.bytes.get(offset as usize..).unwrap_or_default();
        let count = rest.len().min(buffer.len()).min(10_000);
        buffer[..count].copy_from_slice(&rest[..count]);
        Ok(count)
    }

    fn runs(&self) -> Option<&[Range]> {
        Some(&self.runs)
    }
}
