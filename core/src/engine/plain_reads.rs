//! Plain reads up to the end of a file: for small files, and for those whose size may be fiction.

use super::Sink;
use super::stretch::split_zero_pages;
use crate::error::{Context, Op, Result};
use crate::file::File;
use crate::format::Digester;
use crate::sys::{self, Advice, Errno};
use crate::values::{Cache, Extent};
use crate::workers::Job;

const STEP: u64 = 128 << 10;

/// Copies from `start` on, to a sink that ends there. Gives the offset at which the source ended.
pub(crate) fn copy_to_end(
    job: &Job<'_>,
    source: &File<'_>,
    sink: &Sink<'_>,
    start: u64,
    skips_zeros: bool,
    allows_growth: bool,
    mut digester: Option<&mut Digester>,
) -> Result<u64> {
    let (fd, length, is_sized) =
        (source.fd(), source.status.length, source.capabilities.has_true_sizes);
    // A read that could give one byte more, and does not, has seen the end.
    let step = if is_sized { STEP.min(length.saturating_sub(start) + 1) } else { STEP };
    let mut buffer = vec![0; step as usize];
    let drops_pages = job.control.cache == Cache::Bypass
        && start < length
        && source.is_uncached(Extent::between(start, length));
    let (mut at, mut dirtied, mut stretches) = (start, 0, Vec::new());
    let (mut sized_to, mut grown_to) = (0, None);
    loop {
        job.control.checkpoint()?;
        let count = match sys::read_at(fd, &mut buffer, at) {
            Err(Errno::SPIPE) => sys::read(fd, &mut buffer),
            result => result,
        };
        let bytes = &buffer[..count.during(Op::Read, source.name)?];
        if bytes.is_empty() {
            break;
        }
        job.control.pace(bytes.len() as u64)?;
        digester.iter_mut().for_each(|digester| digester.add_bytes(bytes));
        stretches.clear();
        split_zero_pages(&mut stretches, bytes, at, skips_zeros);
        // XFS allocates ahead of a write that extends a file, and a hole would keep those blocks.
        let may_have_holes = length > STEP || stretches.iter().any(|it| it.is_hole);
        if at == 0 && skips_zeros && may_have_holes && sink.file.capabilities.keeps_spare_blocks {
            sink.set_length(length)?;
            sized_to = length;
        }
        dirtied += sink.put(bytes, at, &stretches)?;
        job.control.counts.data_done.add(bytes.len() as u64);
        sink.counts.advance(bytes.len() as u64);
        at += bytes.len() as u64;
        // A file that grows is read up to the length that it has when that is noticed.
        if at > length && grown_to.is_none() {
            let now = source.status_now()?.length;
            grown_to = (now != length || is_sized).then_some(if allows_growth { now } else { at });
        }
        match grown_to {
            Some(end) if at < end => buffer.resize(STEP.min(end - at) as usize, 0),
            None if at < length || !is_sized => {}
            _ => break,
        }
    }
    if at < sized_to || at > sized_to && stretches.last().is_some_and(|last| last.is_hole) {
        sink.set_length(at)?;
    }
    if drops_pages {
        sys::advise(fd, start, 0, Advice::DontNeed);
    }
    sink.writer.dirtied_little(Extent::between(start, at), dirtied)?;
    Ok(at)
}
