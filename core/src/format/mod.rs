//! The formats that are stored: bytes in and bytes out, with no files.

mod map_entries;
mod map_reader;
mod map_writer;

pub(crate) use map_entries::{Bounds, SavedMap};
pub(crate) use map_reader::read_map;
pub(crate) use map_writer::MapWriter;
