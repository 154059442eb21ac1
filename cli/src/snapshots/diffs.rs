//! `holecopy diff` and `holecopy fold`.

use std::fs;
use std::io::{self, Read};
use std::iter;
use std::path::Path;

use holecopy::{DiffReport, Error, MakeDiffOptions, MemorySlot, Range, Result, escape};
use indicatif::HumanBytes;

use super::args::{DiffArgs, FoldArgs};
use crate::job::{self, Job};
use crate::merge;
use crate::output::Status;
use crate::summary::count;

pub fn diff(args: &DiffArgs) -> Status {
    let (new, old) = (&args.images[args.images.len() - 1], args.images.iter().rev().nth(1));
    // A bitmap may come through a pipe, so it is read while a signal still kills at once.
    let ranges = args.page_size.map(|page_size| dirty_ranges(args, new, page_size)).transpose();
    let work = |job: &Job| {
        let mut options: MakeDiffOptions<'_> = args.flags.options(job.callbacks())?;
        (options.ranges, options.map_file) = (ranges?, args.ranges.clone());
        holecopy::make_diff(old.map(Into::into), new, &args.output, &options)
    };
    job::run(args.json, work, |report| summary(&args.output, report))
}

/// An image that is no regular file has no dirty ranges. The library says what is wrong with it.
fn dirty_ranges(args: &DiffArgs, image: &Path, page_size: u64) -> Result<Vec<Range>> {
    let places = match fs::metadata(args.flags.beneath("source_root", image)) {
        _ if !args.slot.is_empty() => args.slot.clone(),
        Ok(status) if status.is_file() => vec![(0, status.len())],
        _ => return Ok(Vec::new()),
    };
    if places.len() != args.bitmap.len() {
        return Err(Error::invalid_argument("give --slot once for each --bitmap, in their order"));
    }
    let read = |path: &Path, length: u64| -> io::Result<Vec<u8>> {
        // Enough to show that it is too long.
        let (most, mut bitmap) = (length / page_size.max(1) / 8 + 16, Vec::new());
        args.flags.open_source(path)?.take(most).read_to_end(&mut bitmap).map(|_| bitmap)
    };
    let bitmaps = iter::zip(&args.bitmap, &places)
        .map(|(path, place)| read(path, place.1).map_err(|error| refusal(&[path], error)));
    let bitmaps = bitmaps.collect::<Result<Vec<_>>>()?;
    let slots = iter::zip(&bitmaps, places).map(|(bits, it)| MemorySlot::new(bits, it.0, it.1));
    let ranges = holecopy::ranges_from_slots(&slots.collect::<Vec<_>>(), page_size);
    ranges.map_err(|error| refusal(&args.bitmap, error.message(holecopy::Spelling::Command)))
}

fn refusal(bitmaps: &[impl AsRef<Path>], cause: impl std::fmt::Display) -> Error {
    let names: Vec<_> = bitmaps.iter().map(|path| escape(path.as_ref())).collect();
    Error::invalid_argument(format!("cannot use the bitmap {}: {cause}", names.join(", ")))
}

pub fn fold(args: &FoldArgs) -> Status {
    let work = |job: &Job| {
        let diffs = merge::diffs(&args.diffs, &args.ranges)?;
        holecopy::fold(&diffs, &args.output, &args.flags.options(job.callbacks())?)
    };
    job::run(args.json, work, |report| summary(&args.output, report))
}

fn summary(output: &Path, report: &DiffReport) -> String {
    let is_dense = report.runs > 0 && report.diff_bytes == report.length;
    format!(
        "made the diff {}: {}, {} of {}; {} cloned, {} written in {:.2} s{}",
        escape(output),
        count(report.runs, "run", "runs"),
        HumanBytes(report.diff_bytes),
        HumanBytes(report.length),
        HumanBytes(report.bytes_cloned),
        HumanBytes(report.bytes_written),
        report.elapsed.as_secs_f64(),
        if is_dense { "; it has no hole, so its merge may need --allow-dense-diff" } else { "" },
    )
}
