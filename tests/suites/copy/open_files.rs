//! `copy_fd` and `copy_ranges`.

use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};

use holecopy::{Cache, CopyOptions, ErrorKind, Range, Sparse, copy_fd, copy_ranges};
use holecopy_tests::*;
use rustix::fs::{MemfdFlags, fcntl_getfl, memfd_create};

use crate::{defaults, no_clone};

/// Both calls refuse this pair of descriptors.
#[track_caller]
fn assert_refused(source: &File, destination: &File, kind: ErrorKind) {
    assert_fails(copy_fd(source, destination, &defaults()), kind);
    assert_fails(copy_ranges(source, destination, &[Range::new(0, 0, 1)], &defaults()), kind);
}

#[test]
fn copy_fd_makes_the_same_inode_equal_to_the_source() {
    as_anyone_on(LOCAL, |directory| {
        let source = Model::comb(2 * MIB + 9, 256 * KIB).create(directory.join("source"));
        for old_length in [0, MIB, source.length(), 3 * MIB] {
            for options in [defaults(), no_clone()] {
                let target = Model::dense(old_length).create(directory.join("target"));
                set_mode(&target, 0o604);
                let file = target.edit();
                copy_fd(source.open(), &file, &options).unwrap();
                source.assert_same(&target);
                assert_eq!((file.metadata().unwrap().nlink(), mode_of(&target)), (1, 0o604));
            }
        }
    });
}

#[test]
fn holes_and_zeros_of_a_range_wipe_what_was_there() {
    let model = Model::new(3 * MIB).data(0, PAGE).zeros(MIB, MIB);
    let ranges = [Range::new(0, 100, MIB + 7), Range::new(MIB + 7, 2 * MIB + 7, 2 * MIB - 7)];
    // ramfs and bindfs cannot punch a hole.
    on_each([EXT4, XFS, BTRFS, TMPFS, RAMFS, BINDFS], |fs| {
        let source = model.create(fs.join("source"));
        for sparse in [Sparse::Auto, Sparse::Always, Sparse::Never] {
            for options in [defaults(), no_clone()] {
                let target = Model::dense(5 * MIB).create(fs.join("target"));
                copy_ranges(source.open(), target.edit(), &ranges, &options.sparse(sparse))
                    .unwrap();
                target.with_ranges(&source, &ranges).assert_content(&target);
            }
        }
    });
}

#[test]
fn a_hole_in_a_range_frees_the_blocks_under_it() {
    on_each(LOCAL, |fs| {
        let source = Model::new(2 * MIB).create(fs.join("source"));
        let target = Model::dense(4 * MIB).create(fs.join("target"));
        let ranges = [Range::new(0, MIB, 2 * MIB)];
        copy_ranges(source.open(), target.edit(), &ranges, &no_clone()).unwrap();
        target.with_ranges(&source, &ranges).without_zeros().assert_same(&target);
    });
}

#[test]
fn ranges_extend_the_destination_even_with_a_hole_and_never_shorten_it() {
    on_each(LOCAL, |fs| {
        let source = Model::new(2 * MIB).data(0, MIB).create(fs.join("source"));
        for options in [defaults(), no_clone()] {
            let target = Model::dense(PAGE).create(fs.join("target"));
            let far = [Range::new(0, 5 * GIB, 2 * MIB), Range::new(0, 9 * GIB, 0)];
            let near = [Range::new(0, 1, 1)];
            copy_ranges(source.open(), target.edit(), &far, &options).unwrap();
            copy_ranges(source.open(), target.edit(), &near, &options).unwrap();
            copy_ranges(source.open(), target.edit(), &[], &options).unwrap();
            let expected = target.with_ranges(&source, &far).with_ranges(&source, &near);
            expected.without_zeros().assert_same(&target);
        }
    });
}

#[test]
fn ranges_may_move_bytes_within_one_file() {
    on_each(LOCAL, |fs| {
        let file = Model::dense(4 * MIB).create(fs.join("file"));
        let ranges = [Range::new(3 * MIB, 0, MIB), Range::new(MIB + 3, 4 * MIB, MIB)];
        backdate(&file);
        copy_ranges(file.open(), file.edit(), &ranges, &defaults()).unwrap();
        file.with_ranges(&file, &ranges).assert_content(&file);
    });
}

#[test]
fn a_bad_list_is_refused_before_its_good_ranges_are_written() {
    let directory = scratch();
    let source = Model::dense(MIB).create(directory.path().join("source"));
    let target = Model::dense(MIB).create(directory.path().join("target"));
    for wrong in [
        Range::new(MIB - 1, 3 * PAGE, 2),
        Range::new(u64::MAX, 3 * PAGE, 2),
        Range::new(0, u64::MAX, 2),
        Range::new(0, i64::MAX as u64, 1),
        Range::new(0, 2 * PAGE - 1, 1),
        Range::new(0, 0, 1),
    ] {
        let ranges = [Range::new(0, PAGE, PAGE), wrong];
        let result = copy_ranges(source.open(), target.edit(), &ranges, &defaults());
        assert_mentions(&assert_fails(result, ErrorKind::InvalidArgument), &["index 1"]);
        target.assert_intact();
    }
}

#[test]
fn within_one_file_no_range_may_write_what_a_range_reads() {
    let directory = scratch();
    let file = Model::dense(MIB).create(directory.path().join("file"));
    let overlaps_itself = vec![Range::new(0, PAGE, 2 * PAGE)];
    let swaps = vec![Range::new(PAGE, 0, PAGE), Range::new(0, PAGE, PAGE)];
    for ranges in [overlaps_itself, swaps] {
        let result = copy_ranges(file.open(), file.edit(), &ranges, &defaults());
        assert_fails(result, ErrorKind::InvalidArgument);
    }
    assert_fails(copy_fd(file.open(), file.edit(), &defaults()), ErrorKind::SameFile);
    file.assert_intact();
}

#[test]
fn descriptors_in_the_wrong_mode_are_refused() {
    let directory = scratch();
    let source = Model::dense(PAGE).create(directory.path().join("source"));
    let target = Model::dense(MIB).create(directory.path().join("target"));
    let appending = File::options().append(true).open(&target).unwrap();
    let write_only = File::options().write(true).open(&source).unwrap();
    let path_only = File::options().read(true).custom_flags(libc::O_PATH).open(&source).unwrap();
    assert_refused(&source.open(), &appending, ErrorKind::InvalidArgument);
    assert_refused(&source.open(), &target.open(), ErrorKind::InvalidArgument);
    assert_refused(&write_only, &target.edit(), ErrorKind::InvalidArgument);
    assert_refused(&path_only, &target.edit(), ErrorKind::InvalidArgument);
    target.assert_intact();
}

#[test]
fn descriptors_of_anything_but_files_are_refused() {
    let directory = scratch();
    let file = Model::dense(PAGE).create(directory.path().join("file"));
    let (reader, writer) = std::io::pipe().unwrap();
    let [reader, writer] =
        [reader.into(), writer.into()].map(|end: std::os::fd::OwnedFd| end.into());
    assert_refused(&reader, &file.edit(), ErrorKind::WrongType);
    assert_refused(&file.open(), &writer, ErrorKind::WrongType);
    assert_refused(&File::open(&directory).unwrap(), &file.edit(), ErrorKind::WrongType);
    file.assert_intact();
}

#[test]
fn a_callers_descriptors_keep_their_offsets_and_flags() {
    on_each(LOCAL, |fs| {
        let source = Model::striped(16 * MIB, 4 * MIB, 2 * MIB).create(fs.join("source"));
        for options in [defaults(), no_clone(), no_clone().cache(Cache::Bypass)] {
            let files = [source.open(), File::create(fs.join("target")).unwrap()];
            (&files[0]).seek(SeekFrom::Start(12_345)).unwrap();
            (&files[1]).seek(SeekFrom::Start(678)).unwrap();
            let state = || {
                let of = |mut file: &File| (file.stream_position().unwrap(), fcntl_getfl(file));
                files.each_ref().map(of)
            };
            let before = state();
            copy_fd(&files[0], &files[1], &options).unwrap();
            assert_eq!(state(), before);
            copy_ranges(&files[0], &files[1], &[Range::new(0, 0, 16 * MIB)], &options).unwrap();
            assert_eq!(state(), before);
            source.assert_content(fs.join("target"));
        }
    });
}

#[test]
fn a_callers_direct_descriptors_take_unaligned_work() {
    on_each([EXT4.sector(4096), XFS, BTRFS], |fs| {
        let source = Model::dense(2 * MIB + 333).create(fs.join("source"));
        let target = Model::dense(MIB).create(fs.join("target"));
        let [from, to] = [&source, &target].map(|file| {
            File::options().read(true).write(true).custom_flags(libc::O_DIRECT).open(file).unwrap()
        });
        let ranges = [Range::new(3, 1001, 70_001)];
        copy_ranges(&from, &to, &ranges, &no_clone()).unwrap();
        target.with_ranges(&source, &ranges).assert_content(&target);
        copy_fd(&from, &to, &no_clone()).unwrap();
        source.assert_content(&target);
        assert!(fcntl_getfl(&to).unwrap().contains(rustix::fs::OFlags::DIRECT));
    });
}

#[test]
fn files_without_a_name_serve_on_both_sides() {
    let model = Model::comb(4 * MIB, MIB);
    let (unlinked, directory) = (tempfile::tempfile().unwrap(), scratch());
    unlinked.set_len(model.length()).unwrap();
    model.write_runs(&unlinked);
    let memory = memfd_create("guest", MemfdFlags::CLOEXEC).unwrap();
    copy_fd(&unlinked, &memory, &CopyOptions::new()).unwrap();
    copy_fd(&memory, File::create(directory.path().join("copy")).unwrap(), &defaults()).unwrap();
    model.assert_content(directory.path().join("copy"));
}

#[test]
fn a_descriptor_serves_a_user_who_could_not_open_the_file() {
    let fs = or_skip!(EXT4.mount());
    let source = Model::striped(16 * MIB, 4 * MIB, 2 * MIB).create(fs.join("source"));
    let (from, to) = (source.open(), File::create(fs.join("target")).unwrap());
    set_mode(&source, 0o600);
    as_user(|| copy_fd(&from, &to, &defaults().cache(Cache::Bypass))).unwrap();
    source.assert_same(fs.join("target"));
}

#[test]
fn ranges_do_not_cut_off_what_another_caller_writes_further_on() {
    on_each(LOCAL, |fs| {
        let source = Model::dense(2 * MIB).create(fs.join("source"));
        let target = Model::new(0).create(fs.join("target"));
        let half = |at, options: &CopyOptions| {
            copy_ranges(source.open(), target.edit(), &[Range::new(at, at, MIB)], options).unwrap();
        };
        let once = std::sync::Once::new();
        half(0, &no_clone().progress(|_| once.call_once(|| half(MIB, &no_clone()))));
        source.assert_content(&target);
    });
}

#[test]
fn a_callers_record_lock_and_lease_outlive_the_call() {
    use std::os::fd::AsRawFd;
    in_own_process(|| {
        let fs = or_skip!(EXT4.mount());
        let source = Model::striped(16 * MIB, 4 * MIB, 2 * MIB).create(fs.join("source"));
        let (target, bypass) =
            (File::create(fs.join("target")).unwrap(), defaults().cache(Cache::Bypass));
        let file = source.edit();
        rustix::fs::fcntl_lock(&file, rustix::fs::FlockOperation::LockExclusive).unwrap();
        copy_fd(&file, &target, &bypass).unwrap();
        let held =
            std::fs::read_to_string(format!("/proc/self/fdinfo/{}", file.as_raw_fd())).unwrap();
        assert!(held.contains("POSIX"), "{held}");
        drop(file);

        let file = source.edit();
        // SAFETY: these commands take only integers.
        let control =
            |command, value: i32| unsafe { libc::fcntl(file.as_raw_fd(), command, value) };
        assert_eq!(control(libc::F_SETLEASE, libc::F_WRLCK), 0);
        copy_fd(&file, &target, &bypass).unwrap();
        assert_eq!(control(libc::F_GETLEASE, 0), libc::F_WRLCK);
    });
}

#[test]
fn a_memfd_of_huge_pages_is_refused_and_keeps_its_length() {
    use rustix::fs::{MemfdFlags, memfd_create};

    let home = scratch();
    let source = Model::dense(4 * MIB).create(home.path().join("source"));
    let memory = memfd_create("guest", MemfdFlags::HUGETLB | MemfdFlags::CLOEXEC);
    let memory =
        or_skip!(memory.ok().map(std::fs::File::from).or_else(|| skip("it needs hugetlbfs")));
    memory.set_len(2 * MIB).unwrap();
    let result = copy_fd(source.open(), &memory, &holecopy::CopyOptions::new());
    assert_mentions(&assert_fails(result, ErrorKind::Unsupported), &["huge pages", "map it"]);
    assert_eq!(memory.metadata().unwrap().len(), 2 * MIB);
}
