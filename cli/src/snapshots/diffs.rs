//! `holecopy diff` and `holecopy fold`.

use holecopy::{MakeDiffOptions, escape};
use indicatif::HumanBytes;

use super::args::{DiffArgs, FoldArgs};
use crate::job::{self, Job};
use crate::output::Status;
use crate::summary::count;

/// The two jobs' reports have the same fields, and share no trait for them.
macro_rules! summary {
    ($args:expr, $report:expr) => {{
        let is_dense = $report.runs > 0 && $report.diff_bytes == $report.length;
        let checks = count($report.check_pages, "check page", "check pages");
        let kind = match ($args.flags.has("bare"), is_dense) {
            (false, _) => format!("sealed, with {checks}"),
            (true, false) => "it is bare, so its holes must be kept".into(),
            (true, true) => "it has no hole, so its merge may need --allow-dense-diff".into(),
        };
        format!(
            "made the diff {}: {}, {} of {}; {} cloned, {} written in {:.2} s; {kind}",
            escape(&$args.output),
            count($report.runs, "run", "runs"),
            HumanBytes($report.diff_bytes),
            HumanBytes($report.length),
            HumanBytes($report.bytes_cloned),
            HumanBytes($report.bytes_written),
            $report.elapsed.as_secs_f64(),
        )
    }};
}

pub fn diff(args: &DiffArgs) -> Status {
    let (new, old) = (&args.images[args.images.len() - 1], args.images.iter().rev().nth(1));
    let ranges = args.bitmaps.ranges(("source_root", new), &args.output, &args.flags);
    let work = |job: &Job| {
        let mut options: MakeDiffOptions<'_> = args.flags.options(job.callbacks())?;
        (options.ranges, options.map_file) = (ranges?, args.ranges.clone());
        options.parent = args.parent.within(options.parent);
        holecopy::make_diff(old.map(Into::into), new, &args.output, &options)
    };
    job::run(&args.printing, work, |report| summary!(args, report))
}

pub fn fold(args: &FoldArgs) -> Status {
    let work = |job: &Job| {
        let diffs = args.diff_flags.diffs(&args.diffs)?;
        holecopy::fold(&diffs, &args.output, &args.flags.options(job.callbacks())?)
    };
    job::run(&args.printing, work, |report| summary!(args, report))
}
