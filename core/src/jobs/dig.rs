//! `dig_holes`.

use crate::control::Control;
use crate::engine::find_zero_pages;
use crate::error::{Context, Op, Result};
use crate::extent::shared_bytes_within;
use crate::file::{File, InPlace, Root, is_guest_length};
use crate::options::DigOptions;
use crate::range_list::try_push;
use crate::report::DigReport;
use crate::source::{Image, SharedSource, open_source};
use crate::sys::{self, Against, Status};
use crate::values::{Extent, FileRef, LONGEST_FILE, PAGE, Phase};
use crate::workers::Job;

/// The zeros within this much are punched in one go, which others wait for if they open the file.
const BATCH: u64 = 16 << 20;

const ROLE: &str = "the file";

/// Turns a file's pages of zeros into holes, in place.
///
/// Only what has been read as zeros is punched, so no byte and no length changes, even if the
/// process is killed. It fails with [`Busy`](crate::ErrorKind::Busy) while the file is open for
/// writing elsewhere. An open file must be open for reading and writing, and nowhere else at all.
///
/// ```no_run
/// let report = holecopy::dig_holes("mem", &holecopy::DigOptions::new())?;
/// println!("{} bytes are now holes", report.zero_bytes);
/// # Ok::<(), holecopy::Error>(())
/// ```
pub fn dig_holes<'a>(file: impl Into<FileRef<'a>>, options: &DigOptions<'_>) -> Result<DigReport> {
    let file = file.into();
    Job::run(options.common(), &mut |job, report: &mut DigReport| {
        let control = &job.control;
        control.checkpoint()?;
        let to_read = || open_source(Root::destination(control), file, ROLE, control);
        if options.dry_run {
            report.bytes_freed = Some(0);
            return find_zeros(job, to_read()?, report).map(drop);
        }
        let wait =
            |file: &File<'_>, against| file.wait_until_unused(against, Op::Dig, control).map(drop);
        // Writers can be told from readers only through a descriptor that does not write itself.
        let (is_path, checks) = (matches!(file, FileRef::Path(_)), !options.allow_in_use);
        if checks && is_path {
            to_read()?.file().map_or(Ok(()), |file| wait(file, Against::Writers))?;
        }
        let locked = InPlace::open(file, ROLE, control)?;
        if checks && !is_path {
            wait(&locked, Against::Everyone)?;
        }
        let is_alone =
            checks && (!is_path || locked.check_unused(Against::Everyone, Op::Dig).is_ok());
        let zeros = find_zeros(job, locked.0.clone(), report)?;
        let shared = shared_bytes_within(&locked, &zeros, control);
        let mut file = locked.as_it_is_now()?;
        let allocated = file.status.allocated;
        // A write since the file was opened must show.
        file.status = Status { allocated, ..locked.status };
        let outcome = punch_all(&mut file, &zeros, is_alone, control);
        let fall = allocated.saturating_sub(file.status.allocated);
        report.bytes_freed = shared.map(|shared| fall.saturating_sub(shared));
        outcome.and_then(|()| locked.flush())
    })
}

/// The runs of zeros, in order. None crosses a multiple of `BATCH`.
fn find_zeros(
    job: &Job<'_>,
    source: SharedSource<'_>,
    report: &mut DigReport,
) -> Result<Vec<Extent>> {
    source.require_true_size(Op::Dig)?;
    job.control.set_total(source.length());
    job.control.enter(Phase::Copy)?;
    let image = Image::of(source);
    let all = find_zero_pages(job, &image, |all: &mut Vec<Extent>, zeros| match all.last_mut() {
        Some(last) if last.end() == zeros.offset && !last.end().is_multiple_of(BATCH) => {
            last.length += zeros.length;
            Ok(())
        }
        _ => try_push(all, zeros),
    });
    report.bytes_read = job.control.counts.data_done.get();
    report.zero_bytes = all.iter().flatten().map(|zeros| zeros.length).sum();
    all.and_then(|all| image.check().map(|()| all))
}

/// If the file `is_alone`, nobody can open it between the look at its time and the punches.
fn punch_all(
    file: &mut File<'_>,
    zeros: &[Extent],
    is_alone: bool,
    control: &Control<'_>,
) -> Result<()> {
    let keeps_lease = is_alone && file.works_under_lease();
    for (number, batch) in zeros.chunk_by(|a, b| a.offset / BATCH == b.offset / BATCH).enumerate() {
        control.checkpoint()?;
        let alone = || file.wait_until_unused(Against::Everyone, Op::Dig, control);
        let lease = is_alone.then(alone).transpose()?.flatten().filter(|_| keeps_lease);
        file.check_unchanged()?;
        if number == 0 && is_guest_length(file.status.length) {
            file.mark();
        }
        // A callback that opened the file would wait for the lease, so there is no checkpoint.
        for zeros in batch.iter().take_while(|_| !control.is_stopped()) {
            // The last block is freed only if all of it is named.
            let length = zeros.length.next_multiple_of(PAGE).min(LONGEST_FILE - zeros.offset);
            sys::punch(file.fd(), zeros.offset, length).during(Op::Dig, file.name)?;
        }
        let status = file.status_after_writing();
        drop(lease);
        file.status = status?;
    }
    control.checkpoint()
}
