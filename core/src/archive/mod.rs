//! Reads and writes archives as streams. `docs/archives.md` has the format.
//!
//! Reading has three layers. `frames` cuts the source into compressed frames, `chunks` decompresses and
//! hashes those, and `reader` parses the tar archive in them, through `sections`.

mod chunks;
mod frames;
mod other_kinds;
mod reader;
mod sections;
mod sniff;
mod wrapper;
mod writer;

pub(crate) use reader::{ArchiveReader, Purpose, TarMember};
pub(crate) use sniff::{begins_as_archive, begins_as_container};
pub(crate) use writer::ArchiveWriter;
