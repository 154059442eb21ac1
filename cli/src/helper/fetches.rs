//! The caller's ranged sources. Many reads of them are on their way at once.

use std::collections::HashMap;
use std::error::Error as _;
use std::ffi::OsString;
use std::fmt;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, mpsc};

use holecopy::{CancelToken, Error};

use super::wire::{Word, lock};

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

    /// Has `ask` send a request with a new id, and waits for its answer.
    pub fn fetch(
        &self,
        buffer: &mut [u8],
        cancel: &CancelToken,
        ask: impl FnOnce(&str) -> io::Result<()>,
    ) -> io::Result<usize> {
        let (sender, answer) = mpsc::channel();
        let id = self.last_id.fetch_add(1, Ordering::Relaxed).to_string();
        lock(&self.waiting).insert(id.clone().into(), sender);
        let cancelled = || io::Error::from_raw_os_error(libc::ECANCELED);
        if cancel.is_cancelled() {
            return Err(cancelled());
        }
        ask(&id)?;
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
