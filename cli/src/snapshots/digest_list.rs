//! A list of digests, laid out as `sha256sum` does it: a digest, two spaces and a name on each line.
//! A line that begins with a backslash has escapes in its name.

use std::ffi::OsString;
use std::io::{self, BufRead, Read};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use holecopy::{Digest, escape};

/// The longest path fits into this, with every byte escaped.
const LONGEST_LINE: u64 = 20_000;

pub fn line(digest: Digest, path: &Path) -> String {
    let name = escape(path);
    // An editor may add or drop spaces at the end of a line, so none counts there.
    let name = name.strip_suffix(' ').map_or(name.clone(), |rest| format!("{rest}\\x20"));
    let mark = if path.as_os_str() == name.as_str() { "" } else { "\\" };
    format!("{mark}{digest}  {name}")
}

pub struct Reader<R> {
    input: R,
    /// The number of the line that was read last.
    number: u64,
}

impl<R: BufRead> Reader<R> {
    pub fn new(input: R) -> Self {
        Self { input, number: 0 }
    }

    /// Passes over empty lines and comments.
    pub fn next_entry(&mut self) -> io::Result<Option<(Digest, PathBuf)>> {
        loop {
            let mut line = Vec::new();
            if self.input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? == 0 {
                return Ok(None);
            }
            self.number += 1;
            let refuse = |cause| io::Error::other(format!("line {}: {cause}", self.number));
            if let Some(entry) = entry(&line).map_err(refuse)? {
                return Ok(Some(entry));
            }
        }
    }
}

fn entry(line: &[u8]) -> Result<Option<(Digest, PathBuf)>, String> {
    if line.contains(&0) {
        return Err("it has a NUL byte, as UTF-16 does; the list must be UTF-8".into());
    } else if line.len() as u64 == LONGEST_LINE {
        return Err("it is longer than any path".into());
    }
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    if line.is_empty() || line.starts_with(b"#") {
        return Ok(None);
    } else if line.contains(&b'\r') {
        return Err("it has a carriage return within it; lines must end with a line feed".into());
    }
    let (is_escaped, line) = line.strip_prefix(b"\\").map_or((false, line), |rest| (true, rest));
    let (digest, rest) =
        line.split_at(line.iter().take_while(|it| !it.is_ascii_whitespace()).count());
    let is_plain_hash = digest.len() >= 32 && digest.iter().all(u8::is_ascii_hexdigit);
    if is_plain_hash || rest.starts_with(b" (") {
        return Err(
            "it has a plain hash, as sha256sum and its like print; check the list with that \
                    tool, or make a new one with holecopy digest"
                .into(),
        );
    }
    let digest = String::from_utf8_lossy(digest).parse::<Digest>().map_err(|it| it.to_string())?;
    let name = match rest {
        [_, b' ' | b'*', name @ ..] | [_, name @ ..] if !name.is_empty() => name,
        _ => return Err("it has a digest, but no name".into()),
    };
    let name = if is_escaped { unescape(name) } else { Some(name.to_vec()) };
    let name = name.ok_or("its name has a backslash that begins no escape")?;
    Ok(Some((digest, OsString::from_vec(name).into())))
}

fn unescape(mut text: &[u8]) -> Option<Vec<u8>> {
    let (mut name, digit) = (Vec::new(), |byte: &u8| char::from(*byte).to_digit(16));
    loop {
        let (byte, rest) = match text {
            [] => return Some(name),
            [b'\\', b'\\', rest @ ..] => (b'\\', rest),
            [b'\\', b'x', high, low, rest @ ..] => ((digit(high)? * 16 + digit(low)?) as u8, rest),
            [b'\\', ..] => return None,
            [byte, rest @ ..] => (*byte, rest),
        };
        name.push(byte);
        text = rest;
    }
}
