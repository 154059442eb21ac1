//! An archive's index, which lets it be read in parts. `docs/formats.md` has the format.
//!
//! It follows wholly from what comes before it. So a reader of the stream checks it by making it again.

use super::blkhash::{BLOCK, FrameHash};
use super::checks::{Checks, take, take_number};
use super::manifest::{LARGEST_JSON, Manifest};
use super::sparse_map::MOST_RUNS;
use super::tar_writer::{TAR_BLOCK, TarFile};
use crate::values::{Extent, MemberInfo, PAGE};

const MAGIC: [u8; 8] = *b"\x89HCINDEX";
/// The checksum, the size of the index, and the magic.
pub(crate) const INDEX_END: usize = 48;

/// Makes an index, from the archive's start on.
#[derive(Default)]
pub(crate) struct IndexWriter {
    /// What has not been taken yet.
    bytes: Vec<u8>,
    hasher: blake3::Hasher,
    /// The page at which the last run ended.
    page: u64,
}

impl IndexWriter {
    pub(crate) fn new(manifest: &[u8]) -> Self {
        let mut this = Self::default();
        this.add_bytes(manifest);
        this
    }

    fn add_number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    fn add_bytes(&mut self, bytes: &[u8]) {
        self.add_number(bytes.len() as u64);
        self.bytes.extend(bytes);
    }

    pub(crate) fn begin_file(&mut self, file: &TarFile) {
        self.add_number(file.mode.into());
        self.add_number(file.group.unwrap_or(0).into());
        self.add_bytes(&file.checks.as_ref().map_or(Vec::new(), Checks::to_bytes));
        self.page = 0;
    }

    pub(crate) fn add_run(&mut self, run: Extent) {
        let (start, end) = (run.offset / PAGE, run.end().div_ceil(PAGE));
        self.add_number(end - start);
        self.add_number(start.saturating_sub(self.page));
        self.page = end;
    }

    /// Ends a file's runs. Its data begins at this offset of the tar stream.
    pub(crate) fn begin_data(&mut self, offset: u64) {
        self.add_number(0);
        self.add_number(offset);
    }

    pub(crate) fn add_hashes(&mut self, hashes: &[FrameHash]) {
        self.bytes.extend(hashes.as_flattened());
    }

    /// The bytes since the last call. Unless the index `is_over`, it waits until they are many.
    pub(crate) fn take(&mut self, is_over: bool) -> Vec<u8> {
        if !is_over && self.bytes.len() < BLOCK as usize / 2 {
            return Vec::new();
        }
        let length = self.hasher.count() + self.bytes.len() as u64;
        let size = (length + INDEX_END as u64).next_multiple_of(TAR_BLOCK);
        if is_over {
            self.bytes.resize(self.bytes.len() + (size - length) as usize - INDEX_END, 0);
        }
        self.hasher.update(&self.bytes);
        if is_over {
            self.bytes.extend(
                [&self.hasher.finalize().as_bytes()[..], &size.to_le_bytes(), &MAGIC].concat(),
            );
        }
        std::mem::take(&mut self.bytes)
    }
}

/// The size of an index, if these bytes end as one does.
pub(crate) fn index_size(bytes: &[u8]) -> Option<u64> {
    bytes.strip_suffix(&MAGIC)?.last_chunk().copied().map(u64::from_le_bytes)
}

/// What an index says of one file.
pub(crate) struct IndexEntry<'a> {
    /// From its start on.
    bytes: &'a [u8],
    pub file: TarFile,
    pub run_count: usize,
    /// Where its data lies in the tar stream, with the padding.
    pub data: Extent,
    /// One for each block of that.
    pub hashes: &'a [FrameHash],
}

impl IndexEntry<'_> {
    pub(crate) fn for_each_run(&self, put: impl FnMut(Extent)) {
        entry(&mut { self.bytes }, self.file.length, put);
    }
}

/// An index whose checksum is right.
pub(crate) struct Index<'a> {
    pub manifest: Manifest,
    entries: &'a [u8],
}

const MALFORMED: &str = "its index is malformed";

fn number(bytes: &mut &[u8]) -> Option<u64> {
    let length = bytes.iter().take(9).position(|byte| *byte < 0x80)? + 1;
    Some(bytes.split_off(..length)?.iter().rfold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7f)))
}

fn counted<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = number(bytes)?.try_into().ok()?;
    bytes.split_off(..length)
}

/// Passes over one file's entry, and hands `put` its runs.
fn entry<'a>(
    bytes: &mut &'a [u8],
    length: u64,
    mut put: impl FnMut(Extent),
) -> Option<IndexEntry<'a>> {
    let (whole, mut run_count) = (*bytes, 0);
    let (mode, group) = (number(bytes)?.try_into().ok()?, number(bytes)?.try_into().ok()?);
    let checks = match counted(bytes)? {
        [] => None,
        mut checks => Some(Checks::parse(&mut checks)?),
    };
    let (mut page, mut stored) = (0u64, 0);
    while let pages @ 1.. = number(bytes)? {
        let start = page.checked_add(number(bytes)?)?;
        page = start.checked_add(pages).filter(|end| *end <= length.div_ceil(PAGE))?;
        let run = Extent::between(start * PAGE, length.min(page * PAGE));
        (stored, run_count) = (stored + run.length, run_count + 1);
        put(run);
    }
    let data = Extent::new(number(bytes)?, stored.next_multiple_of(TAR_BLOCK));
    let hashes = bytes.split_off(..usize::try_from(data.length.div_ceil(BLOCK) * 16).ok()?)?;
    let file = TarFile { length, mode, group: Some(group), checks, ..TarFile::default() };
    Some(IndexEntry { bytes: whole, file, run_count, data, hashes: hashes.as_chunks().0 })
}

impl<'a> Index<'a> {
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self, String> {
        let (mut entries, mut end) = bytes.split_at(bytes.len().saturating_sub(INDEX_END));
        let stated = (take(&mut end), take_number(&mut end));
        if stated != (Some(blake3::hash(entries).into()), Some(bytes.len() as u64)) {
            return Err("its index is damaged".into());
        }
        let json = counted(&mut entries).ok_or(MALFORMED)?;
        if json.len() as u64 > LARGEST_JSON {
            return Err("the manifest in its index is larger than the limit of 4 MiB".into());
        }
        let manifest = Manifest::parse(json);
        Ok(Self {
            manifest: manifest.map_err(|cause| format!("the manifest in its index: {cause}"))?,
            entries,
        })
    }

    /// Goes through a file's entry, and takes no memory for it.
    pub(crate) fn entry_of(&self, wanted: &MemberInfo) -> Result<IndexEntry<'a>, String> {
        let mut rest = self.entries;
        for before in self.manifest.files.iter().take_while(|it| *it != wanted) {
            entry(&mut rest, before.length, drop).ok_or(MALFORMED)?;
        }
        match entry(&mut rest, wanted.length, drop).ok_or(MALFORMED)? {
            found if found.run_count as u64 <= MOST_RUNS => Ok(found),
            _ => Err(format!("its index has more runs than the limit of {MOST_RUNS}")),
        }
    }
}
