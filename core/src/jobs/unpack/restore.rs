//! Writes one member into a new file.

use crate::archive::{Chunks, Reader, TarMember};
use crate::control::FileCounts;
use crate::diffs::BaseMap;
use crate::engine::Sink;
use crate::error::{ErrorKind, Op, Result};
use crate::extent::DiffMap;
use crate::file::File;
use crate::plan::{Image, Layer};
use crate::values::MemberKind;
use crate::workers::Job;

/// Hands `put` the member's data, each part with its offset in the file.
pub(super) fn pass<'c>(
    job: &Job<'_>,
    reader: &mut Reader<'c, impl Chunks<'c>>,
    member: &TarMember,
    counts: &FileCounts<'_>,
    mut put: impl FnMut(&[u8], u64) -> Result<()>,
) -> Result<()> {
    let control = &job.control;
    for run in &member.runs {
        let mut at = run.destination_offset;
        reader.data(run.source_offset, run.length, |bytes| {
            bytes.chunks(control.largest_step().min(1 << 30) as usize).try_for_each(|part| {
                let length = part.len() as u64;
                control.pace(length)?;
                put(part, at)?;
                at += length;
                control.counts.data_done.add(length);
                counts.reach(at);
                Ok(())
            })
        })?;
    }
    counts.reach(member.file.length);
    Ok(())
}

/// A diff keeps its written zeros. In any other member they become holes.
pub(super) fn restore<'c>(
    job: &Job<'_>,
    reader: &mut Reader<'c, impl Chunks<'c>>,
    (kind, member): (MemberKind, &TarMember),
    (file, durable): (&File<'_>, bool),
    counts: &FileCounts<'_>,
) -> Result<()> {
    let (length, is_diff) = (member.file.length, kind == MemberKind::Diff);
    // A descriptor for direct writes is closed with this view, and is not held until the naming.
    let file = &file.as_it_is_now()?;
    let sink = Sink::blank(job, file, counts, (length, durable))?;
    if is_diff {
        require_exact_map(job, file)?;
    }
    pass(job, reader, member, counts, |bytes, at| sink.put_bytes(bytes, at, !is_diff))?;
    if is_diff { sink.finish() } else { sink.finish_image() }?;
    if is_diff {
        let layers = [Layer::of_diff(0, &member.runs)];
        BaseMap::default().check(file, Image::new(length, &layers, &|| true), &job.control)?;
        require_exact_map(job, file)?;
    }
    Ok(())
}

fn require_exact_map(job: &Job<'_>, file: &File<'_>) -> Result<()> {
    let reason = DiffMap::of_whole(&file.as_it_is_now()?, &job.control)?.reason;
    reason.map_or(Ok(()), |reason| {
        let cause = format!("{reason}, so it cannot hold a diff; merge straight from the archive");
        Err(file.name.refused(Op::Unpack, ErrorKind::InexactMap, cause))
    })
}
