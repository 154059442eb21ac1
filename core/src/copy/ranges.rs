//! Copies a caller's list of ranges.

use super::Contents;
use crate::control::{Meter, Phase};
use crate::engine::{Feed, Input, Job, Offload, RangeCloner, Sink, transfer};
use crate::error::{ErrorKind, Op, Result};
use crate::extent::{Walk, with_walk};
use crate::file::File;
use crate::options::Sparse;
use crate::plan::{FIRST, Origin, Piece};
use crate::range::{Extent, Range, check_ranges};
use crate::report::Fallback;

pub(super) fn copy(
    job: &Job<'_>,
    source: &File<'_>,
    destination: &File<'_>,
    ranges: &[Range],
    contents: &Contents,
) -> Result<()> {
    let is_one_file = source.status.identity == destination.status.identity;
    check_ranges(ranges, source.status.length)
        .and_then(|()| if is_one_file { check_within_one_file(ranges) } else { Ok(()) })
        .map_err(|cause| source.name.refused(Op::Copy, ErrorKind::InvalidArgument, cause))?;
    let ranges = || ranges.iter().copied().filter(|range| range.length > 0);
    let total = ranges().map(|range| range.length).sum();
    job.control.set_total(total);
    job.control.enter(Phase::Copy)?;

    let meter = Meter::new(&job.control.tally);
    let sink = Sink::new(job, destination, &meter, false, contents.durable);
    let mut cloner = RangeCloner::new(job, source, &sink);
    if contents.sparse == Sparse::Never {
        cloner.refusal = Some(Fallback::CloneDisabled);
    }
    ranges().try_for_each(|range| cloner.insist(&[range]))?;
    let mut missing_end = ranges()
        .next_back()
        .map(|it| it.destination_end())
        .filter(|end| *end > destination.status.length);
    with_walk(source, source.status.length, contents.holes, &job.control, |walk| {
        meter.rewind();
        let mut input = Input::new(source);
        input.skips_zeros = contents.skips_zeros(walk.shows_holes());
        let offloads = contents.sparse == Sparse::Auto && walk.shows_holes();
        let mut offload = Offload::between(job, source, destination, &meter).filter(|_| offloads);
        transfer(job, &[input], &sink, |feed| {
            for range in ranges() {
                let edges = cloner.clone(range)?;
                cloner.insist(&[])?;
                // Only now, so that a clone which is demanded and refused changes nothing.
                missing_end.take().map_or(Ok(()), |end| destination.extend_to(end))?;
                let left = edges.unwrap_or([range, Range::default()]);
                meter.advance(range.length - left[0].length - left[1].length);
                for part in left {
                    copy_by_map(feed, walk, offload.as_mut(), part, contents.sparse)?;
                }
            }
            Ok(())
        })
    })?;
    sink.finish()?;
    meter.reach(total);
    if contents.allow_changes || is_one_file { Ok(()) } else { source.check_unchanged() }
}

/// Copies the data within a range, and wipes what lies under its holes.
fn copy_by_map(
    feed: &mut Feed<'_, '_>,
    walk: &mut Walk<'_>,
    mut offload: Option<&mut Offload<'_>>,
    range: Range,
    sparse: Sparse,
) -> Result<()> {
    let landing = |offset| range.destination_offset + (offset - range.source_offset);
    let (mut at, end) = (range.source_offset, range.source_end());
    while at < end {
        let run = walk.run_within(at, end).unwrap_or(Extent::new(end, 0));
        if walk.is_in_doubt() {
            break;
        }
        match Extent::between(landing(at), landing(run.offset)) {
            hole if sparse == Sparse::Never => feed.push(Piece::new(Origin::Zeros, hole))?,
            hole => feed.clear(hole)?,
        }
        let data = Piece::new(FIRST, Range::new(run.offset, landing(run.offset), run.length));
        let offloaded = offload.as_mut().map_or(Ok(0), |it| it.copy_range(data.range))?;
        feed.push(data.part(data.start() + offloaded, data.end()))?;
        at = run.end();
    }
    Ok(())
}

/// Workers take ranges in no set order, so none may write what any reads.
fn check_within_one_file(ranges: &[Range]) -> Result<(), String> {
    let written: Vec<_> = ranges.iter().filter(|range| range.length > 0).collect();
    let is_overwritten = |read: &Range| {
        let next = written.partition_point(|it| it.destination_end() <= read.source_offset);
        read.length > 0
            && written.get(next).is_some_and(|it| it.destination_offset < read.source_end())
    };
    match ranges.iter().position(is_overwritten) {
        Some(index) => Err(format!(
            "the range at index {index} reads bytes that a range writes, in one and the same file"
        )),
        None => Ok(()),
    }
}
