//! An archive's own bytes are never merged, and a guest cannot make its memory pass for one.

use std::fs;

use holecopy::*;
use holecopy_tests::*;

use crate::{assert_always_merges, assert_refused, base_and_diff, defaults};

#[test]
fn an_archive_is_refused_as_a_diff_whatever_its_name_and_the_options() {
    let fs = or_skip!(EXT4.mount());
    let (base, diff) = base_and_diff(&fs, Model::comb(2 * MIB, MIB));
    pack(&[Member::diff(diff.diff())], &fs.join("packed"), &PackOptions::new()).unwrap();
    for (script, word) in [
        ("cp packed it", "is_archive"),
        ("zstd -qfd packed -o it", "is_archive"),
        ("zstd -dc packed | gzip > it", "is_archive"),
        ("tar -Scf it diff", "tar archive"),
        ("zstd < diff > it", "compressed"),
    ] {
        try_run(command("sh -c", &[&script]).current_dir(&fs)).unwrap();
        let it = [Diff::new(fs.join("it"))];
        for options in [defaults(), MergeOptions::for_rebase().allow_dense_diff(true)] {
            let error = assert_refused(&base, &it, options, ErrorKind::LengthMismatch);
            assert_mentions(&error, &[word]);
            assert!(!error.to_string().contains("allow_resize"), "{error}");
        }
        let folded = fold(&it, fs.join("folded"), &FoldOptions::new());
        assert_mentions(&assert_fails(folded, ErrorKind::LengthMismatch), &["cannot fold"]);
        let packed = pack(&[Member::diff(it[0].clone())], &mut Vec::new(), &PackOptions::new());
        assert_fails(packed, ErrorKind::LengthMismatch);
    }
}

#[test]
fn an_archive_is_refused_as_the_base() {
    let fs = or_skip!(EXT4.mount());
    let (base, diff) = base_and_diff(&fs, Model::comb(2 * MIB, MIB));
    let [path, shipped] = ["base.a", "diff.a"].map(|name| fs.join(name));
    pack(&[Member::image(&base.path)], &path, &PackOptions::new()).unwrap();
    pack(&[Member::diff(diff.diff())], &shipped, &PackOptions::new()).unwrap();
    let archive = Sample { model: Model::new(0).bytes(0, &fs::read(&path).unwrap()), path };
    for layer in [diff.diff(), diff.diff().ranges(diff.ranges()), Diff::new(shipped).archive()] {
        for options in [defaults(), defaults().allow_resize(true)] {
            let layers = std::slice::from_ref(&layer);
            let error = assert_refused(&archive, layers, options, ErrorKind::LengthMismatch);
            assert_mentions(&error, &["base.a", "unpack it first"]);
        }
    }
}

#[test]
fn memory_that_begins_as_an_archive_does_is_merged() {
    let fs = or_skip!(EXT4.mount());
    let (small, mut bytes) = (Model::dense(10).create(fs.join("small")), Vec::new());
    pack(&[Member::image(&small.path)], &mut bytes, &PackOptions::new()).unwrap();
    let base = Model::dense(16 * PAGE).bytes(0, &bytes).create(fs.join("base"));
    let diff = Model::new(16 * PAGE).bytes(0, &bytes).data(5 * PAGE, 1).create(fs.join("diff"));
    assert_always_merges(&base, &[diff.diff()], defaults(), &base.merged(&diff));
}
