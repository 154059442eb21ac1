//! A copy takes the space that it needs, and no more, at any moment.

use holecopy::{Sparse, copy_tree};
use holecopy_tests::*;

use crate::{copy, defaults};

#[test]
fn data_that_is_followed_by_many_zeros_fits_where_the_data_fits() {
    let (from, to) = (or_skip!(TMPFS.mount()), or_skip!(EXT4.size(64 * MIB).mount()));
    let source = Model::dense(6 * MIB).zeros(6 * MIB, 60 * MIB).create(from.join("source"));
    fill_up(&to, 8 * MIB);
    copy(&source, to.join("copy"), defaults());
    source.without_zeros().assert_same(to.join("copy"));
}

#[test]
fn small_files_with_zeros_keep_no_spare_blocks_of_xfs() {
    let from = or_skip!(TMPFS.mount());
    let shapes = [(132 * KIB, 376 * KIB), (68 * KIB, 56 * KIB), (PAGE, 32 * KIB)]
        .map(|(data, zeros)| Model::dense(data).zeros(data, zeros).data(data + zeros, PAGE));
    for (number, shape) in shapes.iter().enumerate() {
        shape.create(from.join(number.to_string()));
    }
    on_each([XFS, XFS.options("allocsize=1m"), OVERLAY.over(&XFS)], |to| {
        copy_tree(&from, to.join("copy"), &Default::default()).unwrap();
        for (number, shape) in shapes.iter().enumerate() {
            let path = to.join(format!("copy/{number}"));
            shape.assert_content(&path);
            let inside = disk_extents(&path).into_iter().filter(|it| it.offset < shape.length());
            let blocks: u64 = inside.map(|it| it.length.min(shape.length() - it.offset)).sum();
            assert_eq!(blocks, shape.without_zeros().data_bytes());
        }
    });
}

#[test]
fn a_destination_without_holes_is_not_said_to_have_any() {
    let (from, to) = (or_skip!(TMPFS.mount()), or_skip!(EXFAT.mount()));
    let source = Model::comb(4 * MIB, MIB).zeros(PAGE, PAGE).create(from.join("source"));
    let report = copy(&source, to.join("copy"), defaults().sparse(Sparse::Always));
    assert_eq!((report.hole_bytes, report.zero_bytes_skipped), (0, 0));
    source.assert_content(to.join("copy"));
}
