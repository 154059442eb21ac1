//! Copies a caller's list of ranges.

use super::Contents;
use crate::control::{Control, FileCounts, Phase};
use crate::engine::{Input, Job, Offload, PieceQueue, RangeCloner, Sink, transfer};
use crate::error::{ErrorKind, Op, Result};
use crate::extent::{CopyMap, with_walk};
use crate::file::{File, Kind};
use crate::options::{Holes, Sparse};
use crate::plan::{FIRST, Origin, Piece};
use crate::range::{Extent, Range, check_ranges};
use crate::report::Fallback;

/// The source's map is looked up for this many ranges at a time.
const BATCH: usize = 64 << 10;

pub(super) fn copy(
    job: &Job<'_>,
    source: &File<'_>,
    destination: &File<'_>,
    list: &[Range],
    contents: &Contents,
) -> Result<()> {
    let (control, sparse) = (&job.control, contents.sparse);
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
    let sink = Sink::new(job, destination, &counts, false, contents.durable);
    let mut cloner = RangeCloner::new(job, source, &sink);
    cloner.refusal = (sparse == Sparse::Never).then_some(Fallback::CloneDisabled);
    (cloner.reports_refusal, cloner.clones_only_data) = (true, sparse == Sparse::Exact);
    ranges(list).try_for_each(|range| cloner.check(range))?;
    if sparse == Sparse::Exact {
        let landings = ranges(list).map(|it| Extent::new(it.destination_offset, it.length));
        destination.shield_holes(landings)?;
    }
    let end = list.iter().rfind(|range| range.length > 0).map(Range::destination_end);
    let mut missing_end = end.filter(|end| *end > destination.status.length);
    let holes = if sparse == Sparse::Exact { Holes::Ignore } else { contents.holes };
    with_walk(source, source.status.length, holes, control, |map| {
        counts.rewind();
        let mut input = Input::new(source);
        input.skips_zeros = contents.skips_zeros(source, map.shows_holes());
        // Before Linux 6.7 a copy on an SMB server drops the dirty pages of all the destination,
        // also those that another thread has just written.
        let offloads =
            contents.may_offload() && map.shows_holes() && source.kind() != Kind::Remote("smb");
        let mut offload = Offload::between(job, source, destination, &counts).filter(|_| offloads);
        transfer(job, &[input], &sink, |queue| {
            for batch in list.chunks(BATCH) {
                map.prepare(ranges(batch).map(|it| Extent::new(it.source_offset, it.length)))?;
                for range in ranges(batch) {
                    cloner.clone(range, |rest| {
                        // Only now, so that a clone which is demanded and refused changes nothing.
                        missing_end.take().map_or(Ok(()), |end| destination.extend_to(end))?;
                        copy_by_map(queue, map, offload.as_mut(), rest, sparse)
                    })?;
                }
            }
            Ok(())
        })
    })?;
    sink.finish()?;
    counts.reach(total);
    if contents.allow_changes || is_one_file { Ok(()) } else { source.check_unchanged() }
}

/// Copies the data within a range, and wipes what lies under its holes.
fn copy_by_map(
    queue: &mut PieceQueue<'_, '_>,
    map: &mut CopyMap<'_>,
    mut offload: Option<&mut Offload<'_>>,
    range: Range,
    sparse: Sparse,
) -> Result<()> {
    let landing = |offset| range.destination_offset + (offset - range.source_offset);
    let (mut at, end) = (range.source_offset, range.source_end());
    while at < end {
        let run = map.run_within(at, end).unwrap_or(Extent::new(end, 0));
        if map.is_in_doubt() {
            break;
        }
        match Extent::between(landing(at), landing(run.offset)) {
            hole if sparse == Sparse::Never => queue.push(Piece::new(Origin::Zeros, hole))?,
            hole => queue.clear(hole)?,
        }
        let data = Piece::new(FIRST, Range::new(run.offset, landing(run.offset), run.length));
        let offloaded = offload.as_mut().map_or(Ok(0), |it| it.copy_range(data.range))?;
        queue.push(data.part(data.start() + offloaded, data.end()))?;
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
