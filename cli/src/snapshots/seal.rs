//! `holecopy seal`.

use std::path::Path;

use holecopy::{Diff, Error, Input, Result, SealOptions, SealReport, escape};
use indicatif::HumanBytes;

use super::args::SealArgs;
use super::each_file;
use crate::job::{self, Job};
use crate::output::{self, Status};
use crate::summary::count;
use crate::{layers, signals};

pub fn run(args: &SealArgs) -> Status {
    let diffs = match diffs(args) {
        Ok(diffs) => diffs,
        Err(error) => return job::finish::<SealReport>(args.json, Err(error), |_| None),
    };
    let (is_chain, mut worst) = (args.flags.has("parent"), Status::Success);
    for (index, diff) in diffs.iter().enumerate() {
        let before = index.checked_sub(1).filter(|_| is_chain).map(|it| &*diffs[it].path);
        let result = seal(args, diff, before, &Job::start(!args.quiet));
        let ends_chain = is_chain && result.is_err();
        worst = worst.max(each_file::finish(args.json, &diff.path, result, |report| {
            (!args.quiet).then(|| summary(&diff.path, is_chain, report))
        }));
        if worst == Status::WrongCall || signals::is_caught() {
            break;
        } else if let Some(next) = diffs.get(index + 1).filter(|_| ends_chain) {
            // A seal is for good, and a parent with no seal would give it fewer check pages.
            let next = escape(&next.path);
            output::complain(format_args!("the rest of the chain, from {next} on, stays as it is"));
            break;
        }
    }
    worst
}

fn diffs(args: &SealArgs) -> Result<Vec<Diff>> {
    let mut diffs = layers::with_map_files(&args.diffs, &args.ranges)?;
    match &mut diffs[..] {
        [Diff { path, ranges, .. }] => {
            *ranges = args.bitmaps.ranges(("destination_root", path), path, &args.flags)?;
        }
        _ if args.bitmaps.page_size.is_some() => {
            return Err(Error::invalid_argument("--bitmap is for one diff; seal each by itself"));
        }
        _ => {}
    }
    Ok(diffs)
}

/// `before` is the diff before this one in a chain.
fn seal(args: &SealArgs, diff: &Diff, before: Option<&Path>, job: &Job) -> Result<SealReport> {
    let mut options: SealOptions<'_> = args.flags.options(job.callbacks())?;
    options.parent = match before {
        None => args.parent.within(options.parent),
        // The library looks for a parent's path beneath the source root, where the diffs are not.
        Some(path) if options.source_root.or(options.destination_root).is_some() => {
            let file = args.flags.open("destination_root", path).map_err(|error| {
                Error::invalid_argument(format!("cannot open {}: {error}", escape(path)))
            });
            Some(Input::from(file?))
        }
        Some(path) => Some(path.into()),
    };
    holecopy::seal(diff.clone(), &options)
}

fn summary(path: &Path, has_parent: bool, report: &SealReport) -> String {
    let (name, seconds) = (escape(path), report.elapsed.as_secs_f64());
    let seal = format!(
        "{}, {} of {}; {}",
        count(report.runs, "run", "runs"),
        HumanBytes(report.diff_bytes),
        HumanBytes(report.length),
        count(report.check_pages, "check page", "check pages"),
    );
    if report.left_alone {
        let is_late = has_parent && report.check_pages == 0;
        let note = if is_late { ", and --parent cannot add any now" } else { "" };
        return format!("{name} was sealed already, and stays as it is: {seal}{note}");
    }
    let note = if report.runs > 0 && report.diff_bytes == report.length {
        // As in `seal mem mem.diff`, by habit from `merge`.
        format!(
            "; it has no hole, and if it is a base, `truncate -s {}` takes the seal off",
            report.length
        )
    } else if has_parent {
        String::new()
    } else {
        "; with no --parent, a merge cannot tell a wrong base".into()
    };
    format!("sealed {name}: {seal} in {seconds:.2} s{note}")
}
