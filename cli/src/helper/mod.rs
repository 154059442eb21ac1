//! `holecopy --helper=VERSION`: runs one job for a Go program that has no cgo.
//!
//! Standard input is a socket. The caller sends one message, whose kind is the job's name and whose
//! words are a [`Request`]. Then it only answers, unless the job is to open an [`image`]. This
//! protocol is private, so the versions must be equal.
//!
//! | The helper sends | The caller answers with a `value` |
//! |---|---|
//! | `progress`, `on_member`, `on_bytes` | Empty |
//! | `filter`, `on_error` | `true` or `false`; `stop` or `skip` |
//! | `write`, with bytes; `read`, with their most | Empty; the bytes. Or with an `errno` instead. |
//! | `fetch`, with an `id`, a `key`, an `offset` and a `length` | The bytes, or a `code` instead. This answer is called `fetched`, begins with the `id`, and may come at any time. |
//! | `report`, `opened`, `numbers` | It does not answer. |
//! | `done` or `failed`, last | It does not answer. |
//!
//! The end of the caller's side cancels the job. So a caller that dies leaves no helper behind.

mod caller;
mod fetches;
mod image;
mod lists;
mod wire;

use std::ffi::OsStr;
use std::io::{self, BufReader};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::mpsc;
use std::{panic, process, thread};

use caller::{Caller, error_words};
use fetches::Fetches;
use holecopy::{CancelToken, Error, VERSION, escape};

use crate::output::{self, Status};
use crate::request::Request;
use crate::{generated, signals};

pub fn run(version: &OsStr) -> Status {
    if version != VERSION {
        output::complain(format_args!("this is version {VERSION}, not {}", escape(version)));
        return Status::WrongCall;
    }
    serve().map_or_else(
        |error| {
            output::complain(format_args!("cannot work as a helper: {error}"));
            Status::Failure
        },
        |()| Status::Success,
    )
}

/// Go raises its own soft limit on descriptors to the hard one, but gives its children the old one.
/// A job must be able to open as many files here as it could in its caller.
fn raise_descriptor_limit() {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: each call uses only the struct that it is given. A failure leaves the limit as it was.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) == 0 {
            limit.rlim_cur = limit.rlim_max;
            libc::setrlimit(libc::RLIMIT_NOFILE, &limit);
        }
    }
}

fn serve() -> io::Result<()> {
    raise_descriptor_limit();
    // A job reports its own panic as an error. Text would get in the way of that message.
    panic::set_hook(Box::new(|_| {}));
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut incoming = BufReader::new(socket.try_clone()?);
    let (job, words) = wire::read(&mut incoming)?;
    let has = |name: &str| words.iter().any(|(given, _)| given == name);
    // These leave nothing to clean up, so a signal or the caller's end may end the process.
    let just_reads = job.starts_with("ranges_from_") || job == "open_image";
    let cancel = if just_reads { CancelToken::new() } else { signals::catch() };
    if has("cancel") {
        cancel.cancel();
    }

    let ((sender, received), fetches) = (mpsc::channel(), Fetches::default());
    let caller = Caller { socket: socket.into(), incoming: received.into(), cancel, fetches };
    // A diff's stream must be able to outlive any call, and this process ends with its one job.
    let caller = &*Box::leak(Box::new(caller));
    thread::Builder::new().spawn(move || {
        while let Ok((kind, words)) = wire::read(&mut incoming) {
            match kind.as_str() {
                "fetched" => caller.fetches.answer(words),
                _ => drop(sender.send((kind, words))),
            }
        }
        if just_reads {
            process::exit(Status::Failure as i32);
        }
        // This comes before a callback learns that it gets no answer.
        caller.cancel.cancel();
        caller.fetches.abandon();
        drop(sender);
    })?;

    let request = Request { words: &words, callbacks: caller.callbacks(has), asker: caller };
    let outcome = match lists::run(&job, &request, caller) {
        Ok(false) if job == "open_image" => image::serve(&request, caller).map(|()| true),
        Ok(false) => generated::run(&job, &request),
        outcome => outcome,
    };
    match outcome {
        Ok(true) => caller.tell("done", &[] as &[(_, &str)]),
        Ok(false) => {
            let error = Error::invalid_argument(format!("this command has no job {job}"));
            caller.tell("failed", &error_words(&error))
        }
        Err(error) => caller.tell("failed", &error_words(&error)),
    }
}
