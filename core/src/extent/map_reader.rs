//! Reads a saved map, one entry at a time.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::error::{Error, ErrorKind, Name, Op, Result, escape};
use crate::range::{LONGEST_FILE, Range};

/// Enough for a guest of 256 GiB in which every other page has changed.
const MOST_ENTRIES: u64 = 1 << 26;
const DEEPEST_NESTING: u32 = 32;
const LONGEST_ENTRY: u32 = 1 << 20;

/// `qemu-img` rounds a file's length up to this.
const SECTOR: u64 = 512;

/// The files that a map must fit.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    /// The length that the entries must cover, if any.
    pub base_length: Option<u64>,
    pub diff_length: u64,
}

/// The ranges of the entries that hold data, with neighbours joined. An error of `input`
/// should wrap an [`Error`].
pub(crate) fn read_map(input: impl Read, name: Name<'_>, bounds: Bounds) -> Result<Vec<Range>> {
    let mut map = Map { bounds, ranges: Vec::new(), entries: 0, covered: 0, misfit: None };
    let (inside, mut input) = (Cell::new(false), BufReader::with_capacity(64 << 10, input));
    let parsed = skip_byte_order_mark(&mut input).map_err(serde_json::Error::io).and_then(|()| {
        let limited = Limited { input, depth: 0, length: 0, in_string: false, escaped: false };
        let mut json = serde_json::Deserializer::from_reader(limited);
        json.deserialize_seq(List(&mut map, &inside)).and_then(|()| json.end())
    });
    let position =
        if inside.get() { format!("entry {}: ", map.entries + 1) } else { String::new() };
    let refuse =
        |kind, cause: &str| Err(name.refused(Op::ReadMap, kind, format!("{position}{cause}")));
    match (parsed, map.misfit, bounds.base_length) {
        (_, Some(cause), _) => refuse(ErrorKind::LengthMismatch, &cause),
        (Err(error), ..) if error.is_eof() => refuse(ErrorKind::InvalidMap, "the map is cut short"),
        (Err(error), ..) if error.is_io() => match io::Error::from(error).downcast::<Error>() {
            Ok(from_input) => Err(from_input),
            Err(limit) => refuse(ErrorKind::InvalidMap, &limit.to_string()),
        },
        (Err(error), ..) => {
            refuse(ErrorKind::InvalidMap, &escape(format!("{:.300}", error.to_string())))
        }
        (Ok(()), _, Some(length)) if ![length, in_sectors(length)].contains(&map.covered) => {
            let (entries, covered) = (map.entries, map.covered);
            let cause = format!(
                "it ends at {covered} bytes with entry {entries}, but the base has {length}; it \
                 was made for another file, unless allow_resize is meant"
            );
            refuse(ErrorKind::LengthMismatch, &cause)
        }
        (Ok(()), ..) => Ok(map.ranges),
    }
}

fn in_sectors(length: u64) -> u64 {
    length.checked_next_multiple_of(SECTOR).unwrap_or(length)
}

fn skip_byte_order_mark(input: &mut impl BufRead) -> io::Result<()> {
    if input.fill_buf()?.first() == Some(&0xef) {
        let mut mark = Vec::new();
        input.take(3).read_to_end(&mut mark)?;
        if mark != "\u{feff}".as_bytes() {
            return Err(io::Error::other("it is not JSON"));
        }
    }
    Ok(())
}

/// Holds the text to the limits, which the parser does not do for values that it skips.
struct Limited<R> {
    input: R,
    depth: u32,
    /// The bytes since the last entry ended.
    length: u32,
    in_string: bool,
    escaped: bool,
}

impl<R: BufRead> Read for Limited<R> {
    /// Gives one byte at a time, so that a limit is met in the entry that breaks it.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (Some(slot), Some(&byte)) = (buffer.first_mut(), self.input.fill_buf()?.first()) else {
            return Ok(0);
        };
        self.input.consume(1);
        (*slot, self.length) = (byte, self.length + 1);
        match byte {
            _ if self.escaped => self.escaped = false,
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => self.escaped = byte == b'\\',
            b'[' | b'{' => self.depth += 1,
            b']' | b'}' => self.depth = self.depth.saturating_sub(1),
            b',' if self.depth == 1 => self.length = 0,
            _ => {}
        }
        if self.depth > DEEPEST_NESTING {
            Err(io::Error::other(format!("it nests deeper than {DEEPEST_NESTING} levels")))
        } else if self.length > LONGEST_ENTRY {
            Err(io::Error::other(format!("it is longer than {LONGEST_ENTRY} bytes")))
        } else {
            Ok(1)
        }
    }
}

struct Map {
    bounds: Bounds,
    ranges: Vec<Range>,
    entries: u64,
    covered: u64,
    /// How an entry that is sound in itself fails to fit the files.
    misfit: Option<String>,
}

impl Map {
    fn add(&mut self, entry: &Entry) -> Result<(), String> {
        let missing = |key| format!("it has no \"{key}\"");
        let start = entry.start.ok_or_else(|| missing("start"))?;
        let length = entry.length.ok_or_else(|| missing("length"))?;
        let data = entry.data.ok_or_else(|| missing("data"))?;
        let ends_in_reach = |offset: u64| offset.saturating_add(length) <= LONGEST_FILE;
        if self.entries == MOST_ENTRIES {
            return Err(format!("a map may have at most {MOST_ENTRIES} entries"));
        } else if start != self.covered {
            return Err(format!(
                "it starts at {start}, but the entries before it end at {}; they must be sorted, \
                 with no gap or overlap",
                self.covered
            ));
        } else if !ends_in_reach(start) || data && !entry.offset.is_none_or(ends_in_reach) {
            return Err("it reaches past the largest offset that a file can have".to_owned());
        }
        if data && length > 0 {
            if entry.compressed == Some(true) || entry.depth.is_some_and(|depth| depth > 0) {
                return Err("its data is compressed, or lies in a backing file".to_owned());
            }
            self.keep(Range::new(entry.offset.ok_or_else(|| missing("offset"))?, start, length))?;
        }
        (self.entries, self.covered) = (self.entries + 1, start + length);
        Ok(())
    }

    fn keep(&mut self, mut range: Range) -> Result<(), String> {
        let Bounds { base_length, diff_length } = self.bounds;
        let is_in_place = range.source_offset == range.destination_offset;
        let true_end = base_length.or(is_in_place.then_some(diff_length)).unwrap_or(u64::MAX);
        if range.destination_end() <= in_sectors(true_end) {
            range.length = range.length.min(true_end.saturating_sub(range.destination_offset));
        }
        match self.ranges.last_mut() {
            _ if range.length == 0 => {}
            _ if range.source_end() > diff_length => {
                let end = range.source_end();
                let cause = format!("its data ends at {end}, but the diff has {diff_length} bytes");
                return Err(self.misfit.insert(cause).clone());
            }
            Some(last)
                if (last.source_end(), last.destination_end())
                    == (range.source_offset, range.destination_offset) =>
            {
                last.length += range.length;
            }
            _ => self.ranges.push(range),
        }
        Ok(())
    }
}

/// Feeds the entries to a map, and notes whether the parser is among them.
struct List<'a>(&'a mut Map, &'a Cell<bool>);

impl<'de> Visitor<'de> for List<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array of entries, as holecopy map --json prints")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        self.1.set(true);
        while let Some(entry) = list.next_element()? {
            self.0.add(&entry).map_err(de::Error::custom)?;
        }
        self.1.set(false);
        Ok(())
    }
}

#[derive(Default)]
struct Entry {
    start: Option<u64>,
    length: Option<u64>,
    offset: Option<u64>,
    depth: Option<u64>,
    data: Option<bool>,
    compressed: Option<bool>,
}

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Entry {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with start, length, data and offset")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some(key) = fields.next_key::<String>()? {
            let is_repeated = match key.as_str() {
                "start" => self.start.replace(fields.next_value()?).is_some(),
                "length" => self.length.replace(fields.next_value()?).is_some(),
                "offset" => self.offset.replace(fields.next_value()?).is_some(),
                "depth" => self.depth.replace(fields.next_value()?).is_some(),
                "data" => self.data.replace(fields.next_value()?).is_some(),
                "compressed" => self.compressed.replace(fields.next_value()?).is_some(),
                _ => fields.next_value().map(|IgnoredAny| false)?,
            };
            if is_repeated {
                return Err(de::Error::custom(format!("it has \"{key}\" twice")));
            }
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, base_length: Option<u64>, diff_length: u64) -> Result<Vec<Range>> {
        read_map(text.as_bytes(), Name::Role("the map"), Bounds { base_length, diff_length })
    }

    #[test]
    fn a_length_that_qemu_img_has_rounded_up_is_cut_back() {
        let text = r#"[{"start": 0, "length": 10240, "data": true, "offset": 0}]"#;
        assert_eq!(read(text, Some(10_000), 10_000).unwrap(), [Range::new(0, 0, 10_000)]);
        assert_eq!(read(text, None, 10_000).unwrap(), [Range::new(0, 0, 10_000)]);
        assert_eq!(read(text, Some(9728), 10_240).unwrap_err().kind(), ErrorKind::LengthMismatch);
    }

    #[test]
    fn the_entry_past_the_limit_is_refused() {
        let bounds = Bounds { base_length: None, diff_length: 0 };
        let entries = MOST_ENTRIES - 1;
        let mut map = Map { bounds, ranges: Vec::new(), entries, covered: 0, misfit: None };
        let entry =
            Entry { start: Some(0), length: Some(0), data: Some(false), ..Entry::default() };
        assert_eq!(map.add(&entry), Ok(()));
        assert!(map.add(&entry).unwrap_err().contains("at most 67108864 entries"));
    }
}
