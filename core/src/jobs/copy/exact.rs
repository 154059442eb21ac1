//! Copies a file together with its exact map, as a diff needs.

use crate::control::FileCounts;
use crate::engine::{BaseRuns, Input, Ladder, Sink};
use crate::error::{Error, Op, Result};
use crate::extent::DiffMap;
use crate::file::File;
use crate::plan::Image;
use crate::values::{Algorithm, Digest};
use crate::workers::Job;

/// Writes the runs of an exact map, and then holds the copy's own map against it.
/// Gives the length, and the digest.
pub(super) fn copy_exactly(
    job: &Job<'_>,
    source: &File<'_>,
    destination: &File<'_>,
    counts: &FileCounts<'_>,
    (durable, algorithm): (bool, Option<Algorithm>),
) -> Result<(u64, Option<Digest>)> {
    let exact_map = |file: &File<'_>| {
        let map = DiffMap::of_whole(file, &job.control)?;
        map.reason.clone().map_or(Ok(map), |reason| Err(inexact(file, &reason)))
    };
    let (map, length) = (exact_map(source)?, source.status.length);
    let sink = Sink::blank(job, destination, counts, (length, durable))?
        .expecting(source.status.allocated);
    exact_map(&destination.as_it_is_now()?)?;
    let mut ladder = Ladder::new(vec![Input::new(source)], sink);
    ladder.algorithm = algorithm;
    map.with_runs(source, &job.control, |runs| {
        ladder.write_image(Image::plain(length), BaseRuns::Exact(runs), &mut [], &mut |_| {})
    })??;
    ladder.sink.finish()?;

    let copy = destination.as_it_is_now()?;
    let (mut wanted, mut found) = (exact_map(source)?, exact_map(&copy)?);
    loop {
        job.control.checkpoint()?;
        match (wanted.next(source, source.name)?, found.next(&copy, copy.name)?) {
            (None, None) => return Ok((length, ladder.digest)),
            (wanted, found) if wanted == found => {}
            _ => {
                source.check_unchanged()?;
                return Err(inexact(&copy, "its filesystem has not kept the source's map"));
            }
        }
    }
}

fn inexact(file: &File<'_>, reason: &str) -> Error {
    let way_out = "`sparse=exact` needs an exact map on both sides: save the map where the diff was \
                   made (holecopy map --json), and ship it with a plain copy";
    DiffMap::refusal(file, Op::Copy, reason, way_out)
}
