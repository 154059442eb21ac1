//! The jobs around a merge, on real filesystems.

mod compare;
mod control;
mod dig;
mod digest;
mod fold;
mod guest_memory;
mod make_diff;
mod real_ram;
mod refusals;
mod usage;

use std::path::Path;

use fastrand::Rng;
use holecopy::{Diff, MergeOptions, merge};
use holecopy_tests::*;

/// Short and long ones, and some that end within a page.
fn any_length(random: &mut Rng) -> u64 {
    let limit = pick(random, &[64 * KIB, MIB, 5 * MIB]);
    random.u64(2 * PAGE..limit).next_multiple_of(pick(random, &[1, PAGE]))
}

/// The same bytes, with holes as they are, with none, or with as many as can be.
fn any_layout(random: &mut Rng, model: &Model) -> Model {
    match random.u8(..3) {
        0 => model.inflated(),
        1 => model.without_zeros(),
        _ => model.clone(),
    }
}

/// The diff has exactly this map and these bytes, and a merge of it gives `expected`.
#[track_caller]
fn assert_diff(path: &Path, diff: &Model, base: &Sample, expected: &Model) {
    diff.assert_content(path);
    assert_eq!(data_runs(path), diff.runs());
    let is_dense = diff.data_bytes() == diff.length();
    let options = MergeOptions::new().overwrite(true).allow_dense_diff(is_dense);
    let options = options.allow_resize(base.length() != diff.length());
    let merged = path.with_file_name("merged");
    merge(base, &[Diff::new(path)], &merged, &options).unwrap();
    expected.assert_content(merged);
}
