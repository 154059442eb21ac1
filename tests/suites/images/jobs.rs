//! Merges, folds and parents that come from archives, by every way that one can arrive.

use std::fs;
use std::io::{self, Cursor, Write};
use std::path::Path;

use holecopy::*;
use holecopy_tests::*;

use crate::store::Store;
use crate::{FRAME, mapped, member, packed, packed_image, replacing, saved};

#[derive(Clone, Copy, Debug)]
pub enum Way {
    File,
    Ranged,
    Pipe,
    Stream,
}

pub const WAYS: [Way; 4] = [Way::File, Way::Ranged, Way::Pipe, Way::Stream];

impl Way {
    /// `path` is used if it takes a file.
    pub fn bring(self, archive: &[u8], path: &Path) -> Archive {
        let bytes = archive.to_vec();
        match self {
            Self::File => saved(path, archive),
            Self::Ranged => Store::default().archive(bytes),
            Self::Pipe => {
                let (from, mut to) = io::pipe().unwrap();
                std::thread::spawn(move || to.write_all(&bytes));
                Archive::new(Input::from_file(from))
            }
            Self::Stream => Archive::new(Input::from_archive_stream(Cursor::new(bytes))),
        }
    }
}

#[test]
fn a_base_in_an_archive_needs_no_diffs_and_its_zeros_become_holes() {
    let fs = or_skip!(TMPFS.mount());
    let base = Model::new(3 * MIB + 5).data(PAGE, MIB).zeros(2 * MIB, MIB / 2).data(3 * MIB, 5);
    let base = base.create(fs.join("base"));
    for way in WAYS {
        let archive = way.bring(&packed_image(&base), &fs.join("archive"));
        merge(&archive, &[], fs.join("merged"), &replacing()).unwrap();
        base.without_zeros().assert_same(fs.join("merged"));
    }
    assert_fails(merge(&base, &[], fs.join("merged"), &replacing()), ErrorKind::InvalidArgument);
}

#[test]
fn check_pages_travel_through_pack_and_unpack_and_into_every_merge_and_fold() {
    let directory = scratch();
    let path = |name| directory.path().join(name);
    let [base, other] = ["base", "other"].map(|it| Model::dense(MIB).create(path(it)));
    let first = Model::busy_diff(MIB, 1).create(path("first"));
    let second = Model::busy_diff(MIB, 2).create(path("second"));
    let expected = base.merged(&first).merged(&second);
    // One has its check pages from its seal, and the other gets them as it is packed.
    seal(mapped(&first), &SealOptions::new().parent((&base.path).into())).unwrap();
    let one = packed(Member::diff(first.diff()), Compression::None);
    let two = packed(member(&second).parent(saved(path("one"), &one)), Compression::Zstd);
    let judge = |case: &str, run: &dyn Fn(&Sample) -> Result<MergeReport>| {
        println!("{case}");
        assert_fails(run(&other), ErrorKind::WrongBase);
        assert!(!path("merged").exists());
        run(&base).unwrap();
        expected.assert_content(path("merged"));
        fs::remove_file(path("merged")).unwrap();
    };
    let onto = |base: &Sample, diffs: &[Diff]| merge(base, diffs, path("merged"), &replacing());

    for way in WAYS {
        let diffs = || [("one", &one), ("two", &two)].map(|it| way.bring(it.1, &path(it.0)).into());
        judge(&format!("diffs by {way:?}"), &|base| onto(base, &diffs()));
        for base_way in WAYS {
            judge(&format!("and the base by {base_way:?}"), &|base| {
                let base = base_way.bring(&packed_image(base), &path("archive"));
                merge(&base, &diffs(), path("merged"), &replacing())
            });
        }
        assert_fails(onto(&base, &diffs()[1..]), ErrorKind::WrongBase);

        let options = FoldOptions::new().overwrite(true).sync(SyncMode::None);
        fold(&diffs(), path("folded"), &options).unwrap();
        judge("their fold", &|base| onto(base, &[Diff::new(path("folded"))]));
        let [old, new] = diffs();
        assert_fails(fold(&[new, old], path("folded"), &options), ErrorKind::WrongBase);
    }
    fs::create_dir(path("out")).unwrap();
    for archive in [&one, &two] {
        unpack(&mut &archive[..], path("out"), &UnpackOptions::new()).unwrap();
    }
    let unpacked = ["out/first", "out/second"].map(|it| Diff::new(path(it)));
    judge("unpacked", &|base| onto(base, &unpacked));
    assert_fails(onto(&base, &unpacked[1..]), ErrorKind::WrongBase);
}

#[test]
fn a_parent_in_an_archive_gives_the_seal_that_its_file_gives() {
    let fs = or_skip!(TMPFS.mount());
    let base = Model::striped(8 * MIB, MIB, 5 * FRAME).create(fs.join("base"));
    let changes = Model::busy_diff(8 * MIB, 1);
    let sealed = |parent: Input| {
        let diff = changes.create(fs.join("diff"));
        let report = seal(diff.diff(), &SealOptions::new().parent(parent)).unwrap();
        assert!(report.check_pages > 100);
        fs::read(&diff).unwrap()
    };
    let expected = sealed((&base.path).into());
    for way in [Way::File, Way::Ranged] {
        assert!(sealed(way.bring(&packed_image(&base), &fs.join("archive")).into()) == expected);
    }
}

#[test]
fn a_merge_in_place_checks_its_ranged_diffs_before_it_writes() {
    let (directory, store) = (scratch(), Store::default());
    let path = |name| directory.path().join(name);
    let base = Model::dense(8 * MIB).create(path("base"));
    let first = Model::new(8 * MIB).data(0, 7 * MIB);
    let second = Model::new(8 * MIB).data(7 * MIB, PAGE).create(path("second"));
    let parent = base.merged(&first).create(path("parent"));
    seal(mapped(&second), &SealOptions::new().parent((&parent.path).into())).unwrap();
    let chain = |first: &Model| {
        [Diff::from(store.object(first.read(0, 8 * MIB))).ranges(first.ranges()), second.diff()]
    };
    for offset in [5 * MIB + 2 * FRAME, 6 * MIB + 9 * FRAME] {
        let diffs = chain(&first.clone().data(offset, 3 * FRAME));
        let outcome = merge_in_place(&base, &diffs, &MergeOptions::new().workers(1));
        assert_fails(outcome, ErrorKind::WrongBase);
        base.assert_intact();
    }
    merge_in_place(&base, &chain(&first), &MergeOptions::new()).unwrap();
    parent.merged(&second).assert_content(&base);
}
