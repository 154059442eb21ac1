//! What a job did.

mod define;
mod generated;

pub(crate) use define::Counted;
pub use define::{Report, ReportValue};
pub use generated::*;
