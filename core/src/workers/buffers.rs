//! The buffers of a job.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::control::lock;
use crate::file::LARGEST_IO;
use crate::sys::{self, Buffer, Errno};
use crate::values::PAGE;

/// The most that one worker moves at a time.
pub(crate) const WINDOW: u64 = LARGEST_IO as u64;

/// An allocation under this size is small, and is left to the room that `check_room` keeps free.
const SMALL: usize = 64 << 10;

/// Fails unless this much memory could be had with 2 MiB to spare.
///
/// A small allocation that fails aborts the process, so a large one must never take the last of it.
pub(crate) fn check_room(bytes: usize) -> sys::Result<()> {
    // A buffer maps that much more than its length, and touches none of it.
    if bytes < SMALL { Ok(()) } else { Buffer::new(bytes).map(drop) }
}

/// As `Vec::reserve`, but a lack of memory is an error.
pub(crate) fn reserve(list: &mut Vec<u8>, more: usize) -> sys::Result<()> {
    if list.capacity() - list.len() < more {
        check_room((list.len() + more).max(2 * list.capacity()))?;
    }
    list.try_reserve(more).map_err(|_| Errno::NOMEM)
}

/// As `Vec::extend_from_slice`, but a lack of memory is an error.
pub(crate) fn append(list: &mut Vec<u8>, bytes: &[u8]) -> sys::Result<()> {
    reserve(list, bytes.len()).map(|()| list.extend_from_slice(bytes))
}

/// As `to_vec`, but a lack of memory is an error.
pub(crate) fn copy_of(bytes: &[u8]) -> sys::Result<Vec<u8>> {
    let mut copy = Vec::new();
    append(&mut copy, bytes).map(|()| copy)
}

#[derive(Default)]
pub(crate) struct BufferPool {
    /// The buffers that are not in use.
    spare: Mutex<Vec<Buffer>>,
    has_made_any: AtomicBool,
}

impl BufferPool {
    /// A buffer for one window, with room to round a read out to pages at both ends.
    pub(crate) fn lend(&self) -> sys::Result<LentBuffer<'_>> {
        let spare = lock(&self.spare).pop();
        let length = (WINDOW + 2 * PAGE) as usize;
        // To be aligned, a buffer takes twice its length of the address space.
        let new = || check_room(2 * length).and_then(|()| Buffer::new(length));
        let buffer = spare.map_or_else(new, Ok)?;
        self.has_made_any.store(true, Ordering::Release);
        Ok(LentBuffer { pool: self, buffer: Some(buffer) })
    }

    /// Whether any buffer exists, so that one will come back.
    pub(crate) fn has_buffers(&self) -> bool {
        self.has_made_any.load(Ordering::Acquire)
    }
}

/// A buffer that goes back to its pool when it is dropped. It holds old bytes.
pub(crate) struct LentBuffer<'a> {
    pool: &'a BufferPool,
    /// `None` only while it is being dropped.
    buffer: Option<Buffer>,
}

impl LentBuffer<'_> {
    pub(crate) fn bytes(&mut self) -> &mut [u8] {
        self.buffer.as_deref_mut().unwrap_or_default()
    }
}

impl Drop for LentBuffer<'_> {
    fn drop(&mut self) {
        lock(&self.pool.spare).extend(self.buffer.take());
    }
}
