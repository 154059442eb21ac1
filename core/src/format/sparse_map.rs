//! Reads the map of a tar member, and refuses it at the first run that cannot be right.

use tar::{GnuExtSparseHeader, GnuSparseHeader};

use super::tar_reader::{Maker, Storage, TarHead, TarInput, number};
use super::tar_writer::TAR_BLOCK;
use crate::error::Result;
use crate::values::{PAGE, Range};

/// A guest of 512 GiB with every other page dirty has this many.
pub(crate) const MOST_RUNS: u64 = 1 << 26;
/// Tools find holes in whole tar blocks at the finest. This many further runs cost nothing.
const SPARE_RUNS: u64 = 1024;

const MALFORMED: &str = "its map is malformed";
const WRONG_SUM: &str = "its map does not add up to its size";

/// Reads from a member's headers up to its data, and gives the bytes of data that follow.
///
/// `put` is handed the runs, each with its offset in those bytes as its source. They are sorted and
/// disjoint, none is empty, and they end within the file.
pub(crate) fn read_runs(
    input: &mut impl TarInput,
    head: &TarHead,
    put: &mut dyn FnMut(Range) -> Result<()>,
) -> Result<u64> {
    let mut map = Map { head, put, count: 0, end: 0, stored: 0, has_ended: false };
    let mut size_of_map = 0;
    match &head.layout {
        Storage::Whole => map.add(input, 0, head.file.length)?,
        Storage::Lines => size_of_map = map.read_lines(input)?,
        Storage::Listed(numbers) => match numbers.as_chunks() {
            (runs, []) => {
                runs.iter().try_for_each(|&[offset, length]| map.add(input, offset, length))?
            }
            _ => return Err(input.invalid(MALFORMED)),
        },
        Storage::Gnu(header) => {
            let header = header.as_gnu().ok_or_else(|| input.invalid(MALFORMED))?;
            let (mut more, mut goes_on) = (GnuExtSparseHeader::new(), header.is_extended());
            map.add_gnu(input, &header.sparse, goes_on)?;
            while goes_on {
                *more.as_mut_bytes() = input.block()?;
                goes_on = more.is_extended();
                map.add_gnu(input, more.sparse(), goes_on)?;
            }
        }
    }
    if size_of_map + map.stored != head.size {
        return Err(input.invalid(WRONG_SUM));
    }
    Ok(map.stored)
}

/// A sparse map that is being read.
struct Map<'a> {
    head: &'a TarHead,
    put: &'a mut dyn FnMut(Range) -> Result<()>,
    /// The entries so far. Empty ones count.
    count: u64,
    /// Where the last entry ended.
    end: u64,
    /// The bytes in all the runs so far.
    stored: u64,
    /// An empty entry has marked the file's end.
    has_ended: bool,
}

impl Map<'_> {
    fn check_count(&self, input: &impl TarInput, count: u64) -> Result<()> {
        // One more may mark the file's end.
        if count > MOST_RUNS + 1 {
            Err(input.invalid(&format!("it has more runs than the limit of {MOST_RUNS}")))
        } else if count > self.head.file.length / TAR_BLOCK + SPARE_RUNS {
            Err(input.invalid("it has more runs than its length can hold"))
        } else {
            Ok(())
        }
    }

    fn add(&mut self, input: &impl TarInput, offset: u64, length: u64) -> Result<()> {
        let (head, end) = (self.head, offset.saturating_add(length));
        self.count += 1;
        self.check_count(input, self.count)?;
        let is_edge = |at: u64| at.is_multiple_of(PAGE) || at == head.file.length;
        // bsdtar also begins the map of a file that is all hole with an empty run.
        let is_opening = (self.count, offset) == (1, 0);
        let cause = if offset < self.end {
            format!("its map overlaps itself at {offset}")
        } else if end > head.file.length {
            format!("its map passes its length at {offset}")
        } else if length == 0 && !is_opening && (offset < head.file.length || self.has_ended) {
            format!("its map has an empty run at {offset}")
        } else if head.maker == Maker::Pack && !(is_edge(offset) && is_edge(end)) {
            "its map has a run that is not whole pages".into()
        } else if self.stored + length > head.size {
            WRONG_SUM.into()
        } else {
            let run = Range::new(self.stored, offset, length);
            (self.end, self.stored) = (end, run.source_end());
            self.has_ended = length == 0 && !is_opening;
            return if length > 0 { (self.put)(run) } else { Ok(()) };
        };
        Err(input.invalid(&cause))
    }

    /// Takes one of GNU's lists. Only the last may have unused places.
    fn add_gnu(
        &mut self,
        input: &impl TarInput,
        entries: &[GnuSparseHeader],
        goes_on: bool,
    ) -> Result<()> {
        for entry in entries.iter().filter(|entry| goes_on || !entry.is_empty()) {
            match (entry.offset(), entry.length()) {
                (Ok(offset), Ok(length)) => self.add(input, offset, length)?,
                _ => return Err(input.invalid(MALFORMED)),
            }
        }
        Ok(())
    }

    /// Reads a count, and then that many offsets and lengths, one a line. Gives the bytes taken.
    fn read_lines(&mut self, input: &mut impl TarInput) -> Result<u64> {
        let (mut count, mut offset, mut line, mut taken) = (None, None, Vec::new(), 0);
        loop {
            taken += TAR_BLOCK;
            for byte in input.block()? {
                if byte != b'\n' && line.len() < 20 {
                    line.push(byte);
                    continue;
                }
                let Some(value) = number(&line).filter(|_| byte == b'\n') else {
                    return Err(input.invalid(MALFORMED));
                };
                line.clear();
                match (count, offset.take()) {
                    (None, _) => count = self.check_count(input, value).map(|()| Some(value))?,
                    (_, None) => offset = Some(value),
                    (_, Some(offset)) => self.add(input, offset, value)?,
                }
                if count == Some(self.count) {
                    return Ok(taken);
                }
            }
        }
    }
}
