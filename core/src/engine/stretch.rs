//! Tells the data in a buffer from the zeros that may be holes.

use crate::sys;
use crate::values::{Extent, PAGE};

/// A stretch of the destination, as a worker's buffer holds it.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub extent: Extent,
    /// It is all zeros, and should be a hole.
    pub is_hole: bool,
}

/// Adds the bytes at `offset` to the list, as data or, page by page, as data and holes.
pub(super) fn split_zero_pages(
    stretches: &mut Vec<Stretch>,
    mut bytes: &[u8],
    mut offset: u64,
    finds_holes: bool,
) {
    while !bytes.is_empty() {
        let step = if finds_holes { (PAGE - offset % PAGE) as usize } else { usize::MAX };
        let (page, rest) = bytes.split_at(step.min(bytes.len()));
        let (length, is_hole) = (page.len() as u64, finds_holes && sys::is_zero(page));
        match stretches.last_mut() {
            Some(last) if (last.extent.end(), last.is_hole) == (offset, is_hole) => {
                last.extent.length += length;
            }
            _ => stretches.push(Stretch { extent: Extent::new(offset, length), is_hole }),
        }
        (bytes, offset) = (rest, offset + length);
    }
}
