//! Copies within a mount whose server copies, and jobs on a slow mount.
//!
//! The server is slow by a known amount, so sizes and counts stand in for times: a busy machine
//! makes a clock say anything.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use holecopy::faults::Fault;
use holecopy::{CopyOptions, CopyReport, ErrorKind, Reflink};
use holecopy_tests::{
    GIB, KIB, MIB, Model, PAGE, Sample, TMPFS, allocated, assert_fails, names_in, or_skip,
};

use crate::job::{Job, Operation};
use crate::scene::Scene;
use crate::served::{Counts, Served};
use crate::support::{Tally, listing_calls, quick_or};

/// Copies the file to `copy` beside it, through a fresh server, and checks the bytes.
fn copy_served(
    source: &Sample,
    flags: &str,
    options: &CopyOptions,
) -> Option<(CopyReport, Counts)> {
    let served = Served::mount(source.path.parent().unwrap(), flags)?;
    let report = holecopy::copy_file(served.join("source"), served.join("copy"), options).unwrap();
    let counts = served.unmount();
    println!("with {flags}: {counts:?}");
    source.assert_content(source.path.with_file_name("copy"));
    Some((report, counts))
}

#[test]
fn a_comb_crosses_a_server_that_keeps_holes_in_few_requests() {
    let backing = or_skip!(TMPFS.size(2 * GIB).mount());
    let tooth = quick_or(PAGE, 32 * KIB);
    let teeth = (0..16_384).map(|number| (number * 2 * tooth, tooth));
    let source = Model::with_runs(16_384 * 2 * tooth, teeth).create(backing.join("source"));
    let (report, counts) = or_skip!(copy_served(&source, "--latency-ms=1", &CopyOptions::new()));

    source.assert_map(backing.join("copy"));
    assert!(counts.of("lseek") + counts.of("copy_file_range") <= 200);
    assert!(counts.of("bytes_read") < source.data_bytes() / 8);
    assert!(report.bytes_offloaded >= source.data_bytes(), "{report:?}");
}

#[test]
fn a_server_that_fills_holes_costs_at_most_one_call_of_space() {
    for copy in ["fill-holes", "unsupported"] {
        let backing = or_skip!(TMPFS.mount());
        let source = Model::comb(128 * MIB, 256 * KIB).create(backing.join("source"));
        let flags = format!("--copy={copy}");
        or_skip!(copy_served(&source, &flags, &CopyOptions::new()));
        let extra = allocated(backing.join("copy")).saturating_sub(source.data_bytes());
        assert!(extra <= 8 * MIB, "{extra} bytes of holes were filled");
    }
}

#[test]
fn reading_spares_a_slow_server_seeks_and_keeps_written_zeros_apart_from_holes() {
    const RUNS: u64 = 400;
    let backing = or_skip!(TMPFS.mount());
    let mut model = Model::new(RUNS * 8 * PAGE + 100).data(RUNS * 8 * PAGE, 100);
    for run in 0..RUNS {
        let (at, zeros) = (run * 8 * PAGE, run % 40);
        model = match zeros {
            // Written zeros begin a run, divide it, end it, or are all of it.
            0..3 => model.data(at, 3 * PAGE).zeros(at + zeros * PAGE, PAGE),
            3 => model.zeros(at, 3 * PAGE),
            _ => model.data(at, 3 * PAGE),
        };
    }
    let source = model.create(backing.join("source"));
    let (flags, options) = ("--copy=fill-holes --latency-ms=2", CopyOptions::new().overwrite(true));
    let seeks = |options: &CopyOptions| {
        let (_, counts) = copy_served(&source, flags, options)?;
        source.assert_map(backing.join("copy"));
        Some(counts.of("lseek"))
    };
    // A rate limit allows no extra reads.
    assert!(or_skip!(seeks(&options.clone().rate_limit(GIB))) >= 2 * RUNS);
    assert!(or_skip!(seeks(&options)) < 2 * RUNS - RUNS / 8);
}

#[test]
fn runs_that_were_found_ahead_of_a_failed_call_are_copied_and_counted_once() {
    let backing = or_skip!(TMPFS.mount());
    let source = Model::comb(8 * MIB, 32 * KIB).create(backing.join("source"));
    let served = or_skip!(Served::mount(&backing, "--copy=fill-holes"));
    for (workers, failing) in [(1, 10), (2, 3), (2, 10), (2, u64::MAX)] {
        let calls = AtomicU64::new(0);
        let hook = move |_, call| match call {
            "copy_file_range" if calls.fetch_add(1, Ordering::SeqCst) + 1 == failing => {
                Fault::Fail(libc::EIO)
            }
            _ => Fault::None,
        };
        let options = CopyOptions::new().workers(workers).overwrite(true);
        let copy = || holecopy::copy_file(served.join("source"), served.join("copy"), &options);
        let report = listing_calls(hook, copy).0.unwrap();
        source.assert_content(backing.join("copy"));
        assert_eq!(report.hole_bytes, source.length() - source.data_bytes());
        assert_eq!(report.workers, workers as u64);
        assert_eq!(report.bytes_written > 0, failing < u64::MAX);
    }
}

#[test]
fn no_call_ends_inside_a_long_hole() {
    let backing = or_skip!(TMPFS.mount());
    let clusters = (0..6).map(|cluster| cluster * 100 * MIB);
    let runs = clusters.flat_map(|at| (0..96).map(move |run| (at + run * 64 * KIB, 32 * KIB)));
    let source = Model::with_runs(640 * MIB, runs).create(backing.join("source"));
    let (_, counts) = or_skip!(copy_served(&source, "--latency-ms=1", &CopyOptions::new()));
    source.assert_map(backing.join("copy"));
    assert!(counts.of("copy_file_range") > 0);
    assert_eq!(counts.of("copies_ended_in_long_hole"), 0);
}

#[test]
fn no_call_keeps_a_slow_server_busy_for_a_fifth_of_a_second() {
    // Small holes cost the server nothing, so they must not talk the job into huge calls.
    let cheap_start = Model::comb(32 * MIB, 256 * KIB).data(32 * MIB, 24 * MIB);
    for model in [Model::dense(24 * MIB), cheap_start] {
        let backing = or_skip!(TMPFS.mount());
        let source = model.create(backing.join("source"));
        let (_, counts) =
            or_skip!(copy_served(&source, "--mib-per-second=40", &CopyOptions::new()));
        assert!((1..=40 * MIB / 5).contains(&counts.of("largest_copy_bytes")));
    }
}

#[test]
fn reflink_never_asks_for_no_server_side_copy() {
    let backing = or_skip!(TMPFS.mount());
    let source = Model::comb(4 * MIB, MIB).create(backing.join("source"));
    let options = CopyOptions::new().reflink(Reflink::Never);
    let (report, counts) = or_skip!(copy_served(&source, "", &options));
    assert_eq!((report.bytes_offloaded, counts.of("copy_file_range")), (0, 0));
}

#[test]
fn after_a_cancel_on_a_slow_mount_each_worker_makes_one_more_slow_call_at_most() {
    let backing = or_skip!(TMPFS.mount());
    Model::comb(64 * MIB, 16 * KIB).create(backing.join("source"));
    let is_slow = |call: &str| matches!(call, "lseek" | "pread" | "pwrite" | "copy_file_range");
    for (flags, words) in [
        ("--copy=keep-holes", "workers=1"),
        ("--copy=fill-holes", "workers=4"),
        ("--copy=keep-holes", "workers=4 reflink=never"),
        ("--seek=unsupported", "workers=4 reflink=never cache=bypass"),
    ] {
        let flags = format!("{flags} --latency-ms=2 --mib-per-second=100");
        let served = or_skip!(Served::mount(&backing, &flags));
        for last in [1, 8, quick_or(20, 30)] {
            let job = Job::new("copy_file").with(words);
            let (token, slow_calls) = (job.cancel.clone(), AtomicU64::new(0));
            let hook = move |_, call| {
                if is_slow(call) && slow_calls.fetch_add(1, Ordering::SeqCst) + 1 >= last {
                    token.cancel();
                }
                Fault::None
            };
            let (source, copy) = (served.join("source"), served.join("copy"));
            let (outcome, calls) =
                listing_calls(hook, || holecopy::copy_file(source, copy, &job.copy_options()));
            assert_fails(outcome, ErrorKind::Cancelled);
            assert_eq!(names_in(&backing), ["source"]);
            let late = calls.iter().filter(|(call, _)| is_slow(call)).count() as u64 - last;
            let workers: u64 = job.value("workers").unwrap();
            assert!(late <= 2 * workers, "{job} with {flags}: {late} calls after call {last}");
        }
    }
}

#[test]
fn a_rate_limit_holds_on_a_slow_mount() {
    const RATE: u64 = 16 * MIB;
    let backing = or_skip!(TMPFS.mount());
    let source = Model::dense(8 * MIB).create(backing.join("source"));
    for reflink in [Reflink::Auto, Reflink::Never] {
        let options = CopyOptions::new().reflink(reflink).rate_limit(RATE).overwrite(true);
        let (report, counts) = or_skip!(copy_served(&source, "--latency-ms=1", &options));
        // A quarter of a second's worth may go at once.
        let allowed = (report.elapsed.as_secs_f64() + 0.25) * RATE as f64;
        assert!(source.length() as f64 <= allowed, "{report:?}");
        assert!(counts.of("largest_copy_bytes") <= RATE / 4);
    }
}

#[test]
fn a_job_that_waits_out_its_rate_limit_can_be_cancelled() {
    let backing = or_skip!(TMPFS.mount());
    let served = or_skip!(Served::mount(&backing, "--latency-ms=1"));
    let (scene, mut tally) = (served.show(&Scene::create(&backing)), Tally::default());
    // `usage` and `seal` move no data, so they never wait.
    let reading = Job::portable()
        .filter(|job| !matches!(job.operation(), Operation::Usage | Operation::Seal));
    for job in reading.step_by(quick_or(3, 1)) {
        // At this rate the smallest job would take five minutes.
        let job = job.with("rate_limit=64");
        scene.reset(&job);
        let (started, token) = (Instant::now(), job.cancel.clone());
        std::thread::spawn(move || {
            std::thread::sleep(std::time::Duration::from_millis(150));
            token.cancel();
        });
        let outcome = scene.run(&job);
        assert!(started.elapsed().as_secs() < 30, "{job} slept through the cancel");
        assert_fails(outcome, ErrorKind::Cancelled);
        let unhurried = Job::new(&job.to_string().replace(" rate_limit=64", ""));
        tally.record(&job, scene.judge_remains(&unhurried, crate::verdict::End::Error));
    }
    tally.finish();
}
