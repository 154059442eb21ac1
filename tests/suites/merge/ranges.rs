//! Diffs that carry their ranges, and diffs of another length.

use holecopy::{ErrorKind, Range, ranges_from_bitmap};
use holecopy_tests::*;

use crate::{assert_always_merges, assert_refused, base_and_diff, defaults};

#[test]
fn only_the_listed_bytes_of_a_dense_diff_count() {
    on_each(LOCAL, |fs| {
        let (base, diff) = base_and_diff(fs, Model::dense(3 * MIB));
        let ranges =
            [Range::new(7, 7, 1), Range::new(2 * MIB, MIB - 5, MIB), Range::new(0, 2 * MIB, MIB)];
        let expected = base.with_ranges(&diff, &ranges);
        assert_always_merges(&base, &[diff.diff().ranges(ranges)], defaults(), &expected);
    });
}

#[test]
fn a_listed_hole_means_zeros() {
    on_each(LOCAL, |fs| {
        let (base, diff) = base_and_diff(fs, Model::new(4 * MIB).data(MIB, PAGE));
        let ranges = [Range::new(PAGE, PAGE, 3 * MIB)];
        let expected = base.with_ranges(&diff, &ranges);
        assert_always_merges(&base, &[diff.diff().ranges(ranges)], defaults(), &expected);
    });
}

#[test]
fn an_empty_list_changes_nothing() {
    let directory = scratch();
    let (base, diff) = base_and_diff(&directory, Model::dense(MIB));
    assert_always_merges(&base, &[diff.diff().ranges([])], defaults(), &base);
}

#[test]
fn a_dirty_bitmap_places_a_dense_or_a_packed_diff() {
    let directory = scratch();
    let pages = Model::busy_diff(4 * MIB, 1);
    let mut words = vec![0u64; 16];
    for (offset, length) in pages.runs() {
        (offset / PAGE..(offset + length) / PAGE)
            .for_each(|n| words[n as usize / 64] |= 1 << (n % 64));
    }
    let bitmap: Vec<u8> = words.into_iter().flat_map(u64::to_le_bytes).collect();
    let base = Model::dense(4 * MIB).create(directory.path().join("base"));
    for (packed, shipped) in [(false, pages.inflated()), (true, pages.packed().0)] {
        let ranges = ranges_from_bitmap(&bitmap, PAGE, packed).unwrap();
        let diff = shipped.create(directory.path().join("diff")).diff().ranges(ranges);
        assert_always_merges(&base, &[diff], defaults(), &base.merged(&pages));
    }
}

#[test]
fn ranges_must_be_sound_and_fit_both_files() {
    let directory = scratch();
    let (base, diff) = base_and_diff(&directory, Model::dense(MIB));
    for (wrong, kind) in [
        (Range::new(0, 0, PAGE), ErrorKind::InvalidArgument),
        (Range::new(MIB - 1, 2 * PAGE, 2), ErrorKind::InvalidArgument),
        (Range::new(0, u64::MAX, 2), ErrorKind::InvalidArgument),
        (Range::new(0, MIB - 1, 2), ErrorKind::LengthMismatch),
    ] {
        let diffs = [diff.diff().ranges([Range::new(0, PAGE, PAGE), wrong])];
        assert_eq!(assert_refused(&base, &diffs, defaults(), kind).path(), Some(&*diff.path));
    }
}

#[test]
fn a_diff_of_another_length_is_refused_with_both_lengths() {
    let fs = or_skip!(EXT4.mount());
    let base = Model::dense(MIB).create(fs.join("base"));
    for length in [0, MIB - 1, MIB + PAGE] {
        let diff = Model::comb(length, 64 * KIB).create(fs.join("diff"));
        let error = assert_refused(&base, &[diff.diff()], defaults(), ErrorKind::LengthMismatch);
        assert_mentions(&error, &[&length.to_string(), "1048576", "resize"]);
    }
}

#[test]
fn with_allow_resize_only_data_extends_the_base() {
    let shorter = Model::comb(MIB, 64 * KIB);
    let trailing_hole = Model::new(8 * MIB).data(PAGE, PAGE);
    let far_data = Model::new(8 * MIB).data(2 * MIB, 2 * PAGE).data(5 * MIB, PAGE);
    let far_zeros = Model::new(8 * MIB).zeros(3 * MIB, PAGE);
    let (old, resizing) = (2 * MIB + 100, defaults().allow_resize(true));
    on_each(LOCAL, |fs| {
        let base = Model::dense(old).create(fs.join("base"));
        for (diff, length) in [
            (&shorter, old),
            (&trailing_hole, old),
            (&far_data, 5 * MIB + PAGE),
            (&far_zeros, 3 * MIB + PAGE),
        ] {
            let (diff, expected) = (diff.create(fs.join("diff")), base.merged(diff));
            assert_eq!(expected.length(), length);
            assert_always_merges(&base, &[diff.diff()], resizing.clone(), &expected);
        }
    });
}

#[test]
fn a_diff_of_any_length_gives_only_its_ranges() {
    on_each(CLONING, |fs| {
        let base = Model::dense(4 * PAGE).create(fs.join("base"));
        for length in [(1 << 62) + 2 * PAGE, i64::MAX as u64] {
            let diff = Model::new(length).data(2 * PAGE, PAGE).data(1 << 62, PAGE);
            let diff = diff.data(length - PAGE, PAGE).create(fs.join("diff"));
            let ranges =
                [Range::new(2 * PAGE, 2 * PAGE, PAGE), Range::new(length - 9, 3 * PAGE, 9)];
            let expected = base.with_ranges(&diff, &ranges);
            assert_always_merges(&base, &[diff.diff().ranges(ranges)], defaults(), &expected);
        }
    });
}
