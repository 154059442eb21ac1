//! Dirty-page bitmaps in files.

use std::fmt::Display;
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::iter;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use clap::Args;
use holecopy::{Error, ExtentsOptions, MemorySlot, Range, Result, Spelling, escape};

use crate::flags::Flags;
use crate::values::{any_path, size, slot};

/// No file with a seal is a whole number of these long.
const SECTOR: u64 = 512;

// The bitmaps of one guest's memory. The doc comments are the text of `--help`.
#[derive(Args, Clone, Default)]
pub struct Bitmaps {
    /// A dirty-page bitmap as KVM gives it: page n is bit n % 8 of byte n / 8
    #[arg(long, value_name = "FILE", value_parser = any_path())]
    #[arg(requires = "page_size", conflicts_with = "ranges")]
    pub bitmap: Vec<PathBuf>,
    /// The bytes that one bit of a bitmap stands for
    #[arg(long, value_name = "SIZE", value_parser = size, requires = "bitmap")]
    pub page_size: Option<u64>,
    /// The part of the memory that a bitmap is of. For several memory slots, give --slot and
    /// --bitmap once for each, from the lowest offset up
    #[arg(long, value_name = "OFFSET:LENGTH", value_parser = slot, requires = "bitmap")]
    pub slot: Vec<(u64, u64)>,
}

impl Bitmaps {
    /// The dirty ranges, if there is a bitmap. `memory` lies beneath the root of this name, and
    /// `output` is what the job makes.
    ///
    /// A bitmap may come through a pipe, so call this while a signal still kills at once.
    pub fn ranges<O>(
        &self,
        (root, memory): (&'static str, &Path),
        output_path: &Path,
        flags: &Flags<O>,
    ) -> Result<Option<Vec<Range>>> {
        let Some(page_size) = self.page_size else { return Ok(None) };
        let kind = flags.look(root, memory, true)?.file_type();
        let (mut places, mut is_known) = (self.slot.clone(), true);
        if !kind.is_file() && !kind.is_block_device() {
            // The library says what is wrong with it.
            return Ok(Some(Vec::new()));
        } else if places.is_empty() {
            let length;
            (length, is_known) = flags.open(root, memory).and_then(length_of).map_err(|error| {
                Error::invalid_argument(format!("cannot open {}: {error}", escape(memory)))
            })?;
            places.push((0, length));
        }
        let identity = |status: Metadata| (status.dev(), status.ino());
        let output = flags.look("destination_root", output_path, true).map(identity).ok();
        if places.len() != self.bitmap.len() {
            return Err(Error::invalid_argument(
                "give --slot once for each --bitmap, in their order",
            ));
        }
        let read = |path: &Path, length: u64| -> io::Result<Vec<u8>> {
            // Enough to show that it is too long.
            let (most, mut bitmap) = (length / page_size.max(1) / 8 + 16, Vec::new());
            let file = flags.open("source_root", path)?;
            if output == Some(identity(file.metadata()?)) {
                return Err(io::Error::other("it is the output too"));
            }
            file.take(most).read_to_end(&mut bitmap).map(|_| bitmap)
        };
        let bitmaps = iter::zip(&self.bitmap, &places)
            .map(|(path, place)| read(path, place.1).map_err(|error| refusal(&[path], error)));
        let bitmaps = bitmaps.collect::<Result<Vec<_>>>()?;
        // A second run of `seal` completes the first. Any other job refuses such a file.
        if !is_known && memory == output_path {
            let bits = bitmaps[0].len() as u64 * 8;
            places[0].1 = bits.saturating_mul(page_size).min(places[0].1);
        }
        let slots = iter::zip(&bitmaps, places).map(|(bits, it)| MemorySlot::new(bits, it.0, it.1));
        let ranges = holecopy::ranges_from_slots(&slots.collect::<Vec<_>>(), page_size);
        ranges.map(Some).map_err(|error| refusal(&self.bitmap, error.message(Spelling::Command)))
    }
}

/// The length of the memory in a file or on a device, and whether it is known. A seal is not memory.
/// If it was left unfinished, only the most that the length can be is known.
fn length_of(mut file: File) -> io::Result<(u64, bool)> {
    let length = file.seek(SeekFrom::End(0))?;
    if length.is_multiple_of(SECTOR) {
        return Ok((length, true));
    }
    let map = holecopy::extents(&file, ..0, &ExtentsOptions::new());
    Ok(map.map_or((length, false), |map| (map.file_length(), true)))
}

fn refusal(bitmaps: &[impl AsRef<Path>], cause: impl Display) -> Error {
    let names: Vec<_> = bitmaps.iter().map(|path| escape(path.as_ref())).collect();
    Error::invalid_argument(format!("cannot use the bitmap {}: {cause}", names.join(", ")))
}
