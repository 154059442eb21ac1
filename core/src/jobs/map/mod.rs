//! `extents` and `write_map`.

mod list;
mod save;

pub(super) use list::window_within;
pub use list::{Extents, extents};
pub use save::write_map;
