//! Writes one member into a new file.

use crate::archive::{ArchiveReader, TarMember};
use crate::control::FileCounts;
use crate::destination::{Output, Start};
use crate::diffs::check_map;
use crate::engine::{Feed, Sink};
use crate::error::{ErrorKind, Op, Result};
use crate::extent::DiffMap;
use crate::file::File;
use crate::values::{MemberKind, Range};
use crate::workers::Job;

/// Gives `feed` all of the member.
pub(super) fn pass(
    reader: &mut ArchiveReader<'_, '_>,
    member: &TarMember,
    mut feed: Feed<'_>,
) -> Result<()> {
    for run in &member.runs {
        feed.skip_to(run.destination_offset);
        reader.data(run.source_offset, run.length, |bytes| feed.put(bytes))?;
    }
    feed.skip_to(member.file.length);
    feed.finish().map(drop)
}

/// A diff keeps its written zeros. In any other member they become holes.
pub(super) fn restore(
    job: &Job<'_>,
    reader: &mut ArchiveReader<'_, '_>,
    (kind, member): (MemberKind, &TarMember),
    (output, counts): (&dyn Output, &FileCounts<'_>),
) -> Result<()> {
    let (length, is_diff) = (member.file.length, kind == MemberKind::Diff);
    let sink = Sink::new(job, output, counts, Start::Blank { length, data: 0 })?;
    let diff = output.file().filter(|_| is_diff);
    diff.map_or(Ok(()), |file| require_exact_map(job, file))?;
    pass(reader, member, Feed::to(&sink, !is_diff, Some(length)))?;
    if is_diff { sink.finish() } else { sink.finish_image(length) }?;
    let Some(file) = diff else { return Ok(()) };
    let runs = || member.runs.iter().filter(|run| run.length > 0).map(Range::place);
    check_map(file, runs, &job.control)?;
    require_exact_map(job, file)
}

fn require_exact_map(job: &Job<'_>, file: &File<'_>) -> Result<()> {
    let reason = DiffMap::of_whole(&file.as_it_is_now()?, &job.control)?.reason;
    reason.map_or(Ok(()), |reason| {
        let cause = format!("{reason}, so it cannot hold a diff; merge straight from the archive");
        Err(file.name.refused(Op::Unpack, ErrorKind::InexactMap, cause))
    })
}
