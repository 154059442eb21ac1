//! Dirty-page bitmaps in files.

use std::fmt::Display;
use std::fs::Metadata;
use std::io::{self, Read};
use std::iter;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use holecopy::{Error, MemorySlot, Range, Result, Spelling, escape};

use crate::flags::Flags;

/// The bitmaps of one guest's memory.
pub struct Bitmaps<'a> {
    pub paths: &'a [PathBuf],
    /// The offset and length that each is of. Without any, one bitmap is of the whole memory.
    pub slots: &'a [(u64, u64)],
    pub page_size: u64,
    /// What the job makes.
    pub output: &'a Path,
}

impl Bitmaps<'_> {
    /// A memory that is no regular file has no dirty ranges. The library says what is wrong with it.
    pub fn ranges<O>(&self, memory: &Path, flags: &Flags<O>) -> Result<Vec<Range>> {
        let places = match flags.look("source_root", memory, true)? {
            _ if !self.slots.is_empty() => self.slots.to_vec(),
            status if status.is_file() => vec![(0, status.len())],
            _ => return Ok(Vec::new()),
        };
        let identity = |status: Metadata| (status.dev(), status.ino());
        let output = flags.look("destination_root", self.output, true).map(identity).ok();
        if places.len() != self.paths.len() {
            return Err(Error::invalid_argument(
                "give --slot once for each --bitmap, in their order",
            ));
        }
        let read = |path: &Path, length: u64| -> io::Result<Vec<u8>> {
            // Enough to show that it is too long.
            let (most, mut bitmap) = (length / self.page_size.max(1) / 8 + 16, Vec::new());
            let file = flags.open_source(path)?;
            if output == Some(identity(file.metadata()?)) {
                return Err(io::Error::other("it is the output too"));
            }
            file.take(most).read_to_end(&mut bitmap).map(|_| bitmap)
        };
        let bitmaps = iter::zip(self.paths, &places)
            .map(|(path, place)| read(path, place.1).map_err(|error| refusal(&[path], error)));
        let bitmaps = bitmaps.collect::<Result<Vec<_>>>()?;
        let slots = iter::zip(&bitmaps, places).map(|(bits, it)| MemorySlot::new(bits, it.0, it.1));
        let ranges = holecopy::ranges_from_slots(&slots.collect::<Vec<_>>(), self.page_size);
        ranges.map_err(|error| refusal(self.paths, error.message(Spelling::Command)))
    }
}

fn refusal(bitmaps: &[impl AsRef<Path>], cause: impl Display) -> Error {
    let names: Vec<_> = bitmaps.iter().map(|path| escape(path.as_ref())).collect();
    Error::invalid_argument(format!("cannot use the bitmap {}: {cause}", names.join(", ")))
}
