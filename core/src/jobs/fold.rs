//! `fold`.

use std::path::Path;

use crate::destination::NewFile;
use crate::diffs::{Diffs, Fit, NewDiff, Reading, folded_checks, map_file_identities};
use crate::error::{Error, Op, Result};
use crate::extent::Allowances;
use crate::metadata::Keep;
use crate::options::{FoldOptions, check};
use crate::report::{DiffReport, FoldReport};
use crate::values::{Diff, LONGEST_FILE};
use crate::workers::Job;

/// Folds diffs, oldest first, into one diff that a merge takes in place of them all.
///
/// Its map is exactly the union of theirs, and it is sealed unless it is to be `bare`. The output
/// gets its name last. It is durable on return, unless `sync` says otherwise.
///
/// ```no_run
/// use holecopy::{Diff, FoldOptions};
///
/// let diffs = [Diff::new("monday.diff"), Diff::new("tuesday.diff")];
/// holecopy::fold(&diffs, "week.diff", &FoldOptions::new())?;
/// # Ok::<(), holecopy::Error>(())
/// ```
pub fn fold(
    diffs: &[Diff],
    output: impl AsRef<Path>,
    options: &FoldOptions<'_>,
) -> Result<FoldReport> {
    let output = output.as_ref();
    Job::run(options.common(), &mut |job, report| {
        check::new_file(options.mode, None)?;
        if diffs.is_empty() {
            return Err(Error::invalid_argument("there must be at least one diff to fold"));
        } else if options.length.is_some_and(|length| length > LONGEST_FILE) {
            return Err(Error::of_options("`length` is more than any file can have"));
        }
        job.control.checkpoint()?;
        let diffs = Diffs::open(job, diffs, Op::Fold, Reading::Once(job))?;
        let keep = Keep::for_file(None, options.mode, &job.control.counts);
        let mut new = NewFile::of(diffs.sources(), (options.overwrite, options.sync), keep);
        new.inputs.extend(map_file_identities(diffs.map_files(), &job.control));
        let folded = NewDiff::start(job, output, new, options.bare)?;

        let (trusts_seeks, allows_dense) = (options.trust_diff_map, options.allow_dense_diff);
        let fit = Fit {
            op: Op::Fold,
            length: options.length,
            owner: if options.length.is_some() { "the memory" } else { "another diff" },
            allows_resize: options.allow_resize,
            allowances: Allowances { trusts_seeks, allows_dense },
            checks_chain: !options.allow_other_base,
        };
        let image = diffs.over(None, job, fit)?;
        let (checks, mut made) =
            ((!options.bare).then(|| folded_checks(&image)), DiffReport::default());
        let outcome = folded.write(&image, checks, &mut made);
        let DiffReport { length, runs, diff_bytes, check_pages, .. } = made;
        *report = FoldReport { length, runs, diff_bytes, check_pages, ..FoldReport::default() };
        outcome
    })
}
