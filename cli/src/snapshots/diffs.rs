//! `holecopy diff` and `holecopy fold`.

use std::path::Path;
use std::time::Duration;

use holecopy::{MakeDiffOptions, escape};
use indicatif::HumanBytes;

use super::args::{DiffArgs, FoldArgs};
use crate::bitmaps::Bitmaps;
use crate::job::{self, Job};
use crate::merge;
use crate::output::Status;
use crate::summary::count;

pub fn diff(args: &DiffArgs) -> Status {
    let (new, old) = (&args.images[args.images.len() - 1], args.images.iter().rev().nth(1));
    // A bitmap may come through a pipe, so it is read while a signal still kills at once.
    let bitmaps = |page_size| Bitmaps {
        paths: &args.bitmap,
        slots: &args.slot,
        page_size,
        output: &args.output,
    };
    let ranges = args.page_size.map(|it| bitmaps(it).ranges(new, &args.flags)).transpose();
    let work = |job: &Job| {
        let mut options: MakeDiffOptions<'_> = args.flags.options(job.callbacks())?;
        (options.ranges, options.map_file) = (ranges?, args.ranges.clone());
        holecopy::make_diff(old.map(Into::into), new, &args.output, &options)
    };
    job::run(&args.printing, work, |it| {
        summary(
            &args.output,
            [it.runs, it.diff_bytes, it.length, it.bytes_cloned, it.bytes_written],
            it.elapsed,
        )
    })
}

pub fn fold(args: &FoldArgs) -> Status {
    let work = |job: &Job| {
        let diffs = merge::diffs(&args.diffs, &args.ranges)?;
        holecopy::fold(&diffs, &args.output, &args.flags.options(job.callbacks())?)
    };
    job::run(&args.printing, work, |it| {
        summary(
            &args.output,
            [it.runs, it.diff_bytes, it.length, it.bytes_cloned, it.bytes_written],
            it.elapsed,
        )
    })
}

fn summary(
    output: &Path,
    [runs, diff_bytes, length, cloned, written]: [u64; 5],
    elapsed: Duration,
) -> String {
    let is_dense = runs > 0 && diff_bytes == length;
    format!(
        "made the diff {}: {}, {} of {}; {} cloned, {} written in {:.2} s{}",
        escape(output),
        count(runs, "run", "runs"),
        HumanBytes(diff_bytes),
        HumanBytes(length),
        HumanBytes(cloned),
        HumanBytes(written),
        elapsed.as_secs_f64(),
        if is_dense { "; it has no hole, so its merge may need --allow-dense-diff" } else { "" },
    )
}
