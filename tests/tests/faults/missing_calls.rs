//! Older kernels, seccomp filters, and no `/proc`.

use std::thread;

use holecopy::faults::Fault;
use holecopy_tests::{BTRFS, EXT4, OVERLAY, TMPFS, XFS, as_user, on_each, or_skip, private_mounts};
use rustix::mount::{UnmountFlags, unmount};
use seccompiler::BpfProgram;
use serde_json::{Value, json};

use crate::job::{Job, Operation};
use crate::scene::{Done, Scene};
use crate::served::Served;
use crate::support::{Tally, alone, listing_calls, numbering_calls, quick_or};
use crate::verdict::End;

const MANUAL: &str = include_str!("../../../docs/guarantees.md");

/// The calls that the manual names in the first column of the table under `heading`.
fn calls_under(heading: &str) -> Vec<&'static str> {
    let section = MANUAL.split_once(heading).expect(heading).1.split("\n#").next().unwrap();
    let cells = section.lines().filter_map(|line| line.strip_prefix('|')?.split('|').next());
    let calls: Vec<_> = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    assert!(!calls.is_empty(), "the manual lists no calls under {heading}");
    calls
}

fn optional_calls() -> Vec<&'static str> {
    calls_under("### Calls that may be missing")
}

fn filter(calls: &[&str], listed: Value, others: Value) -> BpfProgram {
    let rules: Vec<_> = calls.iter().map(|call| json!({"syscall": call})).collect();
    let text = json!({"job": {"match_action": listed, "mismatch_action": others, "filter": rules}});
    let architecture = std::env::consts::ARCH.try_into().unwrap();
    let programs = seccompiler::compile_from_json(text.to_string().as_bytes(), architecture);
    programs.unwrap().remove("job").unwrap()
}

/// A filter binds the thread that installs it and those that it starts, so the checks stay free.
fn run_under(filter: &BpfProgram, scene: &Scene, job: &Job) -> holecopy::Result<Done> {
    scene.reset(job);
    let mut call = scene.prepare(job);
    thread::scope(|scope| {
        let filtered = scope.spawn(|| {
            seccompiler::apply_filter(filter).unwrap();
            call()
        });
        filtered.join().unwrap()
    })
}

#[test]
fn every_job_runs_under_a_filter_that_kills_for_any_call_that_the_manual_does_not_list() {
    alone(|| {
        let calls = [calls_under("### Calls that are needed"), optional_calls()].concat();
        let (filter, mut tally) =
            (filter(&calls, json!("allow"), json!("kill_process")), Tally::default());
        let mut run = |scene: &Scene, job: Job| {
            tally.record(&job, scene.demand_success(&job, &run_under(&filter, scene, &job)));
        };
        on_each([XFS, EXT4, BTRFS, TMPFS, OVERLAY], |mount| {
            let scene = Scene::create(mount);
            Job::all().for_each(|job| run(&scene, job));
            run(&scene, Job::new("copy_file reflink=never rate_limit=2000000"));
        });
        let backing = or_skip!(TMPFS.mount());
        let served = or_skip!(Served::mount(&backing, "--without=tmpfile,noreplace,link"));
        let scene = served.show(&Scene::create(&backing));
        Job::portable().for_each(|job| run(&scene, job));
        tally.finish();
    });
}

/// Without `ioctl` there is no FIEMAP, and so no exact map on a disk.
fn judge_without(
    missing: &[&str],
    scene: &Scene,
    job: &Job,
    outcome: &holecopy::Result<Done>,
) -> crate::support::Verdict {
    let maps = job.needs_exact_map()
        || matches!(job.operation(), Operation::Merge | Operation::MergeInPlace);
    match outcome {
        Err(_) if maps && missing.iter().any(|call| ["ioctl", "ioctl(FIEMAP)"].contains(call)) => {
            scene.judge(job, outcome, End::Error)
        }
        _ => scene.demand_success(job, outcome),
    }
    .map_err(|how| format!("without {missing:?}, {how}"))
}

/// Each of the calls alone, and then all together.
fn each_and_all(calls: Vec<&'static str>) -> Vec<Vec<&'static str>> {
    let all_but_maps =
        calls.iter().copied().filter(|call| !["ioctl", "ioctl(FIEMAP)"].contains(call));
    calls.iter().map(|&call| vec![call]).chain([all_but_maps.collect()]).collect()
}

#[test]
fn every_job_runs_under_a_filter_that_refuses_the_calls_that_may_be_missing() {
    alone(|| {
        let mut tally = Tally::default();
        for filesystem in quick_or(vec![XFS], vec![XFS, EXT4, BTRFS, TMPFS]) {
            let mount = or_skip!(filesystem.mount());
            let scene = Scene::create(&mount);
            for missing in each_and_all(optional_calls()) {
                for errno in [libc::ENOSYS, libc::EPERM] {
                    let filter = filter(&missing, json!({"errno": errno}), json!("allow"));
                    for job in Job::all() {
                        let verdict = judge_without(
                            &missing,
                            &scene,
                            &job,
                            &run_under(&filter, &scene, &job),
                        );
                        tally.record(format_args!("{job} on {filesystem}, errno {errno}"), verdict);
                    }
                }
            }
        }
        tally.finish();
    });
}

/// A filter cannot take away one flag or one `ioctl`, as an older kernel does. The seam can.
#[test]
fn every_job_runs_without_each_newer_call_and_flag() {
    let mount = or_skip!(XFS.mount());
    let served = or_skip!(Served::mount(&mount, ""));
    let (local, mut tally) = (Scene::create(&mount), Tally::default());
    let optional = optional_calls();
    for (scene, jobs) in [
        (local.clone(), Job::all().collect::<Vec<_>>()),
        (served.show(&local), Job::portable().step_by(quick_or(3, 1)).collect()),
    ] {
        for job in jobs {
            scene.reset(&job);
            let (_, made) = listing_calls(|_, _| Fault::None, scene.prepare(&job));
            let mut newer: Vec<_> = made.into_iter().map(|(call, _)| call).collect();
            newer.retain(|call| call.contains('(') || optional.contains(call));
            newer.sort_unstable();
            newer.dedup();
            for missing in each_and_all(newer) {
                for errno in [libc::ENOSYS, libc::EPERM] {
                    let refused = missing.clone();
                    let hook = move |_, call| {
                        if refused.contains(&call) { Fault::Fail(errno) } else { Fault::None }
                    };
                    scene.reset(&job);
                    let outcome = numbering_calls(hook, scene.prepare(&job));
                    let verdict = judge_without(&missing, &scene, &job, &outcome);
                    tally.record(format_args!("{job}, errno {errno}"), verdict);
                }
            }
        }
    }
    tally.finish();
}

#[test]
fn every_job_runs_without_proc() {
    let mounts = [or_skip!(XFS.mount()), or_skip!(EXT4.mount()), or_skip!(TMPFS.mount())];
    // This is the thread's own view of the mounts.
    or_skip!(private_mounts());
    while unmount("/proc", UnmountFlags::DETACH).is_ok() {}
    assert!(!std::path::Path::new("/proc/self").exists());

    let mut tally = Tally::default();
    for mount in &mounts {
        let mut run_all = |who: &str| {
            let scene = Scene::create(&mount.join(who));
            for job in Job::all() {
                scene.reset(&job);
                tally.record(
                    format_args!("{job} as {who}"),
                    scene.demand_success(&job, &scene.run(&job)),
                );
            }
        };
        run_all("root");
        as_user(|| run_all("user"));
    }
    tally.finish();
}
