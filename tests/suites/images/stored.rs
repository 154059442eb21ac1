//! Archives that earlier releases have made. Every later release must open them.

use holecopy::*;
use holecopy_tests::*;

use crate::jobs::{WAYS, Way};
use crate::{FRAME, assert_whole, mapped, open, replacing};

const FORMAT_1: [&[u8]; 2] = [
    include_bytes!("../archives/format-1.tar.zst"),
    include_bytes!("../archives/format-1-sha256.tar"),
];
/// It has the image `mem`, and the diff `mem.diff` with check pages from that.
const FORMAT_2: &[u8] = include_bytes!("format-2.tar.zst");

/// Each page is filled with its number.
fn numbered(length: u64, pages: impl Iterator<Item = u8>, mark: u8) -> Model {
    let fill = |model: Model, page| model.bytes(u64::from(page) * PAGE, &[page | mark; 4096]);
    pages.fold(Model::new(length), fill)
}

#[test]
fn format_2_opens_by_unpack_by_a_merge_and_as_an_image() {
    let directory = scratch();
    let path = |name| directory.path().join(name);
    let base = numbered(4 * FRAME, (1..17).chain(50..53), 0).zeros(17 * PAGE, FRAME);
    let diff = numbered(4 * FRAME, [2, 3, 60].into_iter(), 0x80).zeros(5 * PAGE, PAGE);
    let (expected, other) = (base.merged(&diff), Model::dense(4 * FRAME).create(path("other")));

    assert!(unpack(&mut { FORMAT_2 }, &directory, &UnpackOptions::new()).unwrap().verified);
    base.assert_content(path("mem"));
    assert_whole(&open(path("mem"), &[Diff::new(path("mem.diff"))]).unwrap(), &expected);
    for way in WAYS {
        let archive = |name| way.bring(FORMAT_2, &path(name));
        merge(archive("a"), &[archive("b").into()], path("merged"), &replacing()).unwrap();
        expected.assert_content(path("merged"));
        let refused = merge(&other, &[archive("b").into()], path("merged"), &replacing());
        assert_fails(refused, ErrorKind::WrongBase);
        if let Way::File | Way::Ranged = way {
            assert_whole(&open(archive("a"), &[archive("b").into()]).unwrap(), &expected);
        }
    }
}

#[test]
fn format_1_is_a_base_a_diff_and_a_parent_but_no_image() {
    let directory = scratch();
    let path = |name| directory.path().join(name);
    let disk = Model::new(MIB).bytes(2 * PAGE, &[b'd'; 4096]);
    let diff = Model::new(FRAME).bytes(PAGE, &[b'm'; 4096]).zeros(5 * PAGE, PAGE);
    let base = Model::dense(FRAME).create(path("base"));
    for (bytes, way) in FORMAT_1.into_iter().flat_map(|it| WAYS.map(|way| (it, way))) {
        println!("{way:?}");
        let archive = || way.bring(bytes, &path("archive"));
        merge(archive().member("disk"), &[], path("merged"), &replacing()).unwrap();
        disk.assert_content(path("merged"));
        merge(&base, &[archive().into()], path("merged"), &replacing()).unwrap();
        base.merged(&diff).assert_content(path("merged"));
        if let Way::Pipe | Way::Stream = way {
            continue;
        }

        let copy = base.create(path("copy"));
        merge_in_place(&copy, &[archive().into()], &MergeOptions::new()).unwrap();
        base.merged(&diff).assert_content(&copy);
        let next = Model::new(FRAME).data(0, PAGE).create(path("next"));
        seal(mapped(&next), &SealOptions::new().parent(archive().into())).unwrap();
        assert_fails(open(&base.path, &[next.diff()]), ErrorKind::WrongBase);
        merge(&base, &[archive().into(), next.diff()], path("merged"), &replacing()).unwrap();
        base.merged(&diff).merged(&next).assert_content(path("merged"));

        for outcome in [open(archive().member("disk"), &[]), open(&base.path, &[archive().into()])]
        {
            let error = assert_fails(outcome, ErrorKind::Unsupported);
            assert_mentions(&error, &["format 1", "unpack it and pack it again"]);
        }
    }
}
