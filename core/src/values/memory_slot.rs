//! One region of a guest's memory.

/// A region of a guest's memory with its own dirty-page bitmap, as KVM keeps one for each slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemorySlot<'a> {
    /// Page `n` of the slot is bit `n % 8` of byte `n / 8`.
    pub bitmap: &'a [u8],
    /// Where the slot begins in the memory file. That need not be its address in the guest.
    pub offset: u64,
    /// Its length in bytes.
    pub length: u64,
}

impl<'a> MemorySlot<'a> {
    /// A slot with these fields.
    pub const fn new(bitmap: &'a [u8], offset: u64, length: u64) -> Self {
        Self { bitmap, offset, length }
    }
}
