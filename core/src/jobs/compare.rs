//! `compare`.

use crate::control::FileCounts;
use crate::engine::Differences;
use crate::error::{Op, Result};
use crate::file::Root;
use crate::options::CompareOptions;
use crate::plan::Piece;
use crate::report::CompareReport;
use crate::source::{Image, MappedDiff, open_source};
use crate::values::{FileRef, Phase, Range};
use crate::workers::Job;

/// Compares the bytes and the lengths of two files, and stops at the first difference.
///
/// A difference is no error: the report tells of it. A hole equals written zeros, and nothing is
/// read where both files have one, or share their blocks.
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
        job.control.checkpoint()?;
        let open = |file, role| {
            let source = open_source(Root::source(&job.control), file, role, &job.control)?;
            source.require_true_size(Op::Compare).map(|()| source)
        };
        let (first, second) = (open(first, "the first file")?, open(second, "the second file")?);
        let (shared, is_as_long) =
            (first.length().min(second.length()), first.length() == second.length());
        job.control.set_total(shared);
        job.control.enter(Phase::Copy)?;

        let all = Vec::from_iter((shared > 0).then(|| Range::new(0, 0, shared)));
        let images = [&Image::new(None, vec![MappedDiff::new(first, all)], 0), &Image::of(second)];
        let counts = FileCounts::new(&job.control.counts);
        let note = |at: &mut Option<u64>, piece: Piece| {
            *at = Some(piece.start());
            Ok(())
        };
        let found = Differences::FirstByte.find((job, &counts), images, options.holes, note);
        report.bytes_read = job.control.counts.data_done.get();
        let found = found?;
        images.into_iter().try_for_each(Image::check)?;
        report.first_difference = found.or((!is_as_long).then_some(shared));
        report.equal = report.first_difference.is_none();
        Ok(())
    })
}
