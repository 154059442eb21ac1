//! Options that cannot apply, or that contradict each other.

use holecopy::{
    CopyOptions, ErrorKind, Holes, Preserve, Reflink, Sparse, copy_fd, copy_file, copy_ranges,
};
use holecopy_tests::*;

use crate::defaults;

#[derive(PartialEq)]
enum RefusedBy {
    OpenFiles,
    All,
}

#[track_caller]
fn assert_refused(options: CopyOptions<'_>, by: RefusedBy, words: &[&str]) {
    let directory = scratch();
    let source = Model::dense(PAGE).create(directory.path().join("source"));
    let target = Model::dense(PAGE).create(directory.path().join("target"));
    let mut results = vec![
        copy_ranges(source.open(), target.edit(), &source.ranges(), &options),
        copy_fd(source.open(), target.edit(), &options),
    ];
    if by == RefusedBy::All {
        results.push(copy_file(&source, directory.path().join("copy"), &options));
    }
    for result in results {
        assert_mentions(&assert_fails(result, ErrorKind::InvalidArgument), words);
    }
    target.assert_intact();
    assert_eq!(names_in(&directory), ["source", "target"]);
}

#[test]
fn values_out_of_range_are_refused() {
    assert_refused(defaults().workers(0), RefusedBy::All, &["workers"]);
    assert_refused(defaults().rate_limit(0), RefusedBy::All, &["rate_limit"]);
    assert_refused(defaults().mode(0o100_644), RefusedBy::All, &["mode"]);
}

#[test]
fn contradictions_are_refused() {
    let full_clone = defaults().reflink(Reflink::Always).sparse(Sparse::Never);
    assert_refused(full_clone, RefusedBy::All, &["reflink=always", "sparse=never"]);
    let blind_map = defaults().sparse(Sparse::Exact).holes(Holes::Ignore);
    assert_refused(blind_map, RefusedBy::All, &["sparse=exact", "holes=ignore"]);
    assert_refused(defaults().mode(0o600).preserve(Preserve::ALL), RefusedBy::All, &["mode"]);
}

#[test]
fn an_open_file_keeps_its_own_name_and_metadata() {
    assert_refused(defaults().overwrite(true), RefusedBy::OpenFiles, &["overwrite"]);
    assert_refused(defaults().mode(0o600), RefusedBy::OpenFiles, &["mode"]);
    assert_refused(defaults().preserve(Preserve::NONE), RefusedBy::OpenFiles, &["preserve"]);
}
