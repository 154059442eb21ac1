//! `holecopy dig` and `holecopy usage`.

use std::path::Path;

use holecopy::{DigReport, UsageOptions, UsageReport, escape};
use indicatif::HumanBytes;

use super::args::{DigArgs, Files};
use super::each_file;
use crate::job::Job;
use crate::output::Status;
use crate::summary::count;

const UNTOLD: &str = "its filesystem does not tell what";

pub fn dig(args: &DigArgs) -> Status {
    let is_dry_run = args.files.flags.has("dry_run");
    let work = |job: &Job, path: &Path| {
        holecopy::dig_holes(path, &args.files.flags.options(job.callbacks())?)
    };
    each_file::run(&args.files, args.quiet, work, |path, report: &DigReport| {
        let (name, zeros) = (escape(path), HumanBytes(report.zero_bytes));
        match report.bytes_freed.map(HumanBytes) {
            _ if is_dry_run => format!("{name}: {zeros} of zeros could be holes"),
            Some(freed) => format!("{name}: {zeros} of zeros made holes, {freed} freed"),
            None => format!("{name}: {zeros} of zeros made holes; {UNTOLD} that frees"),
        }
    })
}

pub fn usage(args: &Files<UsageOptions<'static>>) -> Status {
    let work =
        |job: &Job, path: &Path| holecopy::usage(path, &args.flags.options(job.callbacks())?);
    each_file::run(args, false, work, |path, report: &UsageReport| {
        let sizes = [
            (Some(report.length), "long"),
            (Some(report.allocated), "allocated"),
            (report.shared, "shared"),
            (report.exclusive, "exclusive"),
        ];
        let sizes = sizes
            .iter()
            .filter_map(|(size, what)| Some(format!("{} {what}", HumanBytes((*size)?))));
        let parts: Vec<_> =
            sizes.chain(report.extents.map(|n| count(n, "extent", "extents"))).collect();
        let untold = report.exclusive.is_none().then(|| format!("; {UNTOLD} deleting it frees"));
        format!("{}: {}{}", escape(path), parts.join(", "), untold.unwrap_or_default())
    })
}
