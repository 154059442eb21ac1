//! What a caller can ask of each job.

mod archives;
pub(crate) mod check;
mod define;
mod digest;
mod generated;

pub(crate) use define::Common;
pub use define::{FilterFn, OnBytesFn, OnErrorFn, OnMemberFn, ProgressFn};
pub(crate) use digest::WantedDigest;
pub use generated::*;
