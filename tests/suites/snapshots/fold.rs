//! Diffs folded into one.

use holecopy::{Cache, Diff, ErrorKind, FoldOptions, Reflink, fold};
use holecopy_tests::*;

use crate::{any_length, assert_diff};

#[test]
fn any_fold_is_the_exact_union_and_merges_as_its_diffs_do() {
    let mounts: Vec<_> = or_skip!(LOCAL.iter().map(Fs::mount).collect());
    for_seeds(80, |random| {
        let (home, length) = (&mounts[random.usize(..4)], any_length(random));
        let base = Model::random(random, length).create(home.join("base"));
        let (mut union, mut diffs) = (Model::new(length), vec![]);
        for layer in 0..random.u8(1..6) {
            let place = if random.u8(..4) > 0 { home } else { &mounts[random.usize(..4)] };
            let (path, pages) = (place.join(layer.to_string()), Model::random(random, length));
            let (packed, ranges) = pages.packed();
            diffs.push(match random.u8(..7) {
                0 => packed.create(path).diff().ranges(ranges),
                1 => pages.without_zeros().create(path).diff().ranges(pages.ranges()),
                2 => Diff::from_file(pages.create(path).open()),
                3 => pages.sealed().create(path).diff(),
                4 => pages.sealed().without_zeros().create(path).diff(),
                _ => pages.create(path).diff(),
            });
            union = union.merged(&pages);
        }
        let options = FoldOptions::new()
            .length(length)
            .bare(random.bool())
            .overwrite(true)
            .allow_dense_diff(true)
            .reflink(pick(random, &[Reflink::Auto, Reflink::Never]))
            .cache(pick(random, Cache::ALL))
            .workers(random.usize(1..6));
        let report = fold(&diffs, home.join("folded"), &options).unwrap();
        assert_diff(&home.join("folded"), options.bare, &union, &base, &base.merged(&union));
        assert_eq!(
            (report.runs, report.diff_bytes),
            (union.runs().len() as u64, union.data_bytes())
        );
    });
}

/// A merge of these would take granules, and fill the holes between the runs.
#[test]
fn busy_diffs_keep_their_holes() {
    on_each([EXT4, XFS, BTRFS], |fs| {
        let base = Model::dense(16 * MIB).create(fs.join("base"));
        let [a, b] = [1, 2].map(|n| Model::busy_diff(16 * MIB, n).create(fs.join(n.to_string())));
        for is_bare in [false, true] {
            let options = FoldOptions::new().bare(is_bare).overwrite(true);
            fold(&[a.diff(), b.diff()], fs.join("folded"), &options).unwrap();
            assert_diff(
                &fs.join("folded"),
                is_bare,
                &a.merged(&b),
                &base,
                &base.merged(&a).merged(&b),
            );
        }
    });
}

#[test]
fn diffs_of_different_lengths_need_allow_resize() {
    let fs = or_skip!(EXT4.mount());
    let base = Model::dense(MIB).create(fs.join("base"));
    let short = Model::new(MIB).data(0, PAGE).create(fs.join("short"));
    let long = Model::new(2 * MIB).data(2 * MIB - PAGE, PAGE).create(fs.join("long"));
    let (diffs, output) = ([long.diff(), short.diff()], fs.join("folded"));
    let error = assert_fails(fold(&diffs, &output, &FoldOptions::new()), ErrorKind::LengthMismatch);
    assert_mentions(&error, &["short", "another diff has 2097152", "allow_resize"]);
    fold(&diffs, &output, &FoldOptions::new().allow_resize(true)).unwrap();
    assert_diff(&output, false, &long.merged(&short), &base, &base.merged(&long).merged(&short));
}

#[test]
fn a_diff_whose_map_is_not_exact_is_refused() {
    let (fs, home) = (or_skip!(BINDFS.mount()), or_skip!(EXT4.mount()));
    let diff = Model::new(MIB).data(0, PAGE);
    for doubtful in [diff.create(fs.join("diff")), diff.inflated().create(home.join("diff"))] {
        let outcome = fold(&[doubtful.diff()], home.join("folded"), &FoldOptions::new());
        assert_eq!(assert_fails(outcome, ErrorKind::InexactMap).path(), Some(&*doubtful.path));
        assert!(!home.join("folded").exists());
    }
}
