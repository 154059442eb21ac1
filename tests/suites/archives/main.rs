//! Archives and streams, on real filesystems and against stock tools.

mod bad_input;
mod bounds;
mod cache;
mod changes;
mod costs;
mod crafted;
mod damage;
mod little_memory;
mod merge;
mod other_kinds;
mod other_tools;
mod round_trip;
mod scale;
mod small_ranges;
mod stock_tools;
mod streams;

use std::path::{Path, PathBuf};

use holecopy::*;
use holecopy_tests::*;

fn packed(members: &[Member], options: &PackOptions<'_>) -> Vec<u8> {
    let mut bytes = Vec::new();
    pack(members, &mut bytes, options).unwrap();
    bytes
}

fn new_directory(parent: &Path, name: &str) -> PathBuf {
    let path = parent.join(name);
    let _ = std::fs::remove_dir_all(&path);
    std::fs::create_dir(&path).map(|()| path).unwrap()
}

/// The file is this diff with a seal: it has the same pages, and the seal has the same map.
#[track_caller]
fn assert_sealed(diff: &Model, path: impl AsRef<Path>) {
    let bytes = std::fs::read(&path).unwrap();
    assert!(bytes.starts_with(&diff.read(0, diff.length())) && bytes.ends_with(b"\x89HCSEAL\n"));
    let runs = extents(path.as_ref(), .., &ExtentsOptions::new()).unwrap().map(Result::unwrap);
    assert_eq!(Vec::from_iter(runs.map(|it| (it.offset, it.length))), diff.runs());
}

/// For a test of the holes that a diff comes back with.
fn bare() -> UnpackOptions<'static> {
    UnpackOptions::new().bare(true)
}

/// An image and a diff, each with written zeros.
fn snapshot(directory: &Path) -> (Sample, Sample, [Member; 2]) {
    let disk = Model::new(5 * MIB + 7).data(PAGE, 3 * MIB).zeros(MIB, 64 * KIB);
    let (disk, diff) =
        (disk.create(directory.join("disk")), Model::busy_diff(4 * MIB, 1).zeros(0, PAGE));
    let diff = diff.create(directory.join("diff"));
    let members = [Member::image(&disk.path), Member::diff(diff.diff())];
    (disk, diff, members)
}
