//! Plain reads up to the end of a file: for small files, and for those whose size may be fiction.

use crate::engine::Feed;
use crate::error::Result;
use crate::file::File;
use crate::values::Cache;

/// The most that is read at a time. A buffer of this size comes from the heap, and needs no
/// mapping.
const STEP: u64 = 128 << 10;

/// Gives `feed` the rest of the file, from where it stands.
pub(super) fn read_to_end(
    file: &File<'_>,
    feed: &mut Feed<'_>,
    cache: Cache,
    allows_growth: bool,
) -> Result<()> {
    let (length, is_sized) = (file.status.length, file.capabilities.has_true_sizes);
    // A read that could give one byte more, and does not, has seen the end.
    let step = if is_sized { STEP.min(length.saturating_sub(feed.at) + 1) } else { STEP };
    let (mut buffer, mut grown_to) = (vec![0; step as usize], None);
    while let count @ 1.. = file.read_next(cache, &mut buffer, feed.at)? {
        feed.put(&buffer[..count])?;
        // A file that grows is read up to the length that it has when that is noticed.
        if feed.at > length && grown_to.is_none() {
            let now = file.status_now()?.length;
            grown_to =
                (now != length || is_sized).then_some(if allows_growth { now } else { feed.at });
        }
        match grown_to {
            Some(end) if feed.at < end => buffer.resize(STEP.min(end - feed.at) as usize, 0),
            None if feed.at < length || !is_sized => {}
            _ => break,
        }
    }
    Ok(())
}
