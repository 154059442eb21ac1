//! Finding the source's holes, and where the copy has them.

use std::fs::{self, File};
use std::ptr;

use holecopy::{ErrorKind, Fallback, Holes, Sparse, copy_file};
use holecopy_tests::*;
use rustix::mm::{MapFlags, ProtFlags, mmap, munmap};

use crate::{copy, defaults, moved, no_clone};

/// Data, written zeros and holes.
fn mixed() -> Model {
    Model::new(8 * MIB).data(0, MIB).zeros(MIB, MIB).data(4 * MIB, PAGE).zeros(6 * MIB, PAGE)
}

#[test]
fn every_shape_keeps_its_length_and_its_holes() {
    let shapes = [
        ("empty", Model::new(0)),
        ("one byte", Model::dense(1)),
        ("all hole", Model::new(5 * MIB)),
        ("all hole, odd length", Model::new(MIB + 7)),
        ("leading hole", Model::new(3 * MIB).data(2 * MIB, MIB)),
        ("trailing hole", Model::new(3 * MIB + 1).data(0, PAGE)),
        ("odd tail", Model::new(0).data(MIB, 2 * PAGE + 123)),
        ("dense", Model::dense(3 * MIB - 1)),
        ("comb", Model::comb(2 * MIB, 2 * PAGE)),
    ];
    as_anyone_on(LOCAL, |directory| {
        for (name, shape) in &shapes {
            let source = shape.create(directory.join(name));
            for (suffix, options) in [("default", defaults()), ("written", no_clone())] {
                let destination = source.path.with_extension(suffix);
                copy(&source, &destination, options);
                source.assert_same(destination);
            }
        }
    });
}

#[test]
fn a_terabyte_of_hole_is_never_read() {
    on_each(LOCAL, |fs| {
        let source = Model::new(TIB).create(fs.join("source"));
        let report = copy(&source, fs.join("copy"), no_clone());
        assert_eq!((report.hole_bytes, moved(&report), report.zero_bytes_skipped), (TIB, 0, 0));
        source.assert_same(fs.join("copy"));
    });
}

#[test]
fn blocks_allocated_past_the_end_are_left_behind() {
    on_each(LOCAL, |fs| {
        let source = Model::dense(MIB + 5).create(fs.join("source"));
        preallocate(&source.edit(), 0, 16 * MIB);
        copy(&source, fs.join("copy"), no_clone());
        source.assert_same(fs.join("copy"));
    });
}

#[test]
fn fresh_writes_over_a_preallocation_arrive() {
    on_each(LOCAL, |fs| {
        for (name, options) in [("default", defaults()), ("written", no_clone())] {
            let source = Model::new(8 * MIB).create(fs.join(name));
            let file = source.edit();
            preallocate(&file, 0, 8 * MIB);
            file.sync_all().unwrap();
            let expected = write_both(&file, source.model.clone(), 3 * MIB + 17, 5 * PAGE);
            copy(&source, source.path.with_extension("copy"), options);
            expected.assert_content(source.path.with_extension("copy"));
        }
    });
}

#[test]
fn fresh_writes_through_a_mapping_arrive() {
    on_each(LOCAL, |fs| {
        for (name, options) in [("default", defaults()), ("written", no_clone())] {
            let source = Model::new(8 * MIB).create(fs.join(name));
            let (bytes, size) = (noise(100), 8 * MIB as usize);
            let access = ProtFlags::READ | ProtFlags::WRITE;
            // SAFETY: the mapping is new and as long as the file, and the write lies within it.
            let mapping = unsafe {
                let at = mmap(ptr::null_mut(), size, access, MapFlags::SHARED, source.edit(), 0);
                let at = at.unwrap();
                ptr::copy_nonoverlapping(
                    bytes.as_ptr(),
                    at.cast::<u8>().add(size / 2),
                    bytes.len(),
                );
                at
            };
            copy(&source, source.path.with_extension("copy"), options);
            // SAFETY: nothing refers to the mapping any more.
            unsafe { munmap(mapping, size) }.unwrap();
            source.model.bytes(4 * MIB, &bytes).assert_content(source.path.with_extension("copy"));
        }
    });
}

#[test]
fn data_stored_in_the_inode_arrives() {
    on_each([EXT4.mkfs("-O inline_data"), BTRFS], |fs| {
        let source = Model::dense(40).create(fs.join("source"));
        evict(&source);
        for holes in Holes::ALL {
            copy(&source, fs.join(holes.name()), no_clone().holes(*holes));
            source.assert_content(fs.join(holes.name()));
        }
    });
}

#[test]
fn files_whose_size_is_fiction_give_what_reading_gives() {
    let directory = scratch();
    // procfs claims a size of 0, and sysfs one of 4096 with no blocks.
    for source in ["/proc/version", "/proc/filesystems", "/sys/devices/system/cpu/online"] {
        for sparse in [Sparse::Auto, Sparse::Always, Sparse::Never] {
            let destination = directory.path().join("copy");
            copy(source, &destination, defaults().sparse(sparse));
            assert_eq!(fs::read(&destination).unwrap(), fs::read(source).unwrap(), "{source}");
            fs::remove_file(destination).unwrap();
        }
    }
}

#[test]
fn holes_are_found_by_reading_where_the_mount_shows_none() {
    let target = or_skip!(EXT4.mount());
    on_each([BINDFS, RAMFS], |fs| {
        let source = mixed().create(fs.join("source"));
        assert_eq!(seek_runs(&source), [(0, 8 * MIB)]);
        let report = copy(&source, target.join("copy"), defaults().overwrite(true));
        source.without_zeros().assert_same(target.join("copy"));
        assert_eq!(report.fallback, Fallback::NoMap);
        assert_eq!((report.bytes_written, report.zero_bytes_skipped), (MIB + PAGE, 7 * MIB - PAGE));
    });
}

#[test]
fn a_thin_disk_from_fuse_stays_thin() {
    // 540 MiB in 10 GiB, or a 32nd of that.
    let scale = if stress() { 1 } else { 32 };
    let (store, target) = (or_skip!(BINDFS.mount()), or_skip!(EXT4.mount()));
    let disk = Model::striped(10 * GIB / scale, 512 * MIB / scale, 27 * MIB / scale);
    disk.create(store.under().join("cow"));
    let report = copy(store.join("cow"), target.join("clone"), defaults());
    assert_eq!(report.bytes_written, 540 * MIB / scale);
    disk.assert_same(target.join("clone"));
    // The disk has 20 stretches of data.
    let pieces = disk_extents(target.join("clone")).len();
    assert!(pieces <= 100, "the copy is in {pieces} extents");
}

#[test]
fn a_dense_file_with_written_zeros_allocates_only_its_other_blocks() {
    as_anyone_on(LOCAL, |directory| {
        let source =
            Model::dense(12 * MIB).zeros(MIB + PAGE, 8 * MIB).create(directory.join("source"));
        let report = copy(&source, directory.join("copy"), no_clone());
        source.without_zeros().assert_same(directory.join("copy"));
        assert_eq!(report.zero_bytes_skipped, 8 * MIB);
    });
}

#[test]
fn one_byte_anywhere_in_a_page_keeps_it() {
    let fs = or_skip!(TMPFS.mount());
    let pages = (0..PAGE).step_by(13).chain([PAGE - 1]).zip((0..).step_by(2));
    let zeros = Model::new(0).zeros(0, 3 * MIB);
    let model = pages.fold(zeros, |model, (byte, page)| model.bytes(page * PAGE + byte, &[0x80]));
    copy(model.create(fs.join("source")), fs.join("copy"), defaults());
    model.without_zeros().assert_same(fs.join("copy"));
}

#[test]
fn each_sparse_mode_puts_holes_where_it_says() {
    on_each(LOCAL, |fs| {
        let source = mixed().create(fs.join("source"));
        for (sparse, expected) in [
            (Sparse::Auto, source.model.clone()),
            (Sparse::Exact, source.model.clone()),
            (Sparse::Always, source.without_zeros()),
        ] {
            let report = copy(&source, fs.join(sparse.name()), no_clone().sparse(sparse));
            expected.assert_same(fs.join(sparse.name()));
            assert_eq!(moved(&report), expected.data_bytes(), "{sparse}");
            assert_eq!(moved(&report) + report.hole_bytes + report.zero_bytes_skipped, 8 * MIB);
        }
    });
}

#[test]
fn the_last_block_of_an_overwritten_file_does_not_stay_as_data() {
    on_each(LOCAL, |fs| {
        let diff = Model::new(16 * PAGE).data(8 * PAGE, PAGE).create(fs.join("diff"));
        for length in [16, 2 * PAGE + 16, 20 * PAGE + 16] {
            let old = Model::dense(length).create(fs.join("old"));
            holecopy::copy_fd(diff.open(), old.edit(), &no_clone().sparse(Sparse::Exact)).unwrap();
            diff.assert_same(&old);
        }
    });
}

#[test]
fn sparse_never_allocates_everything_and_shares_nothing() {
    on_each(LOCAL, |fs| {
        let source = mixed().create(fs.join("source"));
        copy(&source, fs.join("copy"), defaults().sparse(Sparse::Never));
        source.assert_content(fs.join("copy"));
        assert!(allocated(fs.join("copy")) >= 8 * MIB);
        assert_eq!(shared_bytes(fs.join("copy")), 0);
    });
}

#[test]
fn sparse_exact_carries_a_diff_between_any_two_exact_filesystems() {
    let diff = Model::busy_diff(4 * MIB, 1);
    let mounts: Vec<_> = or_skip!(LOCAL.iter().map(Fs::mount).collect());
    for (index, from) in mounts.iter().enumerate() {
        let source = diff.create(from.join("diff"));
        for to in &mounts {
            let destination = to.join(format!("from-{}", LOCAL[index]));
            copy(&source, &destination, defaults().sparse(Sparse::Exact));
            diff.assert_same(destination);
        }
    }
}

#[test]
fn sparse_exact_fails_where_either_side_has_no_exact_map() {
    let exact = or_skip!(EXT4.mount());
    let diff = Model::busy_diff(4 * MIB, 1).create(exact.join("diff"));
    let options = defaults().sparse(Sparse::Exact);
    on_each([BINDFS, RAMFS, TMPFS.options("huge=always"), XFS.mkfs("-b size=16384")], |inexact| {
        assert_fails(copy_file(&diff, inexact.join("copy"), &options), ErrorKind::InexactMap);
        assert!(names_in(inexact).is_empty());

        let source = diff.create(inexact.join("diff"));
        assert_fails(copy_file(&source, exact.join("copy"), &options), ErrorKind::InexactMap);
        assert_eq!(names_in(&exact), ["diff"]);
    });
}

#[test]
fn holes_ignore_reads_everything_and_still_leaves_holes() {
    on_each(LOCAL, |fs| {
        let source = Model::comb(4 * MIB, MIB).create(fs.join("source"));
        let report = copy(&source, fs.join("copy"), no_clone().holes(Holes::Ignore));
        assert_eq!((report.hole_bytes, report.zero_bytes_skipped), (0, 4 * MIB - 4 * PAGE));
        source.assert_same(fs.join("copy"));
    });
}

#[test]
fn only_holes_trust_takes_a_file_with_no_blocks_for_all_hole() {
    let (store, target) = (or_skip!(BINDFS.mount()), or_skip!(TMPFS.mount()));
    File::create(store.under().join("blank")).unwrap().set_len(16 * MIB).unwrap();
    for (holes, unread) in [(Holes::Trust, 16 * MIB), (Holes::Check, 0), (Holes::Ignore, 0)] {
        let report = copy(store.join("blank"), target.join(holes.name()), defaults().holes(holes));
        assert_eq!((report.hole_bytes, report.zero_bytes_skipped), (unread, 16 * MIB - unread));
        Model::new(16 * MIB).assert_same(target.join(holes.name()));
    }
}

#[test]
fn zeros_that_follow_a_long_stretch_of_data_keep_none_of_the_blocks_allocated_for_them() {
    let fs = or_skip!(EXT4.mount());
    let source = Model::dense(48 * MIB)
        .zeros(9 * MIB + PAGE, 30 * MIB)
        .zeros(47 * MIB, MIB)
        .create(fs.join("source"));
    for workers in [1, 4] {
        copy(&source, fs.join(workers.to_string()), defaults().workers(workers));
        source.without_zeros().assert_same(fs.join(workers.to_string()));
    }
}

/// Writing a shared block gives the file spare blocks around it, and those mislead an old kernel.
#[test]
fn a_clone_on_xfs_that_was_written_loses_no_data_to_its_seeks() {
    let elsewhere = or_skip!(EXT4.mount());
    on_each([XFS, OVERLAY.over(&XFS)], |fs| {
        let original = Model::comb(2 * MIB, 32 * KIB).create(fs.join("original"));
        let clone = Sample { path: fs.join("clone"), ..original.clone() };
        run("cp --reflink=always", &[&original, &clone]);
        let file = clone.edit();
        let model = write_both(&file, clone.model.clone(), 128 * KIB, PAGE);
        let model = write_both(&file, model, MIB, PAGE);
        evict(&clone);
        copy_file(&clone, elsewhere.join("copy"), &defaults().overwrite(true)).unwrap();
        model.assert_same(elsewhere.join("copy"));
    });
}
