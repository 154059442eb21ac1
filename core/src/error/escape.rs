//! File names as text.

use std::ffi::OsStr;
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;

/// A file name as one line of text that is safe to print, and from which the bytes can be restored.
///
/// A backslash is doubled. Control characters, characters that reorder or break a line, and bytes
/// that are not UTF-8 become `\xNN`.
///
/// ```
/// assert_eq!(holecopy::escape("größe\n.raw"), r"größe\x0a.raw");
/// ```
pub fn escape(name: impl AsRef<OsStr>) -> String {
    fn hex(text: &mut String, bytes: &[u8]) {
        for byte in bytes {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    let mut text = String::new();
    for chunk in name.as_ref().as_bytes().utf8_chunks() {
        for c in chunk.valid().chars() {
            if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
                hex(&mut text, c.encode_utf8(&mut [0; 4]).as_bytes());
            } else if c == '\\' {
                text.push_str("\\\\");
            } else {
                text.push(c);
            }
        }
        hex(&mut text, chunk.invalid());
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hostile_name_stays_one_line_of_text() {
        let name = OsStr::from_bytes(b"a\xff\x1b[2J\\x41\n\xe2\x80\xae");
        assert_eq!(escape(name), r"a\xff\x1b[2J\\x41\x0a\xe2\x80\xae");
    }
}
