//! `holecopy digest`.

use std::io::{self, BufRead, BufReader};
use std::path::Path;

use holecopy::{Digest, DigestOptions, DigestReport, Error, ErrorKind, Result, escape};

use super::args::DigestArgs;
use super::{digest_list, each_file};
use crate::job::Job;
use crate::output::{self, Status};
use crate::signals;
use crate::stdin::input;
use crate::summary::count;

fn digest(
    args: &DigestArgs,
    job: &Job,
    path: &Path,
    listed: Option<Digest>,
) -> Result<DigestReport> {
    let mut options: DigestOptions<'_> = args.files.flags.options(job.callbacks())?;
    options.expect_digest = listed.or(options.expect_digest);
    holecopy::digest(input(path)?, &options)
}

pub fn run(args: &DigestArgs) -> Status {
    if !args.check {
        let line = |path: &Path, report: &DigestReport| {
            report.digest.map(|digest| digest_list::line(digest, path)).unwrap_or_default()
        };
        return each_file::run(&args.files, false, |job, path| digest(args, job, path, None), line);
    }
    let lists = args.files.paths.iter().take_while(|_| !signals::is_caught());
    let statuses = lists.map(|list| {
        check(args, list).unwrap_or_else(|cause| {
            let error = Error::invalid_argument(format!("cannot check {}: {cause}", escape(list)));
            if args.files.json {
                output::print(&output::json(&[], Some(&error)));
            }
            output::complain(error);
            Status::Failure
        })
    });
    statuses.max().unwrap_or(Status::Success)
}

/// Checks the files of one list, up to the first line that is no entry.
fn check(args: &DigestArgs, list: &Path) -> io::Result<Status> {
    let input: Box<dyn BufRead> = match list.as_os_str() == "-" {
        true => Box::new(io::stdin().lock()),
        false => Box::new(BufReader::new(args.files.flags.open("source_root", list)?)),
    };
    let (mut entries, mut checked, mut failed) = (digest_list::Reader::new(input), 0, 0);
    while let Some((expected, path)) = entries.next_entry()? {
        let result = digest(args, &Job::start(true), &path, Some(expected));
        let verdict = match result.as_ref().map_err(Error::kind) {
            Ok(_) => (!args.quiet).then_some("OK"),
            Err(ErrorKind::DigestMismatch) => Some("FAILED"),
            Err(ErrorKind::Cancelled) => None,
            Err(_) => Some("FAILED open or read"),
        };
        let mut status = each_file::finish(args.files.json, &path, result, |_| None);
        if status == Status::WrongCall || signals::is_caught() {
            return Ok(status);
        } else if let Some(verdict) = verdict.filter(|_| !args.files.json) {
            status = status.max(output::print(&format!("{}: {verdict}", escape(&path))));
        }
        (checked, failed) = (checked + 1, failed + u64::from(status != Status::Success));
    }
    if checked == 0 {
        return Err(io::Error::other("it lists no file"));
    } else if failed == 0 {
        return Ok(Status::Success);
    }
    output::complain(format_args!(
        "{failed} of {} in {} failed",
        count(checked, "file", "files"),
        escape(list)
    ));
    Ok(Status::Failure)
}
