//! Listing a file's data.

use std::io::{Seek, SeekFrom};
use std::ops::Bound;

use holecopy::{Accuracy, ErrorKind, Extents, extents};
use holecopy_tests::*;

fn listed(extents: holecopy::Result<Extents>) -> Vec<Run> {
    extents.unwrap().map(Result::unwrap).map(|extent| (extent.offset, extent.length)).collect()
}

#[test]
fn local_filesystems_give_each_run_once_and_exactly() {
    let long_run = Model::new(5 * GIB).data(0, 9 * MIB).data(5 * GIB, 10);
    let shapes = [Model::new(0), Model::new(TIB), Model::comb(12 * MIB, 2 * PAGE), long_run];
    as_anyone_on(LOCAL, |directory| {
        for shape in shapes.iter().chain([&Model::busy_diff(4 * MIB, 1)]) {
            let file = shape.create(directory.join("file"));
            let map = extents(&file.path, .., &holecopy::ExtentsOptions::new()).unwrap();
            assert_eq!((map.accuracy(), map.reason()), (Accuracy::Exact, None));
            assert_eq!(map.file_length(), shape.length());
            assert_eq!(listed(Ok(map)), shape.runs());
        }
    });
}

#[test]
fn a_window_clips_the_runs_and_is_clipped_to_the_file() {
    on_each(LOCAL, |fs| {
        let file = Model::with_runs(4 * MIB, [(0, MIB), (2 * MIB, MIB)]).create(fs.join("file"));
        let file = &file.path;
        assert_eq!(
            listed(extents(file, 5..2 * MIB + 7, &holecopy::ExtentsOptions::new())),
            [(5, MIB - 5), (2 * MIB, 7)]
        );
        assert_eq!(listed(extents(file, ..=9, &holecopy::ExtentsOptions::new())), [(0, 10)]);
        assert_eq!(
            listed(extents(file, MIB..=u64::MAX, &holecopy::ExtentsOptions::new())),
            [(2 * MIB, MIB)]
        );
        assert_eq!(
            listed(extents(
                file,
                (Bound::Excluded(0), Bound::Excluded(3)),
                &holecopy::ExtentsOptions::new()
            )),
            [(1, 2)]
        );
        for empty in [MIB..2 * MIB, 7..7, 3 * MIB..TIB, u64::MAX - 1..u64::MAX] {
            assert_eq!(listed(extents(file, empty, &holecopy::ExtentsOptions::new())), []);
        }
    });
}

#[test]
fn an_open_file_keeps_its_offset_and_may_be_closed_early() {
    on_each(LOCAL, |fs| {
        let sample = Model::comb(4 * MIB, MIB).create(fs.join("file"));
        let mut file = sample.open();
        file.seek(SeekFrom::Start(99)).unwrap();
        let mut map = extents(&file, .., &holecopy::ExtentsOptions::new()).unwrap();
        assert_eq!(map.next().unwrap().unwrap().offset, 0);
        assert_eq!(file.stream_position().unwrap(), 99);
        drop(file);
        assert_eq!(listed(Ok(map)), sample.runs()[1..]);
    });
}

#[test]
fn listing_reads_no_data() {
    or_skip!(need_program("fincore"));
    on_each([EXT4, XFS, BTRFS], |fs| {
        let file = Model::comb(4 * MIB, 64 * KIB).create(fs.join("file"));
        evict(&file);
        assert_eq!(listed(extents(&file.path, .., &holecopy::ExtentsOptions::new())).len(), 64);
        assert_eq!(cached(&file), 0);
    });
}

#[test]
fn a_map_that_is_not_exact_says_why_and_hides_no_data() {
    for (kind, accuracy, word) in [
        (BINDFS, Accuracy::Unknown, "fuse"),
        (RAMFS, Accuracy::Unknown, "ramfs"),
        (TMPFS.options("huge=always"), Accuracy::Approximate, "huge"),
        (XFS.mkfs("-b size=16384"), Accuracy::Approximate, "block"),
    ] {
        on_each([kind], |fs| {
            let file = Model::comb(16 * MIB, 4 * MIB).create(fs.join("file"));
            let map = extents(&file.path, .., &holecopy::ExtentsOptions::new()).unwrap();
            assert_eq!(map.accuracy(), accuracy);
            assert!(map.reason().unwrap().contains(word), "{:?}", map.reason());
            let runs = listed(Ok(map));
            let covered = |at| runs.iter().any(|run| run.0 <= at && at + PAGE <= run.0 + run.1);
            assert!(file.runs().iter().all(|run| covered(run.0)), "{runs:?}");
        });
    }
}

#[test]
fn only_files_have_extents() {
    let directory = scratch();
    make_fifo(directory.path().join("fifo"));
    for (name, kind) in [
        ("missing", ErrorKind::NotFound),
        ("fifo", ErrorKind::WrongType),
        ("", ErrorKind::WrongType),
    ] {
        assert_fails(
            extents(&directory.path().join(name), .., &holecopy::ExtentsOptions::new()).map(drop),
            kind,
        );
    }
}
