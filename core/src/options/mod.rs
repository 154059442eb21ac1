//! What a caller can ask of each job.

mod check;
mod define;
mod generated;

pub(crate) use define::Common;
pub use define::{FilterFn, OnErrorFn, ProgressFn};
pub use generated::*;
