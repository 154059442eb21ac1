//! A copy takes the space that it needs, and no more, at any moment.

use holecopy::{Reflink, Sparse, copy_tree};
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

#[test]
fn sparse_keep_adds_no_hole_and_fills_none() {
    let keep = || defaults().sparse(Sparse::Keep);
    let shapes = [
        Model::dense(2 * MIB).zeros(MIB, 2 * PAGE),
        Model::dense(16 * PAGE).zeros(PAGE, PAGE).zeros(15 * PAGE, PAGE),
        Model::comb(4 * MIB, MIB).zeros(PAGE, 8 * PAGE),
        // On ext4 the index of these runs takes as much space as the holes save.
        Model::comb(11 * PAGE, 2 * PAGE).zeros(10 * PAGE, PAGE),
    ];
    on_each(LOCAL.into_iter().chain([OVERLAY]), |fs| {
        for shape in &shapes {
            let source = shape.create(fs.join("source"));
            for reflink in [Reflink::Auto, Reflink::Never] {
                copy(&source, fs.join("copy"), keep().reflink(reflink).overwrite(true));
                source.assert_same(fs.join("copy"));
            }
        }

        // A swap file is made like this, and must have a block for every page.
        let swap = Model::new(4 * MIB).data(0, PAGE).create(fs.join("swap"));
        preallocate(&swap.edit(), 0, 4 * MIB);
        copy(&swap, fs.join("swap.new"), keep());
        swap.inflated().assert_same(fs.join("swap.new"));
    });
}

#[test]
fn sparse_keep_finds_the_holes_that_a_mount_hides() {
    let (from, to) = (or_skip!(BINDFS.mount()), or_skip!(EXT4.mount()));
    for shape in [Model::comb(4 * MIB, MIB), Model::dense(2 * MIB).zeros(MIB, 8 * PAGE)] {
        let source = shape.create(from.join("source"));
        copy(&source, to.join("copy"), defaults().sparse(Sparse::Keep).overwrite(true));
        shape.assert_same(to.join("copy"));
    }
}
