//! Copies a caller's list of ranges.

use std::sync::Once;

use super::Contents;
use crate::control::{Control, FileCounts};
use crate::engine::{Input, Ladder, Layout, Pass, RangeCloner, Sink};
use crate::error::{ErrorKind, Op, Result};
use crate::extent::CopyMap;
use crate::file::{File, is_guest_length};
use crate::plan::{FIRST, Piece};
use crate::range_list::check_ranges;
use crate::values::{Extent, Fallback, Holes, Phase, Range, Sparse};
use crate::workers::Job;

/// The source's map is looked up for this many ranges at a time.
const BATCH: usize = 64 << 10;

pub(super) fn copy(
    job: &Job<'_>,
    source: &File<'_>,
    destination: &File<'_>,
    list: &[Range],
    contents: &Contents,
) -> Result<()> {
    let (control, sparse) = (&job.control, contents.layout.sparse);
    let is_one_file = source.status.identity == destination.status.identity;
    check_ranges(control.watch(list), source.status.length)
        .and_then(|()| if is_one_file { check_within_one_file(list, control) } else { Ok(()) })
        .map_err(|cause| source.name.refused(Op::Copy, ErrorKind::InvalidArgument, cause))?;
    control.checkpoint()?;
    let ranges = |list| control.watch::<&[Range]>(list).copied().filter(|range| range.length > 0);
    let total = ranges(list).map(|range| range.length).sum();
    control.set_total(total);
    control.enter(Phase::Copy)?;

    let counts = FileCounts::new(&control.counts);
    let mut sink = Sink::over(job, destination, &counts, contents.durable);
    let mut cloner = RangeCloner::new(job, source, destination);
    cloner.refusal = (sparse == Sparse::Never).then_some(Fallback::CloneDisabled);
    (cloner.reports_refusal, cloner.clones_only_data) = (true, sparse == Sparse::Exact);
    ranges(list).try_for_each(|range| cloner.check(range))?;
    if sparse == Sparse::Exact {
        let landings = ranges(list).map(|it| Extent::new(it.destination_offset, it.length));
        destination.shield_holes(landings)?;
    }
    let end = list.iter().rfind(|range| range.length > 0).map(Range::destination_end);
    let mut missing_end = end.filter(|end| *end > destination.status.length);
    // A diff whose pages keep their offsets may be given its length afterwards.
    let stays = || ranges(list).all(|it| it.source_offset == it.destination_offset);
    let may_be_diff = is_guest_length(missing_end.unwrap_or(destination.status.length))
        || is_guest_length(source.status.length) && missing_end.is_some() && stays();
    sink.marking = (may_be_diff && sparse != Sparse::Exact).then(Once::new);
    let holes = if sparse == Sparse::Exact { Holes::Ignore } else { contents.layout.holes };
    let mut ladder = Ladder::new(vec![Input::new(source)], sink);
    ladder.may_use_server = true;
    ladder.with_fallbacks(Layout { sparse, holes }, |pass, map| {
        for batch in list.chunks(BATCH) {
            map.prepare(ranges(batch).map(|it| Extent::new(it.source_offset, it.length)))?;
            for range in ranges(batch) {
                cloner.clone(pass.sink, range, |rest, is_cloned| {
                    if is_cloned {
                        return pass.copy(Piece { is_stored: true, ..Piece::new(FIRST, rest) });
                    }
                    // Only now, so that a clone which is demanded and refused changes nothing.
                    missing_end.take().map_or(Ok(()), |end| destination.extend_to(end))?;
                    copy_by_map(pass, map, rest)
                })?;
            }
        }
        Ok(())
    })?;
    ladder.sink.finish()?;
    counts.reach(total);
    if contents.allow_changes || is_one_file { Ok(()) } else { source.check_unchanged() }
}

/// Copies the data within a range, and clears what lies under its holes.
fn copy_by_map(pass: &mut Pass<'_, '_>, map: &mut CopyMap<'_>, range: Range) -> Result<()> {
    let landing = |offset| range.destination_offset + (offset - range.source_offset);
    let (mut at, end) = (range.source_offset, range.source_end());
    while at < end {
        let run = map.run_within(at, end).unwrap_or(Extent::new(end, 0));
        if map.is_in_doubt() {
            break;
        }
        pass.clear(Extent::between(landing(at), landing(run.offset)))?;
        pass.copy(Piece::new(FIRST, Range::new(run.offset, landing(run.offset), run.length)))?;
        at = run.end();
    }
    Ok(())
}

/// Workers take ranges in no set order, so none may write what any reads.
fn check_within_one_file(ranges: &[Range], control: &Control<'_>) -> Result<(), String> {
    let written: Vec<_> = control.watch(ranges).filter(|range| range.length > 0).collect();
    let is_overwritten = |read: &Range| {
        let next = written.partition_point(|it| it.destination_end() <= read.source_offset);
        read.length > 0
            && written.get(next).is_some_and(|it| it.destination_offset < read.source_end())
    };
    match control.watch(ranges).position(is_overwritten) {
        Some(index) => Err(format!(
            "the range at index {index} reads bytes that a range writes, in one and the same file"
        )),
        None => Ok(()),
    }
}
