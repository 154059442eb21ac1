//! `merge` and `merge_in_place`, on real filesystems.

mod bad_seals;
mod chains;
mod compressed;
mod exact_maps;
mod folds;
mod images;
mod in_use;
mod interruption;
mod layers;
mod map_files;
mod marks;
mod not_archives;
mod options;
mod properties;
mod ranges;
mod right_chains;
mod sealed;
mod space;
mod strategy;
mod two_writers;
mod wrong_bases;

use std::path::Path;

use holecopy::{
    Diff, Error, ErrorKind, MergeOptions, MergeReport, Strategy, merge, merge_in_place,
};
use holecopy_tests::*;

const STRATEGIES: [Strategy; 2] = [Strategy::Runs, Strategy::Granules];

fn defaults() -> MergeOptions<'static> {
    MergeOptions::new()
}

/// Makes `base`, which is dense, and `diff`, of the same length.
fn base_and_diff(directory: impl AsRef<Path>, diff: Model) -> (Sample, Sample) {
    let directory = directory.as_ref();
    (
        Model::dense(diff.length()).create(directory.join("base")),
        diff.create(directory.join("diff")),
    )
}

/// Merges into `out` beside the base, which must give the expected bytes and leave the base alone.
#[track_caller]
fn assert_merges(
    base: &Sample,
    diffs: &[Diff],
    options: MergeOptions<'_>,
    expected: &Model,
) -> MergeReport {
    let output = base.path.with_file_name("out");
    let report = merge(base, diffs, &output, &options.overwrite(true)).unwrap();
    expected.assert_content(output);
    base.assert_intact();
    report
}

/// Each strategy gives the expected bytes, both in a new file and in a twin of the base.
#[track_caller]
fn assert_always_merges(
    base: &Sample,
    diffs: &[Diff],
    options: MergeOptions<'_>,
    expected: &Model,
) {
    for strategy in STRATEGIES {
        let options = options.clone().strategy(strategy);
        assert_merges(base, diffs, options.clone(), expected);
        let twin = base.create(base.path.with_file_name("twin"));
        merge_in_place(&twin, diffs, &options).unwrap();
        expected.assert_content(twin);
    }
}

/// Both kinds of merge and a dry run fail in this way, and write nothing.
#[track_caller]
fn assert_refused(
    base: &Sample,
    diffs: &[Diff],
    options: MergeOptions<'_>,
    kind: ErrorKind,
) -> Error {
    let directory = base.path.parent().unwrap();
    let before = names_in(directory);
    assert_fails(merge(base, diffs, directory.join("refused"), &options), kind);
    assert_fails(merge_in_place(base, diffs, &options.clone().dry_run(true)), kind);
    let error = assert_fails(merge_in_place(base, diffs, &options), kind);
    assert_eq!(error.report::<holecopy::MergeReport>().unwrap().writes, 0);
    assert_eq!(names_in(directory), before);
    base.assert_intact();
    error
}
