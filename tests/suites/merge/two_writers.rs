//! Two merges that meet at one file.

use std::sync::Mutex;
use std::thread;

use holecopy::*;
use holecopy_tests::*;
use rustix::fs::{FlockOperation, fcntl_lock, flock};

use crate::{base_and_diff, defaults};

#[test]
fn merges_that_start_together_do_not_undo_each_other() {
    on_each([EXT4, XFS], |fs| {
        let base = Model::dense(8 * MIB).create(fs.join("base"));
        let diffs = [0, 1, 2, 3].map(|n| {
            let pages = (n..2048 + 4 * n).step_by(4).map(|page| (page * PAGE, PAGE));
            Model::with_runs(8 * MIB, pages).create(fs.join(n.to_string()))
        });
        let expected = Mutex::new(base.model.clone());
        let options = defaults().strategy(Strategy::Granules).allow_resize(true);
        let lay = |diff: &Sample| match merge_in_place(&base, &[diff.diff()], &options) {
            Ok(_) => {
                let mut expected = expected.lock().unwrap();
                *expected = expected.merged(diff);
            }
            Err(error) => assert_eq!(error.kind(), ErrorKind::Busy),
        };
        thread::scope(|scope| diffs.iter().for_each(|diff| _ = scope.spawn(|| lay(diff))));
        expected.into_inner().unwrap().assert_content(&base);
    });
}

#[test]
fn a_file_that_is_being_merged_into_is_busy_for_every_other_job() {
    let fs = or_skip!(TMPFS.mount());
    let (base, diff) = base_and_diff(&fs, Model::comb(4 * MIB, 4 * PAGE));
    let other = Model::dense(4 * MIB).create(fs.join("other"));
    let (diffs, out, elsewhere) = ([diff.diff()], fs.join("out"), scratch());
    let others_are_refused = || {
        let attempts: [&(dyn Fn() -> _ + Sync); 5] = [
            &|| merge_in_place(&base, &[other.diff()], &defaults()).map(drop),
            &|| merge(&base, &diffs, &out, &defaults()).map(drop),
            &|| merge(&other, &[base.diff()], &out, &defaults()).map(drop),
            &|| copy_file(&base, &out, &CopyOptions::new()).map(drop),
            &|| copy_tree(&fs, elsewhere.path().join("tree"), &TreeOptions::new()).map(drop),
        ];
        thread::scope(|scope| {
            for running in attempts.map(|attempt| scope.spawn(attempt)) {
                let error = assert_fails(running.join().unwrap(), ErrorKind::Busy);
                assert_eq!((error.path(), error.errno()), (Some(&*base.path), libc::EBUSY));
            }
        });
    };
    let slow = defaults().rate_limit(4 * MIB).progress(once_under_way(others_are_refused));
    let report = merge_in_place(&base, &diffs, &slow).unwrap();
    assert!(report.elapsed.as_secs() >= 2, "the others were never tried");
    base.merged(&diff).assert_content(&base);
    assert_eq!(names_in(&fs), ["base", "diff", "other"]);
    merge_in_place(&base, &[other.diff()], &defaults()).unwrap();
}

#[test]
fn a_caller_may_hold_its_own_lock_on_the_base() {
    let fs = or_skip!(TMPFS.mount());
    let (base, diff) = base_and_diff(&fs, Model::comb(MIB, 4 * PAGE));
    let held = base.edit();
    flock(&held, FlockOperation::LockExclusive).unwrap();
    fcntl_lock(&held, FlockOperation::LockExclusive).unwrap();
    merge_in_place(&held, &[diff.diff()], &defaults()).unwrap();
    base.merged(&diff).assert_content(&base);
}
