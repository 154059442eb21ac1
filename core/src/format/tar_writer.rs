//! Makes the headers and the sparse map of a tar member.

use std::io::Write;

use tar::{EntryType, Header};

use super::checks::Checks;
use crate::values::Extent;

/// A diff's checks follow this in a PAX comment, in hex. Every tool passes over a comment in silence.
pub(super) const CHECKS_COMMENT: &str = "holecopy-checks:";

/// Everything in a tar archive takes a multiple of this many bytes.
pub(crate) const TAR_BLOCK: u64 = 512;

/// The zeros that fill up the last tar block after this many bytes.
pub(crate) fn tar_padding(length: u64) -> &'static [u8] {
    &[0; TAR_BLOCK as usize][..(length.wrapping_neg() % TAR_BLOCK) as usize]
}

/// What the headers say of a regular file.
#[derive(Clone, Debug, Default)]
pub(crate) struct TarFile {
    pub name: Vec<u8>,
    pub length: u64,
    pub mode: u32,
    /// The group that the mode is meant for.
    pub group: Option<u32>,
    /// Seconds and nanoseconds since 1970.
    pub modified: (i64, u32),
    /// Only a diff has them.
    pub checks: Option<Checks>,
}

/// One ustar header. A name is cut at 100 bytes, and a size from 8 GiB on is in base 256: Python's
/// `tarfile` misreads a PAX size beside a sparse map.
pub(super) fn ustar_header(name: &[u8], size: u64, file: &TarFile, kind: EntryType) -> [u8; 512] {
    let (mut header, name) = (Header::new_ustar(), &name[..name.len().min(100)]);
    header.as_old_mut().name[..name.len()].copy_from_slice(name);
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_mode(file.mode);
    header.set_mtime(file.modified.0.clamp(0, (1 << 33) - 1) as u64);
    header.set_uid(0);
    header.set_gid(file.group.unwrap_or(0).into());
    header.set_cksum();
    *header.as_bytes()
}

fn add_record(records: &mut Vec<u8>, key: &str, value: &[u8]) {
    // The length counts its own digits.
    let rest = (key.len() + value.len() + 3) as u64;
    let _ = write!(records, "{} {key}=", rest + digits(rest + digits(rest)));
    records.extend(value.iter().chain(b"\n"));
}

fn digits(number: u64) -> u64 {
    u64::from(number.checked_ilog10().unwrap_or(0)) + 1
}

/// Hands `put` all that comes before the data of a file with these runs.
pub(crate) fn write_headers<E, Runs: Iterator<Item = Extent>>(
    file: &TarFile,
    runs: impl Fn() -> Runs,
    mut put: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let (mut count, mut stored, mut end, mut map_size) = (0, 0, 0, 0);
    let line_size = |run: &Extent| digits(run.offset) + digits(run.length) + 2;
    for run in runs() {
        (count, stored, end) = (count + 1, stored + run.length, run.end());
        map_size += line_size(&run);
    }
    // GNU tar gives a file that ends in a hole its length only at an empty run.
    let last = (end < file.length).then_some(Extent::new(file.length, 0));
    count += u64::from(last.is_some());
    map_size += last.as_ref().map_or(0, line_size) + digits(count) + 1;

    let (mut records, is_sparse) = (Vec::new(), stored < file.length);
    if (is_sparse || file.name.len() > 100) && str::from_utf8(&file.name).is_err() {
        add_record(&mut records, "hdrcharset", b"BINARY");
    }
    if is_sparse {
        add_record(&mut records, "GNU.sparse.major", b"1");
        add_record(&mut records, "GNU.sparse.minor", b"0");
        add_record(&mut records, "GNU.sparse.name", &file.name);
        add_record(&mut records, "GNU.sparse.realsize", file.length.to_string().as_bytes());
    } else if file.name.len() > 100 {
        add_record(&mut records, "path", &file.name);
    }
    if let Some(checks) = &file.checks {
        let comment = CHECKS_COMMENT.to_owned() + &hex::encode(checks.to_bytes());
        add_record(&mut records, "comment", comment.as_bytes());
    }
    let time = match file.modified {
        (seconds @ ..0, _) => seconds.to_string(),
        (seconds, nanoseconds) => format!("{seconds}.{nanoseconds:09}"),
    };
    add_record(&mut records, "mtime", time.as_bytes());
    put(&ustar_header(b"PaxHeader", records.len() as u64, file, EntryType::XHeader))?;
    put(&records)?;
    put(tar_padding(records.len() as u64))?;
    if !is_sparse {
        return put(&ustar_header(&file.name, stored, file, EntryType::Regular));
    }

    // A tool that knows no sparse files then leaves the stored bytes under another name.
    let name = [b"GNUSparseFile.0/", &file.name[..]].concat();
    let size = map_size.next_multiple_of(TAR_BLOCK) + stored;
    put(&ustar_header(&name, size, file, EntryType::Regular))?;
    put(format!("{count}\n").as_bytes())?;
    for run in runs().chain(last) {
        records.clear();
        let _ = writeln!(records, "{}\n{}", run.offset, run.length);
        put(&records)?;
    }
    put(tar_padding(map_size))
}
