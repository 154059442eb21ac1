//! What the jobs that read or make diffs share.

mod base_map;
mod list;
mod lock;
mod ranges;

pub(crate) use base_map::BaseMap;
pub(crate) use list::{Diffs, Fit};
pub(crate) use lock::{InPlaceLock, open_input};
