//! Enums as integers. Any bit pattern is a valid one, so a caller's unknown value is merely refused.
//!
//! 0 is the default, and the others are their position in the core enum's `ALL`, counted from 1.

mod generated;
mod numbered;
mod preserve;

pub use generated::*;
pub(crate) use numbered::Numbered;
pub use preserve::*;
