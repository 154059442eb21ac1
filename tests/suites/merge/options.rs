//! Wrong calls, and the metadata of the result.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};

use holecopy::{Diff, ErrorKind, Preserve, Reflink, Strategy, merge, merge_in_place};
use holecopy_tests::*;

use crate::{assert_merges, assert_refused, base_and_diff, defaults};

#[test]
fn options_out_of_range_or_in_contradiction_are_refused() {
    let directory = scratch();
    let (base, diff) = base_and_diff(&directory, Model::dense(PAGE));
    for (options, word) in [
        (defaults().workers(0), "workers"),
        (defaults().rate_limit(0), "rate_limit"),
        (defaults().granule(0), "granule"),
        (defaults().granule(PAGE + 512), "granule"),
        (defaults().granule(2 * GIB), "granule"),
        (defaults().mode(0o10_000), "mode"),
        (defaults().mode(0o600).preserve(Preserve::MODE), "mode"),
        (defaults().strategy(Strategy::Runs).min_runs(1), "min_runs"),
        (defaults().strategy(Strategy::Granules).max_padding(0), "max_padding"),
    ] {
        let error = assert_refused(&base, &[diff.diff()], options, ErrorKind::InvalidArgument);
        assert_mentions(&error, &[word]);
    }
    let both = diff.diff().ranges([]).map_file("map.json");
    assert_refused(&base, &[both], defaults(), ErrorKind::InvalidArgument);
    assert_refused(&base, &[], defaults(), ErrorKind::InvalidArgument);
}

#[test]
fn a_merge_in_place_refuses_what_concerns_a_new_file() {
    let directory = scratch();
    let (base, diff) = base_and_diff(&directory, Model::dense(PAGE));
    for (options, word) in [
        (defaults().overwrite(true), "overwrite"),
        (defaults().mode(0o600), "mode"),
        (defaults().preserve(Preserve::TIMES), "preserve"),
        (defaults().reflink(Reflink::Always), "reflink"),
    ] {
        let result = merge_in_place(&base, &[diff.diff()], &options);
        assert_mentions(&assert_fails(result, ErrorKind::InvalidArgument), &[word]);
    }
    base.assert_intact();
}

#[test]
fn an_input_that_is_missing_or_no_file_is_named() {
    let directory = scratch();
    let (base, diff) = base_and_diff(&directory, Model::dense(PAGE));
    make_fifo(directory.path().join("fifo"));
    fs::create_dir(directory.path().join("folder")).unwrap();
    let (missing, wrong) = (ErrorKind::NotFound, ErrorKind::WrongType);
    for (name, kind) in [("missing", missing), ("fifo", wrong), ("folder", wrong)] {
        let (path, diffs) = (directory.path().join(name), [diff.diff().ranges([])]);
        for error in [
            assert_refused(&base, &[Diff::new(&path)], defaults(), kind),
            assert_fails(merge_in_place(&path, &diffs, &defaults()), kind),
            assert_fails(merge(&path, &diffs, directory.path().join("out"), &defaults()), kind),
        ] {
            assert_eq!(error.path(), Some(&*path));
        }
    }
}

#[test]
fn an_existing_output_stays_unless_overwrite_is_on() {
    let fs = or_skip!(XFS.mount());
    let (base, diff) = base_and_diff(&fs, Model::comb(MIB, 64 * KIB));
    let old = Model::dense(2 * MIB).create(fs.join("out"));
    for options in [defaults(), defaults().dry_run(true)] {
        assert_fails(merge(&base, &[diff.diff()], &old, &options), ErrorKind::Exists);
    }
    merge(&base, &[diff.diff()], &old, &defaults().overwrite(true).dry_run(true)).unwrap();
    old.assert_intact();
    assert_merges(&base, &[diff.diff()], defaults(), &base.merged(&diff));
}

#[test]
fn the_result_takes_its_metadata_from_the_base() {
    on_each([EXT4, XFS], |fs| {
        let (base, diff) = base_and_diff(fs, Model::comb(MIB, 64 * KIB));
        chown(&base, Some(77), Some(88)).unwrap();
        set_mode(&base, 0o440);
        set_xattr(&base, "user.guest", b"7");
        backdate(&base);
        let result = |options| {
            assert_merges(&base, &[diff.diff()], options, &base.merged(&diff));
            let (out, status) = (fs.join("out"), fs::metadata(fs.join("out")).unwrap());
            let old = status.mtime() == 1_000_000_000;
            (mode_of(&out), status.uid(), old, xattr(&out, "user.guest").is_some())
        };
        assert_eq!(result(defaults()), (0o400, 0, false, false));
        assert_eq!(result(defaults().mode(0o666)), (0o666, 0, false, false));
        assert_eq!(result(defaults().preserve(Preserve::ALL)), (0o440, 77, true, true));
    });
}

#[test]
fn an_ordinary_user_needs_to_write_the_base_only_in_place() {
    let fs = or_skip!(XFS.mount());
    let (base, diff) = base_and_diff(&fs, Model::comb(MIB, 64 * KIB));
    as_user(|| {
        assert_merges(&base, &[diff.diff()], defaults(), &base.merged(&diff));
        assert_fails(
            merge_in_place(&base, &[diff.diff()], &defaults()),
            ErrorKind::PermissionDenied,
        );
    });
}
