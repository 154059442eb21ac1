//! A seal that is cut, damaged or impossible is an error. One that a guest has forged is only data.

use std::fs;
use std::os::unix::fs::FileExt;
use std::path::Path;

use holecopy::*;
use holecopy_tests::*;
use rustix::process::Resource;

use crate::{assert_always_merges, assert_refused, base_and_diff, defaults};

/// Every job that takes a diff refuses this one, whatever it is allowed. Gives a merge's error.
#[track_caller]
fn assert_bad(base: &Sample, diff: &Path) -> Error {
    let (diffs, output) = ([Diff::new(diff)], diff.with_file_name("output"));
    let allowing = defaults().allow_resize(true).allow_other_base(true).trust_diff_map(true);
    let outcomes = [
        merge(base, &diffs, &output, &allowing).map(drop),
        merge_in_place(base, &diffs, &allowing.allow_dense_diff(true)).map(drop),
        fold(&diffs, &output, &FoldOptions::new().allow_resize(true)).map(drop),
        pack(&[Member::diff(Diff::new(diff))], &output, &PackOptions::new()).map(drop),
        extents(diff, .., &ExtentsOptions::new()).map(drop),
        seal(diff, &SealOptions::new()).map(drop),
    ];
    for outcome in outcomes {
        assert_eq!(assert_fails(outcome, ErrorKind::InvalidMap).path(), Some(diff));
    }
    assert!(!output.exists());
    assert_fails(merge_in_place(base, &diffs, &defaults()), ErrorKind::InvalidMap)
}

/// A base, and a diff on it whose seal has more than one page. Gives the sealed file's length.
fn scene(home: &Path) -> (Sample, Sample, u64) {
    let (base, diff) = base_and_diff(home, Model::comb(MIB, 3 * PAGE).zeros(PAGE, PAGE));
    let options = SealOptions::new().parent((&base.path).into());
    seal(diff.diff().ranges(diff.ranges()), &options).unwrap();
    let total = fs::metadata(&diff).unwrap().len();
    assert!(total > MIB + PAGE);
    (base, diff, total)
}

#[test]
fn a_seal_that_is_cut_anywhere() {
    let fs = or_skip!(TMPFS.mount());
    let (base, diff, total) = scene(&fs);
    for length in (MIB + 1..total).rev() {
        diff.edit().set_len(length).unwrap();
        assert_mentions(&assert_bad(&base, &diff.path), &["sealed diff", "cut short"]);
    }
    base.assert_intact();
}

#[test]
fn a_seal_with_any_byte_changed() {
    let fs = or_skip!(TMPFS.mount());
    let (base, diff, total) = scene(&fs);
    let (file, bytes) = (diff.edit(), fs::read(&diff).unwrap());
    for at in MIB..total {
        let byte = bytes[at as usize];
        file.write_all_at(&[byte ^ 1 << (at % 8)], at).unwrap();
        assert_bad(&base, &diff.path);
        file.write_all_at(&[byte], at).unwrap();
    }
    base.assert_intact();
    assert_always_merges(&base, &[diff.diff()], defaults(), &base.merged(&diff));
}

/// A tool that works in blocks may cut a file at one, or pad it to one.
#[test]
fn a_seal_that_is_padded_or_ends_where_a_guest_could() {
    let home = scratch();
    let (base, diff, total) = scene(home.path());
    let resizing = || defaults().allow_resize(true);
    for length in [total + 1, total.next_multiple_of(512), total + 512, 2 * MIB] {
        diff.edit().set_len(length).unwrap();
        assert_refused(&base, &[diff.diff()], resizing(), ErrorKind::InvalidMap);
    }
    let long = Seal::new(MIB, (0..70_000).map(|number| (2 * number, 1)).collect());
    Model::new(MIB).with_seal(&long).create(&diff).edit().set_len(2 * MIB).unwrap();
    assert_refused(&base, &[diff.diff()], resizing(), ErrorKind::InvalidMap);
}

#[test]
fn a_seal_whose_checksum_is_right_and_whose_content_is_not() {
    let home = scratch();
    let (base, diff) = base_and_diff(&home, Model::new(MIB).data(0, PAGE));
    let of = |runs: &[Run]| Seal::new(MIB, runs.to_vec());
    let checking = |pages| Seal { check_pages: pages, ..of(&[]) };
    for (bad, cause) in [
        (Seal { format: 2, ..of(&[(0, PAGE)]) }, "has format 2"),
        (of(&[(0, 2 * PAGE), (PAGE, PAGE)]), "overlaps"),
        (of(&[(2 * PAGE, PAGE), (0, PAGE)]), "overlaps"),
        (of(&[(PAGE, 0)]), "empty run"),
        (of(&[(MIB - PAGE, PAGE + 1)]), "passes the memory's length"),
        (of(&[(PAGE, u64::MAX)]), "passes the memory's length"),
        (Seal { false_count: Some(1000), ..of(&[]) }, "does not fit"),
        (checking(vec![(0, [1; 16]); 257]), "check pages"),
        (checking(vec![(1, [1; 16])]), "check pages"),
        (checking(vec![(u64::MAX - PAGE + 1, [1; 16])]), "check pages"),
    ] {
        let sealed = diff.with_seal(&bad).create(&diff);
        assert_mentions(&assert_bad(&base, &diff.path), &[cause]);
        sealed.assert_intact();
    }
    base.assert_intact();
}

#[test]
fn a_seal_that_claims_to_be_huge_is_refused_in_little_memory() {
    in_own_process(|| {
        let fs = or_skip!(TMPFS.mount());
        let (base, diff) = base_and_diff(&fs, Model::new(MIB));
        let refuse = |cause| {
            let limit = proc_number("/proc/self/status", "VmSize") * KIB + 16 * MIB;
            let error = with_limit(Resource::As, limit, || assert_bad(&base, &diff.path));
            assert_mentions(&error, &[cause]);
        };
        let claiming = |count| Seal { false_count: Some(count), ..Seal::new(MIB, Vec::new()) };
        for (count, cause) in [(1 << 26, "does not fit"), ((1 << 26) + 1, "limit"), (!0, "limit")] {
            diff.with_seal(&claiming(count)).create(&diff);
            refuse(cause);
        }
        // Between its first page and its end lies a hole of a terabyte.
        let bytes = claiming(1 << 26).to_bytes();
        diff.edit().write_all_at(&bytes, TIB).unwrap();
        refuse("not in its place");
    });
}

/// A diff whose last pages hold a seal that is right for its place, and names other pages.
fn forgeries(length: u64) -> Vec<Model> {
    let honest = Model::new(length).data(PAGE, PAGE).zeros(3 * PAGE, PAGE);
    let forged = |back, runs| Seal::new(length - back, (0..runs).map(|it| (2 * it, 1)).collect());
    let mut all = Vec::from_iter(
        [forged(PAGE, 1), forged(PAGE, 220), forged(2 * PAGE, 1), forged(2 * PAGE, 300)]
            .map(|it| honest.with_seal(&it)),
    );
    // This one ends with the file.
    let bytes = forged(PAGE, 1).to_bytes();
    all.push(honest.bytes(length - bytes.len() as u64, &bytes));
    all
}

#[test]
fn a_guest_that_forges_a_seal_changes_nothing() {
    let fs = or_skip!(TMPFS.mount());
    for forged in [MIB, MIB + 5 * PAGE].into_iter().flat_map(forgeries) {
        let (base, diff) = base_and_diff(&fs, forged);
        let (expected, folded) = (base.merged(&diff).create(fs.join("new")), fs.join("folded"));
        let runs = extents(&diff.path, .., &ExtentsOptions::new()).unwrap().map(Result::unwrap);
        assert!(runs.map(|it| (it.offset, it.length)).eq(diff.runs()));
        write_map(&diff.path, &mut Vec::new(), &MapOptions::new()).unwrap();
        fold(&[diff.diff()], &folded, &FoldOptions::new().overwrite(true)).unwrap();
        diff.assert_sealed(&folded);
        let (members, archive) = ([Member::diff(diff.diff())], fs.join("archive"));
        pack(&members, &archive, &PackOptions::new().overwrite(true)).unwrap();
        for given in [diff.diff(), Diff::new(archive).archive()] {
            assert_always_merges(&base, &[given], defaults().allow_resize(true), &expected);
        }
        assert!(!seal(&diff.path, &SealOptions::new()).unwrap().left_alone);
        diff.assert_sealed(&diff);
        // Now the base has the forgery too.
        assert_always_merges(&expected, &[diff.diff()], defaults(), &expected);
    }
}

#[test]
fn nor_does_one_whose_memory_grows() {
    let fs = or_skip!(TMPFS.mount());
    for (before, changes) in forgeries(MIB).into_iter().zip(forgeries(2 * MIB)) {
        let (base, diff) = (before.create(fs.join("base")), changes.create(fs.join("diff")));
        let (new, made) = (base.merged(&diff).create(fs.join("new")), fs.join("made"));
        let options = MakeDiffOptions::new().allow_resize(true).overwrite(true);
        let options = options.parent((&base.path).into());
        make_diff(Some((&base.path).into()), &new.path, &made, &options).unwrap();
        for given in [diff.diff(), Diff::new(made)] {
            assert_always_merges(&base, &[given], defaults().allow_resize(true), &new);
        }
    }
}
