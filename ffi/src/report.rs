//! How a job's report reaches C.

use std::ffi::c_char;
use std::time::Duration;

use holecopy::{Digest, Result};

use crate::enums::holecopy_status;
use crate::error::{boundary, catching, holecopy_error};
use crate::sized::{Growing, ReportSlot};

/// A digest as text that ends with a NUL, such as "blkhash-blake3:" and 64 hex digits.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct holecopy_digest_text(pub [c_char; 96]);

impl Default for holecopy_digest_text {
    fn default() -> Self {
        Self([0; 96])
    }
}

impl From<Option<Digest>> for holecopy_digest_text {
    fn from(digest: Option<Digest>) -> Self {
        let text = digest.map(|digest| digest.to_string()).unwrap_or_default();
        Self(std::array::from_fn(|at| text.as_bytes().get(at).map_or(0, |byte| *byte as c_char)))
    }
}

/// The C form of one of core's reports.
pub(crate) trait Report: Growing + Default {
    type Core: holecopy::Report;

    /// Its `size` is left 0.
    fn of(report: &Self::Core) -> Self;
}

pub(crate) fn nanoseconds(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(u64::MAX)
}

/// Runs a job, and fills the report however it ends.
///
/// # Safety
/// `report` and `error` are null or writable, the report for as many bytes as it says.
pub(crate) unsafe fn run<R: Report>(
    report: *mut R,
    error: *mut *mut holecopy_error,
    job: impl FnOnce() -> Result<R::Core>,
) -> holecopy_status {
    // SAFETY: the caller's promise.
    unsafe {
        boundary(error, || {
            let slot = ReportSlot::new(report)?;
            let outcome = catching(job);
            let done = outcome.as_ref().map_or_else(|error| error.report(), Some);
            slot.fill(&R::of(done.unwrap_or(&R::Core::default())));
            outcome.map(drop)
        })
    }
}
