//! `holecopy pack`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::{ArgMatches, Args, FromArgMatches};
use holecopy::{Diff, Error, FileRef, Member, MemberKind, PackReport, Result, escape};
use indicatif::HumanBytes;

use super::args::{MemberFlags, PackArgs};
use super::is_dash;
use crate::bitmaps::Bitmaps;
use crate::job::{self, Job};
use crate::output::{self, Status};
use crate::summary::count;

/// An `--image` or a `--diff`, with the flags that follow it.
struct Given {
    member: Member,
    bitmaps: Vec<PathBuf>,
    slots: Vec<(u64, u64)>,
}

/// The files to pack, in the order of the command line.
pub struct Files(Vec<Given>);

impl Args for Files {
    fn augment_args(command: clap::Command) -> clap::Command {
        MemberFlags::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Files {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let flags = MemberFlags::from_arg_matches(matches)?;
        let mut order = Vec::new();
        for flag in ["image", "diff", "name", "ranges", "bitmap", "slot"] {
            let places = matches.indices_of(flag).into_iter().flatten();
            order.extend(places.enumerate().map(|(nth, place)| (place, flag, nth)));
        }
        order.sort_unstable();
        let mut files: Vec<Given> = Vec::new();
        let start = |kind, path| Given {
            member: Member::new(kind, Diff::new(path)),
            bitmaps: Vec::new(),
            slots: Vec::new(),
        };
        for (_, flag, nth) in order {
            match (flag, files.last_mut()) {
                ("image", _) => files.push(start(MemberKind::Image, &flags.image[nth])),
                ("diff", _) => files.push(start(MemberKind::Diff, &flags.diff[nth])),
                ("name", Some(Given { member, .. })) if member.name.is_none() => {
                    member.name = Some(flags.name[nth].clone())
                }
                ("ranges", Some(Given { member, .. })) if member.file.map_file.is_none() => {
                    member.file.map_file = Some(flags.ranges[nth].clone())
                }
                ("bitmap", Some(file)) => file.bitmaps.push(flags.bitmap[nth].clone()),
                ("slot", Some(file)) => file.slots.push(flags.slot[nth]),
                _ => {
                    let cause =
                        format!("each --{flag} must follow the --image or --diff it is for\n");
                    return Err(clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, cause));
                }
            }
        }
        Ok(Self(files))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|files| *self = files)
    }
}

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
    let report = result.as_ref().map_or_else(Error::report, Some).cloned().unwrap_or_default();
    let json = output::json(&report.fields(), result.as_ref().err());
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
