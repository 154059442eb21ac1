//! `holecopy diff` and `holecopy fold`.

use holecopy::{MakeDiffOptions, escape};
use indicatif::HumanBytes;

use super::args::{DiffArgs, FoldArgs};
use crate::bitmaps::Bitmaps;
use crate::job::{self, Job};
use crate::merge;
use crate::output::Status;
use crate::summary::count;

/// The two jobs' reports have the same fields, and share no trait for them.
macro_rules! summary {
    ($args:expr, $report:expr) => {{
        let is_dense = $report.runs > 0 && $report.diff_bytes == $report.length;
        format!(
            "made the diff {}: {}, {} of {}; {} cloned, {} written in {:.2} s{}",
            escape(&$args.output),
            count($report.runs, "run", "runs"),
            HumanBytes($report.diff_bytes),
            HumanBytes($report.length),
            HumanBytes($report.bytes_cloned),
            HumanBytes($report.bytes_written),
            $report.elapsed.as_secs_f64(),
            if is_dense {
                "; it has no hole, so its merge may need --allow-dense-diff"
            } else {
                ""
            },
        )
    }};
}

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
    job::run(&args.printing, work, |report| summary!(args, report))
}

pub fn fold(args: &FoldArgs) -> Status {
    let work = |job: &Job| {
        let diffs = merge::diffs(&args.diffs, &args.ranges)?;
        holecopy::fold(&diffs, &args.output, &args.flags.options(job.callbacks())?)
    };
    job::run(&args.printing, work, |report| summary!(args, report))
}
