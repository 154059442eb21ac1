//! Says what an input is that does not begin as a tar archive, and what can be done with it.

use super::frames::CUT_SHORT;
use super::wrapper::Wrapper;
use crate::format::{GZIP_MAGIC, MANIFEST, TAR_BLOCK, ZSTD_MAGIC};

/// How the files of some compressors begin, and the program for each.
const COMPRESSORS: [(&[u8], &str); 4] = [
    (b"\xfd7zXZ\0", "xz"),
    (b"BZh", "bzip2"),
    (b"\x04\x22\x4d\x18", "lz4"),
    (b"\x02\x21\x4c\x18", "lz4"),
];
const CHECK_DOWNLOAD: &str = "it may be a server's error message, so check the download";

pub(super) fn is_tar(start: &[u8]) -> bool {
    start.get(257..262) == Some(b"ustar")
}

/// The program that has compressed a file with this start, unless that is zstd or gzip.
pub(super) fn compressor(start: &[u8]) -> Option<&'static str> {
    COMPRESSORS.iter().find(|(magic, _)| start.starts_with(magic)).map(|(_, program)| *program)
}

/// `start` is the first tar block, or all there is, after `wrapper` has been taken off.
pub(super) fn describe(start: &[u8], wrapper: Option<Wrapper>, is_for_merge: bool) -> String {
    let is_short = start.len() < TAR_BLOCK as usize;
    let is_part_of = |whole: &[u8]| start.starts_with(whole) || whole.starts_with(start);
    let compressor = compressor(start);
    let is_letter = |byte: &u8| byte.is_ascii_whitespace() || (b' '..0xf5).contains(byte);
    let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start();

    if start.is_empty() {
        "it is empty; check the step that made or fetched it".into()
    } else if is_part_of(MANIFEST.as_bytes()) || is_tar(start) {
        if is_short { CUT_SHORT } else { "its first header is damaged" }.into()
    } else if let Some(outer) =
        wrapper.filter(|_| compressor.is_some() || Wrapper::of(start).is_some())
    {
        format!("it is compressed twice; pipe it through {} -dc", outer.program())
    } else if let Some(program) = compressor {
        format!(
            "it is compressed with {program}, not with zstd or gzip; pipe it through {program} -dc"
        )
    } else if is_part_of(&ZSTD_MAGIC) || is_part_of(GZIP_MAGIC) {
        CUT_SHORT.into()
    } else if start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06") {
        "it is a zip archive, not a tar archive; extract it with unzip".into()
    } else if start.iter().all(is_letter) {
        let kind = if text.starts_with(b"<") { "an HTML or XML page" } else { "text" };
        format!("it is {kind}, not a tar archive; {CHECK_DOWNLOAD}")
    } else if is_short {
        format!("it has only {} bytes, so it is cut short or is no tar archive", start.len())
    } else {
        raw_image(wrapper.map(Wrapper::program), is_for_merge)
    }
}

/// A stream has no holes, so nothing here may lead to saving a diff from one.
fn raw_image(program: Option<&str>, is_for_merge: bool) -> String {
    const WRITE: &str = "holecopy write, which is copy_stream in the library";
    let way_out = match (program, is_for_merge) {
        (None, true) => "; give an image, or a diff that has its holes, as a plain file".into(),
        (None, false) => format!("; copy it, or save a stream of an image with {WRITE}"),
        (Some(program), true) => {
            format!(
                " that {program} has compressed; a diff loses its holes that way, so pack the original"
            )
        }
        (Some(program), false) => format!(
            " that {program} has compressed; unless it is a diff, pipe it through {program} -dc into {WRITE}"
        ),
    };
    format!("it is no tar archive, and may be a raw image{way_out}")
}
