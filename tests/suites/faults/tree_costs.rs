//! What a tree of an awkward shape costs, and how soon it can be cancelled.

use std::fs::{self, File};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use holecopy::faults::Fault;
use holecopy::{CancelToken, ErrorKind, TreeOptions, copy_tree};
use holecopy_tests::*;
use rustix::fs::{AtFlags, Mode, OFlags, linkat, mkdirat, openat};

use crate::support::{Resources, alone, listing_calls};

fn one_worker() -> TreeOptions<'static> {
    TreeOptions::new().workers(1)
}

/// Makes directories within each other, and gives them from the top down.
fn chain(top: &Path, levels: usize) -> Vec<OwnedFd> {
    fs::create_dir_all(top).unwrap();
    let deeper = |above: &OwnedFd| {
        mkdirat(above, "deeper", Mode::RWXU).unwrap();
        openat(above, "deeper", OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty()).ok()
    };
    std::iter::successors(Some(File::open(top).unwrap().into()), deeper).take(levels).collect()
}

#[test]
fn hard_links_across_deep_branches_cost_a_few_calls_each() {
    const LEVELS: usize = 200;
    let partners: [fn(usize) -> usize; 3] = [|n| n, |n| LEVELS - 1 - n, |n| n * 77 % LEVELS];
    for partner in partners {
        let home = scratch();
        let (source, copy) = (home.path().join("source"), home.path().join("copy"));
        let [left, right] = ["left", "right"].map(|name| chain(&source.join(name), LEVELS));
        for level in 0..LEVELS {
            openat(&left[level], "file", OFlags::CREATE | OFlags::CLOEXEC, Mode::RWXU).unwrap();
            linkat(&left[level], "file", &right[partner(level)], "file", AtFlags::empty()).unwrap();
        }
        let job = || copy_tree(&source, &copy, &one_worker()).unwrap();
        let (report, calls) = listing_calls(|_, _| Fault::None, job);
        assert_eq!((report.files, report.hardlinks), (LEVELS as u64, LEVELS as u64));
        assert!(calls.len() < 80 * LEVELS, "{}", calls.len());
        assert_same_tree(&source, &copy);
    }
}

#[test]
fn large_directories_within_each_other_hold_no_more_descriptors_than_two_do() {
    alone(|| {
        let fs = or_skip!(TMPFS.options("nr_inodes=0").mount());
        // A directory is listed from one end or the other, so each has a subdirectory at both.
        fn plant(directory: &Path, levels: u32) {
            fs::create_dir(directory).unwrap();
            if levels > 0 {
                plant(&directory.join("first"), 0);
                let file = directory.join("0");
                File::create(&file).unwrap();
                (1..35_000)
                    .for_each(|n| fs::hard_link(&file, directory.join(n.to_string())).unwrap());
                plant(&directory.join("last"), levels - 1);
            }
        }
        plant(&fs.join("source"), 6);
        let (before, most) = (Resources::now().descriptors, AtomicUsize::new(0));
        let options = one_worker().filter(|entry| {
            let is_directory = entry.kind == holecopy::EntryKind::Directory;
            if is_directory {
                most.fetch_max(Resources::now().descriptors, Ordering::Relaxed);
            }
            is_directory
        });
        assert_eq!(
            copy_tree(fs.join("source"), fs.join("copy"), &options).unwrap().directories,
            13
        );
        let held = most.load(Ordering::Relaxed) - before;
        assert!(held <= 9, "{held}");
    });
}

/// A tree of one file with 32 MiB of xattrs.
fn with_large_xattrs() -> Option<Mount> {
    let fs = XFS.mount()?;
    fs::create_dir(fs.join("source")).unwrap();
    File::create(fs.join("source/file")).unwrap();
    let value = noise(64 * KIB);
    (0..512).for_each(|n| set_xattr(fs.join("source/file"), &format!("user.{n}"), &value));
    Some(fs)
}

/// Cancels the copy of `source` at the first call of this name. Gives the number of calls after it.
fn calls_after_a_cancel(home: &Path, at: &'static str) -> usize {
    let (token, after) = (CancelToken::new(), Arc::new(AtomicUsize::new(0)));
    let (options, counted) = (one_worker().cancel(token.clone()), after.clone());
    let hook = move |call| {
        if token.is_cancelled() {
            counted.fetch_add(1, Ordering::Relaxed);
        } else if call == at {
            token.cancel();
        }
        Fault::None
    };
    let job = || copy_tree(home.join("source"), home.join("cancelled"), &options);
    assert_fails(holecopy::faults::with(hook, job), ErrorKind::Cancelled);
    after.load(Ordering::Relaxed)
}

#[test]
fn xattrs_are_copied_one_at_a_time_and_do_not_hold_up_a_cancel() {
    alone(|| {
        let fs = or_skip!(with_large_xattrs());
        let job = || _ = copy_tree(fs.join("source"), fs.join("copy"), &one_worker()).unwrap();
        let peak = peak_memory(job);
        assert!(peak < 8 * MIB, "{peak}");
        assert_eq!(xattr(fs.join("copy/file"), "user.511").unwrap().len() as u64, 64 * KIB);
        assert!(calls_after_a_cancel(&fs, "fsetxattr") < 10);
    });
}

#[test]
fn a_cancel_does_not_wait_for_a_lease() {
    alone(|| {
        let fs = or_skip!(TMPFS.mount());
        fs::create_dir(fs.join("source")).unwrap();
        let held = File::create(fs.join("source/file")).unwrap();
        // SAFETY: neither call takes a pointer. No other test runs in this process.
        let lease = |command, kind: i32| unsafe {
            libc::signal(libc::SIGIO, libc::SIG_IGN);
            libc::fcntl(held.as_raw_fd(), command, kind)
        };
        assert_eq!(lease(libc::F_SETLEASE, libc::F_WRLCK), 0);
        let token = CancelToken::new();
        let options = one_worker().cancel(token.clone());
        std::thread::scope(|scope| {
            scope.spawn(|| {
                wait_until(|| lease(libc::F_GETLEASE, 0) != libc::F_WRLCK).then(|| token.cancel())
            });
            let result = copy_tree(fs.join("source"), fs.join("copy"), &options);
            assert_fails(result, ErrorKind::Cancelled);
        });
        let flags = OFlags::RDONLY | OFlags::NONBLOCK;
        let opened = rustix::fs::open(fs.join("source/file"), flags, Mode::empty());
        assert!(opened.is_err(), "the job has waited until the lease was taken away");
    });
}
