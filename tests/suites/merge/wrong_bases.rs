//! A diff knows what it lies on.

use std::path::Path;

use holecopy::*;
use holecopy_tests::*;

use crate::{assert_always_merges, assert_merges, assert_refused, base_and_diff, defaults};

const COUNT: usize = 6;

/// Each way to give a diff its parent.
#[derive(Clone, Copy, Debug)]
enum Way {
    Seal,
    MakeDiff,
    Pack,
    Unpack,
}

const WAYS: [Way; 4] = [Way::Seal, Way::MakeDiff, Way::Pack, Way::Unpack];

/// Makes a diff of the changes, and gives it as an input.
fn make(way: Way, changes: &Model, parent: Input, path: &Path) -> Input {
    let (written, archive) = (path.with_extension("written"), path.with_extension("archive"));
    match way {
        Way::Seal => {
            _ = seal(changes.create(path).path, &SealOptions::new().parent(parent)).unwrap()
        }
        Way::MakeDiff => {
            let options = MakeDiffOptions::new().ranges(changes.ranges()).parent(parent);
            make_diff(None, &changes.create(written).path, path, &options).unwrap();
        }
        Way::Pack | Way::Unpack => {
            let member = Member::diff(changes.create(written).diff()).parent(parent);
            pack(&[member.name(path.file_name().unwrap())], &archive, &PackOptions::new()).unwrap();
            if matches!(way, Way::Pack) {
                return Archive::new(archive).into();
            }
            unpack(&archive, path.parent().unwrap(), &UnpackOptions::new()).unwrap();
        }
    }
    path.into()
}

/// A base, diffs of two pages that begin `stride` pages apart, and the memory after them.
fn chain(home: &Path, way: Way, stride: u64) -> (Sample, Vec<Diff>, Model) {
    let base = Model::striped(2 * MIB, 8 * PAGE, 6 * PAGE).create(home.join("base"));
    let (mut parent, mut memory) = (Input::from(&base.path), base.model.clone());
    let diffs = Vec::from_iter((0..COUNT as u64).map(|number| {
        let changes = Model::new(2 * MIB).data(number * stride * PAGE, 2 * PAGE);
        memory = memory.merged(&changes);
        parent = make(way, &changes, parent.clone(), &home.join(format!("day{number}")));
        Diff::from(parent.clone())
    }));
    (base, diffs, memory)
}

#[test]
fn any_diff_that_is_left_out_and_any_two_that_are_swapped_are_refused() {
    for (way, stride) in WAYS.into_iter().flat_map(|way| [(way, 1), (way, 77)]) {
        let fs = or_skip!(TMPFS.mount());
        let (base, diffs, memory) = chain(&fs, way, stride);
        assert_always_merges(&base, &diffs, defaults(), &memory);
        let refuse = |wrong: &[Diff], can_fold: bool| {
            assert_refused(&base, wrong, defaults(), ErrorKind::WrongBase);
            let folded = fs.join("folded");
            if can_fold {
                fold(wrong, &folded, &FoldOptions::new()).unwrap();
                assert_refused(&base, &[Diff::new(folded)], defaults(), ErrorKind::WrongBase);
            } else {
                assert_fails(fold(wrong, fs.join("no"), &FoldOptions::new()), ErrorKind::WrongBase);
                assert!(!fs.join("no").exists());
            }
        };
        for first in 0..COUNT - 1 {
            println!("{way:?}, stride {stride}, diff {first}");
            // A fold may begin anywhere in a chain.
            refuse(&[&diffs[..first], &diffs[first + 1..]].concat(), first == 0);
            for second in first + 1..COUNT {
                let mut swapped = diffs.clone();
                swapped.swap(first, second);
                refuse(&swapped, false);
            }
        }
    }
}

#[test]
fn the_message_names_the_diff_and_what_lay_beneath_it() {
    let fs = or_skip!(TMPFS.mount());
    let (base, diffs, _) = chain(&fs, Way::Seal, 9);
    for (order, blamed, words) in [
        (&[1, 2][..], "day1", &["/base", "missing", "allow_other_base"][..]),
        (&[0, 2], "day2", &["/day0 over", "/base", "missing"]),
        (&[0, 2, 1], "day2", &["/day0 over", "/day1, which comes after it"]),
    ] {
        let wrong = Vec::from_iter(order.iter().map(|it| diffs[*it].clone()));
        let error = assert_refused(&base, &wrong, defaults(), ErrorKind::WrongBase);
        assert_eq!(error.path(), Some(&*fs.join(blamed)));
        assert_mentions(&error, words);
    }
}

#[test]
fn another_guests_base_is_refused_unless_it_is_allowed() {
    let fs = or_skip!(TMPFS.mount());
    let (base, changes) = base_and_diff(&fs, Model::new(2 * MIB).data(PAGE, PAGE));
    let new = base.merged(&changes).create(fs.join("new"));
    let parent = || Input::from(&base.path);
    let mut all =
        Vec::from(WAYS.map(|way| make(way, &changes, parent(), &fs.join(format!("{way:?}")))));
    // These have no parent, and know only the images that they were made from.
    let [by_old, by_ranges] = ["by old", "by ranges"].map(|it| fs.join(it));
    make_diff(Some((&base.path).into()), &new.path, &by_old, &MakeDiffOptions::new()).unwrap();
    make_diff(None, &new.path, &by_ranges, &MakeDiffOptions::new().ranges(changes.ranges()))
        .unwrap();
    all.extend([by_old.into(), by_ranges.into()]);
    for (number, diff) in all.into_iter().map(Diff::from).enumerate() {
        // The check pages travel through a fold, an archive and back.
        let [folded, archive, back] =
            ["folded", "archive", "back"].map(|it| fs.join(format!("{it}{number}")));
        fold(std::slice::from_ref(&diff), &folded, &FoldOptions::new()).unwrap();
        let member = Member::diff(Diff::new(&folded)).name(back.file_name().unwrap());
        pack(&[member], &archive, &PackOptions::new()).unwrap();
        unpack(&archive, &fs, &UnpackOptions::new()).unwrap();
        assert_eq!(changes.assert_sealed(&back).check_pages.len(), 256);
        for other in [Model::dense(2 * MIB), Model::new(2 * MIB)] {
            let other = other.create(fs.join("other"));
            for diffs in [[diff.clone()], [Diff::new(&archive).archive()], [Diff::new(&back)]] {
                assert_refused(&other, &diffs, defaults(), ErrorKind::WrongBase);
                assert_merges(
                    &other,
                    &diffs,
                    defaults().allow_other_base(true),
                    &other.merged(&changes),
                );
            }
        }
    }
}

#[test]
fn a_fold_refuses_the_diffs_of_two_guests_unless_it_is_allowed() {
    let fs = or_skip!(TMPFS.mount());
    let diffs = ["one", "two"].map(|name| {
        let base = Model::dense(MIB).create(fs.join("base"));
        make(Way::Seal, &Model::new(MIB).data(0, PAGE), base.path.into(), &fs.join(name)).into()
    });
    assert_fails(fold(&diffs, fs.join("folded"), &FoldOptions::new()), ErrorKind::WrongBase);
    fold(&diffs, fs.join("folded"), &FoldOptions::new().allow_other_base(true)).unwrap();
}
