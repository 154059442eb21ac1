//! Finds an archive's index from its last bytes, in at most three reads.

use super::wrapper::{Wrapper, decompressor};
use crate::error::{Context, ErrorKind, Name, Op, Result};
use crate::format::{
    BLOCK, TAR_BLOCK, index_size, seek_entries, seek_table_ends, seek_table_frames,
};
use crate::sys;
use crate::values::Extent;
use crate::workers::{copy_of, reserve};

/// The least of an archive's end that is read. It has the index of some 40 MiB of data.
const FIRST_TAIL: u64 = 32 << 10;
/// An archive with more frames than this, which is 1 TiB of data, is read only as a stream.
const MOST_FRAMES: u64 = 1 << 24;
const LARGEST_INDEX: u64 = 1 << 30;
const END_BLOCKS: u64 = 2 * TAR_BLOCK;

pub(crate) enum Located {
    /// This many of the last bytes are needed.
    Needs(u64),
    /// Why there is no index to use. Reading the archive as a stream tells what else it is.
    Missing(&'static str),
    /// The index, and the entries of the seek table unless the archive is a plain tar.
    Found(Vec<u8>, Option<Vec<u8>>),
}

const NO_INDEX: Located = Located::Missing(
    "it has no index at its end, so it is cut short or damaged, or another tool has compressed it again",
);

/// How much of an archive's end is read first. With a guest's memory that is all of its index, which
/// saves a round trip, unless fetching it would take as long (`first-page`).
pub(crate) fn first_tail(total: u64) -> u64 {
    (total / 512).clamp(FIRST_TAIL, 1 << 20).min(total)
}

/// `tail` is the end of an archive of `total` bytes.
pub(crate) fn locate(tail: &[u8], total: u64, name: Name<'_>) -> Result<Located> {
    let invalid = |cause: &str| Err(name.refused(Op::Open, ErrorKind::InvalidArchive, cause));
    // An index cannot be much larger than what it says of each frame and of each member.
    let is_too_large = |size: u64, frames: u64| size > LARGEST_INDEX.min((32 << 20) + 336 * frames);
    let too_large = || invalid("its index is larger than the limit");
    // The bytes from this many before the end.
    let last = |count: u64| tail.get(tail.len().checked_sub(count.try_into().ok()?)?..);

    let Some(frames) = seek_table_frames(tail).map(u64::from) else {
        let (index, end) = tail.split_at(tail.len().saturating_sub(END_BLOCKS as usize));
        let Some(size) = index_size(index).filter(|_| sys::is_zero(end)) else {
            return Ok(NO_INDEX);
        };
        return match last(size.saturating_add(END_BLOCKS)) {
            _ if is_too_large(size, total / BLOCK) => too_large(),
            Some(bytes) => {
                Ok(Located::Found(copy_of(&bytes[..size as usize]).during(Op::Read, name)?, None))
            }
            None if size + END_BLOCKS > total => invalid("its index is damaged"),
            None => Ok(Located::Needs(size + END_BLOCKS)),
        };
    };
    let table_size = 8 * frames + 17;
    if frames > MOST_FRAMES {
        return Ok(Located::Missing(
            "it has more frames than the limit of 16,777,216 for reading in parts",
        ));
    } else if frames < 2 || table_size > total {
        return Ok(NO_INDEX);
    }
    // Most of an index is the hashes, which take 16 bytes a frame.
    let probably_all = Located::Needs(total.min(table_size + 16 * frames + 4 * FIRST_TAIL));
    let Some(table) = last(table_size) else { return Ok(probably_all) };
    let entries = &table[8..table.len() - 9];
    let sizes = seek_entries(entries);
    let is_ours = sizes.clone().all(|(stored, content)| stored <= 2 * BLOCK && content <= BLOCK);
    let stored: u64 = sizes.clone().map(|(stored, _)| stored).sum();
    if !table.starts_with(&seek_table_ends(frames as u32)[0])
        || !is_ours
        || sizes.clone().next_back().is_none_or(|(_, content)| content != END_BLOCKS)
        || stored + table_size != total
    {
        return Ok(NO_INDEX);
    }

    // The last frame is the tar's end, and those before it are the index.
    let span = |count: u64| {
        let mut sizes = sizes.clone().rev();
        let after = table_size + sizes.next().map_or(0, |(stored, _)| stored);
        let (stored, content) =
            sizes.take(count as usize).fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        (Extent::new(after + stored, stored), content)
    };
    let mut zstd = decompressor(name)?;
    let mut decode = |bytes: &[u8], size: u64| {
        let mut content = Vec::new();
        reserve(&mut content, size as usize).during(Op::Read, name)?;
        content.resize(size as usize, 0);
        match zstd.frame(bytes, &mut content) {
            Ok(count) => Ok((count == content.len()).then_some(content)),
            Err(error) => Wrapper::Zstd.fault(error, name).map(|_| None),
        }
    };
    let (end, size) = span(1);
    let Some(bytes) = last(end.offset) else {
        return Ok(Located::Needs(total.min(end.offset + 16 * frames + 4 * FIRST_TAIL)));
    };
    let Some(size) = decode(&bytes[..end.length as usize], size)?.as_deref().and_then(index_size)
    else {
        return Ok(NO_INDEX);
    };
    if is_too_large(size, frames) {
        return too_large();
    }
    let (whole, content) = span(size.div_ceil(BLOCK));
    let Some(bytes) = last(whole.offset) else { return Ok(Located::Needs(whole.offset)) };
    match (content == size)
        .then(|| decode(&bytes[..whole.length as usize], size))
        .transpose()?
        .flatten()
    {
        Some(index) => Ok(Located::Found(index, Some(copy_of(entries).during(Op::Read, name)?))),
        None => invalid("its index is damaged"),
    }
}
