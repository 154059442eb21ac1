//! Bytes that the caller reads by ranges.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::{fmt, io};

/// Bytes that the caller fetches, such as an object in a store. Any value of it converts to an
/// [`Input`](crate::Input), and is most often the source of an [`Archive`](crate::Archive).
///
/// It is called from several threads at once, none of them the caller's. Its error becomes the
/// `source` of the job's. Retries are the caller's.
pub trait Ranged: Send + Sync + 'static {
    /// How many bytes there are.
    fn size(&self) -> u64;

    /// Fills the buffer with the bytes at `offset`, and says how many it has given. Nothing past
    /// the end is asked for, so fewer than the buffer holds are an error.
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;
}

pub(crate) struct SharedRanged(pub AssertUnwindSafe<Arc<dyn Ranged>>);

impl Clone for SharedRanged {
    fn clone(&self) -> Self {
        Self(AssertUnwindSafe(self.0.0.clone()))
    }
}

impl fmt::Debug for SharedRanged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Ranged")
    }
}

impl PartialEq for SharedRanged {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for SharedRanged {}
