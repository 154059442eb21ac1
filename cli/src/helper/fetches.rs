//! The caller's ranged sources. Many reads of them are on their way at once.

use std::collections::HashMap;
use std::error::Error as _;
use std::ffi::OsString;
use std::fmt;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, mpsc};

use holecopy::{Error, Ranged};

use super::caller::{Caller, lock};
use super::wire::Word;

/// The reads that wait for their answers, by their ids.
#[derive(Default)]
pub struct Fetches {
    last_id: AtomicU64,
    waiting: Mutex<HashMap<OsString, mpsc::Sender<Word>>>,
}

impl Fetches {
    /// Takes the words of a `fetched` message: the `id`, and then the `value` or a `code`.
    pub fn answer(&self, words: Vec<Word>) {
        let Ok([(_, id), answer]) = <[Word; 2]>::try_from(words) else { return };
        if let Some(reader) = lock(&self.waiting).remove(&id) {
            let _ = reader.send(answer);
        }
    }

    /// Ends every wait. The job's token must have been tripped, so that no other begins.
    pub fn abandon(&self) {
        lock(&self.waiting).clear();
    }
}

/// A ranged source that the caller knows by its key.
pub struct CallersRanged {
    pub caller: &'static Caller,
    pub key: String,
    pub size: u64,
}

impl Ranged for CallersRanged {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let (fetches, (sender, answer)) = (&self.caller.fetches, mpsc::channel());
        let id = fetches.last_id.fetch_add(1, Ordering::Relaxed).to_string();
        lock(&fetches.waiting).insert(id.clone().into(), sender);
        let cancelled = || io::Error::from_raw_os_error(libc::ECANCELED);
        if self.caller.cancel.is_cancelled() {
            return Err(cancelled());
        }
        let (offset, length) = (offset.to_string(), buffer.len().to_string());
        let words = [("id", &id), ("key", &self.key), ("offset", &offset), ("length", &length)];
        self.caller.tell("fetch", &words)?;
        match answer.recv().map_err(|_| cancelled())? {
            (name, bytes) if name == "value" => bytes.as_bytes().read(buffer),
            (_, code) => Err(io::Error::other(CallersCode(code))),
        }
    }
}

/// What the caller knows a failure of its own by. It passes through core as an error's source.
#[derive(Debug)]
struct CallersCode(OsString);

impl fmt::Display for CallersCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("its function has failed")
    }
}

impl std::error::Error for CallersCode {}

pub fn callers_code(error: &Error) -> Option<&OsString> {
    let source = error.source()?.downcast_ref::<io::Error>()?.get_ref()?;
    source.downcast_ref::<CallersCode>().map(|code| &code.0)
}
