//! What archives and streams take from the page cache, and what they leave in it.

use std::fs::File;

use holecopy::*;
use holecopy_tests::*;

#[test]
fn scattered_pages_that_are_cached_are_not_read_from_the_disk() {
    in_own_process(|| {
        let fs = or_skip!(EXT4.mount());
        let diff = Model::striped(256 * MIB, 128 * KIB, 2 * PAGE).create(fs.join("diff"));
        diff.open().sync_all().unwrap();
        let before = proc_number("/proc/self/io", "read_bytes");
        pack(&[Member::diff(diff.diff())], &mut Vec::new(), &PackOptions::new()).unwrap();
        let read = proc_number("/proc/self/io", "read_bytes") - before;
        assert!(read < MIB, "{read} bytes came from the disk");
    });
}

#[test]
fn bypass_leaves_no_archive_and_no_stream_in_the_cache() {
    on_each([EXT4, XFS], |fs| {
        let base = Model::dense(16 * MIB).create(fs.join("base"));
        let diff = Model::new(16 * MIB).data(MIB, 12 * MIB).create(fs.join("diff"));
        let (archive, cache) = (fs.join("archive"), Cache::Bypass);
        let output = File::create(&archive).unwrap();
        pack(&[Member::diff(diff.diff())], &output, &PackOptions::new().cache(cache)).unwrap();
        let assert_uncached = |job| assert!(cached(&archive) < MIB, "{job} left it in the cache");
        assert_uncached("pack");
        unpack(&archive, "", &UnpackOptions::new().verify(true).cache(cache)).unwrap();
        assert_uncached("unpack");
        let diffs = [Diff::new(&archive).archive()];
        merge(&base, &diffs, fs.join("out"), &MergeOptions::new().cache(cache)).unwrap();
        assert_uncached("merge");
        copy_stream(&archive, fs.join("saved"), &StreamOptions::new().cache(cache)).unwrap();
        assert_uncached("copy_stream");

        let length = std::fs::read(&archive).unwrap().len() as u64;
        unpack(&archive, "", &UnpackOptions::new().verify(true).cache(cache)).unwrap();
        assert!(cached(&archive) >= length, "another program's pages were dropped");
    });
}

#[test]
fn a_preallocated_image_packs_alike_once_it_has_been_read() {
    on_each([EXT4, XFS, BTRFS, OVERLAY], |fs| {
        let image = Model::new(16 * MIB).create(fs.join("image"));
        preallocate(&image.edit(), 0, 16 * MIB);
        Model::new(0).data(MIB, MIB).write_runs(&image.edit());
        let stored = || {
            let report = pack(&[Member::image(&image.path)], &mut Vec::new(), &PackOptions::new());
            report.unwrap().data_bytes
        };
        assert_eq!(stored(), MIB);
        std::fs::read(&image).unwrap();
        assert_eq!(stored(), MIB);
    });
}
