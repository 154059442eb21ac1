//! Copies a caller's list of ranges.

use super::Contents;
use crate::control::FileCounts;
use crate::destination::{Output, Start};
use crate::engine::{Cloning, Ladder, Layout, Pass, RangeCloner, Sink};
use crate::error::{ErrorKind, Op, Result};
use crate::extent::CopyMap;
use crate::file::is_guest_length;
use crate::plan::{Origin, Piece};
use crate::range_list::check_ranges;
use crate::source::{Image, SharedSource};
use crate::values::{Extent, Fallback, Holes, Phase, Range, Sparse};
use crate::workers::Job;

/// The source's map is looked up for this many ranges at a time.
const BATCH: usize = 64 << 10;

pub(super) fn copy(
    job: &Job<'_>,
    source: SharedSource<'_>,
    output: &dyn Output,
    list: &[Range],
    contents: &Contents,
) -> Result<()> {
    let (control, sparse, file) = (&job.control, contents.layout.sparse, output.file());
    let is_one_file = file.is_some_and(|it| source.identity() == Some(it.status.identity));
    let refuse = |cause| source.name().refused(Op::Copy, ErrorKind::InvalidArgument, cause);
    control.watch(list, |list| check_ranges(list, source.length()))?.map_err(refuse)?;
    let ranges = |list| <&[Range]>::into_iter(list).copied().filter(|range| range.length > 0);
    if is_one_file {
        let written = Vec::from_iter(ranges(list));
        control.watch(list, |list| check_within_one_file(list, &written))?.map_err(refuse)?;
    }
    let total = ranges(list).map(|range| range.length).sum();
    control.set_total(total);
    control.enter(Phase::Copy)?;

    let length = file.map_or(0, |it| it.status.length);
    let mut missing_end =
        ranges(list).next_back().map(|it| it.destination_end()).filter(|end| *end > length);
    // A diff whose pages keep their offsets may be given its length afterwards.
    let stays = || ranges(list).all(|it| it.source_offset == it.destination_offset);
    let may_be_diff = is_guest_length(missing_end.unwrap_or(length))
        || is_guest_length(source.length()) && missing_end.is_some() && stays();
    let (counts, is_exact) = (FileCounts::new(&control.counts), sparse == Sparse::Exact);
    let sink =
        Sink::new(job, output, &counts, Start::AsItIs)?.marking_holes(may_be_diff && !is_exact);
    let mut cloner =
        RangeCloner::new(&*source, &sink, Cloning { only_data: is_exact, reports_refusal: true });
    if sparse == Sparse::Never && total > 0 {
        cloner.refuse(Fallback::CloneDisabled)?;
    }
    control
        .watch(ranges(list), |mut all| (&mut all).try_for_each(|range| cloner.check(range)))??;
    if let Some(file) = file.filter(|_| is_exact) {
        let places = ranges(list).map(|it| it.place());
        control.watch(places, |places| file.shield_holes(places))??;
    }
    let holes = if is_exact { Holes::Ignore } else { contents.layout.holes };
    let ladder = Ladder { image: &Image::of(source.clone()), sink: &sink, algorithm: None };
    ladder.by_map(Layout { sparse, holes }, |pass, map| {
        for batch in list.chunks(BATCH) {
            control.checkpoint()?;
            map.prepare(ranges(batch).map(|it| it.source()))?;
            for range in ranges(batch) {
                cloner.clone(range, |rest, is_cloned| {
                    if is_cloned {
                        return pass
                            .copy(Piece { is_stored: true, ..Piece::new(Origin::Base, rest) });
                    }
                    // Only now, so that a clone which is demanded and refused changes nothing.
                    file.zip(missing_end.take())
                        .map_or(Ok(()), |(file, end)| file.extend_to(end))?;
                    copy_by_map(pass, map, rest)
                })?;
            }
        }
        Ok(())
    })?;
    sink.finish()?;
    counts.reach(total);
    if contents.allow_changes || is_one_file { Ok(()) } else { source.check() }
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
        pass.copy(Piece::new(
            Origin::Base,
            Range::new(run.offset, landing(run.offset), run.length),
        ))?;
        at = run.end();
    }
    Ok(())
}

/// Workers take ranges in no set order, so none may write what any reads.
fn check_within_one_file<'a>(
    mut ranges: impl Iterator<Item = &'a Range>,
    written: &[Range],
) -> Result<(), String> {
    let is_overwritten = |read: &Range| {
        let next = written.partition_point(|it| it.destination_end() <= read.source_offset);
        read.length > 0
            && written.get(next).is_some_and(|it| it.destination_offset < read.source_end())
    };
    match ranges.position(is_overwritten) {
        Some(index) => Err(format!(
            "the range at index {index} reads bytes that a range writes, in one and the same file"
        )),
        None => Ok(()),
    }
}
