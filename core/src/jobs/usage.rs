//! `usage`.

use crate::error::Result;
use crate::extent::{DiskUse, has_plain_extents};
use crate::file::Root;
use crate::options::UsageOptions;
use crate::report::UsageReport;
use crate::source::open_live_source;
use crate::values::{FileRef, Phase};
use crate::workers::Job;

/// Says how much space a file takes, how much of that it shares, and in how many pieces it lies.
///
/// What was written lately is written out first, since it has no place on the disk until then.
///
/// ```no_run
/// let report = holecopy::usage("mem", &holecopy::UsageOptions::new())?;
/// if let Some(bytes) = report.exclusive {
///     println!("deleting it frees {bytes} bytes");
/// }
/// # Ok::<(), holecopy::Error>(())
/// ```
pub fn usage<'a>(file: impl Into<FileRef<'a>>, options: &UsageOptions<'_>) -> Result<UsageReport> {
    let file = file.into();
    Job::run(options.common(), &mut |job, report: &mut UsageReport| {
        job.control.checkpoint()?;
        let source = open_live_source(Root::source(&job.control), file, "the file")?;
        job.control.set_total(source.length());
        job.control.enter(Phase::Map)?;
        (report.length, report.allocated) = (source.length(), source.allocated());
        let Some(file) = source.file() else { return Ok(()) };
        let (disk, status) = (DiskUse::of(file, &job.control)?, file.status_now()?);
        job.control.counts.done.raise_to(file.status.length);
        (report.length, report.allocated) = (status.length, status.allocated);
        report.shared = disk.map(|it| it.shared);
        // Deleting one of several names frees nothing.
        let unshared = disk.map(|it| if status.links > 1 { 0 } else { it.unshared });
        report.exclusive = unshared.filter(|bytes| *bytes == 0 || has_plain_extents(file));
        report.extents = disk.map(|it| it.extents);
        Ok(())
    })
}
