//! The one error type, and the wording of its messages.

mod escape;
mod kind;
mod name;
mod operation;
mod public;
mod spelling;

pub use escape::escape;
pub(crate) use kind::describe;
pub(crate) use name::{Context, Name};
pub(crate) use operation::Op;
pub use public::{Error, Result};
pub use spelling::Spelling;

pub(crate) use crate::values::ErrorKind;
