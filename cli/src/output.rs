//! What goes to stdout and stderr, and the exit status. Nothing here panics if they are unusable.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::os::fd::BorrowedFd;

use holecopy::{Error, ErrorKind, Report, ReportValue, Result, Spelling, escape};
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success = 0,
    Failure = 1,
    WrongCall = 2,
}

/// Writes one line to stderr, in one piece.
pub fn complain(message: impl Display) {
    let _ = io::stderr().write_all(format!("holecopy: {message}\n").as_bytes());
}

/// Prints the error, and says whether the call or the job was at fault.
pub fn fail(error: &Error) -> Status {
    complain(error.message(Spelling::Command));
    let about_options = error.kind() == ErrorKind::InvalidArgument && error.path().is_none();
    if about_options { Status::WrongCall } else { Status::Failure }
}

/// Writes one line to stdout.
pub fn print(line: &str) -> Status {
    checked(io::stdout().write_all(format!("{line}\n").as_bytes()))
}

/// Standard output, for bytes that are not text.
pub fn no_terminal(what: &str) -> Result<BorrowedFd<'static>> {
    if io::stdout().is_terminal() {
        let cause = format!("{what} is not written to a terminal; redirect it to a file or a pipe");
        return Err(Error::invalid_argument(cause));
    }
    Ok(rustix::stdio::stdout())
}

/// Output that was lost is a failure. A reader that has left, such as `head`, needs no message.
pub fn checked(written: io::Result<()>) -> Status {
    let Err(error) = written.and_then(|()| io::stdout().flush()) else { return Status::Success };
    if error.kind() != io::ErrorKind::BrokenPipe {
        complain(format_args!("cannot write to standard output: {error}"));
    }
    Status::Failure
}

/// A job's report, also if it has failed, and then any error.
pub fn json_of<R: Report>(result: &Result<R>) -> String {
    let report = result.as_ref().map_or_else(Error::report, Some);
    json(&report.cloned().unwrap_or_default().fields(), result.as_ref().err())
}

/// One object: the report's fields in their own order, and then any error.
pub fn json(fields: &[(&str, ReportValue)], error: Option<&Error>) -> String {
    let report = fields.iter().map(|&(name, value)| match value {
        ReportValue::Count(count) => (name, json!(count)),
        ReportValue::Name(text) => (name, json!(text)),
        ReportValue::Time(time) => (name, json!(time.as_secs_f64())),
        ReportValue::Flag(is_so) => (name, json!(is_so)),
        ReportValue::Digest(digest) => (name, json!(digest.to_string())),
        _ => (name, Value::Null),
    });
    let error = error.map(|error| {
        let object = json!({
            "kind": error.kind().name(),
            "errno": error.errno(),
            "operation": error.operation(),
            "path": error.path().map(escape),
            "entry": error.entry().map(escape),
            "xattr": error.xattr().map(escape),
            "message": error.message(Spelling::Command),
        });
        ("error", object)
    });
    let members: Vec<_> = report.chain(error).map(|(name, v)| format!("\"{name}\":{v}")).collect();
    format!("{{{}}}", members.join(","))
}
