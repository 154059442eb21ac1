//! Writes one member into a new file.

use crate::archive::{ArchiveReader, TarMember};
use crate::control::FileCounts;
use crate::destination::{Output, Start};
use crate::diffs::write_diff;
use crate::engine::{Feed, Sink};
use crate::error::{Context, Name, Op, Result};
use crate::options::UnpackOptions;
use crate::values::{MemberKind, Range, Sparse};
use crate::workers::{Job, reserve};

/// Gives `feed` all of the member.
pub(super) fn pass(
    reader: &mut ArchiveReader<'_, '_>,
    member: &TarMember,
    mut feed: Feed<'_>,
) -> Result<()> {
    for run in &member.runs {
        feed.skip_to(run.destination_offset)?;
        reader.data(run.source_offset, run.length, |bytes| feed.put(bytes))?;
    }
    feed.skip_to(member.file.length)?;
    feed.finish().map(drop)
}

/// A diff keeps its written zeros, and is sealed unless it is to be `bare`. In any other member they become holes.
pub(super) fn restore(
    (job, output, counts): (&Job<'_>, &dyn Output, &FileCounts<'_>),
    reader: &mut ArchiveReader<'_, '_>,
    (kind, member): (MemberKind, &TarMember),
    options: &UnpackOptions<'_>,
) -> Result<()> {
    let length = member.file.length;
    let skips_zeros =
        kind != MemberKind::Diff && matches!(options.sparse, Sparse::Auto | Sparse::Always);
    let mut write = |sink: &Sink<'_>| {
        let mut feed = Feed::to(sink, skips_zeros, Some(length));
        feed.fills_holes = options.sparse == Sparse::Never;
        pass(reader, member, feed)
    };
    if kind != MemberKind::Diff {
        let sink = Sink::new(job, output, counts, Start::Blank { length, data: 0 })?;
        write(&sink)?;
        return sink.finish_image(length);
    }
    let checks = (!options.bare).then(|| member.file.checks.clone().unwrap_or_default());
    let map = (length, || member.runs.iter().map(Range::place));
    write_diff((job, output, counts), map, checks.as_ref(), write)
}

/// All of a member, with its holes as zeros. An error calls the archive by `name`.
pub(super) fn into_memory(
    reader: &mut ArchiveReader<'_, '_>,
    member: &TarMember,
    name: Name<'_>,
) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    reserve(&mut all, member.file.length as usize).during(Op::Read, name)?;
    for run in &member.runs {
        all.resize(run.destination_offset as usize, 0);
        reader.data(run.source_offset, run.length, |bytes| {
            all.extend_from_slice(bytes);
            Ok(())
        })?;
    }
    all.resize(member.file.length as usize, 0);
    Ok(all)
}
