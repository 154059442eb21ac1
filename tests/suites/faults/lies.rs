//! Filesystems that answer wrongly, partly, or not at all.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use holecopy::{CopyOptions, Diff, ErrorKind, Fallback, Holes, MergeOptions};
use holecopy_tests::{KIB, MIB, Model, Mount, TMPFS, assert_fails, names_in, or_skip, seek_runs};

use crate::job::{Job, Operation};
use crate::scene::{CONTENTS, Scene};
use crate::served::Served;
use crate::support::{Tally, at_call, numbering_calls, quick_or, seeded};
use crate::verdict::End;

const BROKEN_MAPS: [&str; 10] = [
    "--seek=size",
    "--seek=echo",
    "--seek=backwards",
    "--seek=past-end",
    "--seek=swapped",
    "--seek=all-holes",
    "--seek=all-holes --no-blocks",
    "--seek=fail",
    "--seek=fail --errno=22",
    "--seek=fail --errno=95",
];

/// Every job succeeds on a mount with each set of flags: within it, out of it, and into it. The
/// quick form draws one of the last two.
fn all_succeed_despite(flag_sets: impl IntoIterator<Item = impl AsRef<str>>) {
    let backing = or_skip!(TMPFS.mount());
    let (scene, mut tally, mut random) = (Scene::create(&backing), Tally::default(), seeded());
    for flags in flag_sets {
        let flags = flags.as_ref();
        let served = or_skip!(Served::mount(&backing, flags));
        let mut ways = [
            ("within", served.show(&scene)),
            ("out of", scene.clone().reading_through(served.root())),
            ("into", scene.clone().writing_through(served.root())),
        ];
        // Nothing else can make a hole.
        let can_work =
            |job: &Job| job.operation() != Operation::DigHoles || !flags.contains("fallocate");
        for job in Job::portable().filter(can_work) {
            random.shuffle(&mut ways[1..]);
            for (way, scene) in &ways[..quick_or(2, 3)] {
                scene.reset(&job);
                let outcome =
                    numbering_calls(|_, _| holecopy::faults::Fault::None, scene.prepare(&job));
                let verdict = scene.demand_success(&job, &outcome);
                let verdict = verdict.map_err(|how| format!("with {flags}, {how}"));
                tally.record(format_args!("{job}, {way} the mount"), verdict);
            }
        }
    }
    tally.finish();
}

#[test]
fn a_broken_map_is_dropped() {
    all_succeed_despite(BROKEN_MAPS);
}

#[test]
fn a_file_with_no_map_or_no_blocks_is_read() {
    all_succeed_despite(["--seek=all-data", "--seek=unsupported --no-blocks", "--no-blocks"]);
}

#[test]
fn a_server_side_copy_that_fails_or_stalls_gives_way_to_reads() {
    use libc::{EINVAL, EIO, EOVERFLOW, EPERM, ETXTBSY, EXDEV};
    let failures = quick_or(&[EIO, EPERM][..], &[EIO, EPERM, EXDEV, EINVAL, EOVERFLOW, ETXTBSY]);
    let failures = failures.iter().map(|errno| format!("--copy=fail --errno={errno}"));
    let others = ["zero", "scribble", "unsupported", "fill-holes"].map(|it| format!("--copy={it}"));
    all_succeed_despite(failures.chain(others));
}

#[test]
fn short_counts_and_interruptions_are_completed() {
    all_succeed_despite(["--short=70001", "--interrupt-every=3"]);
}

#[test]
fn missing_features_are_done_without() {
    all_succeed_despite([
        "--without=tmpfile",
        "--without=link",
        "--without=tmpfile,noreplace",
        "--without=tmpfile,noreplace,link",
        "--without=fallocate,direct-open",
        "--without=direct-transfer",
    ]);
}

/// Copies `source` within a fresh mount, and checks the bytes.
fn copy_within(backing: &Mount, source: &Model, flags: &str) -> Option<holecopy::CopyReport> {
    println!("with {flags}");
    source.create(backing.join("source"));
    let served = Served::mount(backing, flags)?;
    let options = CopyOptions::new().overwrite(true);
    let report = holecopy::copy_file(served.join("source"), served.join("copy"), &options).unwrap();
    source.assert_content(backing.join("copy"));
    Some(report)
}

#[test]
fn a_map_that_breaks_part_way_is_dropped() {
    let backing = or_skip!(TMPFS.mount());
    let source = Model::with_runs(24 * MIB, (1..6).map(|run| (run * 4 * MIB, 64 * KIB)));
    for lie in ["fail", "echo", "backwards", "past-end"] {
        for honest in quick_or(vec![1, 4, 7], (1..16).collect()) {
            or_skip!(copy_within(
                &backing,
                &source,
                &format!("--seek={lie} --honest-seeks={honest}")
            ));
        }
    }
}

#[test]
fn a_server_side_copy_that_breaks_part_way_is_finished_by_reads() {
    let backing = or_skip!(TMPFS.mount());
    let source = Model::with_runs(64 * MIB, (0..4).map(|run| (run * 16 * MIB, MIB)));
    for lie in ["zero", "fail", "scribble"] {
        let flags = format!("--copy={lie} --honest-copies=2 --short=300000");
        let report = or_skip!(copy_within(&backing, &source, &flags));
        assert_eq!(report.fallback, Fallback::OffloadFailed);
        // The file is begun again, so nothing in it has come from the server.
        assert_eq!((report.bytes_offloaded, report.bytes_written), (0, 4 * MIB), "{report:?}");
    }
}

#[test]
fn holes_that_the_mount_hides_are_found_by_reading() {
    let backing = or_skip!(TMPFS.mount());
    let source = CONTENTS.source.without_zeros();
    for (flags, fallback) in [
        ("--seek=unsupported --copy=fill-holes", Fallback::NoMap),
        ("--seek=all-data --copy=unsupported", Fallback::NoMap),
        ("--seek=all-holes --copy=fill-holes", Fallback::MapDoubted),
    ] {
        assert_eq!(or_skip!(copy_within(&backing, &source, flags)).fallback, fallback);
        source.assert_map(backing.join("copy"));
    }
}

#[test]
fn ignoring_the_map_defeats_one_well_formed_false_hole() {
    let backing = or_skip!(TMPFS.mount());
    let source = Model::comb(16 * MIB, MIB).create(backing.join("source"));
    let served = or_skip!(Served::mount(&backing, "--seek=hide-middle"));
    assert_eq!(seek_runs(served.join("source")).len(), source.runs().len() - 1);

    let options = CopyOptions::new().holes(Holes::Ignore);
    holecopy::copy_file(served.join("source"), backing.join("copy"), &options).unwrap();
    source.assert_same(backing.join("copy"));
}

#[test]
fn a_trusted_file_with_no_blocks_is_not_read() {
    let backing = or_skip!(TMPFS.mount());
    let source = Model::new(64 * MIB).create(backing.join("source"));
    let served = or_skip!(Served::mount(&backing, "--seek=unsupported"));
    let options = CopyOptions::new().holes(Holes::Trust);
    holecopy::copy_file(served.join("source"), backing.join("copy"), &options).unwrap();
    source.assert_same(backing.join("copy"));
    assert!(served.unmount().of("bytes_read") <= 256 * KIB);
}

#[test]
fn a_merge_refuses_a_map_from_a_server_and_a_malformed_one_even_if_trusted() {
    let backing = or_skip!(TMPFS.mount());
    let base = CONTENTS.source.create(backing.join("base"));
    let diff = CONTENTS.diffs[0].create(backing.join("diff"));
    let merge = |flags: &str, trust| {
        println!("with {flags}, trusted: {trust}");
        let served = Served::mount(&backing, flags)?;
        let options = MergeOptions::new().trust_diff_map(trust);
        Some(holecopy::merge_in_place(&base, &[Diff::new(served.join("diff"))], &options))
    };
    assert_fails(or_skip!(merge("", false)), ErrorKind::InexactMap);
    for lie in
        ["unsupported", "echo", "backwards", "past-end", "swapped", "fail", "fail --honest-seeks=3"]
    {
        or_skip!(merge(&format!("--seek={lie}"), true)).unwrap_err();
        base.assert_intact();
    }
    or_skip!(merge("", true)).unwrap();
    base.merged(&diff).assert_content(&base);
}

#[test]
fn a_full_server_or_a_late_error_fails_the_job() {
    let backing = or_skip!(TMPFS.mount());
    let (scene, mut tally) = (Scene::create(&backing), Tally::default());
    for flags in [
        "--capacity=10000",
        "--capacity=10000 --without=tmpfile",
        "--lose-writes-until=close --errno=28",
        "--lose-writes-until=close --errno=122 --without=tmpfile",
        "--lose-writes-until=fsync --errno=28",
    ] {
        let served = or_skip!(Served::mount(&backing, flags));
        let scene = served.show(&scene);
        for job in Job::portable().filter(Job::takes_space) {
            let on_open_files =
                matches!(job.operation(), Operation::CopyFd | Operation::CopyRanges);
            // An error at close goes to whoever closes, and one at fsync to whoever syncs.
            if flags.contains("close") && on_open_files
                || flags.contains("fsync") && !job.is_durable()
                // A seal is smaller than that.
                || flags.contains("capacity") && job.operation() == Operation::Seal
            {
                continue;
            }
            scene.reset(&job);
            let outcome = scene.run(&job);
            let verdict = match &outcome {
                Err(error) if error.kind() == ErrorKind::NoSpace => {
                    scene.judge(&job, &outcome, End::Error)
                }
                other => Err(format!("it gave {other:?}")),
            };
            tally.record(flags, verdict.map_err(|how| format!("{job}, {how}")));
        }
    }
    tally.finish();
}

#[test]
fn a_rival_that_takes_the_name_at_any_call_keeps_it() {
    let backing = or_skip!(TMPFS.mount());
    let (scene, job) = (Scene::create(&backing), Job::new("copy_file workers=1"));
    for flags in ["", "--without=tmpfile", "--without=tmpfile,noreplace"] {
        let served = or_skip!(Served::mount(&backing, flags));
        let scene = served.show(&scene);
        for nth in 0.. {
            scene.reset(&job);
            let (name, won) = (scene.result(), Arc::new(AtomicBool::new(false)));
            let rival = {
                let won = won.clone();
                move || won.store(fs::File::create_new(&name).is_ok(), Ordering::Relaxed)
            };
            let (outcome, call) = at_call(nth, rival, scene.prepare(&job));
            println!("with {flags}, at call {nth}: {call:?}");
            assert_eq!(names_in(&scene.outputs), ["result"]);
            if !won.load(Ordering::Relaxed) {
                scene.demand_success(&job, &outcome).unwrap();
                break;
            }
            assert_fails(outcome, ErrorKind::Exists);
            assert_eq!(fs::metadata(scene.result()).unwrap().size(), 0);
        }
    }
}
