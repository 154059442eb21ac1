//! Structs whose size is the caller's: it may have been compiled with an older or a newer header.

use std::mem::MaybeUninit;
use std::{ptr, slice};

use holecopy::Result;

use crate::argument::refuse;

/// No struct will grow to this, so a larger size is a field that was never set.
const LARGEST: usize = 4096;

/// A struct that only grows at its end.
///
/// # Safety
/// It has no padding, and any bytes are a valid value.
pub(crate) unsafe trait Growing: Copy {
    /// The fields before this offset have 32 bits, and the others a pointer's size or 64 bits.
    const FIRST_WIDE_FIELD: usize;

    /// The bits that are set in any field which must be 0.
    fn reserved(&self) -> u32;
}

/// Implements [`Growing`], given the first field that is not a 32-bit integer, and those that must
/// be 0.
macro_rules! growing {
    ($type:ident.$field:ident $(, $reserved:ident)*) => {
        // SAFETY: the fields are integers and nullable pointers, and the C tests compile the
        // header with -Wpadded.
        unsafe impl $crate::sized::Growing for $type {
            const FIRST_WIDE_FIELD: usize = std::mem::offset_of!($type, $field);

            fn reserved(&self) -> u32 {
                0 $(| self.$reserved)*
            }
        }
    };
}

pub(crate) use growing;

/// Refuses a size that no header gives. One that ends within a field would leave half a pointer.
pub(crate) fn check_size<T: Growing>(size: usize, what: &str) -> Result<usize> {
    let unit = if size <= T::FIRST_WIDE_FIELD { size_of::<u32>() } else { size_of::<usize>() };
    if size == 0 || size > LARGEST || (size < size_of::<T>() && !size.is_multiple_of(unit)) {
        let ours = size_of::<T>();
        return refuse(what, format_args!("must be the struct's size ({ours} here), not {size}"));
    }
    Ok(size)
}

/// Reads `size` bytes as a `T`. Missing fields are zero, and unknown ones must be.
///
/// # Safety
/// `size` bytes at `from` are readable.
pub(crate) unsafe fn read_bytes<T: Growing>(from: *const T, size: usize, what: &str) -> Result<T> {
    // SAFETY: the caller's promise.
    let bytes = unsafe { slice::from_raw_parts(from.cast::<u8>(), size) };
    let (known, tail) = bytes.split_at(size.min(size_of::<T>()));
    if let Some(index) = tail.iter().position(|&byte| byte != 0) {
        let (version, at) = (holecopy::VERSION, known.len() + index);
        return refuse(
            what,
            format_args!("sets a field, at byte {at}, that holecopy {version} does not have"),
        );
    }
    let mut value = MaybeUninit::<T>::zeroed();
    // SAFETY: `known` fits in a `T`, for which any bytes are valid.
    let value = unsafe {
        ptr::copy_nonoverlapping(known.as_ptr(), value.as_mut_ptr().cast(), known.len());
        value.assume_init()
    };
    match value.reserved() {
        0 => Ok(value),
        bits => refuse("reserved", format_args!("must be 0, not {bits}")),
    }
}

/// The size that a struct starts with, or 0 if there is no struct.
///
/// # Safety
/// `from` is null, or its first four bytes are readable.
unsafe fn stated_size<T: Growing>(from: *const T, what: &str) -> Result<usize> {
    if from.is_null() {
        return Ok(0);
    }
    // SAFETY: it is not null, so it starts with its size.
    check_size::<T>(unsafe { from.cast::<u32>().read_unaligned() } as usize, what)
}

/// Reads an options struct. Null is all zeros.
///
/// # Safety
/// `from` is null, or readable for as many bytes as its first four say.
pub(crate) unsafe fn read_options<T: Growing>(from: *const T) -> Result<T> {
    // SAFETY: the caller's promise. No byte is read through the dangling pointer.
    unsafe {
        let size = stated_size(from, "options.size")?;
        read_bytes(if size == 0 { ptr::dangling() } else { from }, size, "options")
    }
}

/// The caller's report, checked before the job so that a finished job cannot fail over it.
pub(crate) struct ReportSlot<T> {
    place: *mut T,
    size: usize,
}

impl<T: Growing> ReportSlot<T> {
    /// # Safety
    /// `place` is null, or stays writable for as many bytes as its first four say.
    pub(crate) unsafe fn new(place: *mut T) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(Self { place, size: unsafe { stated_size(place, "report.size") }? })
    }

    /// Writes the fields that the caller has room for, and zeroes those unknown here.
    pub(crate) fn fill(self, report: &T) {
        let start = size_of::<u32>();
        let Some(length) = self.size.checked_sub(start) else { return };
        let known = length.min(size_of::<T>() - start);
        // SAFETY: `start + length` bytes are writable, by `new`; `start + known` lie in `report`.
        unsafe {
            let to = self.place.cast::<u8>().add(start);
            ptr::copy_nonoverlapping(ptr::from_ref(report).cast::<u8>().add(start), to, known);
            to.add(known).write_bytes(0, length - known);
        }
    }
}
