//! The program at the other end of the socket, as a job's callbacks and streams.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::net::UnixStream;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};

use holecopy::{
    CancelToken, Entry, Error, ErrorAction, Input, MemberBytes, MemberInfo, Progress, Ranged,
    ReportValue, Spelling,
};

use super::fetches::{Fetches, callers_code};
use super::wire::{self, Word, lock};
use crate::flags::Callbacks;
use crate::request::Asker;

/// The most bytes of a stream in one message.
const LARGEST_PART: usize = 1 << 20;

pub struct Caller {
    /// Locked for a whole message, since any thread may send one.
    pub socket: Mutex<UnixStream>,
    /// Every message but `fetched`. They end when the caller has cancelled the job, or has gone.
    pub incoming: Mutex<Receiver<(String, Vec<Word>)>>,
    /// It trips just before that.
    pub cancel: CancelToken,
    pub fetches: Fetches,
}

/// The names and values of a message to send.
pub type Words = Vec<(&'static str, Vec<u8>)>;

pub fn error_words(error: &Error) -> Words {
    let raw = |name: Option<&OsStr>| name.unwrap_or_default().as_bytes().to_vec();
    vec![
        ("kind", error.kind().name().into()),
        ("errno", error.errno().to_string().into()),
        ("operation", error.operation().into()),
        ("path", raw(error.path().map(AsRef::as_ref))),
        ("entry", raw(error.entry().map(AsRef::as_ref))),
        ("xattr", raw(error.xattr())),
        ("message", error.message(Spelling::Go).into()),
        ("code", raw(callers_code(error).map(AsRef::as_ref))),
    ]
}

impl Caller {
    /// Sends a message that has no answer.
    pub fn tell(&self, kind: &str, words: &[(&str, impl AsRef<[u8]>)]) -> io::Result<()> {
        wire::write(&*lock(&self.socket), kind, words)
    }

    /// The answer is one word: a `value`, or the `errno` of a stream that has failed.
    fn ask(&self, kind: &str, words: &[(&str, impl AsRef<[u8]>)]) -> io::Result<Vec<u8>> {
        let answers = lock(&self.incoming);
        self.tell(kind, words)?;
        let errno = match answers.recv().ok().and_then(|(_, mut words)| words.pop()) {
            Some((name, value)) if name == "value" => return Ok(value.into_vec()),
            Some((_, errno)) => errno.to_string_lossy().parse().unwrap_or(libc::EIO),
            None => libc::ECANCELED,
        };
        Err(io::Error::from_raw_os_error(errno))
    }

    /// Those callbacks that the request has a word for.
    pub fn callbacks(&self, has: impl Fn(&str) -> bool) -> Callbacks<'_> {
        let filter = |entry: &Entry<'_>| {
            let words = [("path", entry.path.as_os_str()), ("kind", entry.kind.name().as_ref())];
            let words = words.map(|(name, value)| (name, value.as_bytes()));
            self.ask("filter", &words).is_ok_and(|answer| answer == b"true")
        };
        let on_error = |error: &Error| match self.ask("on_error", &error_words(error)).as_deref() {
            Ok(b"skip") => ErrorAction::Skip,
            _ => ErrorAction::Stop,
        };
        let on_member = |it: &MemberInfo| {
            let (kind, length) = (it.kind.name().as_bytes(), it.length.to_string());
            let words =
                [("name", it.name.as_bytes()), ("kind", kind), ("length", length.as_bytes())];
            let _ = self.ask("on_member", &words);
        };
        let on_bytes = |it: &MemberBytes<'_>| {
            let _ = self.ask("on_bytes", &[("name", it.name.as_bytes()), ("value", it.bytes)]);
        };
        Callbacks {
            cancel: self.cancel.clone(),
            on_bytes: has("on_bytes").then(|| Arc::new(on_bytes) as _),
            on_member: has("on_member").then(|| Arc::new(on_member) as _),
            progress: has("progress").then(|| Arc::new(|it: &Progress| self.progress(it)) as _),
            filter: has("filter").then(|| Arc::new(filter) as _),
            on_error: has("on_error").then(|| Arc::new(on_error) as _),
        }
    }

    fn progress(&self, it: &Progress) {
        let counts = [("done", it.done), ("files", it.files), ("data_done", it.data_done)];
        let totals = [("total", it.total), ("data_total", it.data_total)];
        let totals = totals.into_iter().filter_map(|(name, total)| Some((name, total?)));
        let words = counts.into_iter().chain(totals).map(|(name, it)| (name, it.to_string()));
        let words: Vec<_> = words.chain([("phase", it.phase.to_string())]).collect();
        // A caller that does not answer has cancelled the job.
        let _ = self.ask("progress", &words);
    }
}

/// The caller's stream, by its key.
struct Stream<'a>(&'a Caller, String);

impl Write for Stream<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let part = &bytes[..bytes.len().min(LARGEST_PART)];
        self.0.ask("write", &[(&*self.1, part)]).map(|_| part.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = buffer.len().min(LARGEST_PART).to_string();
        self.0.ask("read", &[(&*self.1, most)])?.as_slice().read(buffer)
    }
}

/// The caller's ranged source, by its key.
struct CallersRanged {
    caller: &'static Caller,
    key: String,
    size: u64,
}

impl Ranged for CallersRanged {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let (offset, length) = (offset.to_string(), buffer.len().to_string());
        self.caller.fetches.fetch(buffer, &self.caller.cancel, |id| {
            let words = [("id", id), ("key", &self.key), ("offset", &offset), ("length", &length)];
            self.caller.tell("fetch", &words)
        })
    }
}

impl Asker for Caller {
    fn input(&'static self, key: &str) -> Box<dyn Read + Send> {
        Box::new(Stream(self, key.into()))
    }

    fn output(&'static self, key: &str) -> Box<dyn Write> {
        Box::new(Stream(self, key.into()))
    }

    fn ranged(&'static self, key: &str, size: u64) -> Input {
        CallersRanged { caller: self, key: key.into(), size }.into()
    }

    fn report(&self, fields: Vec<(&'static str, ReportValue)>) {
        let text = |value| match value {
            ReportValue::Count(count) => count.to_string(),
            ReportValue::Name(name) => name.into(),
            ReportValue::Time(time) => time.as_nanos().to_string(),
            ReportValue::Flag(is_so) => is_so.to_string(),
            ReportValue::Digest(digest) => digest.to_string(),
            _ => String::new(),
        };
        let words: Vec<_> = fields.into_iter().map(|(name, value)| (name, text(value))).collect();
        let _ = self.tell("report", &words);
    }
}
