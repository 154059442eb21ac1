//! The messages between the helper and its caller.
//!
//! A message is a zero byte, a count of fields, and then each field's length and bytes. Those
//! numbers have 64 bits, little-endian. The first field is the message's kind, and the others are
//! names and values in turn. Text on stderr, which shares the socket, never begins with a zero.

use std::ffi::OsString;
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::ffi::OsStringExt;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A thread that has panicked must not keep the others from the socket.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub type Word = (String, OsString);

fn number(from: &mut impl Read) -> io::Result<u64> {
    let mut bytes = [0; 8];
    from.read_exact(&mut bytes).map(|()| u64::from_le_bytes(bytes))
}

fn field(from: &mut impl Read) -> io::Result<Vec<u8>> {
    let (length, mut bytes) = (number(from)?, Vec::new());
    bytes.try_reserve_exact(usize::try_from(length).map_err(io::Error::other)?)?;
    let count = from.take(length).read_to_end(&mut bytes)?;
    if count as u64 == length { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

fn name(from: &mut impl Read) -> io::Result<String> {
    String::from_utf8(field(from)?).map_err(io::Error::other)
}

pub fn read(from: &mut impl Read) -> io::Result<(String, Vec<Word>)> {
    from.read_exact(&mut [0])?;
    let (count, kind) = (number(from)?, name(from)?);
    let words = (0..count / 2).map(|_| Ok((name(from)?, OsString::from_vec(field(from)?))));
    Ok((kind, words.collect::<io::Result<_>>()?))
}

pub fn write(to: impl Write, kind: &str, words: &[(&str, impl AsRef<[u8]>)]) -> io::Result<()> {
    let mut to = BufWriter::new(to);
    to.write_all(&[0])?;
    to.write_all(&(1 + 2 * words.len() as u64).to_le_bytes())?;
    let words = words.iter().flat_map(|(name, value)| [name.as_bytes(), value.as_ref()]);
    for field in [kind.as_bytes()].into_iter().chain(words) {
        to.write_all(&(field.len() as u64).to_le_bytes())?;
        to.write_all(field)?;
    }
    to.flush()
}
