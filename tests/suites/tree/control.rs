//! Progress, cancellation, durability, and what a tree holds when it is cut short.

use std::fs;
use std::time::Duration;

use holecopy::{CancelToken, ErrorAction, ErrorKind, Phase, Reflink, SyncMode};
use holecopy_tests::*;

use crate::{Trees, defaults, listing};

/// The copy has some files missing, and the others whole.
#[track_caller]
fn assert_partial_but_whole(trees: &Trees) {
    let entries = listing(&trees.copy);
    assert!(entries.len() < listing(&trees.source).len());
    for file in entries.iter().filter(|entry| !entry.ends_with('/')) {
        let [original, copied] =
            [&trees.source, &trees.copy].map(|root| fs::read(root.join(file)).unwrap());
        assert!(original == copied, "{file} is partial");
    }
}

#[test]
fn progress_counts_files_and_bytes_under_one_rate_limit() {
    for workers in [1, 4] {
        let (directory, recorder) = (scratch(), Recorder::default());
        let trees = Trees::new(&directory, &["link -> a"]).with_files("a", 64, 64 * KIB);
        Model::new(GIB).create(trees.source.join("hole"));
        let options = defaults().reflink(Reflink::Never).workers(workers).rate_limit(10 * MIB);
        let report = trees.copy(options.progress(recorder.callback()));
        let calls = recorder.calls();
        let last = calls.last().unwrap();
        assert_eq!((last.phase, last.done, last.files), (Phase::Done, GIB + 4 * MIB, 66));
        assert!(calls.iter().any(|call| (1..66).contains(&call.files)), "{calls:?}");
        assert!(report.elapsed >= Duration::from_millis(250), "{report:?}");
    }
}

#[test]
fn a_cancel_leaves_only_whole_files_and_is_not_for_on_error_to_skip() {
    for (workers, count, length) in [(1, 200, 50 * KIB), (4, 200, 50 * KIB), (3, 2, 12 * MIB)] {
        let (directory, token) = (scratch(), CancelToken::new());
        let trees = Trees::new(&directory, &[]).with_files("a", count, length);
        let options = defaults().reflink(Reflink::Never).workers(workers).rate_limit(2 * MIB);
        let options = options.cancel(token.clone()).progress(once_under_way(|| token.cancel()));
        let result = trees.try_copy(options.on_error(|_| ErrorAction::Skip));
        let files = assert_fails(result, ErrorKind::Cancelled)
            .report::<holecopy::TreeReport>()
            .unwrap()
            .files;
        assert_partial_but_whole(&trees);
        assert_eq!(names_in(trees.copy.join("a")).len() as u64, files);
    }
}

#[test]
fn a_token_that_is_already_tripped_makes_nothing() {
    let directory = scratch();
    let trees = Trees::new(&directory, &["file"]);
    assert_fails(trees.try_copy(defaults().cancel(cancelled())), ErrorKind::Cancelled);
    assert!(!trees.copy.exists());
}

#[test]
fn a_full_disk_stops_the_job_and_leaves_only_whole_files() {
    let from = scratch();
    on_each([EXT4.size(32 * MIB), TMPFS.size(8 * MIB)], |to| {
        let trees = Trees::across(&from, to, &[]).with_files("a", 100, 100 * KIB).with_files(
            "b",
            1,
            6 * MIB,
        );
        fill_up(to, 4 * MIB);
        let error = assert_fails(trees.try_copy(defaults().workers(4)), ErrorKind::NoSpace);
        assert!(error.path().unwrap().starts_with(&trees.copy), "{error}");
        assert_partial_but_whole(&trees);
    });
}

#[test]
fn a_file_that_changes_meanwhile_is_an_error_unless_allowed() {
    for allowed in [false, true] {
        let directory = scratch();
        let trees = Trees::new(&directory, &[]);
        let log = Model::dense(4 * MIB).create(trees.source.join("log"));
        let options = defaults().reflink(Reflink::Never).workers(1).rate_limit(16 * MIB);
        let grow = once_under_way(|| log.edit().set_len(5 * MIB).unwrap());
        let result = trees.try_copy(options.allow_changes(allowed).progress(grow));
        assert_eq!(result.err().map(|e| e.kind()), (!allowed).then_some(ErrorKind::SourceChanged));
        assert_eq!(trees.copy.join("log").exists(), allowed);
    }
}

#[test]
fn a_synced_tree_survives_a_power_cut() {
    let from = or_skip!(TMPFS.mount());
    on_each([EXT4, XFS], |to| {
        let trees = Trees::across(&from, to, &["a/b/file", "empty/"]).with_files("c", 30, 10 * KIB);
        for sync in [SyncMode::End, SyncMode::Each] {
            trees.copy(defaults().sync(sync));
            to.cut_power();
            assert_same_tree(&trees.source, &trees.copy);
            trees.clear();
        }
    });
}

#[test]
fn a_synced_tree_reaches_the_disk_behind_a_fuse_server() {
    let (from, to) = (or_skip!(TMPFS.mount()), or_skip!(BINDFS.mount()));
    let trees = Trees::across(&from, &to, &[]).with_files("a", 10, 10 * KIB);
    trees.copy(defaults().sync(SyncMode::End));
    // What the server has not synced waits in the cache of its ext4, with no place on the disk yet.
    for name in names_in(trees.copy.join("a")) {
        let map = run("filefrag -v", &[&to.under().join("copy/a").join(name)]);
        assert!(map.contains("1 extent found") && !map.contains("delalloc"), "{map}");
    }
}
