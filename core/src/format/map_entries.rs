//! What the entries of a saved map mean, and whether they fit the base and the diff.

use crate::range_list::try_append;
use crate::values::{Extent, LONGEST_FILE, Range};

/// Enough for a guest of 256 GiB in which every other page has changed.
const MOST_ENTRIES: u64 = 1 << 26;

/// `qemu-img` rounds a file's length up to this.
const SECTOR: u64 = 512;

/// The files that a map must fit.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bounds {
    pub base_length: u64,
    /// What messages call the base.
    pub owner: &'static str,
    /// The map may be shorter or longer than the base.
    pub allows_resize: bool,
    pub diff_length: u64,
    /// The diff begins as a qcow2 file does. Alone that proves nothing: a guest may have written it.
    pub looks_like_qcow2: bool,
}

/// The keys of an entry that matter.
#[derive(Default)]
pub(super) struct Entry {
    pub start: Option<u64>,
    pub length: Option<u64>,
    pub offset: Option<u64>,
    pub depth: Option<u64>,
    pub data: Option<bool>,
    pub compressed: Option<bool>,
    pub present: Option<bool>,
    pub zero: Option<bool>,
    pub inexact: Option<bool>,
}

/// The changes that a map lists. Both lists are sorted, with neighbours joined.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct SavedMap {
    /// Bytes to take from the diff.
    pub data: Vec<Range>,
    /// Bytes that become zero, and that the diff does not hold.
    pub zeros: Vec<Range>,
    /// Bytes of the diff that were left out, as the rounding of the base's length. If the diff has
    /// them and they are not zeros, the map was made for a longer base.
    pub rounding: Option<Extent>,
    /// The length of the file that it describes.
    pub length: u64,
    /// Its maker knew that it may not list just the pages that were written.
    pub is_inexact: bool,
}

/// Why a map is refused.
pub(super) enum Fault {
    Malformed(String),
    /// It is sound in itself, but was made for other files. The text is our own, with options in backticks.
    Misfit(String),
    NoMemory,
}

/// Takes a map's entries in order.
///
/// An entry that is `present` and `zero` has two meanings. Of a raw file it describes a hole, which
/// changes nothing. Of an image with layers, such as qcow2, it describes bytes that were cleared.
/// Only the whole map tells which, so such entries are called candidates until then.
#[derive(Default)]
pub(super) struct MapBuilder {
    bounds: Bounds,
    map: SavedMap,
    pub entries: u64,
    covered: u64,
    /// `map.zeros` lists the candidates. Until then every gap in the data is one, and the map of a
    /// raw file needs no memory for them.
    lists_candidates: bool,
    /// An entry is not `present`, or lies in a backing file.
    has_layers: bool,
    /// A candidate has no `offset` that equals its `start`, as each hole of a raw file has.
    has_placeless_zeros: bool,
}

fn in_sectors(length: u64) -> u64 {
    length.checked_next_multiple_of(SECTOR).unwrap_or(length)
}

fn append(list: &mut Vec<Range>, range: Range) -> Result<(), Fault> {
    if range.length == 0 { Ok(()) } else { try_append(list, range).map_err(|_| Fault::NoMemory) }
}

impl MapBuilder {
    pub(super) fn new(bounds: Bounds) -> Self {
        Self { bounds, ..Self::default() }
    }

    pub(super) fn add(&mut self, entry: &Entry) -> Result<(), Fault> {
        let malformed = |cause: &str| Err(Fault::Malformed(cause.to_owned()));
        let missing = |key| Fault::Malformed(format!("it has no \"{key}\""));
        let start = entry.start.ok_or_else(|| missing("start"))?;
        let length = entry.length.ok_or_else(|| missing("length"))?;
        let data = entry.data.ok_or_else(|| missing("data"))?;
        let ends_in_reach = |offset: u64| offset.saturating_add(length) <= LONGEST_FILE;
        if self.entries == MOST_ENTRIES {
            return malformed(&format!("a map may have at most {MOST_ENTRIES} entries"));
        } else if start != self.covered {
            return malformed(&format!(
                "it starts at {start}, but the entries before it end at {}; they must be sorted, \
                 with no gap or overlap",
                self.covered
            ));
        } else if !ends_in_reach(start) || data && !entry.offset.is_none_or(ends_in_reach) {
            return malformed("it reaches past the largest offset that a file can have");
        } else if !self.bounds.allows_resize && start + length > in_sectors(self.bounds.base_length)
        {
            return Err(self.other_length(start + length));
        }

        self.map.is_inexact |= entry.inexact == Some(true);
        let is_below = entry.depth.is_some_and(|depth| depth > 0);
        if length == 0 {
            // It describes no byte.
        } else if data && (entry.compressed == Some(true) || is_below) {
            return malformed("its data is compressed, or lies in a backing file");
        } else if data {
            let offset = entry.offset.ok_or_else(|| missing("offset"))?;
            self.add_data(Range::new(offset, start, length))?;
        } else if (entry.present, entry.zero, is_below) == (Some(true), Some(true), false) {
            self.has_placeless_zeros |= entry.offset != Some(start);
            if self.lists_candidates {
                append(&mut self.map.zeros, Extent::new(start, length).into())?;
            }
        } else {
            self.has_layers |= entry.present == Some(false) || is_below;
            self.list_candidates()?;
        }
        (self.entries, self.covered) = (self.entries + 1, start + length);
        Ok(())
    }

    fn add_data(&mut self, mut range: Range) -> Result<(), Fault> {
        let Bounds { base_length, allows_resize, diff_length, .. } = self.bounds;
        if (base_length + 1..=in_sectors(base_length)).contains(&range.destination_end()) {
            let kept = base_length.saturating_sub(range.destination_offset);
            // Where the base may grow, only a diff that ends with it shows that this is rounding.
            if !allows_resize || range.source_offset + kept == diff_length {
                let rounding = Extent::between(range.source_offset + kept, range.source_end());
                if self.map.rounding.replace(rounding).is_some() {
                    return Err(self.other_length(range.destination_end()));
                }
                range.length = kept;
            }
        }
        if range.length > 0 && range.source_end() > diff_length {
            let end = range.source_end();
            return Err(Fault::Misfit(format!(
                "its data ends at {end}, but the diff has {diff_length} bytes; the diff was cut \
                 short, or the map was made for another file"
            )));
        }
        append(&mut self.map.data, range)
    }

    fn list_candidates(&mut self) -> Result<(), Fault> {
        if !std::mem::replace(&mut self.lists_candidates, true) {
            let mut at = 0;
            for data in self.map.data.iter().chain([&Range::new(0, self.covered, 0)]) {
                append(&mut self.map.zeros, Extent::between(at, data.destination_offset).into())?;
                at = data.destination_end();
            }
        }
        Ok(())
    }

    fn other_length(&self, end: u64) -> Fault {
        Fault::Misfit(format!(
            "it ends at {end} bytes, but {} has {}; the map was made for another file, \
             unless `allow_resize` is meant",
            self.bounds.owner, self.bounds.base_length
        ))
    }

    pub(super) fn finish(mut self) -> Result<SavedMap, Fault> {
        let Bounds { base_length, allows_resize, looks_like_qcow2, .. } = self.bounds;
        if !allows_resize && ![base_length, in_sectors(base_length)].contains(&self.covered) {
            return Err(self.other_length(self.covered));
        }
        let has_header = looks_like_qcow2 && self.map.data.iter().all(|it| it.source_offset > 0);
        if self.has_layers || has_header && self.has_placeless_zeros {
            self.list_candidates()?;
        } else {
            self.map.zeros = Vec::new();
        }
        self.map.length = self.covered;
        if self.covered == in_sectors(base_length) {
            self.map.length = base_length;
            for zeros in &mut self.map.zeros {
                zeros.length =
                    zeros.length.min(base_length.saturating_sub(zeros.destination_offset));
            }
        }
        Ok(self.map)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_entry_past_the_limit_is_refused() {
        let bounds = Bounds {
            base_length: 0,
            owner: "",
            allows_resize: true,
            diff_length: 0,
            looks_like_qcow2: false,
        };
        let mut map = MapBuilder { entries: MOST_ENTRIES - 1, ..MapBuilder::new(bounds) };
        let entry =
            Entry { start: Some(0), length: Some(0), data: Some(false), ..Entry::default() };
        assert!(map.add(&entry).is_ok());
        assert!(matches!(map.add(&entry), Err(Fault::Malformed(it)) if it.contains("67108864")));
    }
}
