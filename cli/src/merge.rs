//! `holecopy merge` and `holecopy rebase`.

use holecopy::MergeOptions;

use crate::args::{MergeArgs, RebaseArgs};
use crate::flags::Options;
use crate::job::{self, Job};
use crate::layers::diff;
use crate::output::Status;
use crate::summary;

pub fn run(args: &MergeArgs) -> Status {
    let layers = &args.layers;
    let work = |job: &Job| {
        let (base, diffs) = layers.inputs()?;
        let options = args.flags.options(job.callbacks())?;
        match &args.output {
            Some(output) => holecopy::merge(base, &diffs, output, &options),
            None => holecopy::merge_in_place(&layers.base, &diffs, &options),
        }
    };
    let (diffs, result) = (layers.diffs.len(), args.output.as_ref().unwrap_or(&layers.base));
    job::run(&args.printing, work, |report| match args.flags.has("dry_run") {
        true => summary::plan(diffs, result, report),
        false => summary::merge(diffs, result, args.flags.is_device(result), report),
    })
}

pub fn rebase(args: &RebaseArgs) -> Status {
    let work = |job: &Job| {
        let mut options = MergeOptions::for_rebase()
            .trust_diff_map(args.trust_diff_map)
            .allow_dense_diff(args.allow_dense_diff)
            .allow_in_use(args.allow_in_use)
            .allow_other_base(args.allow_other_base);
        options.set_callbacks(job.callbacks());
        let diffs = [diff(&args.diff_file, args.ranges.as_ref())];
        holecopy::merge_in_place(&args.base_file, &diffs, &options)
    };
    job::run(&args.printing, work, |report| summary::merge(1, &args.base_file, false, report))
}
