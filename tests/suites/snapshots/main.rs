//! The jobs around a merge, on real filesystems.

mod clones;
mod compare;
mod control;
mod dig;
mod digest;
mod fold;
mod guest_memory;
mod make_diff;
mod real_ram;
mod refusals;
mod seal;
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
fn assert_diff(path: &Path, is_bare: bool, diff: &Model, base: &Sample, expected: &Model) {
    let whole = if is_bare { diff.clone() } else { diff.with_seal(&diff.assert_sealed(path)) };
    whole.assert_content(path);
    // When `seal` extends a file, the filesystem may fill the page in which it ended.
    let rest = diff.length() % PAGE;
    let filled = (!is_bare).then(|| whole.clone().zeros(diff.length() - rest, rest).runs());
    let found = data_runs(path);
    assert!(found == whole.runs() || Some(&found) == filled.as_ref(), "{found:?}");
    let is_dense = is_bare && diff.data_bytes() == diff.length();
    let options = MergeOptions::new().overwrite(true).allow_dense_diff(is_dense);
    let options = options.allow_resize(base.length() != diff.length());
    let merged = path.with_file_name("merged");
    merge(base, &[Diff::new(path)], &merged, &options).unwrap();
    expected.assert_content(merged);
}
