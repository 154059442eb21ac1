//! Diffs from the memory that a VMM maps, and from its bitmaps.

use std::fs::File;
use std::os::fd::AsRawFd;

use holecopy::{ErrorKind, MakeDiffOptions, MemorySlot, Range, make_diff, ranges_from_slots};
use holecopy_tests::*;
use rustix::fs::{MemfdFlags, memfd_create};

use crate::assert_diff;

/// The guest has written page 1, cleared page 2 and had page 3 taken back, all through a mapping.
fn diff_of_memfd(flags: MemfdFlags) -> Option<()> {
    let fs = XFS.mount()?;
    let (old, length) = (Model::dense(2 * MIB).create(fs.join("old")), 2 * MIB as usize);
    let changes = Model::new(2 * MIB).data(PAGE, PAGE).zeros(2 * PAGE, 2 * PAGE);
    let Ok(memory) = memfd_create("guest", flags).map(File::from) else {
        return skip("the kernel has no such memfd");
    };
    memory.set_len(2 * MIB).unwrap();
    let (access, fd) = (libc::PROT_READ | libc::PROT_WRITE, memory.as_raw_fd());
    // SAFETY: the mapping is new, is written only within its length, and is not used once unmapped.
    unsafe {
        let mapping = libc::mmap(std::ptr::null_mut(), length, access, libc::MAP_SHARED, fd, 0);
        if mapping == libc::MAP_FAILED {
            return skip("there is no free huge page");
        }
        let written = changes.read(PAGE, 2 * PAGE);
        mapping.cast::<u8>().add(PAGE as usize).copy_from(written.as_ptr(), written.len());
        libc::munmap(mapping, length);
    }
    let mut bitmap = [0; 64];
    bitmap[0] = 0b1110;
    let ranges = ranges_from_slots(&[MemorySlot::new(&bitmap, 0, 2 * MIB)], PAGE).unwrap();
    let options = MakeDiffOptions::new().ranges(ranges).overwrite(true);
    for base in [None, Some((&old.path).into())] {
        make_diff(base, &memory, fs.join("diff"), &options).unwrap();
        assert_diff(&fs.join("diff"), false, &changes, &old, &old.merged(&changes));
        assert_eq!(mode_of(fs.join("diff")), 0o600);
    }
    Some(())
}

#[test]
fn pages_that_the_guest_has_cleared_stay_in_the_diff_of_a_memfd() {
    diff_of_memfd(MemfdFlags::CLOEXEC);
}

#[test]
#[ignore = "it takes a huge page for the whole machine, so only a guest runs it"]
fn so_they_do_for_a_hugetlb_memfd() {
    or_skip!(guest_kernel());
    std::fs::write("/proc/sys/vm/nr_hugepages", "1").unwrap();
    diff_of_memfd(MemfdFlags::CLOEXEC | MemfdFlags::HUGETLB);
}

#[test]
fn slots_give_ranges_at_their_offsets() {
    let slots = [
        MemorySlot::new(&[0b1000_0001, 0, 0, 0, 0, 0, 0, 0], 0, 8 * PAGE),
        MemorySlot::new(&[0b101], 8 * PAGE, 2 * PAGE + 7),
        MemorySlot::new(&[], GIB, 0),
    ];
    let expected = [(0, PAGE), (7 * PAGE, 2 * PAGE), (10 * PAGE, 7)];
    let expected = expected.map(|(at, length)| Range::new(at, at, length));
    assert_eq!(ranges_from_slots(&slots, PAGE).unwrap(), expected);
}

#[test]
fn a_bitmap_that_does_not_fit_its_slot_is_refused() {
    let first = MemorySlot::new(&[1], 0, 8 * PAGE);
    for (second, cause) in [
        (MemorySlot::new(&[0; 9], MIB, 8 * PAGE), "is longer"),
        (MemorySlot::new(&[0], MIB, 9 * PAGE), "is shorter"),
        (MemorySlot::new(&[0, 1], MIB, 8 * PAGE), "marks page 8"),
        (MemorySlot::new(&[0], PAGE, PAGE), "before the previous one ends"),
        (MemorySlot::new(&[0], u64::MAX, PAGE), "largest offset"),
    ] {
        let error =
            assert_fails(ranges_from_slots(&[first, second], PAGE), ErrorKind::InvalidArgument);
        assert_mentions(&error, &["index 1", cause]);
    }
    assert_fails(ranges_from_slots(&[first], 0), ErrorKind::InvalidArgument);
}
