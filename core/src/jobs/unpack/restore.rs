//! Writes one member into a new file.

use crate::archive::{ArchiveReader, TarMember};
use crate::control::FileCounts;
use crate::destination::{Output, Start};
use crate::diffs::write_diff;
use crate::engine::{Feed, Sink};
use crate::error::Result;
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

/// A diff keeps its written zeros, and is sealed unless it `is_bare`. In any other member they become holes.
pub(super) fn restore(
    (job, output, counts): (&Job<'_>, &dyn Output, &FileCounts<'_>),
    reader: &mut ArchiveReader<'_, '_>,
    (kind, member): (MemberKind, &TarMember),
    is_bare: bool,
) -> Result<()> {
    let length = member.file.length;
    if kind != MemberKind::Diff {
        let sink = Sink::new(job, output, counts, Start::Blank { length, data: 0 })?;
        pass(reader, member, Feed::to(&sink, true, Some(length)))?;
        return sink.finish_image(length);
    }
    let checks = (!is_bare).then(|| member.file.checks.clone().unwrap_or_default());
    let map = (length, || member.runs.iter().map(Range::place));
    write_diff((job, output, counts), map, checks.as_ref(), |sink| {
        pass(reader, member, Feed::to(sink, false, Some(length)))
    })
}
