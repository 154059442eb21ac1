//! Reads and writes archives as streams. `docs/archives.md` has the format.
//!
//! Reading has three layers. `frames` cuts the source into zstd frames, `chunks` decompresses and
//! hashes those, and `reader` parses the tar archive in them, through `sections`.

mod chunks;
mod frames;
mod reader;
mod sections;
mod wrapper;
mod writer;

pub(crate) use chunks::{Chunks, Parallel, Serial};
pub(crate) use reader::{Foreign, Reader, TarMember};
pub(crate) use writer::{Contents, Writer};
