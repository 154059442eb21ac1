//! Reads and writes archives. `docs/formats.md` has the format.
//!
//! A stream is read in three layers. `frames` cuts the source into compressed frames, `chunks` decompresses
//! and hashes those, and `reader` parses the tar archive in them, through `sections`.
//!
//! To read one in parts, `locate` finds its index, and a `member` reads the frames that it needs.

mod chunks;
mod frame_cache;
mod frames;
mod locate;
mod member;
mod other_kinds;
mod reader;
mod sections;
mod sniff;
mod wrapper;
mod writer;

pub(crate) use frame_cache::FrameCache;
pub(crate) use locate::{Located, first_tail, locate};
pub(crate) use member::IndexedMember;
pub(crate) use reader::{ArchiveReader, Purpose, TarMember, member_access};
pub(crate) use sniff::{begins_as_archive, begins_as_container};
pub(crate) use writer::ArchiveWriter;
