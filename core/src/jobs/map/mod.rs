//! `extents` and `write_map`.

mod list;
mod save;

pub use list::{Extents, extents};
pub use save::write_map;
