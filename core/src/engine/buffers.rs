//! The buffers of a job.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::control::lock;
use crate::file::LARGEST_IO;
use crate::sys::{self, Buffer};
use crate::values::PAGE;

/// The most that one worker moves at a time.
pub(crate) const WINDOW: u64 = LARGEST_IO as u64;

#[derive(Default)]
pub(crate) struct BufferPool {
    /// The buffers that are not in use.
    spare: Mutex<Vec<Buffer>>,
    has_made_any: AtomicBool,
}

impl BufferPool {
    /// A buffer for one window, with room to round a read out to pages at both ends.
    pub(crate) fn lend(&self) -> sys::Result<Lease<'_>> {
        let spare = lock(&self.spare).pop();
        let buffer = spare.map_or_else(|| Buffer::new((WINDOW + 2 * PAGE) as usize), Ok)?;
        self.has_made_any.store(true, Ordering::Release);
        Ok(Lease { pool: self, buffer: Some(buffer) })
    }

    /// Whether any buffer exists, so that one will come back.
    pub(super) fn has_buffers(&self) -> bool {
        self.has_made_any.load(Ordering::Acquire)
    }
}

/// A buffer that goes back to its pool when it is dropped. It holds old bytes.
pub(crate) struct Lease<'a> {
    pool: &'a BufferPool,
    /// `None` only while it is being dropped.
    buffer: Option<Buffer>,
}

impl Lease<'_> {
    pub(crate) fn bytes(&mut self) -> &mut [u8] {
        self.buffer.as_deref_mut().unwrap_or_default()
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        lock(&self.pool.spare).extend(self.buffer.take());
    }
}
