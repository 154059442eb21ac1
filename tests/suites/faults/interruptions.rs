//! Jobs that are cancelled, killed, run out of room, or lose power.

use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::thread;
use std::time::Duration;

use holecopy::ErrorKind;
use holecopy::faults::Fault;
use holecopy_tests::{
    BTRFS, EXT4, Fs, Mount, PAGE, TMPFS, XFS, free_space, names_in, need_program, on_each, or_skip,
    rerun, rerun_message, run, sync_filesystem,
};
use rustix::fs::FallocateFlags;
use rustix::process::{Signal, getpid, kill_process};

use crate::job::{Job, Operation};
use crate::scene::Scene;
use crate::support::{Tally, Verdict, at_call, ensure, listing_calls, quick_or, seeded};
use crate::verdict::{End, after, holds};

fn writing_jobs() -> impl Iterator<Item = Job> {
    Job::all().filter(|job| job.operation() != Operation::WriteMap)
}

/// Up to `count` of the job's calls, by number. Half are among the last ten, where it publishes.
fn some_calls(scene: &Scene, job: &Job, count: usize, random: &mut fastrand::Rng) -> Vec<u64> {
    scene.reset(job);
    let total = listing_calls(|_, _| Fault::None, scene.prepare(job)).1.len() as u64;
    let last = total.saturating_sub(10);
    let mut calls = random.choose_multiple(last..total, count / 2);
    calls.extend(random.choose_multiple(0..last, count - calls.len()));
    calls
}

#[test]
fn a_cancel_at_any_call_leaves_what_an_error_does() {
    let (mut tally, mut random) = (Tally::default(), seeded());
    on_each(quick_or(vec![XFS], vec![XFS, EXT4, BTRFS]), |mount| {
        let scene = Scene::create(mount);
        for job in writing_jobs() {
            for nth in some_calls(&scene, &job, quick_or(12, 1000), &mut random) {
                let job = Job::new(&job.to_string());
                let token = job.cancel.clone();
                scene.reset(&job);
                let (outcome, _) = at_call(nth, move || token.cancel(), scene.prepare(&job));
                tally.count_outcome(&outcome);
                let verdict = match &outcome {
                    Err(error) if error.kind() != ErrorKind::Cancelled => Err(error.to_string()),
                    _ => scene.judge(&job, &outcome, End::Error),
                };
                tally.record(format_args!("{job}, cancelled at call {nth}"), verdict);
            }
        }
        tally.record("the inputs", scene.judge_inputs());
    });
    if tally.counted("cases") > 0 {
        assert!(tally.counted("cancelled") > 0);
        tally.finish();
    }
}

/// In the child: runs the job, and dies at the given call or some microseconds after it begins.
pub fn run_until_killed(message: &str) {
    let [root, job, nth, delay] = message.lines().collect::<Vec<_>>()[..] else { panic!() };
    let delay = Duration::from_micros(delay.parse().unwrap());
    let die = move || {
        thread::sleep(delay);
        kill_process(getpid(), Signal::KILL).unwrap();
    };
    let act = move || if delay.is_zero() { die() } else { drop(thread::spawn(die)) };
    let (scene, job) = (Scene::at(Path::new(root)), Job::new(job));
    at_call(nth.parse().unwrap(), act, scene.prepare(&job)).0.unwrap();
    die();
}

fn judge_kill(scene: &Scene, job: &Job) -> Verdict {
    let hidden = names_in(&scene.outputs).iter().any(|name| name != "result");
    ensure!(!hidden || job.overwrites(), "a new file left a hidden name, though O_TMPFILE works");
    scene.judge_remains(job, End::Death)
}

fn kill_on(filesystem: Fs) {
    if let Some(message) = rerun_message() {
        return run_until_killed(&message);
    }
    let mount = or_skip!(filesystem.mount());
    let (scene, mut tally, mut random) = (Scene::create(&mount), Tally::default(), seeded());
    for job in writing_jobs() {
        for nth in some_calls(&scene, &job, quick_or(2, 30), &mut random) {
            let delay = if random.bool() { 0 } else { random.u64(1..500) };
            scene.reset(&job);
            let message = format!("{}\n{job}\n{nth}\n{delay}", mount.display());
            let child = rerun("", &message).output().unwrap();
            assert_eq!(child.status.signal(), Some(libc::SIGKILL), "{job}: {child:?}");
            let case = format!("{job}, killed {delay} µs after call {nth}");
            tally.record(case, judge_kill(&scene, &job));
        }
    }
    tally.record("the inputs", scene.judge_inputs());
    tally.finish();
}

#[test]
fn a_kill_on_xfs_leaves_no_partial_result() {
    kill_on(XFS);
}

#[test]
fn a_kill_on_ext4_leaves_no_partial_result() {
    kill_on(EXT4);
}

fn reset_durably(scene: &Scene, job: &Job) {
    scene.reset(job);
    sync_filesystem(&scene.outputs);
}

/// Stops the filesystem at the Nth call, or after the job. With `-f` the log is written first, so
/// that names and sizes reach the disk ahead of their data.
pub fn cut_power_during(mount: &Mount, scene: &Scene, job: &Job, nth: u64, flag: &str) -> Verdict {
    reset_durably(scene, job);
    let (root, command) = (mount.to_path_buf(), format!("shutdown {flag}"));
    let cut = move || drop(run("xfs_io -x -c", &[&command, &root]));
    let (outcome, reached) = at_call(nth, cut.clone(), scene.prepare(job));
    if reached.is_none() {
        cut();
    }
    mount.remount();
    match (&outcome, reached) {
        (Err(_), Some(_)) => scene.judge_remains(job, End::Death),
        (Ok(_), Some(_)) => scene.judge(job, &outcome, End::Death),
        (_, None) => scene.demand_success(job, &outcome),
    }
}

fn cut_power_on(filesystem: Fs) {
    or_skip!(need_program("xfs_io"));
    let mount = or_skip!(filesystem.mount());
    let (scene, mut tally, mut random) = (Scene::create(&mount), Tally::default(), seeded());

    let careless = Job::new("copy_file reflink=never sync=none");
    // The control. Another test's sync may save the file, so it gets several tries.
    let loses_it = |_| {
        reset_durably(&scene, &careless);
        scene.run(&careless).unwrap();
        mount.cut_power();
        holds(&scene.result(), after(&careless)).is_err()
    };
    assert!((0..10).any(loses_it), "the cut loses nothing");

    for job in writing_jobs().filter(Job::is_durable) {
        let during = some_calls(&scene, &job, quick_or(2, 16), &mut random);
        for nth in during.into_iter().chain([u64::MAX]) {
            let flag = if nth != u64::MAX && random.bool() { "-f" } else { "" };
            let verdict = cut_power_during(&mount, &scene, &job, nth, flag);
            tally.record(format_args!("{job}, shutdown {flag} at call {nth}"), verdict);
        }
    }
    tally.record("the inputs", scene.judge_inputs());
    tally.finish();
}

#[test]
fn a_power_cut_on_xfs_spares_what_was_durable() {
    cut_power_on(XFS);
}

#[test]
fn a_power_cut_on_ext4_spares_what_was_durable() {
    cut_power_on(EXT4);
}

#[test]
fn a_disk_that_fills_at_any_point_leaves_what_an_error_does() {
    let mount = or_skip!(TMPFS.size(12 << 20).mount());
    let (scene, mut tally, mut random) = (Scene::create(&mount), Tally::default(), seeded());
    for job in writing_jobs() {
        for pages in random.choose_multiple(0..80, quick_or(4, 80)) {
            scene.reset(&job);
            let ballast = File::create(mount.join("ballast")).unwrap();
            let weight = free_space(&mount) - pages * PAGE;
            rustix::fs::fallocate(&ballast, FallocateFlags::empty(), 0, weight).unwrap();
            let outcome = scene.run(&job);
            // Removing it would not do: a child of another test may have it open.
            ballast.set_len(0).unwrap();
            tally.count_outcome(&outcome);
            let verdict = match &outcome {
                Err(error) if error.kind() != ErrorKind::NoSpace => Err(error.to_string()),
                _ => scene.judge(&job, &outcome, End::Error),
            };
            tally.record(format_args!("{job}, with {pages} pages free"), verdict);
        }
    }
    assert!(tally.counted("no_space") > 0);
    tally.finish();
}
