//! Open images, archives that are read in parts, and ranged sources.

mod bad_input;
mod chains;
mod ending;
mod fetching;
mod jobs;
mod lies;
mod opening;
mod store;
mod stored;

use std::path::Path;

use holecopy::*;
use holecopy_tests::*;

/// The bytes in a frame of an archive.
const FRAME: u64 = 64 * KIB;

fn packed(member: Member, compression: Compression) -> Vec<u8> {
    let mut bytes = Vec::new();
    let options = PackOptions::new().compression(compression).allow_dense_diff(true);
    pack(&[member], &mut bytes, &options).unwrap();
    bytes
}

fn packed_image(image: &Sample) -> Vec<u8> {
    packed(Member::image(&image.path), Compression::Zstd)
}

/// As a member. Its ranges are given, so the file may lie on any filesystem.
fn member(diff: &Sample) -> Member {
    Member::diff(mapped(diff))
}

fn mapped(diff: &Sample) -> Diff {
    diff.diff().ranges(diff.ranges())
}

fn saved(path: impl AsRef<Path>, archive: &[u8]) -> Archive {
    std::fs::write(&path, archive).unwrap();
    Archive::new(path.as_ref())
}

fn open(base: impl Into<Input>, diffs: &[Diff]) -> Result<Image> {
    Image::open(base, diffs, &ImageOptions::new())
}

fn read(image: &Image, offset: u64, length: u64) -> Result<Vec<u8>> {
    let mut bytes = vec![0xee; length as usize];
    let count = image.read_at(&mut bytes, offset)?;
    bytes.truncate(count);
    Ok(bytes)
}

#[track_caller]
fn assert_reads(image: &Image, expected: &Model, offset: u64, length: u64) {
    let count = length.min(expected.length().saturating_sub(offset));
    let wanted = if count > 0 { expected.read(offset, count) } else { Vec::new() };
    assert!(read(image, offset, length).unwrap() == wanted, "{length} bytes at {offset}");
}

#[track_caller]
fn assert_whole(image: &Image, expected: &Model) {
    assert_eq!(image.length(), expected.length());
    assert_reads(image, expected, 0, expected.length());
}

fn replacing() -> MergeOptions<'static> {
    MergeOptions::new().overwrite(true).sync(SyncMode::None)
}
