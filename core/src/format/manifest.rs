//! The first and the last member of an archive: its manifest and its digests.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use serde::{Deserialize, Serialize};
use tar::EntryType;

use super::names::MemberNames;
use super::tar_writer::{TarFile, ustar_header};
use crate::error::escape;
use crate::values::{Algorithm, Digest, LONGEST_FILE, MemberInfo, MemberKind};

pub(crate) const MANIFEST: &str = ".holecopy-manifest.json";
pub(crate) const DIGESTS: &str = ".holecopy-digests.json";
pub(crate) const INDEX: &str = ".holecopy-index";
/// The limit for each of the two. The most members, with the longest names, fit in it.
pub(crate) const LARGEST_JSON: u64 = 4 << 20;

/// The one header of the manifest, the digests or the index.
pub(crate) fn own_header(name: &str, size: u64) -> [u8; 512] {
    let file = TarFile { mode: 0o644, ..TarFile::default() };
    ustar_header(name.as_bytes(), size, &file, EntryType::Regular)
}

/// Whether these bytes begin with the header that `pack` gives the manifest.
///
/// A tool that archives an extracted manifest again adds the owner's name or device numbers, or has
/// another format. What it makes is a foreign archive, since our digests do not fit its headers.
pub(crate) fn begins_with_manifest(bytes: &[u8]) -> bool {
    const FROM_MAGIC: std::ops::Range<usize> = 257..512;
    let own = own_header(MANIFEST, 0);
    bytes.starts_with(&own[..=MANIFEST.len()]) && bytes.get(FROM_MAGIC) == own.get(FROM_MAGIC)
}

pub(crate) struct Manifest {
    /// Format 1 has no index.
    pub format: u64,
    pub algorithm: Algorithm,
    pub files: Vec<MemberInfo>,
}

#[derive(Deserialize)]
struct Versioned {
    format: u64,
}

#[derive(Deserialize, Serialize)]
struct ManifestJson {
    format: u64,
    algorithm: String,
    files: Vec<FileJson>,
}

#[derive(Deserialize, Serialize)]
struct FileJson {
    name: String,
    kind: String,
    length: u64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    may_be_short: bool,
}

/// JSON holds only text, so `%` and every byte that is not printable ASCII become `%XX`.
fn quote(name: &OsStr) -> String {
    let quoted = |&byte: &u8| match byte {
        b' '..=b'~' if byte != b'%' => char::from(byte).into(),
        _ => format!("%{byte:02X}"),
    };
    name.as_bytes().iter().map(quoted).collect()
}

fn unquote(text: &str) -> Option<OsString> {
    let mut parts = text.split('%');
    let mut name = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (hex, rest) = part.split_at_checked(2)?;
        name.push(u8::from_str_radix(hex, 16).ok()?);
        name.extend(rest.bytes());
    }
    Some(OsString::from_vec(name))
}

fn to_json(value: &impl Serialize) -> Vec<u8> {
    // Strings and numbers cannot fail.
    (serde_json::to_string(value).unwrap_or_default() + "\n").into_bytes()
}

/// The message has only the place, since serde's own may quote the input.
fn from_json<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<T, String> {
    serde_json::from_slice(json)
        .map_err(|it| format!("it is malformed at line {}, column {}", it.line(), it.column()))
}

impl Manifest {
    pub(crate) fn to_json(&self) -> Vec<u8> {
        let file = |it: &MemberInfo| FileJson {
            name: quote(&it.name),
            kind: it.kind.to_string(),
            length: it.length,
            may_be_short: it.may_be_short,
        };
        let files = self.files.iter().map(file).collect();
        to_json(&ManifestJson { format: self.format, algorithm: self.algorithm.to_string(), files })
    }

    pub(crate) fn parse(json: &[u8]) -> Result<Self, String> {
        let Versioned { format } = from_json(json)?;
        if !(1..=2).contains(&format) {
            return Err(format!(
                "it has format {format}, and this release reads only formats 1 and 2"
            ));
        }
        let (manifest, mut names) = (from_json::<ManifestJson>(json)?, MemberNames::default());
        let file = |FileJson { name, kind, length, may_be_short }| {
            let name = unquote(&name).ok_or("it has a malformed name")?;
            let about = |cause| format!("it lists {:.300}: {cause}", escape(&name));
            names.add(&name).map_err(about)?;
            match kind.parse() {
                Ok(kind @ (MemberKind::Image | MemberKind::Diff)) if length <= LONGEST_FILE => {
                    Ok(MemberInfo { name, kind, length, may_be_short })
                }
                _ => Err(about("its kind is unknown, or no file can be as long")),
            }
        };
        Ok(Self {
            format,
            algorithm: manifest.algorithm.parse().map_err(|_| "its algorithm is unknown")?,
            files: manifest.files.into_iter().map(file).collect::<Result<_, String>>()?,
        })
    }
}

/// The digests of one member: of all that comes before its data, and of its data with the padding.
#[derive(Deserialize, Serialize)]
pub(crate) struct MemberDigests {
    pub header: String,
    pub data: String,
}

impl MemberDigests {
    pub(crate) fn new(header: Digest, data: Digest) -> Self {
        Self { header: header.to_string(), data: data.to_string() }
    }
}

/// One entry for the manifest, and then one for each file.
#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Digests {
    pub members: Vec<MemberDigests>,
}

impl Digests {
    pub(crate) fn to_json(&self) -> Vec<u8> {
        to_json(self)
    }

    pub(crate) fn parse(json: &[u8]) -> Result<Self, String> {
        from_json(json)
    }
}
