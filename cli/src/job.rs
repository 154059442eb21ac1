//! What surrounds every job: signals and a bar while it runs, and its report after.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Arc;

use holecopy::{CancelToken, Error, Progress, Report, Result};

use crate::args::Printing;
use crate::bar::Bar;
use crate::flags::Callbacks;
use crate::output::{self, Status};
use crate::signals;

pub struct Job {
    cancel: CancelToken,
    bar: Option<Bar>,
}

impl Job {
    /// Catches signals from now until [`finish`].
    pub fn start(has_bar: bool) -> Self {
        Self { cancel: signals::catch(), bar: has_bar.then(Bar::new).flatten() }
    }

    pub fn callbacks(&self) -> Callbacks<'_> {
        let progress = self.bar.as_ref().map(|bar| Arc::new(|it: &Progress| bar.update(it)) as _);
        Callbacks { cancel: self.cancel.clone(), progress, ..Callbacks::default() }
    }

    /// Prints a line on stderr while the job goes on.
    pub fn warn(&self, message: impl Display) {
        match &self.bar {
            Some(bar) => bar.suspend(|| output::complain(message)),
            None => output::complain(message),
        }
    }
}

/// Runs `work`, and prints its summary, its report or its error.
pub fn run<R: Report>(
    printing: &Printing,
    work: impl FnOnce(&Job) -> Result<R>,
    summary: impl FnOnce(&R) -> String,
) -> Status {
    let result = work(&Job::start(!printing.quiet));
    finish(printing.json, result, |report| (!printing.quiet).then(|| summary(report)))
}

/// Prints a job's summary, if it has one, or its report or its error.
pub fn finish<R: Report>(
    json: bool,
    result: Result<R>,
    summary: impl FnOnce(&R) -> Option<String>,
) -> Status {
    signals::release();
    let status = result.as_ref().map_or_else(output::fail, |_| Status::Success);
    let line =
        if json { Some(output::json_of(&result)) } else { result.ok().as_ref().and_then(summary) };
    line.map_or(status, |line| status.max(output::print(&line)))
}

/// As [`finish`], for a job whose bytes have standard output to themselves. It has no summary.
pub fn finish_on_stderr(error: Option<&Error>, json: Option<String>) -> Status {
    signals::release();
    let status = error.map_or(Status::Success, output::fail);
    if let Some(json) = json {
        let _ = writeln!(io::stderr(), "{json}");
    }
    status
}
