//! Deep, wide and many: descriptors, memory and system calls.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use holecopy::{Reflink, SyncMode};
use holecopy_tests::*;
use rustix::fs::{AtFlags, Mode, OFlags, linkat, mkdirat, openat};

use crate::{Trees, defaults};

fn open_below(directory: &OwnedFd, name: &str, flags: OFlags) -> OwnedFd {
    openat(directory, name, flags | OFlags::CLOEXEC, Mode::from_raw_mode(0o644)).unwrap()
}

#[test]
fn five_thousand_levels_are_copied_with_64_descriptors() {
    const LEVELS: u64 = 5000;
    in_own_process(|| {
        as_anyone_on([TMPFS], |directory| {
            let trees = Trees::new(directory, &[]);
            let top = |root: &Path| OwnedFd::from(File::open(root).unwrap());
            let mut at = top(&trees.source);
            for level in 0..LEVELS {
                let mut file = File::from(open_below(&at, "file", OFlags::CREATE | OFlags::WRONLY));
                write!(file, "{level}").unwrap();
                mkdirat(&at, "deeper", Mode::from_raw_mode(0o750)).unwrap();
                at = open_below(&at, "deeper", OFlags::DIRECTORY);
            }
            // Both names of this link lie far beyond the longest path that the kernel takes.
            linkat(&at, "../file", &at, "twin", AtFlags::empty()).unwrap();

            for (name, workers) in [("alone", 1), ("together", 8)] {
                let trees = Trees { source: trees.source.clone(), copy: directory.join(name) };
                let report = with_descriptor_limit(64, || trees.copy(defaults().workers(workers)));
                assert_eq!(
                    (report.directories, report.files, report.hardlinks),
                    (LEVELS + 1, LEVELS, 1)
                );
                let mut at = top(&trees.copy);
                for level in 0..LEVELS {
                    let mut text = String::new();
                    File::from(open_below(&at, "file", OFlags::RDONLY))
                        .read_to_string(&mut text)
                        .unwrap();
                    assert_eq!(text, level.to_string());
                    at = open_below(&at, "deeper", OFlags::DIRECTORY);
                    assert_eq!(rustix::fs::fstat(&at).unwrap().st_mode & 0o777, 0o750);
                }
                let twin = File::from(open_below(&at, "twin", OFlags::RDONLY));
                assert_eq!(twin.metadata().unwrap().nlink(), 2);
            }
        });
    });
}

#[test]
fn a_wide_tree_with_huge_files_is_copied_by_many_workers_with_64_descriptors() {
    in_own_process(|| {
        let fs = or_skip!(EXT4.mount());
        let trees =
            Trees::new(&fs, &[]).with_files("flat", 1500, 100).with_files("huge", 3, 12 * MIB);
        let trees =
            (0..300).fold(trees, |trees, n| trees.with_files(&format!("{}/{n}", n % 20), 2, 100));
        let report = with_descriptor_limit(64, || trees.copy(defaults().workers(32)));
        assert!((2..=32).contains(&report.workers), "{report:?}");
        assert_same_tree(&trees.source, &trees.copy);
    });
}

#[test]
fn memory_stays_under_64_mib_in_one_flat_directory() {
    in_own_process(|| {
        let count = if stress() { 500_000 } else { 30_000 };
        let fs = or_skip!(TMPFS.size(8 * GIB).mount());
        let trees = Trees::new(&fs, &[]).with_files("", count, 10);
        let peak = peak_memory(|| assert_eq!(trees.copy(defaults()).files, count));
        assert!(peak < 64 * MIB, "{peak}");
        assert_eq!(fs::read_dir(&trees.copy).unwrap().count() as u64, count);
    });
}

#[test]
fn workers_that_meet_the_names_of_one_file_together_make_one_file() {
    let fs = or_skip!(XFS.mount());
    let trees = Trees::new(&fs, &[]).with_files("0", 20, 256 * KIB);
    for twin in 1..10 {
        run("cp -al", &[&trees.source.join("0"), &trees.source.join(twin.to_string())]);
    }
    let report = trees.assert_copies(defaults().workers(8).reflink(Reflink::Never));
    assert_eq!((report.files, report.hardlinks, report.bytes_written), (20, 180, 5 * MIB));
}

/// Copies `count` files of 10 KiB on ext4 under strace, and counts the system calls by name.
///
/// In the process that strace runs, it does the copy and gives `None`.
fn system_calls(count: u64, sync: SyncMode) -> Option<BTreeMap<String, u64>> {
    if let Some(message) = rerun_message() {
        let (sync, directory) = message.split_once(' ').unwrap();
        Trees::new(directory, &[]).copy(defaults().workers(1).sync(sync.parse().unwrap()));
        return None;
    }
    need_program("strace")?;
    let fs = EXT4.mount()?;
    Trees::new(&fs, &[]).with_files("", count, 10 * KIB);
    let log = fs.join("log");
    let strace = format!("strace -f -c -U name,calls -o {}", log.display());
    try_run(&mut rerun(&strace, &format!("{sync} {}", fs.display()))).unwrap();
    assert_eq!(names_in(fs.join("copy")).len() as u64, count);
    let row = |line: &str| {
        let (name, calls) = line.split_once(' ')?;
        Some((name.to_owned(), calls.trim().parse().ok()?))
    };
    Some(fs::read_to_string(log).unwrap().lines().filter_map(row).collect())
}

#[test]
fn a_small_file_costs_a_dozen_system_calls() {
    let few = or_skip!(system_calls(100, SyncMode::None));
    let many = or_skip!(system_calls(600, SyncMode::None));
    let per_file = |name| (many.get(name).unwrap_or(&0) - few.get(name).unwrap_or(&0) + 250) / 500;
    // With debug assertions, Rust checks each descriptor with fcntl before it closes it.
    assert!(per_file("total") - per_file("fcntl") <= 12, "{many:?}");
    assert_eq!(per_file("ioctl"), 0, "a clone that ext4 has refused is tried again");
}

#[test]
fn sync_end_is_one_call_and_sync_each_is_one_a_file() {
    let syncs = |sync| {
        let calls = system_calls(50, sync)?;
        let count = |name| calls.get(name).copied().unwrap_or(0);
        Some((count("syncfs"), count("fsync") + count("fdatasync")))
    };
    assert_eq!(or_skip!(syncs(SyncMode::None)), (0, 0));
    assert_eq!(or_skip!(syncs(SyncMode::End)), (1, 0));
    // The files, the root, and the directory that names the root.
    assert_eq!(or_skip!(syncs(SyncMode::Each)), (0, 52));
}

#[test]
fn workers_outnumber_the_processors_only_once_they_wait() {
    let fs = or_skip!(EXT4.mount());
    let trees = Trees::new(&fs, &[]).with_files("", 2000, 100);
    let processors = std::thread::available_parallelism().unwrap().get() as u64;
    assert!(trees.copy(defaults()).workers <= processors);
    trees.clear();
    fs.remount();
    assert!(trees.assert_copies(defaults()).workers > processors.min(4));
}
