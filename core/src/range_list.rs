//! Making and checking lists of ranges.

use rustix::io::Errno;

use crate::error::{Error, ErrorKind, Op, Result};
use crate::values::{LONGEST_FILE, MemorySlot, Range};

/// Adds to a list whose size the input decides. Running out of memory is an error, not an abort.
pub(crate) fn try_push<T>(list: &mut Vec<T>, item: T) -> Result<()> {
    if list.try_reserve(1).is_err() {
        let cause = format!("there is no memory for more than {} ranges", list.len());
        return Err(Error::bare(Op::Map, ErrorKind::Io, cause).with_errno(Errno::NOMEM));
    }
    list.push(item);
    Ok(())
}

/// As `try_push`, but a range that only carries on the last one is joined with it.
pub(crate) fn try_append(list: &mut Vec<Range>, range: Range) -> Result<()> {
    let start = (range.source_offset, range.destination_offset);
    match list.last_mut() {
        Some(last) if (last.source_end(), last.destination_end()) == start => {
            last.length += range.length;
            Ok(())
        }
        _ => try_push(list, range),
    }
}

/// Says what is wrong with a caller's list. After this, no sum of an offset and a length overflows.
pub(crate) fn check_ranges<'a>(
    ranges: impl IntoIterator<Item = &'a Range>,
    source_length: u64,
) -> Result<(), String> {
    let mut reached = 0;
    for (index, range) in ranges.into_iter().enumerate() {
        let ends_by =
            |offset: u64, limit| offset.checked_add(range.length).is_some_and(|e| e <= limit);
        let fault = if range.length == 0 {
            continue;
        } else if !ends_by(range.source_offset, source_length) {
            format!("reaches past the end of the file, which has {source_length} bytes")
        } else if !ends_by(range.destination_offset, LONGEST_FILE) {
            "reaches past the largest offset that a file can have".to_owned()
        } else if range.destination_offset < reached {
            "starts before the previous one ends; destinations must be sorted and disjoint"
                .to_owned()
        } else {
            reached = range.destination_end();
            continue;
        };
        let Range { source_offset: from, destination_offset: to, length } = range;
        return Err(format!(
            "the range at index {index} ({length} bytes from {from} to {to}) {fault}"
        ));
    }
    Ok(())
}

/// Turns a dirty-page bitmap into the ranges of a [`Diff`](crate::Diff), joining neighbours.
///
/// The layout is that of `KVM_GET_DIRTY_LOG`: page `n` is bit `n % 8` of byte `n / 8`, which is
/// an array of little-endian 64-bit words. With `packed`, the diff holds only the dirty pages, end
/// to end; without, each page lies at its own offset.
///
/// ```
/// use holecopy::Range;
///
/// let ranges = holecopy::ranges_from_bitmap(&[0b1000_0110], 4096, true)?;
/// assert_eq!(ranges, [Range::new(0, 4096, 8192), Range::new(8192, 28672, 4096)]);
/// # Ok::<(), holecopy::Error>(())
/// ```
pub fn ranges_from_bitmap(bitmap: &[u8], page_size: u64, packed: bool) -> Result<Vec<Range>> {
    check_page_size(page_size)?;
    let (mut ranges, mut dirty_bytes) = (Vec::new(), 0);
    for page in dirty_pages(bitmap) {
        if page >= LONGEST_FILE / page_size {
            return Err(Error::invalid_argument(format!(
                "page {page} of {page_size} bytes lies past the largest offset of a file"
            )));
        }
        let at = page * page_size;
        try_append(&mut ranges, Range::new(if packed { dirty_bytes } else { at }, at, page_size))?;
        dirty_bytes += page_size;
    }
    Ok(ranges)
}

/// Turns the dirty-page bitmaps of a guest's memory slots into the ranges of its memory file.
///
/// The slots are sorted by offset, and do not overlap. A bitmap has a bit for each page of its
/// slot, and may be filled up with zeros to a whole number of 64-bit words. Any other size is an
/// error, which catches a wrong `page_size` or the bitmap of another slot.
///
/// ```
/// use holecopy::{MemorySlot, Range};
///
/// let slots = [MemorySlot::new(&[0b10], 0, 8192), MemorySlot::new(&[0b01], 8192, 8192)];
/// assert_eq!(holecopy::ranges_from_slots(&slots, 4096)?, [Range::new(4096, 4096, 8192)]);
/// # Ok::<(), holecopy::Error>(())
/// ```
pub fn ranges_from_slots(slots: &[MemorySlot<'_>], page_size: u64) -> Result<Vec<Range>> {
    check_page_size(page_size)?;
    let (mut ranges, mut reached) = (Vec::new(), 0);
    for (index, &MemorySlot { bitmap, offset, length }) in slots.iter().enumerate() {
        let refuse = |fault: String| {
            let slot = format!("the slot at index {index} ({length} bytes at {offset})");
            Err(Error::invalid_argument(format!("{slot} {fault}")))
        };
        let (pages, size) = (length.div_ceil(page_size), bitmap.len() as u64);
        let has = format!("has {pages} pages of {page_size} bytes, but its bitmap");
        if offset.checked_add(length).is_none_or(|end| end > LONGEST_FILE) {
            return refuse("reaches past the largest offset that a file can have".into());
        } else if offset < std::mem::replace(&mut reached, offset + length) {
            return refuse("starts before the previous one ends".into());
        } else if size < pages.div_ceil(8) {
            return refuse(format!("{has} is shorter, with {} bits", size * 8));
        } else if size > pages.div_ceil(64) * 8 {
            return refuse(format!("{has} is longer"));
        }
        for page in dirty_pages(bitmap) {
            if page >= pages {
                return refuse(format!("{has} marks page {page}"));
            }
            let at = offset + page * page_size;
            try_append(&mut ranges, Range::new(at, at, page_size.min(reached - at)))?;
        }
    }
    Ok(ranges)
}

fn check_page_size(page_size: u64) -> Result<()> {
    let message = || format!("`page_size` must be a power of two, not {page_size}");
    if page_size.is_power_of_two() { Ok(()) } else { Err(Error::of_options(message())) }
}

fn dirty_pages(bitmap: &[u8]) -> impl Iterator<Item = u64> {
    (0u64..).zip(bitmap).filter(|(_, byte)| **byte != 0).flat_map(|(index, &byte)| {
        (0..8).filter(move |bit| byte >> bit & 1 == 1).map(move |bit| index * 8 + bit)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_of_dirty_pages_crosses_words() {
        let bitmap: Vec<u8> = [1u64 << 63, 0b101].iter().flat_map(|w| w.to_le_bytes()).collect();
        let expected = [Range::new(63 << 12, 63 << 12, 8192), Range::new(66 << 12, 66 << 12, 4096)];
        assert_eq!(ranges_from_bitmap(&bitmap, 4096, false).unwrap(), expected);
    }

    #[test]
    fn a_bitmap_that_cannot_be_addressed_is_refused() {
        assert!(ranges_from_bitmap(&[1], 0, false).is_err());
        assert!(ranges_from_bitmap(&[1], 3000, false).is_err());
        assert!(ranges_from_bitmap(&[2], 1 << 62, false).is_err());
    }

    #[test]
    fn each_fault_in_a_list_is_found_at_its_index() {
        let first = Range::new(0, 10, 10);
        for wrong in [(95, 30, 10), (u64::MAX, 30, 2), (0, LONGEST_FILE, 1), (0, 19, 1)] {
            let list = [first, Range::new(wrong.0, wrong.1, wrong.2)];
            assert!(check_ranges(&list, 100).unwrap_err().contains("index 1"), "{wrong:?}");
        }
        assert_eq!(
            check_ranges(&[first, Range::new(u64::MAX, 0, 0), Range::new(0, 20, 100)], 100),
            Ok(())
        );
    }
}
