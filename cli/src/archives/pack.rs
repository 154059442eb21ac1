//! `holecopy pack`.

use std::io::{self, Read};

use holecopy::{Error, FileRef, Member, MemberKind, PackReport, Result, escape};
use indicatif::HumanBytes;

use super::args::PackArgs;
use super::members::Given;
use crate::bitmaps::Bitmaps;
use crate::job::{self, Job};
use crate::output::{self, Status};
use crate::stdin::{at_most_one_dash, is_dash, standard_input};
use crate::summary::count;

/// The most bytes of a member from standard input. `unpack` has the same limit for one that it prints.
const MOST_IN_MEMORY: u64 = 256 << 20;

fn members(args: &PackArgs) -> Result<Vec<Member>> {
    at_most_one_dash(args.files.0.iter().map(|it| &it.member.file.path))?;
    let member = |Given { member, bitmaps }: &Given| {
        let path = &*member.file.path;
        let mut member = if is_dash(path) { from_stdin(member)? } else { member.clone() };
        let page_size = args.page_size.filter(|_| bitmaps.bitmap.len() + bitmaps.slot.len() > 0);
        let bitmaps = Bitmaps { page_size, ..bitmaps.clone() };
        member.file.ranges = bitmaps.ranges(("source_root", path), &args.output, &args.flags)?;
        Ok(member)
    };
    args.files.0.iter().map(member).collect()
}

/// An archive states each length first, so all of standard input is read before it is begun.
fn from_stdin(given: &Member) -> Result<Member> {
    let refuse =
        |cause: &str| Error::invalid_argument(format!("cannot pack standard input: {cause}"));
    if given.kind == MemberKind::Diff {
        return Err(refuse("it can be an --image, but not a --diff; name the diff's file"));
    }
    let name = given.name.as_ref().ok_or_else(|| refuse("give it a --name, after --image=-"))?;
    let mut bytes = Vec::new();
    standard_input()?;
    let read = io::stdin().take(MOST_IN_MEMORY + 1).read_to_end(&mut bytes);
    if read.map_err(|error| refuse(&error.to_string()))? as u64 > MOST_IN_MEMORY {
        return Err(refuse("it passes the limit of 256 MiB; save it first, with `holecopy write`"));
    }
    // The library refuses what does not apply to an image.
    let mut member = Member::bytes(name, bytes);
    (member.file, member.parent) = (given.file.clone(), given.parent.clone());
    Ok(member)
}

pub fn run(args: &PackArgs) -> Status {
    // Pipes are read while a signal still kills at once.
    let members = members(args);
    let work = |job: &Job| {
        let archive = match is_dash(&args.output) {
            true => FileRef::Open(output::no_terminal("an archive")?),
            false => FileRef::Path(&args.output),
        };
        holecopy::pack(&members?, archive, &args.flags.options(job.callbacks())?)
    };
    if !is_dash(&args.output) {
        return job::run(&args.printing, work, |report| summary(args, report));
    }
    let result = work(&Job::start(!args.printing.quiet));
    job::finish_on_stderr(
        result.as_ref().err(),
        args.printing.json.then(|| output::json_of(&result)),
    )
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
