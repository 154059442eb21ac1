//! Older kernels, seccomp filters, and no `/proc`.

use std::os::fd::AsFd;
use std::path::Path;
use std::{fs, thread};

use holecopy::faults::Fault;
use holecopy::{Cache, CopyOptions, Member, PackOptions, Reflink, UnpackOptions};
use holecopy::{copy_file, pack, unpack};
use holecopy_tests::*;
use rustix::mount::{UnmountFlags, unmount};
use seccompiler::BpfProgram;
use serde_json::{Value, json};

use crate::job::{Job, Operation};
use crate::scene::{Done, Scene};
use crate::served::Served;
use crate::support::{Tally, Verdict, alone, ensure, listing_calls, numbering_calls, quick_or};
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

fn run_under(filter: &BpfProgram, scene: &Scene, job: &Job) -> holecopy::Result<Done> {
    scene.reset(job);
    under(filter, scene.prepare(job))
}

/// A filter binds the thread that installs it and those that it starts, so the checks stay free.
fn under<T: Send>(filter: &BpfProgram, job: impl FnOnce() -> T + Send) -> T {
    let filtered = || {
        seccompiler::apply_filter(filter).unwrap();
        job()
    };
    thread::scope(|scope| scope.spawn(filtered).join().unwrap())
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

#[test]
fn an_archive_goes_through_a_pipe_with_only_the_further_calls_that_the_manual_lists() {
    alone(|| {
        let needed =
            ["### Calls that are needed", "### Calls for pipes and sockets"].map(calls_under);
        let filter = filter(
            &[needed.concat(), optional_calls()].concat(),
            json!("allow"),
            json!("kill_process"),
        );
        let fs = or_skip!(TMPFS.mount());
        let members = [Member::image(Model::dense(8 * MIB).create(fs.join("disk")).path)];
        let (from, to) = std::io::pipe().unwrap();
        let (pack_options, verify) = (PackOptions::new(), UnpackOptions::new().verify(true));
        thread::scope(|scope| {
            scope.spawn(|| {
                under(&filter, || pack(&members, { to }.as_fd(), &pack_options)).unwrap()
            });
            under(&filter, || unpack(from.as_fd(), "", &verify)).unwrap();
        });
        let (_, closed) = std::io::pipe().unwrap();
        under(&filter, || pack(&members, closed.as_fd(), &pack_options)).unwrap_err();
    });
}

/// The space that the files of a result take. Extents are counted where there are any: XFS's count
/// of a clone's blocks includes a reserve for later writes, whose size differs from run to run.
fn space(path: &Path) -> u64 {
    match fs::symlink_metadata(path) {
        Ok(it) if it.is_file() => match &disk_extents(path)[..] {
            [] => allocated(path),
            extents => extents.iter().map(|it| it.length).sum(),
        },
        Ok(it) if it.is_dir() => {
            fs::read_dir(path).unwrap().map(|it| space(&it.unwrap().path())).sum()
        }
        _ => 0,
    }
}

/// The space that a job's result takes when no call is missing.
fn usual_space(scene: &Scene, job: &Job) -> u64 {
    scene.reset(job);
    scene.run(job).unwrap();
    space(&scene.result())
}

/// A missing call may cost time, but neither bytes nor space. There are two exceptions. Without
/// `ioctl` there is no FIEMAP, and so no exact map on a disk. Without `fallocate`, old data under a
/// range's holes is overwritten with zeros.
fn judge_without(
    missing: &[&str],
    scene: &Scene,
    (job, usual_space): &(Job, u64),
    outcome: &holecopy::Result<Done>,
) -> Verdict {
    let maps = job.needs_exact_map()
        || matches!(job.operation(), Operation::Merge | Operation::MergeInPlace);
    let cannot_punch = job.operation() == Operation::CopyRanges && missing.contains(&"fallocate");
    let judge_space = || {
        let found = space(&scene.result());
        // The last extent may end with the file or with its block.
        ensure!(
            found <= usual_space + PAGE || cannot_punch,
            "it takes more space: {found}, not {usual_space}"
        );
        Ok(())
    };
    match outcome {
        Err(_) if job.operation() == Operation::DigHoles && missing.contains(&"fallocate") => {
            scene.judge(job, outcome, End::Error)
        }
        Err(_) if maps && missing.iter().any(|call| ["ioctl", "ioctl(FIEMAP)"].contains(call)) => {
            scene.judge(job, outcome, End::Error)
        }
        _ => scene.demand_success(job, outcome).and_then(|()| judge_space()),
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
            let cases: Vec<_> =
                Job::all().map(|job| (job.clone(), usual_space(&scene, &job))).collect();
            for missing in each_and_all(optional_calls()) {
                for errno in [libc::ENOSYS, libc::EPERM] {
                    let filter = filter(&missing, json!({"errno": errno}), json!("allow"));
                    for case @ (job, _) in &cases {
                        let outcome = run_under(&filter, &scene, job);
                        let verdict = judge_without(&missing, &scene, case, &outcome);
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
            let case = (job.clone(), space(&scene.result()));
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
                    let verdict = judge_without(&missing, &scene, &case, &outcome);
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
    assert!(!Path::new("/proc/self").exists());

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

#[test]
fn zeros_after_data_become_holes_without_fallocate() {
    let fs = or_skip!(EXT4.mount());
    let source = Model::dense(5 * MIB).zeros(5 * MIB, 11 * MIB).create(fs.join("source"));
    let filter = filter(&["fallocate"], json!({"errno": libc::EPERM}), json!("allow"));
    under(&filter, || copy_file(&source, fs.join("copy"), &CopyOptions::new())).unwrap();
    source.without_zeros().assert_same(fs.join("copy"));
}

/// So does systemd's `@system-service`, where it is older than the call.
#[test]
fn a_filter_that_kills_for_cachestat_costs_no_other_program_its_pages() {
    alone(|| {
        let filter = filter(&["cachestat"], json!("kill_process"), json!("allow"));
        on_each([EXT4, BTRFS, OVERLAY], |fs| {
            for (length, cache) in [256 * KIB, 8 * MIB]
                .into_iter()
                .flat_map(|it| [(it, Cache::Auto), (it, Cache::Bypass)])
            {
                let source = Model::dense(length).create(fs.join("source"));
                evict(&source);
                fs::read(&source).unwrap();
                let options =
                    CopyOptions::new().reflink(Reflink::Never).cache(cache).overwrite(true);
                under(&filter, || copy_file(&source, fs.join("copy"), &options)).unwrap();
                assert_eq!(cached(&source), length);
                source.assert_content(fs.join("copy"));
            }
        });
    });
}
