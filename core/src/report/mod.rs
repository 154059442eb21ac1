//! What a job did.

mod define;
mod generated;
mod in_errors;

pub(crate) use define::Counted;
pub use define::{Report, ReportValue};
pub use generated::*;
