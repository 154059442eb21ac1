//! `dig_holes`.

use crate::control::FileCounts;
use crate::diffs::{InPlaceLock, open_input};
use crate::engine::{Job, find_zero_pages};
use crate::error::{Context, Op, Result};
use crate::extent::CopyMap;
use crate::file::{File, Root, is_guest_length};
use crate::options::{DigOptions, check};
use crate::report::DigReport;
use crate::sys::{self, OFlags};
use crate::values::{Extent, FileRef, Holes, PAGE, Phase};

/// Zeros are gathered up to this much before they are punched. That keeps each call short.
const BATCH: u64 = 16 << 20;

/// Turns a file's pages of zeros into holes, in place.
///
/// Only what has been read as zeros is punched, so no byte and no length changes, even if the
/// process is killed. Nothing may be writing the file. Never use this on a diff, where written
/// zeros and holes mean different things. An open file must be open for reading and writing.
///
/// ```no_run
/// let report = holecopy::dig_holes("mem", &holecopy::DigOptions::new())?;
/// println!("{} bytes freed", report.bytes_freed);
/// # Ok::<(), holecopy::Error>(())
/// ```
pub fn dig_holes<'a>(file: impl Into<FileRef<'a>>, options: &DigOptions<'_>) -> Result<DigReport> {
    let file = file.into();
    Job::run(options.common(), &mut |job, report: &mut DigReport| {
        check::limits(options.workers, options.rate_limit)?;
        job.control.checkpoint()?;
        let root = Root::destination(&job.control);
        let opened = match options.dry_run {
            true => open_input(root, file, "the file", &job.control)?,
            false => File::of(root, file, OFlags::RDWR, "the file")?,
        };
        opened.require_true_size(Op::Dig)?;
        let lock =
            (!options.dry_run).then(|| InPlaceLock::take(&opened, &job.control)).transpose()?;
        let (file, mut last_seen) = (opened.as_it_is_now()?, opened.as_it_is_now()?);
        let outcome = dig(job, &file, &mut last_seen, options.dry_run, report);
        report.bytes_read = job.control.counts.data_done.get();
        report.bytes_freed = file.status.allocated.saturating_sub(last_seen.status.allocated);
        drop((file, last_seen, lock));
        outcome.and_then(|()| opened.close())
    })
}

/// `last_seen` is the file as it was after the last punch, which itself counts as a write.
fn dig(
    job: &Job<'_>,
    file: &File<'_>,
    last_seen: &mut File<'_>,
    is_dry_run: bool,
    report: &mut DigReport,
) -> Result<()> {
    job.control.set_total(file.status.length);
    job.control.enter(Phase::Copy)?;
    let counts = FileCounts::new(&job.control.counts);
    let mut map = CopyMap::new(file, Holes::Check, &job.control);
    let mut punch = |zeros: &mut Vec<Extent>| {
        last_seen.check_unchanged()?;
        if !is_dry_run && !zeros.is_empty() && is_guest_length(file.status.length) {
            file.mark();
        }
        for zeros in zeros.drain(..).filter(|_| !is_dry_run) {
            job.control.checkpoint()?;
            // The last block is freed only if all of it is named.
            let length = zeros.length.next_multiple_of(PAGE);
            sys::punch(file.fd(), zeros.offset, length).during(Op::Dig, file.name)?;
        }
        if is_dry_run { Ok(()) } else { last_seen.refresh_after_writing() }
    };
    loop {
        let mut batch: Vec<Extent> = Vec::new();
        report.zero_bytes = 0;
        find_zero_pages(job, (file, &counts), &mut map, |found| {
            for zeros in found {
                report.zero_bytes += zeros.length;
                match batch.last_mut() {
                    Some(last) if last.end() == zeros.offset => last.length += zeros.length,
                    _ => batch.push(zeros),
                }
            }
            let span = batch.first().zip(batch.last()).map_or(0, |(a, z)| z.end() - a.offset);
            if span >= BATCH { punch(&mut batch) } else { Ok(()) }
        })?;
        punch(&mut batch)?;
        if !map.give_up_if_doubted() {
            return Ok(());
        }
        counts.rewind();
    }
}
