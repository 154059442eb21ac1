//! Reads the headers of a tar member.
//!
//! The `tar` crate reads the fields of a header. Its archive reader knows no PAX sparse files, and
//! its PAX reader no name with a newline.

use tar::{EntryType, Header};

use super::checks::Checks;
use super::tar_writer::{CHECKS_COMMENT, TAR_BLOCK, TarFile};
use crate::error::{Error, Result};
use crate::values::LONGEST_FILE;

/// Where a header has its checksum.
const CHECKSUM: std::ops::Range<usize> = 148..156;
/// The type of the header in which GNU tar writes an archive's label.
const LABEL: u8 = b'V';
/// The most MiB that may describe one member of ours, and one of another tool, whose map may be among them.
const LARGEST_HEADERS: [u64; 2] = [1, 16];

/// The bytes of a tar archive.
pub(crate) trait TarInput {
    /// The next tar block. It is an error if there is none.
    fn block(&mut self) -> Result<[u8; 512]>;

    fn is_at_end(&mut self) -> Result<bool>;

    /// The next `size` bytes, and their padding.
    fn body(&mut self, size: u64) -> Result<Vec<u8>>;

    /// Is told the name of the member as soon as that is known.
    fn begin(&mut self, name: &[u8]);

    fn invalid(&self, cause: &str) -> Error;
}

/// Who made an archive. Other tools are allowed more than `pack` needs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Maker {
    Pack,
    Other,
}

/// A member, up to its map.
pub(crate) struct TarHead {
    pub file: TarFile,
    /// Only another tool's archive lists folders.
    pub is_folder: bool,
    pub(super) maker: Maker,
    pub(super) layout: Storage,
    /// The bytes that it stores. A map in lines counts, and the last padding does not.
    pub(super) size: u64,
}

/// Where a member has its map.
pub(super) enum Storage {
    /// It has none, and stores all its bytes.
    Whole,
    /// In this header, and perhaps in further blocks.
    Gnu(Box<Header>),
    /// In lines of text before its data, as in PAX 1.0.
    Lines,
    /// In its extended header, as in PAX 0.0 and 0.1: an offset and a length in turns.
    Listed(Vec<u64>),
}

/// What extended headers say of the next member.
#[derive(Default)]
struct Extended {
    path: Option<Vec<u8>>,
    size: Option<u64>,
    modified: Option<(i64, u32)>,
    comment: Vec<u8>,
    sparse_name: Option<Vec<u8>>,
    sparse_length: Option<u64>,
    sparse_map: Vec<u64>,
    /// The major and the minor version. It is present after any record about sparse files.
    sparse_version: Option<[Option<u64>; 2]>,
}

pub(super) fn number(text: &[u8]) -> Option<u64> {
    let add = |sum: u64, byte: &u8| {
        sum.checked_mul(10)?.checked_add(char::from(*byte).to_digit(10)?.into())
    };
    text.iter().try_fold(0, add).filter(|it| !text.is_empty() && *it <= LONGEST_FILE)
}

fn time(text: &[u8]) -> Option<(i64, u32)> {
    let text = str::from_utf8(text).ok()?;
    let (seconds, fraction) = text.split_once('.').unwrap_or((text, ""));
    let nanoseconds = number(format!("{fraction:0<9.9}").as_bytes())? as u32;
    Some((seconds.parse().ok()?, if text.starts_with('-') { 0 } else { nanoseconds }))
}

impl Extended {
    /// Takes in records of the form `LENGTH KEY=VALUE\n`.
    fn add(&mut self, mut records: &[u8]) -> Option<()> {
        while !records.is_empty() {
            let space = records.iter().position(|byte| *byte == b' ')?;
            let length = number(&records[..space])?.try_into().ok()?;
            let (record, rest) = records.split_at_checked(length)?;
            let record = record.get(space + 1..)?.strip_suffix(b"\n")?;
            let (key, value) = record.split_at(record.iter().position(|byte| *byte == b'=')?);
            let value = &value[1..];
            match (key, key.strip_prefix(b"GNU.sparse.")) {
                (b"path", _) => self.path = Some(value.to_vec()),
                (b"comment", _) => self.comment = value.to_vec(),
                (b"size", _) => self.size = Some(number(value)?),
                (b"mtime", _) => self.modified = Some(time(value)?),
                (_, Some(key)) => {
                    let version = self.sparse_version.get_or_insert_default();
                    match key {
                        b"major" => version[0] = number(value),
                        b"minor" => version[1] = number(value),
                        b"name" => self.sparse_name = Some(value.to_vec()),
                        b"realsize" | b"size" => self.sparse_length = Some(number(value)?),
                        b"offset" | b"numbytes" => {
                            let is_in_turn =
                                self.sparse_map.len() % 2 == usize::from(key == b"numbytes");
                            self.sparse_map.push(number(value).filter(|_| is_in_turn)?);
                        }
                        b"map" if !value.is_empty() => {
                            self.sparse_map = value
                                .split(|byte| *byte == b',')
                                .map(number)
                                .collect::<Option<_>>()?;
                        }
                        _ => {}
                    }
                }
                _ => {}
            }
            records = rest;
        }
        Some(())
    }
}

/// Whether a block is a header with the right checksum. Some old tools add it up as signed bytes.
pub(crate) fn is_header(block: &[u8; 512], maker: Maker) -> bool {
    let mut summed = *block;
    summed[CHECKSUM].fill(b' ');
    let sum = |value: fn(u8) -> i64| summed.into_iter().map(value).sum::<i64>();
    Header::from_byte_slice(block).cksum().map(i64::from).is_ok_and(|stated| {
        stated == sum(i64::from) || maker == Maker::Other && stated == sum(|it| (it as i8).into())
    })
}

/// Reads the headers of the next regular file or folder.
///
/// Gives `None` at a block of zeros. Another tool's archive may also just stop there.
pub(crate) fn read_head(input: &mut impl TarInput, maker: Maker) -> Result<Option<TarHead>> {
    let (mut extended, mut taken, is_foreign) = (Extended::default(), 0u64, maker == Maker::Other);
    // No header so far has promised a member.
    let mut may_end = true;
    loop {
        if may_end && is_foreign && input.is_at_end()? {
            return Ok(None);
        }
        let block = input.block()?;
        if may_end && block == [0; 512] {
            return Ok(None);
        }
        let header = Header::from_byte_slice(&block);
        let kind = header.entry_type();
        let is_label = is_foreign && kind.as_byte() == LABEL;
        // A label leaves its size blank.
        let size = header.entry_size().ok().or(is_label.then_some(0));
        let Some(size) = size.filter(|_| is_header(&block, maker)) else {
            return Err(input.invalid("a header is damaged"));
        };
        let is_root = kind.is_dir() && matches!(&*header.path_bytes(), b"." | b"./");
        let describes_next =
            kind.is_pax_local_extensions() || kind.is_gnu_longname() || kind.is_gnu_longlink();
        if !(describes_next || is_root || is_label || kind.is_pax_global_extensions()) {
            return file_head(input, (header, size), extended, maker).map(Some);
        }
        may_end = is_root || may_end && !describes_next;
        taken = taken.saturating_add(size).saturating_add(TAR_BLOCK);
        let most = LARGEST_HEADERS[usize::from(is_foreign && kind.is_pax_local_extensions())];
        if taken > most << 20 {
            return Err(input
                .invalid(&format!("a member's headers are larger than the limit of {most} MiB")));
        }
        let mut body = input.body(size)?;
        body.truncate(size as usize);
        if is_root {
            extended = Extended::default();
        } else if kind.is_gnu_longname() {
            extended.path = body.split(|byte| *byte == 0).next().map(<[u8]>::to_vec);
        } else if kind.is_pax_local_extensions() && extended.add(&body).is_none() {
            return Err(input.invalid("a PAX header is malformed"));
        }
    }
}

fn file_head(
    input: &mut impl TarInput,
    (header, size): (&Header, u64),
    extended: Extended,
    maker: Maker,
) -> Result<TarHead> {
    // From 8 GiB on, bsdtar 3.5 gives a sparse file's length as its PAX size. Its header is right.
    let is_length = |it| maker == Maker::Other && size > 0 && Some(it) == extended.sparse_length;
    let size = extended.size.filter(|it| !is_length(*it)).unwrap_or(size);
    let name = extended.sparse_name.or(extended.path).unwrap_or_else(|| header.path_bytes().into());
    input.begin(&name);
    // Old tools mark a folder only by a slash.
    let is_folder = maker == Maker::Other
        && (header.entry_type().is_dir()
            || header.entry_type().is_file() && name.ends_with(b"/") && size == 0);
    let size = if is_folder { 0 } else { size };
    let what = match header.entry_type() {
        _ if is_folder => None,
        EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => None,
        EntryType::Link | EntryType::Symlink => Some("a link"),
        EntryType::Char | EntryType::Block => Some("a device"),
        EntryType::Directory => Some("a directory"),
        _ => Some("a special file"),
    };
    if let Some(what) = what {
        return Err(input.invalid(&format!("it is {what}, not a regular file")));
    }
    let gnu = header.as_gnu().filter(|_| header.entry_type().is_gnu_sparse());
    let (layout, length) = match (gnu, extended.sparse_version) {
        (None, None) => {
            (Storage::Whole, Some(size).filter(|_| !header.entry_type().is_gnu_sparse()))
        }
        (Some(gnu), None) => (Storage::Gnu(Box::new(header.clone())), gnu.real_size().ok()),
        (None, Some([Some(1), Some(0)])) => (Storage::Lines, extended.sparse_length),
        (None, Some([None | Some(0), None | Some(0 | 1)])) if maker == Maker::Other => {
            (Storage::Listed(extended.sparse_map), extended.sparse_length)
        }
        _ => {
            return Err(
                input.invalid("its sparse format is not PAX 0.0, 0.1 or 1.0, nor GNU's own")
            );
        }
    };
    let (Some(length @ ..=LONGEST_FILE), Ok(mode)) = (length, header.mode()) else {
        return Err(input.invalid("its length or its mode is malformed"));
    };
    let modified = extended.modified.unwrap_or((header.mtime().unwrap_or(0) as i64, 0));
    let group = header.gid().ok().and_then(|id| id.try_into().ok());
    let checks =
        extended.comment.strip_prefix(CHECKS_COMMENT.as_bytes()).filter(|_| maker == Maker::Pack);
    let parse = |text| Checks::parse(&mut &hex::decode(text).ok()?[..]);
    let checks = checks
        .map(|it| parse(it).ok_or_else(|| input.invalid("its check pages are malformed")))
        .transpose()?;
    Ok(TarHead {
        file: TarFile { name, length, mode, group, modified, checks },
        is_folder,
        maker,
        layout,
        size,
    })
}
