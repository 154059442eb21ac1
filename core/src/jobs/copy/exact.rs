//! Copies a source together with its exact map, as a diff needs.

use crate::control::FileCounts;
use crate::destination::{Output, Start};
use crate::engine::{BaseRuns, Ladder, Sink};
use crate::error::{Error, Name, Op, Result};
use crate::extent::DiffMap;
use crate::file::File;
use crate::source::{Image, SharedSource};
use crate::values::{Algorithm, Digest, Extent, Range};
use crate::workers::Job;

/// Writes the runs of an exact map, and then holds the copy's own map against it.
pub(super) fn copy_exactly(
    job: &Job<'_>,
    source: &SharedSource<'_>,
    (output, counts): (&dyn Output, &FileCounts<'_>),
    algorithm: Option<Algorithm>,
) -> Result<Option<Digest>> {
    let exact_map = |file: &File<'_>| {
        let map = DiffMap::of_whole(file, &job.control)?;
        map.reason.clone().map_or(Ok(map), |reason| Err(inexact(file.name, &reason)))
    };
    let with_runs = |work: &mut dyn FnMut(&mut dyn Iterator<Item = Extent>) -> Result<()>| match (
        source.runs(),
        source.file(),
    ) {
        (Some(runs), _) => work(&mut runs.iter().map(Range::source)),
        (_, Some(file)) => exact_map(file)?.with_runs(file, &job.control, work)?,
        _ => Err(inexact(source.name(), "it has no map")),
    };
    let (image, mut digest) = (&Image::of(source.clone()), None);
    with_runs(&mut |runs| {
        let start = Start::Blank { length: image.length, data: source.allocated() };
        let sink = Sink::new(job, output, counts, start)?;
        output.file().map(|file| exact_map(&file.as_it_is_now()?)).transpose()?;
        digest = Ladder { image, sink: &sink, algorithm }.write(
            BaseRuns::Exact(runs),
            None,
            &mut || {},
        )?;
        sink.finish()
    })?;

    let Some(copy) = output.file().map(File::as_it_is_now).transpose()? else { return Ok(digest) };
    with_runs(&mut |wanted| match exact_map(&copy)?
        .with_runs(&copy, &job.control, |found| found.eq(wanted))?
    {
        true => Ok(()),
        false => source
            .check()
            .and(Err(inexact(copy.name, "its filesystem has not kept the source's map"))),
    })?;
    Ok(digest)
}

fn inexact(name: Name<'_>, reason: &str) -> Error {
    let way_out = "`sparse=exact` needs an exact map on both sides: save the map where the diff was \
                   made (holecopy map --json), and ship it with a plain copy";
    DiffMap::refusal(name, Op::Copy, reason, way_out)
}
