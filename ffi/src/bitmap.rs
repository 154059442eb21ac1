//! Dirty-page bitmaps as ranges.

use std::ffi::c_void;
use std::{ptr, slice};

use holecopy::{MemorySlot, Range, Result};
use libc::size_t;

use crate::argument::{array, check_array, flag, give, not_null, refuse};
use crate::enums::holecopy_status;
use crate::error::{boundary, holecopy_error};
use crate::range::holecopy_range;

/// A region of a guest's memory with its own dirty-page bitmap, as KVM keeps one for each slot.
/// This struct will never grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct holecopy_memory_slot {
    /// Page n of the slot is bit n % 8 of byte n / 8.
    pub bitmap: *const c_void,
    /// The bytes in `bitmap`.
    pub bitmap_size: size_t,
    /// Where the slot begins in the memory file. That need not be its address in the guest.
    pub offset: u64,
    /// Its length in bytes.
    pub length: u64,
}

/// Turns a dirty-page bitmap of `bitmap_size` bytes into the ranges of a diff, joining neighbours.
///
/// The layout is that of KVM_GET_DIRTY_LOG: page n is bit n % 8 of byte n / 8. `page_size` is a
/// power of two. With `packed` 1, the diff holds only the dirty pages, end to end; with 0, each
/// page lies at its own offset. Free `*ranges` with holecopy_ranges_free. If no page is dirty, and
/// on failure, it is NULL and `*range_count` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_ranges_from_bitmap(
    bitmap: *const c_void,
    bitmap_size: size_t,
    page_size: u64,
    packed: u32,
    ranges: *mut *mut holecopy_range,
    range_count: *mut size_t,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract.
    unsafe {
        give_ranges(ranges, range_count, error, || {
            let bitmap = bytes(bitmap, bitmap_size)?;
            holecopy::ranges_from_bitmap(bitmap, page_size, flag(packed, "packed")?)
        })
    }
}

/// Turns the dirty-page bitmaps of a guest's memory slots into the ranges of its memory file.
///
/// The slots are sorted by offset, and do not overlap. A bitmap has a bit for each page of its
/// slot, and may be filled up with zeros to a whole number of 64-bit words. Any other size is an
/// error. `ranges` and `range_count` are as for holecopy_ranges_from_bitmap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_ranges_from_slots(
    slots: *const holecopy_memory_slot,
    slot_count: size_t,
    page_size: u64,
    ranges: *mut *mut holecopy_range,
    range_count: *mut size_t,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header's pointer contract. Each slot lies within the caller's array.
    unsafe {
        give_ranges(ranges, range_count, error, || {
            let stride = size_of::<holecopy_memory_slot>();
            let slots = array(slots, slot_count, stride, "slots", None, |_, slot| {
                let slot = slot.read_unaligned();
                Ok(MemorySlot::new(bytes(slot.bitmap, slot.bitmap_size)?, slot.offset, slot.length))
            })?;
            holecopy::ranges_from_slots(&slots, page_size)
        })
    }
}

/// # Safety
/// `bitmap` is null, or `size` bytes there are readable during `'a`.
unsafe fn bytes<'a>(bitmap: *const c_void, size: usize) -> Result<&'a [u8]> {
    check_array(bitmap, size, 1, "bitmap")?;
    // SAFETY: the caller's promise. It is not null unless it is empty.
    Ok(if size == 0 { &[] } else { unsafe { slice::from_raw_parts(bitmap.cast(), size) } })
}

/// # Safety
/// Each pointer is null or writable.
unsafe fn give_ranges(
    ranges: *mut *mut holecopy_range,
    range_count: *mut size_t,
    error: *mut *mut holecopy_error,
    find: impl FnOnce() -> Result<Vec<Range>>,
) -> holecopy_status {
    // SAFETY: the caller's promise.
    unsafe {
        give(ranges, ptr::null_mut());
        give(range_count, 0);
        boundary(error, || {
            not_null(ranges, "ranges")?;
            not_null(range_count, "range_count")?;
            let found = find()?;
            give(ranges, allocated(&found)?);
            give(range_count, found.len());
            Ok(())
        })
    }
}

/// A copy from `malloc`, which can be freed without its length.
fn allocated(ranges: &[Range]) -> Result<*mut holecopy_range> {
    if ranges.is_empty() {
        return Ok(ptr::null_mut());
    }
    // SAFETY: calloc has no precondition.
    let first = unsafe { libc::calloc(ranges.len(), size_of::<holecopy_range>()) };
    let first = first.cast::<holecopy_range>();
    if first.is_null() {
        return refuse("bitmap", "has more ranges than fit in memory");
    }
    for (index, &Range { source_offset, destination_offset, length, .. }) in
        ranges.iter().enumerate()
    {
        // SAFETY: the allocation has room for every range.
        unsafe {
            first.add(index).write(holecopy_range { source_offset, destination_offset, length })
        };
    }
    Ok(first)
}

/// Frees the array that holecopy_ranges_from_bitmap or holecopy_ranges_from_slots returned.
/// NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_ranges_free(ranges: *mut holecopy_range) {
    // SAFETY: it is null or came from `allocated`, and the caller gives it up.
    unsafe { libc::free(ranges.cast()) }
}
