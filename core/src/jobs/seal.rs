//! `seal`.
//!
//! The seal's end is written first, marked as only begun, then the rest, and last the end again. So
//! whenever the job is killed, the file has an odd length and says where the guest's pages end.

use crate::control::{Control, FileCounts};
use crate::destination::is_durable;
use crate::diffs::{
    Diffs, Fit, length_with_seal, map_file_identities, map_hash, new_checks, open_parent,
    stay_in_place,
};
use crate::error::{Context, Error, ErrorKind, Op, Result};
use crate::extent::{Allowances, DiffMap};
use crate::file::{File, InPlace};
use crate::format::{Checks, SEAL_END, SealEnd, bad_seal, write_seal};
use crate::options::SealOptions;
use crate::report::SealReport;
use crate::source::{Image, refuse_broken_seal, seal_end, unsealed};
use crate::sys::{self, Errno};
use crate::values::{Diff, PAGE, Phase, Range};
use crate::workers::Job;

/// Seals the diff that a VMM has just written, in place, so that any tool can move it.
///
/// The seal follows the diff's pages, and holds its map. With a `parent` it also holds check pages,
/// by which a merge knows a wrong base. It costs the map and not the data, and is durable on return
/// unless `sync` says otherwise. A second run changes nothing, or completes one that was killed.
///
/// ```no_run
/// use holecopy::SealOptions;
///
/// holecopy::seal("monday.diff", &SealOptions::new().parent("mem".into()))?;
/// holecopy::seal("tuesday.diff", &SealOptions::new().parent("monday.diff".into()))?;
/// # Ok::<(), holecopy::Error>(())
/// ```
pub fn seal(diff: impl Into<Diff>, options: &SealOptions<'_>) -> Result<SealReport> {
    let diff = diff.into();
    Job::run(options.common(), &mut |job, report| run(job, &diff, options, report))
}

fn run(
    job: &Job<'_>,
    diff: &Diff,
    options: &SealOptions<'_>,
    report: &mut SealReport,
) -> Result<()> {
    let (control, is_durable) = (&job.control, is_durable(options.sync, true));
    if diff.is_archived() || diff.member.is_some() || diff.ranged.is_some() {
        return Err(Error::invalid_argument(
            "only a path or an open file can be sealed, and a diff in an archive needs no seal",
        ));
    }
    control.checkpoint()?;
    let mut file = InPlace::open(diff.file_ref(), "the diff", control)?;
    if let Some(begun) = seal_end(&*file, control)?.filter(SealEnd::is_only_begun) {
        remove_begun(&file, begun, diff.ranges.is_some() || diff.map_file.is_some(), control)?;
        drop(file);
        file = InPlace::open(diff.file_ref(), "the diff", control)?;
    }
    let source = unsealed(file.0.clone(), control)?;
    // With ranges too, since what is left of a seal would count as memory.
    refuse_broken_seal(&*source, None, control)?;
    let (trusts_seeks, allows_dense) = (options.trust_diff_map, options.allow_dense_diff);
    let allowances = Allowances { trusts_seeks, allows_dense };
    let fit = Fit {
        op: Op::Seal,
        length: None,
        owner: "the diff",
        allows_resize: false,
        allowances,
        checks_chain: false,
    };
    let image = Diffs::of(diff, source.clone())?.over(None, job, fit)?;
    let (totals, length, mapped) = (image.totals(PAGE, control)?, source.length(), &image.diffs[0]);
    (report.length, report.runs, report.diff_bytes) = (length, totals.runs, totals.diff_bytes);
    let refuse = |cause| Err(file.name.refused(Op::Seal, ErrorKind::InvalidArgument, cause));
    if image.length != length
        || !mapped.zeros.is_empty()
        || !mapped.data.as_deref().is_none_or(stay_in_place)
    {
        return refuse(
            "its pages do not lie at their offsets in the memory, or it is not as long; fold it, which makes a sealed diff",
        );
    }
    control.set_total(length);

    let finish = || {
        FileCounts::new(&control.counts).reach(length);
        if is_durable {
            control.enter(Phase::Sync)?;
            file.sync()?;
        }
        file.flush()
    };
    if let Some((checks, runs)) = source.checks().zip(source.runs()) {
        if !image.changed_runs().eq(runs.iter().map(Range::place)) {
            return refuse("it is sealed already, with other ranges");
        }
        (report.left_alone, report.check_pages) = (true, checks.pages.len() as u64);
        return finish();
    }
    let paths = options.parent.iter().map(|parent| &parent.0.path);
    if map_file_identities(paths, control).any(|it| it == file.status.identity) {
        return Err(file.name.refused(Op::Seal, ErrorKind::SameFile, "it is its own parent"));
    }
    let open = |parent| open_parent(job, parent, Some(length), false);
    let parent = options.parent.as_ref().map(open).transpose()?;
    let (checks, map_hash) = new_checks(&image, [parent.as_deref(), None], control)?;
    report.check_pages = checks.pages.len() as u64;
    source.check()?;
    control.enter(Phase::Copy)?;
    // A server may say only at the very end that it has lost the writes.
    append(&file, (&image, totals.runs), (&checks, map_hash), is_durable, control)
        .and_then(|()| finish())
        .inspect_err(|_| roll_back(&file, &image))
}

fn append(
    file: &File<'_>,
    (image, runs): (&Image<'_>, u64),
    (checks, map_hash): (&Checks, [u8; 32]),
    is_durable: bool,
    control: &Control<'_>,
) -> Result<()> {
    let total = length_with_seal(file.name, image.length, runs, checks)?;
    let write = |mut bytes: &[u8], mut at: u64| {
        while !bytes.is_empty() {
            control.checkpoint()?;
            let count = sys::write_at(file.fd(), file.capabilities.one_write(bytes), at)
                .and_then(|it| if it > 0 { Ok(it) } else { Err(Errno::IO) });
            let count = count.during(Op::Write, file.name)?;
            (bytes, at) = (&bytes[count..], at + count as u64);
        }
        Ok(())
    };
    // After a power cut too, each step is whole before the next has begun.
    let settle =
        || is_durable.then(|| sys::sync_data(file.fd())).transpose().during(Op::Sync, file.name);
    write(&SealEnd::begun(image.length, map_hash).to_bytes(), total - SEAL_END as u64)?;
    settle()?;
    let end = write_seal((image.length, total), (runs, image.changed_runs()), checks, write)?;
    settle()?;
    write(&end.to_bytes(), total - SEAL_END as u64)
}

/// Leaves the diff as it was. If this fails too, the seal stays marked as only begun.
fn roll_back(file: &File<'_>, image: &Image<'_>) {
    let last_page = image.length / PAGE * PAGE;
    // A file that grows may have zeros written into the page in which it ended.
    let was_hole = last_page < image.length && image.changes(last_page).next().is_none();
    if file.resize(image.length).is_ok() && was_hole {
        let _ = sys::punch(file.fd(), last_page, PAGE);
    }
}

/// Makes the diff bare again. Unless the caller has its ranges, its holes must be what they were.
fn remove_begun(
    file: &File<'_>,
    begun: SealEnd,
    has_ranges: bool,
    control: &Control<'_>,
) -> Result<()> {
    let length = begun.length.min(file.status.length);
    let is_as_it_was = || {
        let map = DiffMap::of(file, 0, length, control)?;
        map.with_runs(file, control, |runs| map_hash(length, runs, control))?
            .map(|it| it == begun.hash)
    };
    if length == begun.length && (has_ranges || is_as_it_was()?) {
        return file.resize(length);
    }
    Err(bad_seal(
        file.name,
        "sealing it was cut short, and its holes are not the map that was being sealed; give its ranges",
    ))
}
