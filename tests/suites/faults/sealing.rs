//! `seal` changes the only copy of a diff, so it is stopped at each of its steps.

use std::os::unix::process::ExitStatusExt;

use holecopy::faults::Fault;
use holecopy::{ErrorKind, MergeOptions, SealOptions, merge, seal};
use holecopy_tests::*;

use crate::interruptions::{cut_power_during, run_until_killed};
use crate::job::Job;
use crate::scene::{CONTENTS, Scene};
use crate::support::listing_calls;

/// The numbers of the job's calls, from its first write on.
fn last_calls(scene: &Scene, job: &Job) -> std::ops::Range<u64> {
    scene.reset(job);
    let calls = listing_calls(|_, _| Fault::None, scene.prepare(job)).1;
    calls.iter().position(|(call, _)| *call == "pwrite").unwrap() as u64..calls.len() as u64
}

#[test]
fn after_a_kill_at_any_step_no_merge_is_wrong_and_a_second_run_completes() {
    if let Some(message) = rerun_message() {
        return run_until_killed(&message);
    }
    on_each(LOCAL, |fs| {
        let (scene, job, mut refusals) = (Scene::create(fs), Job::new("seal"), 0);
        let calls = last_calls(&scene, &job);
        let whole = CONTENTS.folded.assert_sealed(scene.result());
        for nth in calls {
            scene.reset(&job);
            let child = rerun("", &format!("{}\n{job}\n{nth}\n0", fs.display())).output().unwrap();
            assert_eq!(child.status.signal(), Some(libc::SIGKILL), "{child:?}");
            let options = MergeOptions::new().allow_resize(true).overwrite(true);
            let (base, merged) = (scene.inputs.join("source"), fs.join("merged"));
            match merge(base, &[scene.result().into()], &merged, &options) {
                Ok(_) => CONTENTS.merged.assert_content(merged),
                failed => {
                    assert_mentions(
                        &assert_fails(failed, ErrorKind::InvalidMap),
                        &["seal it again"],
                    );
                    refusals += 1;
                }
            }
            scene.run(&job).unwrap();
            assert_eq!(CONTENTS.folded.assert_sealed(scene.result()), whole, "call {nth}");
        }
        assert!(refusals >= 2);
    });
}

#[test]
fn after_a_power_cut_at_any_step_a_second_run_completes() {
    or_skip!(need_program("xfs_io"));
    on_each([EXT4, XFS], |fs| {
        let (scene, job) = (Scene::create(fs), Job::new("seal"));
        for nth in last_calls(&scene, &job) {
            let flag = ["", "-f"][nth as usize % 2];
            assert_eq!(cut_power_during(fs, &scene, &job, nth, flag), Ok(()), "call {nth}");
        }
    });
}

#[test]
fn a_begun_seal_is_completed_only_by_ranges_once_the_holes_have_changed() {
    let fs = or_skip!(EXT4.mount());
    let diff = Model::new(MIB).data(0, PAGE).zeros(2 * PAGE, PAGE).create(fs.join("diff"));
    let fail = |call| match call {
        "fdatasync" | "ftruncate" => Fault::Fail(libc::EIO),
        _ => Fault::None,
    };
    holecopy::faults::with(fail, || seal(&diff.path, &SealOptions::new())).unwrap_err();
    let bytes = Model::new(0).bytes(0, &std::fs::read(&diff).unwrap());
    let dug = bytes.without_zeros().create(fs.join("dug"));
    let error = assert_fails(seal(&dug.path, &SealOptions::new()), ErrorKind::InvalidMap);
    assert_mentions(&error, &["cut short", "ranges"]);
    dug.assert_intact();
    seal(dug.diff().ranges(diff.ranges()), &SealOptions::new()).unwrap();
    diff.assert_sealed(&dug);
}

#[test]
fn on_a_full_disk_the_diff_stays_as_it_was() {
    let fs = or_skip!(TMPFS.size(8 * MIB).mount());
    let diff = Model::comb(8 * MIB, 2 * PAGE).create(fs.join("diff"));
    let pages = (Seal::new(diff.length(), diff.runs()).to_bytes().len() as u64).div_ceil(PAGE);
    let ballast = std::fs::File::create(fs.join("ballast")).unwrap();
    for free in 0..=pages {
        ballast.set_len(0).unwrap();
        preallocate(&ballast, 0, free_space(&fs) - free * PAGE);
        let outcome = seal(&diff.path, &SealOptions::new());
        if free < pages {
            assert_fails(outcome, ErrorKind::NoSpace);
            diff.assert_same(&diff);
        }
    }
    diff.assert_sealed(&diff);
}

#[test]
fn a_failure_leaves_the_hole_in_which_a_diff_ends() {
    on_each(LOCAL, |fs| {
        let diff = Model::new(MIB + 100).data(0, PAGE).create(fs.join("diff"));
        let fail = |call| if call == "fdatasync" { Fault::Fail(libc::EIO) } else { Fault::None };
        holecopy::faults::with(fail, || seal(&diff.path, &SealOptions::new())).unwrap_err();
        diff.assert_same(&diff);
    });
}
