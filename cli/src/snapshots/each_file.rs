//! For the commands that take any number of files, and print a line for each.

use std::path::Path;

use holecopy::{Report, Result, escape};
use serde_json::json;

use super::args::Files;
use crate::flags::Options;
use crate::job::{self, Job};
use crate::output::{self, Status};
use crate::signals;

/// Gives the worst status. A wrong call or a signal ends the list.
pub fn run<R: Report>(
    files: &Files<impl Options<'static>>,
    is_quiet: bool,
    work: impl Fn(&Job, &Path) -> Result<R>,
    line: impl Fn(&Path, &R) -> String,
) -> Status {
    let mut worst = Status::Success;
    for path in &files.paths {
        let result = work(&Job::start(!is_quiet), path);
        worst = worst.max(finish(files.json, path, result, |report| {
            (!is_quiet).then(|| line(path, report))
        }));
        if worst == Status::WrongCall || signals::is_caught() {
            break;
        }
    }
    worst
}

/// As `job::finish`, but the JSON object begins with the path.
pub fn finish<R: Report>(
    json: bool,
    path: &Path,
    result: Result<R>,
    line: impl FnOnce(&R) -> Option<String>,
) -> Status {
    if json {
        let object = output::json_of(&result);
        let printed =
            output::print(&format!("{{\"path\":{},{}", json!(escape(path)), &object[1..]));
        return printed.max(job::finish(false, result, |_| None));
    }
    job::finish(false, result, line)
}
