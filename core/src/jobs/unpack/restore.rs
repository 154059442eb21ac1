//! Writes one member into a new file.

use crate::archive::{ArchiveReader, TarMember};
use crate::control::FileCounts;
use crate::destination::{Output, Start};
use crate::diffs::{check_diff, require_exact_map};
use crate::engine::{Feed, Sink};
use crate::error::{Op, Result};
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
    if !is_diff {
        pass(reader, member, Feed::to(&sink, true, Some(length)))?;
        return sink.finish_image(length);
    }
    let if_inexact = (Op::Unpack, "merge straight from the archive");
    require_exact_map(output, if_inexact, &job.control)?;
    pass(reader, member, Feed::to(&sink, false, Some(length)))?;
    sink.finish()?;
    check_diff(output, || member.runs.iter().map(Range::place), if_inexact, &job.control)
}
