//! Each system call of each job fails in turn.

use std::sync::OnceLock;

use holecopy::ErrorKind;
use holecopy::faults::Fault;
use holecopy_tests::{BTRFS, EXT4, Fs, TMPFS, XFS, or_skip, stress};

use crate::job::{Job, Operation};
use crate::scene::{Done, Scene};
use crate::served::Served;
use crate::support::{
    Resources, Tally, Verdict, alone, ensure, forbid_hanging, listing_calls, seeded,
};
use crate::verdict::End;

const FAULTS: [Fault; 6] = [
    Fault::Fail(libc::EIO),
    Fault::Fail(libc::ENOSPC),
    Fault::Fail(libc::EINTR),
    Fault::Fail(libc::ENOMEM),
    Fault::Fail(libc::EMFILE),
    Fault::Short,
];

/// What fails after the Nth call has.
#[derive(Clone, Copy, Debug)]
enum Then {
    Nothing,
    TheSameCall,
    Everything,
}

fn run_with_fault(
    scene: &Scene,
    job: &Job,
    nth: u64,
    (fault, then): (Fault, Then),
) -> (holecopy::Result<Done>, Vec<(&'static str, Fault)>) {
    let first = OnceLock::new();
    let hook = move |number: u64, call| {
        let is_hit = number >= nth
            && match then {
                Then::Nothing => number == nth,
                Then::TheSameCall => call == *first.get_or_init(|| call),
                Then::Everything => true,
            };
        // Retrying is the right answer to EINTR, so it has to let up now and then.
        let lets_up = fault == Fault::Fail(libc::EINTR) && number.wrapping_sub(nth) % 3 == 2;
        if is_hit && !lets_up { fault } else { Fault::None }
    };
    scene.reset(job);
    listing_calls(hook, scene.prepare(job))
}

/// Whether there is another way to do the job, so that this fault is no reason to fail.
fn can_be_overcome(call: &str, fault: Fault) -> bool {
    match (call, fault) {
        (_, Fault::None | Fault::Short) | ("clone3", _) => true,
        // The descriptor is gone whatever close answers, so it cannot be retried.
        (_, Fault::Fail(libc::EINTR)) => call != "close",
        (_, Fault::Fail(libc::ENOSPC)) => false,
        ("copy_file_range" | "ioctl(FICLONERANGE)" | "openat(O_DIRECT)", _) => true,
        (call, _) => matches!(call, "cachestat" | "fadvise64" | "madvise"),
    }
}

fn judge(
    scene: &Scene,
    job: &Job,
    outcome: &holecopy::Result<Done>,
    calls: &[(&str, Fault)],
) -> Verdict {
    let lost = |&&(call, fault): &&(&str, Fault)| {
        // A merge's `syncfs` is only for its claim on the room.
        let waits_for_disk = matches!(call, "fsync" | "fdatasync")
            || call == "syncfs" && job.operation() == Operation::CopyTree;
        waits_for_disk && matches!(fault, Fault::Fail(libc::EIO | libc::ENOSPC))
    };
    if let Some((call, _)) = calls.iter().find(lost) {
        ensure!(outcome.is_err() || !job.is_durable(), "it succeeded though {call} failed");
        // The seam loses no data, but a `syncfs` that fails may have.
        let says_complete = outcome.as_ref().is_err_and(|it| it.kind() == ErrorKind::NotDurable);
        ensure!(*call != "syncfs" || !says_complete, "it is called complete though syncfs failed");
    }
    if calls.iter().all(|&(call, fault)| can_be_overcome(call, fault)) {
        return scene.demand_success(job, outcome);
    }
    let stuck =
        calls.iter().any(|&(call, fault)| call == "unlinkat" && !can_be_overcome(call, fault));
    scene.judge(job, outcome, if stuck { End::ErrorWithoutCleanup } else { End::Error })
}

/// The quick form draws one of the 18 faults for each N. The long form tries `long` of them.
fn fail_every_call(scene: &Scene, jobs: impl Iterator<Item = Job>, long: usize) {
    let thens = [Then::Nothing, Then::TheSameCall, Then::Everything];
    let mut plans: Vec<_> = FAULTS.iter().flat_map(|&it| thens.map(|then| (it, then))).collect();
    let (mut tally, mut random) = (Tally::default(), seeded());
    for job in jobs {
        'calls: for nth in 0.. {
            forbid_hanging();
            random.shuffle(&mut plans);
            for &plan in &plans[..if stress() { long } else { 1 }] {
                let resources = Resources::now();
                let (outcome, calls) = run_with_fault(scene, &job, nth, plan);
                let Some((call, _)) = calls.get(nth as usize) else {
                    assert!(nth > 0, "the seam saw no call of {job}");
                    tally.record(&job, scene.demand_success(&job, &outcome));
                    break 'calls;
                };
                tally.count_outcome(&outcome);
                let verdict =
                    resources.unchanged().and_then(|()| judge(scene, &job, &outcome, &calls));
                let verdict = verdict.map_err(|how| format!("at {call}, {how}"));
                tally.record(format_args!("{job}, call {nth}, {plan:?}"), verdict);
            }
        }
        tally.record(&job, scene.judge_inputs());
    }
    tally.finish();
}

fn on(filesystem: Fs, long: usize) {
    alone(|| {
        let mount = or_skip!(filesystem.mount());
        fail_every_call(&Scene::create(&mount), Job::all(), long);
    });
}

#[test]
fn on_xfs() {
    on(XFS, 18);
}

#[test]
fn on_ext4() {
    on(EXT4, 6);
}

#[test]
fn on_btrfs() {
    on(BTRFS, 3);
}

#[test]
fn on_a_server_that_copies_and_has_no_unnamed_files() {
    alone(|| {
        let backing = or_skip!(TMPFS.mount());
        let served = or_skip!(Served::mount(&backing, "--without=tmpfile,noreplace"));
        let jobs = Job::portable().filter(|job| job.value("workers") == Some(1));
        fail_every_call(&served.show(&Scene::create(&backing)), jobs, 3);
    });
}

#[test]
fn a_panic_within_the_library_is_an_error_and_leaves_nothing() {
    let mount = or_skip!(TMPFS.mount());
    let scene = Scene::create(&mount);
    for job in ["copy_file workers=1", "copy_tree workers=3", "merge workers=3"].map(Job::new) {
        scene.reset(&job);
        let hook = |call| match call {
            "pwrite" => std::panic::resume_unwind(Box::new(())),
            _ => Fault::None,
        };
        let error = holecopy::faults::with(hook, scene.prepare(&job)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Internal, "{job}");
        scene.judge_remains(&job, End::Error).unwrap();
    }
}
