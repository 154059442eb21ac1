//! `extents` and `write_map`.

mod list;
mod save;

pub use list::{Extents, extents, extents_with};
pub use save::write_map;
