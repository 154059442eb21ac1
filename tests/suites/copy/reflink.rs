//! Sharing blocks, and what happens where that cannot be done.

use std::fs;

use holecopy::{
    ErrorKind, Fallback, Phase, Range, Reflink, Sparse, copy_fd, copy_file, copy_ranges,
};
use holecopy_tests::*;

use crate::{copy, defaults, moved, no_clone};

fn disk() -> Model {
    Model::new(8 * MIB + 100).data(0, MIB).zeros(MIB, MIB).data(5 * MIB, MIB)
}

#[test]
fn a_clone_shares_every_block_and_satisfies_three_sparse_modes() {
    as_anyone_on(CLONING, |directory| {
        let source = disk().create(directory.join("source"));
        for sparse in [Sparse::Auto, Sparse::Always, Sparse::Exact] {
            let clone = directory.join(sparse.name());
            let report = copy(&source, &clone, defaults().sparse(sparse));
            assert_eq!((report.bytes_cloned, moved(&report)), (source.length(), 0));
            assert_eq!(report.fallback, Fallback::None);
            assert_eq!(shared_bytes(&clone), 3 * MIB);
            source.assert_same(clone);
        }
    });
}

#[test]
fn reflink_never_shares_nothing() {
    on_each(CLONING, |fs| {
        let report = copy(disk().create(fs.join("source")), fs.join("copy"), no_clone());
        assert_eq!((report.bytes_cloned, report.bytes_offloaded), (0, 0));
        assert_eq!(report.fallback, Fallback::CloneDisabled);
        assert_eq!(shared_bytes(fs.join("copy")), 0);
    });
}

/// `auto` copies and says why, and `always` fails and leaves nothing.
fn assert_cannot_clone(source: &Sample, directory: &std::path::Path, why: Fallback) {
    let before = names_in(directory);
    let result = copy_file(source, directory.join("copy"), &defaults().reflink(Reflink::Always));
    assert_mentions(&assert_fails(result, ErrorKind::Unsupported), &["reflink"]);
    assert_eq!(names_in(directory), before);

    let report = copy(source, directory.join("copy"), defaults());
    assert_eq!((report.bytes_cloned, report.fallback), (0, why));
    source.assert_same(directory.join("copy"));
}

#[test]
fn some_filesystems_cannot_clone() {
    on_each([EXT4, TMPFS, XFS.mkfs("-m reflink=0")], |fs| {
        assert_cannot_clone(&disk().create(fs.join("source")), fs, Fallback::CloneUnsupported);
    });
}

#[test]
fn no_clone_crosses_filesystems() {
    let (from, to) = (or_skip!(XFS.mount()), or_skip!(XFS.mount()));
    assert_cannot_clone(&disk().create(from.join("source")), &to, Fallback::CrossFilesystem);
}

#[test]
fn btrfs_refuses_to_clone_into_a_nodatacow_directory() {
    let fs = or_skip!(BTRFS.mount());
    let source = disk().create(fs.join("source"));
    fs::create_dir(fs.join("nocow")).unwrap();
    run("chattr +C", &[&fs.join("nocow")]);
    assert_cannot_clone(&source, &fs.join("nocow"), Fallback::CloneRefused);
    assert_eq!(copy(&source, fs.join("clone"), defaults()).bytes_cloned, source.length());
}

#[test]
fn a_new_file_takes_the_nodatacow_flag_of_its_source_to_be_cloned() {
    let fs = or_skip!(BTRFS.mount());
    let is_nodatacow = |name| run("lsattr -l", &[&fs.join(name)]).contains("No_COW");
    fs::create_dir(fs.join("nocow")).unwrap();
    run("chattr +C", &[&fs.join("nocow")]);
    let source = disk().create(fs.join("nocow/source"));
    assert_eq!(copy(&source, fs.join("clone"), defaults()).bytes_cloned, source.length());
    let tree = holecopy::copy_tree(fs.join("nocow"), fs.join("tree"), &Default::default());
    assert_eq!(tree.unwrap().bytes_cloned, source.length());
    let diffs = [Model::new(source.length()).create(fs.join("diff")).diff()];
    let merged = holecopy::merge(&source, &diffs, fs.join("merged"), &Default::default());
    assert_eq!(merged.unwrap().bytes_cloned, source.length());
    for name in ["clone", "tree/source", "merged"] {
        source.assert_same(fs.join(name));
        assert!(is_nodatacow(name));
    }

    let theirs = Model::new(0).create(fs.join("theirs"));
    copy_fd(source.open(), theirs.edit(), &defaults()).unwrap();
    source.assert_same(&theirs);
    assert!(!is_nodatacow("theirs"), "a caller's file keeps its own flags");
}

#[test]
#[cfg(debug_assertions)]
fn a_refusal_across_one_mount_does_not_stop_the_clones_of_a_tree() {
    use holecopy::faults::{self, Fault};
    use std::sync::atomic::{AtomicBool, Ordering};

    let fs = or_skip!(XFS.mount());
    fs::create_dir(fs.join("tree")).unwrap();
    (0..4).for_each(|name| _ = Model::dense(MIB).create(fs.join(format!("tree/{name}"))));
    let is_first = AtomicBool::new(true);
    let refuse_once = move |call| match call {
        "ioctl(FICLONERANGE)" if is_first.swap(false, Ordering::Relaxed) => {
            Fault::Fail(libc::EXDEV)
        }
        _ => Fault::None,
    };
    let options = holecopy::TreeOptions::new().workers(1);
    let job = || holecopy::copy_tree(fs.join("tree"), fs.join("copy"), &options);
    assert_eq!(faults::with(refuse_once, job).unwrap().bytes_cloned, 3 * MIB);
}

#[test]
fn a_clone_crosses_subvolumes() {
    let fs = or_skip!(BTRFS.mount());
    run("btrfs subvolume create", &[&fs.join("a")]);
    run("btrfs subvolume create", &[&fs.join("b")]);
    copy(disk().create(fs.join("a/source")), fs.join("b/clone"), defaults());
    assert_eq!(shared_bytes(fs.join("b/clone")), 3 * MIB);
}

#[test]
fn a_clone_crosses_bind_mounts() {
    on_each(CLONING, |fs| {
        let other = Mount::bind(fs).unwrap();
        copy(disk().create(fs.join("source")), other.join("clone"), defaults());
        assert_eq!(shared_bytes(fs.join("clone")), 3 * MIB);
    });
}

#[test]
fn cloning_onto_a_longer_file_leaves_none_of_it() {
    on_each(CLONING, |fs| {
        for source in [disk(), Model::dense(MIB), Model::dense(5), Model::new(MIB), Model::new(0)] {
            let source = source.create(fs.join("source"));
            let old = Model::dense(10 * MIB).create(fs.join("old"));
            let report = copy_fd(source.open(), old.edit(), &defaults().reflink(Reflink::Always));
            assert_eq!(report.unwrap().bytes_cloned, source.length());
            source.assert_same(&old);
        }
    });
}

#[test]
fn of_an_unaligned_range_the_middle_is_cloned_and_the_edges_are_copied() {
    on_each(CLONING, |fs| {
        let source = Model::dense(8 * MIB).create(fs.join("source"));
        let target = Model::dense(8 * MIB).create(fs.join("target"));
        let ranges = [Range::new(0, 0, 0), Range::new(100, MIB + 100, 4 * MIB)];
        let report = copy_ranges(source.open(), target.edit(), &ranges, &defaults()).unwrap();
        assert_eq!((report.bytes_cloned, moved(&report)), (4 * MIB - PAGE, PAGE));
        assert_eq!(shared_bytes(&target), 4 * MIB - PAGE);
        target.with_ranges(&source, &ranges).assert_content(&target);
    });
}

#[test]
fn a_range_that_shifts_within_a_block_is_copied_or_refused() {
    on_each(CLONING, |fs| {
        let source = Model::dense(2 * MIB).create(fs.join("source"));
        let target = Model::dense(2 * MIB).create(fs.join("target"));
        let ranges = [Range::new(1, 2, MIB)];
        let always = defaults().reflink(Reflink::Always);
        assert_fails(
            copy_ranges(source.open(), target.edit(), &ranges, &always),
            ErrorKind::Unsupported,
        );
        target.assert_intact();
        let report = copy_ranges(source.open(), target.edit(), &ranges, &defaults()).unwrap();
        assert_eq!(report.bytes_cloned, 0);
        target.with_ranges(&source, &ranges).assert_content(&target);
    });
}

#[test]
fn the_odd_tail_of_a_source_does_not_wipe_the_rest_of_its_block() {
    on_each(CLONING, |fs| {
        let source = Model::dense(MIB + 10).create(fs.join("source"));
        let target = Model::dense(2 * MIB).create(fs.join("target"));
        copy_ranges(source.open(), target.edit(), &source.ranges(), &defaults()).unwrap();
        target.merged(&source).assert_content(&target);
    });
}

#[test]
fn progress_names_the_clone_before_it_begins() {
    on_each(CLONING, |fs| {
        let source = Model::comb(4 * MIB, 2 * PAGE).create(fs.join("source"));
        let shared_at_first = std::sync::OnceLock::new();
        let options = defaults().progress(|progress| {
            if progress.phase == Phase::Clone {
                shared_at_first.get_or_init(|| shared_bytes(&source));
            }
        });
        copy(&source, fs.join("clone"), options);
        assert_eq!((shared_at_first.get(), shared_bytes(&source)), (Some(&0), 2 * MIB));
    });
}
