//! Memory for transfers, and the scan for zeros.

use std::ffi::c_void;
use std::ops::{Deref, DerefMut};

use rustix::mm::{self, Advice, MapFlags, ProtFlags};

use super::{Result, call};

/// A buffer in one huge page makes a direct transfer one piece for the disk (`image-cold`).
const HUGE_PAGE: usize = 2 << 20;

/// Zeroed memory that starts on a huge page, so that a direct transfer is one segment.
pub(crate) struct Buffer {
    mapping: *mut c_void,
    lead: usize,
    length: usize,
}

// SAFETY: the buffer owns its mapping alone, as a `Vec` owns its allocation.
#[allow(unsafe_code)]
unsafe impl Send for Buffer {}

// SAFETY: a shared reference gives only `&[u8]`, and nothing changes the bytes while one lives.
#[allow(unsafe_code)]
unsafe impl Sync for Buffer {}

#[allow(unsafe_code)]
impl Buffer {
    pub(crate) fn new(length: usize) -> Result<Self> {
        let (mapped, access) = (length + HUGE_PAGE, ProtFlags::READ | ProtFlags::WRITE);
        // SAFETY: the kernel picks the address, so no other mapping is touched.
        let mapping = call("mmap", || unsafe {
            mm::mmap_anonymous(std::ptr::null_mut(), mapped, access, MapFlags::PRIVATE)
        })?;
        let lead = mapping.addr().next_multiple_of(HUGE_PAGE) - mapping.addr();
        // On older kernels, a fork during a direct read would leave the data in the child's pages.
        for advice in [Advice::LinuxHugepage, Advice::LinuxDontFork] {
            // SAFETY: the range is the new mapping, whose contents this does not change. A child
            // that lacks it has no use for it: the job stays behind in the parent.
            let _ = call("madvise", || unsafe { mm::madvise(mapping, mapped, advice) });
        }
        Ok(Self { mapping, lead, length })
    }

    fn start(&self) -> *mut u8 {
        self.mapping.cast::<u8>().wrapping_add(self.lead)
    }
}

#[allow(unsafe_code)]
impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: `lead` is under a huge page, so the bytes lie in the mapping, which the kernel
        // has zeroed and which lives as long as `self`.
        unsafe { std::slice::from_raw_parts(self.start(), self.length) }
    }
}

#[allow(unsafe_code)]
impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `deref`, and `&mut self` rules out any other reference.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.length) }
    }
}

#[allow(unsafe_code)]
impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: this is the range that `new` mapped, and no reference to it is left.
        let _ = unsafe { mm::munmap(self.mapping, self.length + HUGE_PAGE) };
    }
}

/// Whether every byte is zero.
pub(crate) fn is_zero(bytes: &[u8]) -> bool {
    static ZEROS: [u8; 4096] = [0; 4096];
    // This is the C library's `memcmp`, which picks the widest vector instructions at run time.
    bytes.chunks(ZEROS.len()).all(|chunk| *chunk == ZEROS[..chunk.len()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_byte_anywhere_is_found() {
        let mut buffer = Buffer::new(9000).unwrap();
        assert!(is_zero(&buffer) && buffer.as_ptr().addr().is_multiple_of(HUGE_PAGE));
        for at in 0..buffer.len() {
            buffer[at] = 1;
            assert!(!is_zero(&buffer) && is_zero(&buffer[..at]) && is_zero(&buffer[at + 1..]));
            buffer[at] = 0;
        }
    }
}
