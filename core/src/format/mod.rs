//! The formats that are stored: bytes in and bytes out, with no files.

mod blkhash;
mod map_entries;
mod map_reader;
mod map_writer;

pub(crate) use blkhash::{BLOCK, BlockHash, BlockHasher, Digester};
pub(crate) use map_entries::{Bounds, SavedMap};
pub(crate) use map_reader::read_map;
pub(crate) use map_writer::MapWriter;
