//! Progress, cancellation and the rate limit.

use std::time::{Duration, Instant};

use holecopy::{
    CancelToken, ErrorKind, Phase, Progress, SyncMode, copy_fd, copy_file, copy_ranges,
};
use holecopy_tests::*;

use crate::{copy, defaults, moved, no_clone};

#[test]
fn progress_counts_holes_and_ends_at_the_length() {
    let directory = scratch();
    let source = Model::striped(64 * MIB, 8 * MIB, MIB).create(directory.path().join("source"));
    for workers in [1, 4] {
        let recorder = Recorder::default();
        let options =
            no_clone().workers(workers).rate_limit(16 * MIB).progress(recorder.callback());
        let report = copy(&source, directory.path().join(workers.to_string()), options);
        let calls = recorder.calls();
        let last = calls.last().unwrap();
        assert_eq!((last.phase, last.done, last.total), (Phase::Done, 64 * MIB, Some(64 * MIB)));
        assert_eq!(last.files, 1);
        assert!(calls.iter().any(|call| (1..64 * MIB).contains(&call.done)), "{calls:?}");
        assert!(calls.len() as u128 <= 5 + report.elapsed.as_millis() / 25, "{calls:?}");
    }
}

#[test]
fn the_phases_say_whether_the_copy_was_synced() {
    let directory = scratch();
    let source = Model::dense(MIB).create(directory.path().join("source"));
    let replacing = no_clone().overwrite(true);
    for (name, options, synced) in [
        ("a", no_clone(), false),
        ("b", replacing.clone(), false),
        ("b", replacing.clone(), true),
        ("b", replacing.sync(SyncMode::None), false),
        ("c", no_clone().sync(SyncMode::End), true),
    ] {
        let recorder = Recorder::default();
        copy(&source, directory.path().join(name), options.progress(recorder.callback()));
        let middle = synced.then_some(Phase::Sync);
        let expected = [Some(Phase::Copy), middle, Some(Phase::Done)];
        assert_eq!(recorder.phases(), expected.into_iter().flatten().collect::<Vec<_>>());
    }
}

#[test]
fn a_token_that_is_already_tripped_changes_nothing() {
    on_each([EXT4, XFS], |fs| {
        let source = Model::dense(PAGE).create(fs.join("source"));
        let target = Model::dense(MIB).create(fs.join("target"));
        let options = defaults().cancel(cancelled().child());
        for result in [
            copy_file(&source, fs.join("copy"), &options),
            copy_fd(source.open(), target.edit(), &options),
            copy_ranges(source.open(), target.edit(), &source.ranges(), &options),
        ] {
            assert_eq!(assert_fails(result, ErrorKind::Cancelled).errno(), libc::ECANCELED);
        }
        target.assert_intact();
        assert_eq!(names_in(fs), ["source", "target"]);
    });
}

#[test]
fn a_cancel_under_way_leaves_the_old_file_and_reports_what_was_done() {
    on_each([EXT4, BINDFS], |fs| {
        let source = Model::dense(16 * MIB).create(fs.join("source"));
        let old = Model::dense(PAGE).create(fs.join("old"));
        for workers in [1, 4] {
            let token = CancelToken::new();
            let options = no_clone().overwrite(true).workers(workers).rate_limit(2 * MIB);
            // On FUSE, a few windows that count as done may still wait to be written in order.
            let cancel = |now: &Progress| _ = (now.done > 768 * KIB).then(|| token.cancel());
            let options = options.cancel(token.clone()).progress(cancel);
            let error = assert_fails(copy_file(&source, &old, &options), ErrorKind::Cancelled);
            assert!(
                (1..16 * MIB).contains(&moved(error.report::<holecopy::CopyReport>().unwrap()))
            );
            old.assert_intact();
            assert_eq!(names_in(fs), ["old", "source"]);
        }
    });
}

#[test]
fn another_thread_can_cancel_a_job_that_waits_for_its_rate() {
    let directory = scratch();
    let source = Model::dense(4 * MIB).create(directory.path().join("source"));
    let (token, recorder) = (CancelToken::new(), Recorder::default());
    let options = no_clone().rate_limit(1).cancel(token.clone()).progress(recorder.callback());
    let canceller = std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(100));
        token.cancel();
    });
    assert_fails(copy_file(&source, directory.path().join("copy"), &options), ErrorKind::Cancelled);
    canceller.join().unwrap();
    assert!(!recorder.phases().contains(&Phase::Done));
}

#[test]
fn all_workers_share_one_rate_limit() {
    let directory = scratch();
    let source = Model::dense(8 * MIB).create(directory.path().join("source"));
    let (options, start) = (no_clone().workers(4).rate_limit(16 * MIB), Instant::now());
    let report = copy(&source, directory.path().join("copy"), options);
    assert!((Duration::from_millis(350)..=start.elapsed()).contains(&report.elapsed), "{report:?}");
    source.assert_content(directory.path().join("copy"));
}

#[test]
fn holes_and_clones_are_free_of_the_rate_limit() {
    let fs = or_skip!(XFS.mount());
    // At these rates, a job that was charged for them would take days.
    let sparse = Model::new(TIB).data(GIB, PAGE).create(fs.join("sparse"));
    copy(&sparse, fs.join("copy"), no_clone().rate_limit(MIB));
    sparse.assert_same(fs.join("copy"));
    let dense = Model::dense(MIB).create(fs.join("dense"));
    assert_eq!(copy(&dense, fs.join("clone"), defaults().rate_limit(1)).bytes_cloned, MIB);
}

#[test]
fn a_panic_in_the_callback_reaches_the_caller_and_leaves_nothing() {
    on_each([EXT4, BINDFS], |fs| {
        let source = Model::dense(16 * MIB).create(fs.join("source"));
        let options = no_clone().workers(3).rate_limit(2 * MIB);
        let options = options.progress(once_under_way(|| std::panic::resume_unwind(Box::new(7))));
        let job = std::panic::AssertUnwindSafe(|| copy_file(&source, fs.join("copy"), &options));
        assert_eq!(std::panic::catch_unwind(job).unwrap_err().downcast_ref(), Some(&7));
        assert_eq!(names_in(fs), ["source"]);
    });
}

#[test]
fn a_cancel_ends_the_wait_for_a_lease() {
    use std::os::fd::AsRawFd;

    let fs = or_skip!(EXT4.mount());
    let source = Model::dense(PAGE).create(fs.join("source"));
    let (holder, token) = (source.edit(), holecopy::CancelToken::new());
    // SAFETY: these commands take only integers.
    let fcntl = |command, value: i32| unsafe { libc::fcntl(holder.as_raw_fd(), command, value) };
    assert!(wait_until(|| fcntl(libc::F_SETLEASE, libc::F_WRLCK) == 0));
    // Nobody is to get a signal.
    fcntl(libc::F_SETOWN, 0);
    let options = holecopy::CopyOptions::new().cancel(token.clone());
    std::thread::scope(|scope| {
        let job = scope.spawn(|| holecopy::copy_file(&source, fs.join("copy"), &options));
        assert!(wait_until(|| fcntl(libc::F_GETLEASE, 0) != libc::F_WRLCK));
        token.cancel();
        assert_fails(job.join().unwrap(), ErrorKind::Cancelled);
    });
    // The kernel would have taken it away before it let the job's open return.
    assert_eq!(fcntl(libc::F_SETLEASE, libc::F_UNLCK), 0);
}
