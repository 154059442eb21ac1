//! Nothing is changed in place under another user of the file.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::thread;

use holecopy::{DigOptions, ErrorKind, Rule, dig_holes, merge, merge_in_place};
use holecopy_tests::*;
use rustix::mm::{MapFlags, ProtFlags, mmap, munmap};

use crate::{base_and_diff, defaults};

/// Runs `job` while a file is mapped, and no longer open.
fn while_mapped(file: File, flags: MapFlags, job: impl FnOnce()) {
    let (size, access) = (PAGE as usize, ProtFlags::READ | ProtFlags::WRITE);
    // SAFETY: this is a new mapping, at an address that the kernel picks.
    let memory = unsafe { mmap(std::ptr::null_mut(), size, access, flags, file, 0) }.unwrap();
    job();
    // SAFETY: nothing refers to the mapping.
    unsafe { munmap(memory, size) }.unwrap();
}

/// A record lock that belongs to the open file, as a VMM takes it.
fn locked(file: File, kind: i32, start: i64, length: i64) -> File {
    // SAFETY: `flock` holds only integers, and outlives the call that reads it.
    unsafe {
        let mut lock: libc::flock = std::mem::zeroed();
        (lock.l_type, lock.l_start, lock.l_len) = (kind as _, start, length);
        assert_eq!(libc::fcntl(file.as_raw_fd(), libc::F_OFD_SETLK, &raw const lock), 0);
    }
    file
}

/// Each refusal takes 2 s, so they wait side by side.
fn side_by_side<T: Send>(cases: impl IntoIterator<Item = T>, test: impl Fn(T) + Sync) {
    thread::scope(|scope| cases.into_iter().for_each(|case| _ = scope.spawn(|| test(case))));
}

fn with_zeros(path: std::path::PathBuf) -> Sample {
    Model::dense(MIB).zeros(MIB, MIB).create(path)
}

#[test]
fn a_base_that_a_vm_has_mapped_is_busy() {
    side_by_side(LOCAL, |kind| {
        let fs = or_skip!(kind.mount());
        let (base, diff) = base_and_diff(&fs, Model::comb(MIB, 4 * PAGE));
        let diffs = [diff.diff()];
        while_mapped(base.open(), MapFlags::PRIVATE, || {
            let error = assert_fails(merge_in_place(&base, &diffs, &defaults()), ErrorKind::Busy);
            assert_mentions(&error, &["base", "mapped elsewhere", "new file", "allow_in_use"]);
            base.assert_intact();
            merge_in_place(&base, &diffs, &defaults().dry_run(true)).unwrap();
            merge(&base, &diffs, fs.join("out"), &defaults()).unwrap();
            merge_in_place(&base, &diffs, &defaults().allow_in_use(true)).unwrap();
        });
        base.merged(&diff).assert_content(&base);
    });
}

#[test]
fn the_caller_who_holds_the_base_passes_it() {
    let fs = or_skip!(XFS.mount());
    for flags in [0, libc::O_DIRECT] {
        let (base, diff) = base_and_diff(&fs, Model::comb(8 * MIB, 4 * PAGE));
        run("cp --reflink=always", &[&base, &fs.join("clone")]);
        let held = File::options().read(true).write(true).custom_flags(flags).open(&base).unwrap();
        let before = rustix::fs::fcntl_getfl(&held).unwrap();
        let report = merge_in_place(&held, &[diff.diff()], &defaults().min_runs(1)).unwrap();
        assert_eq!(report.rule, Rule::RulesMet, "no room was claimed");
        assert_eq!(rustix::fs::fcntl_getfl(&held).unwrap(), before);
        base.merged(&diff).assert_content(&base);
    }
    let (base, diff) = base_and_diff(&fs, Model::comb(MIB, 4 * PAGE));
    let refused = |file| merge_in_place(file, &[diff.diff()], &defaults());
    assert_fails(refused(base.open()), ErrorKind::InvalidArgument);
    let _other = base.open();
    assert_fails(refused(base.edit()), ErrorKind::Busy);
    base.assert_intact();
}

#[test]
fn where_no_lease_can_be_had_only_a_vmms_lock_makes_it_busy() {
    let dig = DigOptions::new();
    // QEMU as it writes a disk and as it reads one, and then Cloud Hypervisor.
    let locks = [
        (libc::F_RDLCK, 100, 2, true),
        (libc::F_RDLCK, 100, 1, false),
        (libc::F_WRLCK, 0, 0, true),
        (libc::F_RDLCK, 0, 0, false),
    ];
    side_by_side(locks, |(kind, start, length, writes)| {
        let fs = or_skip!(EXT4.mount());
        let (base, diff) = (with_zeros(fs.join("base")), Model::new(2 * MIB).data(0, PAGE));
        let diffs = [diff.create(fs.join("diff")).diff()];
        set_mode(&base, 0o666);
        let vmm = locked(base.edit(), kind, start, length);
        assert_fails(as_user(|| merge_in_place(&base, &diffs, &defaults())), ErrorKind::Busy);
        let dug = as_user(|| dig_holes(&base.path, &dig));
        assert_eq!(dug.err().map(|it| it.kind()), writes.then_some(ErrorKind::Busy));
        base.assert_intact();
        drop(vmm);
        as_user(|| merge_in_place(&base, &diffs, &defaults())).unwrap();
    });
}

#[test]
fn a_file_that_nobody_uses_is_not_busy_on_any_mount() {
    as_anyone_on([BINDFS, OVERLAY, RAMFS], |home| {
        let (base, diff) = (with_zeros(home.join("base")), Model::new(2 * MIB).data(0, PAGE));
        let diffs = [diff.create(home.join("diff")).diff().ranges(diff.ranges())];
        merge_in_place(&base, &diffs, &defaults()).unwrap();
        base.merged(&diff).assert_content(&base);
        let dug = dig_holes(&base.path, &DigOptions::new());
        assert!(dug.as_ref().err().is_none_or(|it| it.kind() == ErrorKind::Unsupported), "{dug:?}");
    });
}

#[test]
fn a_file_is_dug_under_a_reader_and_not_under_a_writer() {
    side_by_side(LOCAL, |kind| {
        let fs = or_skip!(kind.mount());
        let (file, options) = (with_zeros(fs.join("disk")), DigOptions::new());
        while_mapped(file.edit(), MapFlags::SHARED, || {
            let error = assert_fails(dig_holes(&file.path, &options), ErrorKind::Busy);
            assert_mentions(&error, &["disk", "open for writing", "allow_in_use"]);
            file.assert_map(&file);
            dig_holes(&file.path, &options.clone().allow_in_use(true)).unwrap();
        });
        let file = with_zeros(fs.join("other"));
        while_mapped(file.open(), MapFlags::PRIVATE, || {
            _ = dig_holes(&file.path, &options).unwrap()
        });
        file.without_zeros().assert_map(&file);
    });
}

#[test]
fn a_writer_that_comes_while_a_file_is_read_keeps_it_from_being_dug() {
    let fs = or_skip!(EXT4.mount());
    let (file, writer) = (with_zeros(fs.join("disk")), std::sync::OnceLock::new());
    let arrive = once_under_way(|| _ = writer.set(file.edit()));
    let options = DigOptions::new().rate_limit(8 * MIB).progress(arrive);
    assert_fails(dig_holes(&file.path, &options), ErrorKind::Busy);
    file.assert_map(&file);
}
