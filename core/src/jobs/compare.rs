//! `compare`.

use crate::control::FileCounts;
use crate::engine::{Differences, Input};
use crate::error::{Op, Result};
use crate::file::{File, Root, open_input};
use crate::options::{CompareOptions, check};
use crate::plan::{FIRST, Image, Layer};
use crate::report::CompareReport;
use crate::values::{FileRef, Phase, Range};
use crate::workers::Job;

/// Compares the bytes and the lengths of two files, and stops at the first difference.
///
/// A difference is no error: the report tells of it. A hole equals written zeros, and nothing is
/// read where both files have one.
///
/// ```no_run
/// let report = holecopy::compare("mem", "mem.restored", &holecopy::CompareOptions::new())?;
/// if let Some(offset) = report.first_difference {
///     println!("they differ at {offset}");
/// }
/// # Ok::<(), holecopy::Error>(())
/// ```
pub fn compare<'a>(
    first: impl Into<FileRef<'a>>,
    second: impl Into<FileRef<'a>>,
    options: &CompareOptions<'_>,
) -> Result<CompareReport> {
    let (first, second) = (first.into(), second.into());
    Job::run(options.common(), &mut |job, report: &mut CompareReport| {
        check::limits(options.workers, options.rate_limit)?;
        job.control.checkpoint()?;
        let files = [open(job, first, "the first file")?, open(job, second, "the second file")?];
        let lengths = files.each_ref().map(|file| file.status.length);
        let shared = lengths[0].min(lengths[1]);
        job.control.set_total(shared);
        job.control.enter(Phase::Copy)?;

        let layers = [Layer { origin: FIRST, ranges: &[Range::new(0, 0, shared)] }];
        let image = Image::new(shared, &layers, &|| true);
        let (inputs, counts) =
            (files.each_ref().map(Input::new), FileCounts::new(&job.control.counts));
        let found = Differences::FirstByte.find(
            job,
            (&inputs, &counts),
            (image, options.holes),
            |at, piece| {
                *at = Some(piece.start());
                Ok(())
            },
        );
        report.bytes_read = job.control.counts.data_done.get();
        let found: Option<u64> = found?;
        files.iter().try_for_each(File::check_unchanged)?;
        report.first_difference = found.or((lengths[0] != lengths[1]).then_some(shared));
        report.equal = report.first_difference.is_none();
        Ok(())
    })
}

fn open<'a>(job: &Job<'_>, file: FileRef<'a>, role: &'static str) -> Result<File<'a>> {
    let file = open_input(Root::source(&job.control), file, role, &job.control)?;
    file.require_true_size(Op::Compare).map(|()| file)
}
