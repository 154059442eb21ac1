//! `holecopy pack`.

use std::io::{self, IsTerminal, Write};

use holecopy::{Error, FileRef, Member, PackReport, Result, escape};
use indicatif::HumanBytes;

use super::args::PackArgs;
use super::members::Given;
use crate::bitmaps::Bitmaps;
use crate::job::{self, Job};
use crate::output::{self, Status};
use crate::stdin::is_dash;
use crate::summary::count;

fn members(args: &PackArgs) -> Result<Vec<Member>> {
    let member = |Given { member, bitmaps, slots }: &Given| {
        let mut member = member.clone();
        if let Some(page_size) = args.page_size.filter(|_| bitmaps.len() + slots.len() > 0) {
            let bitmaps = Bitmaps { paths: bitmaps, slots, page_size, output: &args.output };
            member.file.ranges = Some(bitmaps.ranges(&member.file.path, &args.flags)?);
        }
        Ok(member)
    };
    args.files.0.iter().map(member).collect()
}

pub fn run(args: &PackArgs) -> Status {
    // A bitmap may come through a pipe, so it is read while a signal still kills at once.
    let members = members(args);
    let work = |job: &Job| {
        let archive = match is_dash(&args.output) {
            true if io::stdout().is_terminal() => {
                let cause = "an archive is not written to a terminal; redirect it, or name a file";
                return Err(Error::invalid_argument(cause));
            }
            true => FileRef::Open(rustix::stdio::stdout()),
            false => FileRef::Path(&args.output),
        };
        holecopy::pack(&members?, archive, &args.flags.options(job.callbacks())?)
    };
    if !is_dash(&args.output) {
        return job::run(&args.printing, work, |report| summary(args, report));
    }
    // Standard output has the archive, and nothing else.
    let result = work(&Job::start(!args.printing.quiet));
    let json = output::json_of(&result);
    let status = job::finish(false, result, |_| None);
    if args.printing.json {
        let _ = writeln!(io::stderr(), "{json}");
    }
    status
}

fn summary(args: &PackArgs, report: &PackReport) -> String {
    format!(
        "packed {} into {}: {} of data in {}; {} written in {:.2} s",
        count(report.files, "file", "files"),
        escape(&args.output),
        HumanBytes(report.data_bytes),
        HumanBytes(report.length),
        HumanBytes(report.bytes_written),
        report.elapsed.as_secs_f64(),
    )
}
