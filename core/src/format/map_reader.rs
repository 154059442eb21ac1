//! Reads a saved map, one entry at a time.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::map_entries::{Bounds, Entry, Fault, MapBuilder, SavedMap};
use crate::error::{Error, ErrorKind, Name, Op, Result, escape};
use crate::sys::Errno;

const NO_MAP: &str = "it is not one JSON array in UTF-8, as holecopy map --json prints";
const DEEPEST_NESTING: u32 = 32;
const LONGEST_ENTRY: u32 = 1 << 20;

/// Stops at the first entry that cannot be right. An error of `input` should wrap an [`Error`].
pub(crate) fn read_map(input: impl Read, name: Name<'_>, bounds: Bounds) -> Result<SavedMap> {
    let mut list = List { map: MapBuilder::new(bounds), is_open: false, fault: None };
    let mut input = BufReader::with_capacity(64 << 10, input);
    let parsed = skip_byte_order_mark(&mut input).map_err(serde_json::Error::io).and_then(|()| {
        let limited = Limited { input, depth: 0, length: 0, in_string: false, escaped: false };
        let mut json = serde_json::Deserializer::from_reader(limited);
        json.deserialize_seq(&mut list).and_then(|()| json.end())
    });
    let position =
        if list.is_open { format!("entry {}: ", list.map.entries + 1) } else { String::new() };
    let malformed = |cause| Err(Fault::Malformed(cause));
    let map = match (parsed, list.fault) {
        (_, Some(fault)) => Err(fault),
        (Err(error), _) if error.is_eof() => malformed("the map is cut short".to_owned()),
        (Err(error), _) if error.is_io() => match io::Error::from(error).downcast::<Error>() {
            Ok(from_input) => return Err(from_input),
            Err(limit) => malformed(limit.to_string()),
        },
        (Err(_), _) if list.map.entries == 0 && !list.is_open => malformed(NO_MAP.to_owned()),
        (Err(error), _) => malformed(escape(format!("{:.300}", error.to_string()))),
        (Ok(()), None) => list.map.finish(),
    };
    map.map_err(|fault| {
        let refuse = |kind, cause| name.refused(Op::ReadMap, kind, format!("{position}{cause}"));
        match fault {
            Fault::Malformed(cause) => refuse(ErrorKind::InvalidMap, cause),
            Fault::Misfit(text) => refuse(ErrorKind::LengthMismatch, String::new()).advising(text),
            Fault::NoMemory => name.failed(Op::ReadMap, Errno::NOMEM),
        }
    })
}

fn skip_byte_order_mark(input: &mut impl BufRead) -> io::Result<()> {
    if input.fill_buf()?.first() == Some(&0xef) {
        let mut mark = Vec::new();
        input.take(3).read_to_end(&mut mark)?;
        if mark != "\u{feff}".as_bytes() {
            return Err(io::Error::other(NO_MAP));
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

/// Feeds the entries to a collector.
struct List {
    map: MapBuilder,
    /// The parser is among the entries.
    is_open: bool,
    /// Why the collector has stopped the parser.
    fault: Option<Fault>,
}

impl<'de> Visitor<'de> for &mut List {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array of entries, as holecopy map --json prints")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        self.is_open = true;
        while let Some(entry) = entries.next_element()? {
            self.fault = self.map.add(&entry).err();
            if self.fault.is_some() {
                return Err(de::Error::custom("the entry is refused"));
            }
        }
        self.is_open = false;
        Ok(())
    }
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
        // Format 1 lets `present` and `zero` have any value, and stand twice.
        let lenient = |key: &mut Option<bool>, value: Value| {
            *key = value.as_bool();
            false
        };
        while let Some(key) = fields.next_key::<String>()? {
            let is_repeated = match key.as_str() {
                "start" => self.start.replace(fields.next_value()?).is_some(),
                "length" => self.length.replace(fields.next_value()?).is_some(),
                "offset" => self.offset.replace(fields.next_value()?).is_some(),
                "depth" => self.depth.replace(fields.next_value()?).is_some(),
                "data" => self.data.replace(fields.next_value()?).is_some(),
                "compressed" => self.compressed.replace(fields.next_value()?).is_some(),
                "present" => lenient(&mut self.present, fields.next_value()?),
                "zero" => lenient(&mut self.zero, fields.next_value()?),
                "inexact" => lenient(&mut self.inexact, fields.next_value()?),
                _ => fields.next_value().map(|IgnoredAny| false)?,
            };
            if is_repeated {
                return Err(de::Error::custom(format!("it has \"{key}\" twice")));
            }
        }
        Ok(self)
    }
}
