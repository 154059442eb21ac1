//! `holecopy merge` and `holecopy rebase`.

use std::path::PathBuf;

use holecopy::{Diff, Error, MergeOptions, Result};

use crate::args::{MergeArgs, RebaseArgs};
use crate::flags::Options;
use crate::job::{self, Job};
use crate::output::Status;
use crate::stdin::{is_dash, standard_input};
use crate::summary::{self, count};

pub fn run(args: &MergeArgs) -> Status {
    let work = |job: &Job| {
        let diffs =
            if args.from_archives { archived(args) } else { diffs(&args.diffs, &args.ranges) }?;
        let options = args.flags.options(job.callbacks())?;
        match &args.output {
            Some(output) => holecopy::merge(&args.base, &diffs, output, &options),
            None => holecopy::merge_in_place(&args.base, &diffs, &options),
        }
    };
    let result = args.output.as_ref().unwrap_or(&args.base);
    let summary = if args.flags.has("dry_run") { summary::plan } else { summary::merge };
    job::run(&args.printing, work, |report| summary(args.diffs.len(), result, report))
}

pub fn rebase(args: &RebaseArgs) -> Status {
    let work = |job: &Job| {
        let mut options = MergeOptions::for_rebase()
            .trust_diff_map(args.trust_diff_map)
            .allow_dense_diff(args.allow_dense_diff)
            .allow_in_use(args.allow_in_use);
        options.set_callbacks(job.callbacks());
        let diffs = [diff(&args.diff_file, args.ranges.as_ref())];
        holecopy::merge_in_place(&args.base_file, &diffs, &options)
    };
    job::run(&args.printing, work, |report| summary::merge(1, &args.base_file, report))
}

fn archived(args: &MergeArgs) -> Result<Vec<Diff>> {
    if args.member.len() > 1 && args.member.len() != args.diffs.len() {
        return Err(Error::invalid_argument("give --member once, or once for each archive"));
    } else if args.diffs.iter().filter(|path| is_dash(path)).count() > 1 {
        return Err(Error::invalid_argument("only one archive can come from standard input"));
    }
    let diff = |(index, path): (usize, &PathBuf)| {
        let mut diff =
            if is_dash(path) { Diff::from_file(standard_input()?) } else { Diff::new(path) };
        diff.member = args.member.get(index).or(args.member.first()).cloned();
        Ok(diff.archive())
    };
    args.diffs.iter().enumerate().map(diff).collect()
}

/// The diffs at these paths, each with the map file that `--ranges` names for it.
pub fn diffs(paths: &[PathBuf], map_files: &[PathBuf]) -> Result<Vec<Diff>> {
    if !map_files.is_empty() && map_files.len() != paths.len() {
        return Err(Error::invalid_argument(format!(
            "--ranges is given {} for {}; give it once per diff, in their order, with \
             --ranges=auto for a diff that has its own map",
            count(map_files.len() as u64, "time", "times"),
            count(paths.len() as u64, "diff", "diffs"),
        )));
    }
    Ok(paths.iter().enumerate().map(|(i, path)| diff(path, map_files.get(i))).collect())
}

fn diff(path: &PathBuf, map_file: Option<&PathBuf>) -> Diff {
    let mut diff = Diff::new(path);
    diff.map_file = map_file.filter(|file| file.as_os_str() != "auto").cloned();
    diff
}
