//! The seal that follows a diff's pages. `docs/formats.md` has the format.
//!
//! Each page of a seal begins with a tag, so that a seal is known for one wherever it is cut.

use sha2::{Digest as _, Sha256};

use super::checks::{Checks, take, take_number};
use super::sparse_map::MOST_RUNS;
use crate::error::{Error, ErrorKind, Name, Op, Result};
use crate::range_list::try_append;
use crate::values::{Extent, LONGEST_FILE, PAGE, Range};

const MAGIC: [u8; 8] = *b"\x89HCSEAL\n";
const FORMAT: u32 = 1;
/// The magic, the offset of the page, and the length of the sealed file.
pub(crate) const SEAL_TAG: usize = 24;
pub(crate) const SEAL_END: usize = 56;
/// What a sealed file's length leaves when it is divided by 512.
const REMAINDER: u64 = 111;
/// A seal is read and written this much at a time.
const STEP: usize = 256 << 10;

pub(crate) fn is_sealed_length(length: u64) -> bool {
    length % 512 == REMAINDER
}

fn tag(offset: u64, total: u64) -> Vec<u8> {
    [MAGIC, offset.to_le_bytes(), total.to_le_bytes()].concat()
}

/// If the page at this offset begins as one of a seal does, the length that its file should have.
/// Too few bytes to tell that give the largest length.
pub(crate) fn tagged_length(start: &[u8], offset: u64) -> Option<u64> {
    let (known, mut total) = start.split_at(start.len().min(16));
    let is_tag = !known.is_empty() && tag(offset, 0).starts_with(known);
    is_tag.then(|| take_number(&mut total).unwrap_or(u64::MAX))
}

/// The last bytes of a sealed file.
#[derive(Clone, Copy)]
pub(crate) struct SealEnd {
    /// That of the guest's memory.
    pub length: u64,
    state: u32,
    format: u32,
    /// The checksum. In a seal that is only begun, it is the hash of the map.
    pub hash: [u8; 32],
}

impl SealEnd {
    /// What stands at the end until all the rest is written.
    pub(crate) fn begun(length: u64, map_hash: [u8; 32]) -> Self {
        Self { length, state: 1, format: FORMAT, hash: map_hash }
    }

    pub(crate) fn is_only_begun(&self) -> bool {
        (self.state, self.format) == (1, FORMAT)
    }

    pub(crate) fn parse(mut bytes: &[u8]) -> Option<Self> {
        let length = take_number(&mut bytes)?;
        let [state, format] = [take(&mut bytes)?, take(&mut bytes)?].map(u32::from_le_bytes);
        let hash = take(&mut bytes)?;
        (bytes == MAGIC).then_some(Self { length, state, format, hash })
    }

    /// The part that the checksum covers.
    fn numbers(&self) -> Vec<u8> {
        [&self.length.to_le_bytes()[..], &self.state.to_le_bytes(), &self.format.to_le_bytes()]
            .concat()
    }

    pub(crate) fn to_bytes(self) -> Vec<u8> {
        [&self.numbers()[..], &self.hash, &MAGIC].concat()
    }
}

/// The length of a diff with a seal of this many runs, unless no file can be as long.
pub(crate) fn sealed_length(length: u64, runs: u64, checks: &Checks) -> Option<u64> {
    let content = checks.to_bytes().len() as u64 + 8 + 16 * runs;
    let tags = content.div_ceil(PAGE - SEAL_TAG as u64) * SEAL_TAG as u64;
    let least =
        length.checked_next_multiple_of(PAGE)?.checked_add(content + tags + SEAL_END as u64)?;
    let total = (least - REMAINDER).checked_next_multiple_of(512)? + REMAINDER;
    (total <= LONGEST_FILE).then_some(total)
}

/// Hands `put` all of a seal but its end, with the offsets, and gives that end. `total` is what
/// `sealed_length` gives.
pub(crate) fn write_seal(
    (length, total): (u64, u64),
    (count, runs): (u64, impl Iterator<Item = Extent>),
    checks: &Checks,
    mut put: impl FnMut(&[u8], u64) -> Result<()>,
) -> Result<SealEnd> {
    let (checks, end) = (checks.to_bytes(), total - SEAL_END as u64);
    let numbers = [count].into_iter().chain(runs.flat_map(|run| [run.offset, run.length]));
    let mut words = checks.as_chunks().0.iter().copied().chain(numbers.map(u64::to_le_bytes));
    let (mut sum, mut bytes) = (Sha256::new(), Vec::new());
    for at in (length.next_multiple_of(PAGE)..end).step_by(STEP) {
        bytes.clear();
        for page in (at..end.min(at + STEP as u64)).step_by(PAGE as usize) {
            bytes.extend(tag(page, total));
            words
                .by_ref()
                .take((PAGE as usize - SEAL_TAG) / 8)
                .for_each(|it| bytes.extend_from_slice(&it));
            bytes.resize((end.min(page + PAGE) - at) as usize, 0);
        }
        sum.update(&bytes);
        put(&bytes, at)?;
    }
    let end = SealEnd { length, state: 0, format: FORMAT, hash: [0; 32] };
    Ok(SealEnd { hash: sum.chain_update(end.numbers()).finalize().into(), ..end })
}

pub(crate) fn bad_seal(name: Name<'_>, cause: &str) -> Error {
    name.refused(Op::Read, ErrorKind::InvalidMap, format!("it is a sealed diff, but {cause}"))
}

/// Reads the runs and the checks of a file of `total` bytes. It stops at the first that cannot be right.
pub(crate) fn read_seal(
    (name, total): (Name<'_>, u64),
    end: SealEnd,
    mut read: impl FnMut(&mut [u8], u64) -> Result<()>,
) -> Result<(Vec<Range>, Checks)> {
    let damaged =
        |how: &str| bad_seal(name, &format!("its seal is damaged ({how}); fetch it again"));
    let last = total - SEAL_END as u64;
    if end.format != FORMAT {
        let cause =
            format!("its seal has format {}, and this release reads only format 1", end.format);
        return Err(bad_seal(name, &cause));
    } else if end.is_only_begun() {
        return Err(bad_seal(name, "sealing it was cut short; seal it again"));
    } else if end.state != 0 || end.length >= last || end.length.next_multiple_of(PAGE) >= last {
        return Err(damaged("its last bytes are wrong"));
    }
    let (mut sum, mut bytes, mut content) = (Sha256::new(), Vec::new(), Vec::new());
    let (mut head, mut runs) = (None, Vec::<Range>::new());
    for at in (end.length.next_multiple_of(PAGE)..last).step_by(STEP) {
        bytes.resize((last - at).min(STEP as u64) as usize, 0);
        read(&mut bytes, at)?;
        sum.update(&bytes);
        for (page, offset) in bytes.chunks(PAGE as usize).zip((at..).step_by(PAGE as usize)) {
            let rest = page.strip_prefix(&tag(offset, total)[..]);
            content.extend_from_slice(rest.ok_or_else(|| damaged("a page is not in its place"))?);
        }
        let mut rest = &content[..];
        let (left, _) = match &mut head {
            Some(head) => head,
            none => {
                let checks = Checks::parse(&mut rest)
                    .ok_or_else(|| damaged("its check pages are malformed"))?;
                let count = take_number(&mut rest).unwrap_or(u64::MAX);
                if count > MOST_RUNS {
                    return Err(damaged(&format!(
                        "it has more runs than the limit of {MOST_RUNS}"
                    )));
                } else if sealed_length(end.length, count, &checks) != Some(total) {
                    return Err(damaged("its size does not fit its map"));
                }
                none.insert((count, checks))
            }
        };
        while let Some(run) =
            (*left > 0).then(|| take(&mut rest).map(u128::from_le_bytes)).flatten()
        {
            let (offset, length) = (run as u64, (run >> 64) as u64);
            if length == 0 || offset < runs.last().map_or(0, Range::source_end) {
                return Err(damaged(&format!(
                    "its map overlaps itself, or has an empty run, at {offset}"
                )));
            } else if offset.saturating_add(length) > end.length {
                return Err(damaged(&format!("its map passes the memory's length at {offset}")));
            }
            try_append(&mut runs, Extent::new(offset, length).into())?;
            *left -= 1;
        }
        content = rest.to_vec();
    }
    let is_whole = sum.chain_update(end.numbers()).finalize()[..] == end.hash;
    runs.shrink_to_fit();
    head.filter(|_| is_whole)
        .map(|(_, checks)| (runs, checks))
        .ok_or_else(|| damaged("its checksum is wrong"))
}
