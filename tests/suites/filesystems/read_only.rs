//! Filesystems that can only be read.

use std::fs::{self, File};
use std::path::Path;

use holecopy::*;
use holecopy_tests::*;

use crate::source::{Files, create_tree, read_tree};
use crate::survey;

/// A name, and how to show `store/lower` under it.
type View = (&'static str, fn(&Path) -> Option<Mount>);

fn packed(store: &Path, kind: &str, flags: &str) -> Option<Mount> {
    Mount::packed(&store.join("lower"), kind, flags)
}

const QUICK: [View; 3] = [
    ("squashfs", |store| packed(store, "squashfs", "")),
    ("erofs", |store| packed(store, "erofs", "")),
    ("ext4, read-only bind mount", |store| Mount::read_only(&store.join("lower"))),
];

const REST: [View; 5] = [
    ("squashfs -b 4096", |store| packed(store, "squashfs", "-b 4096")),
    ("squashfs -no-sparse -noD", |store| packed(store, "squashfs", "-no-sparse -noD")),
    ("erofs -zlz4", |store| packed(store, "erofs", "-zlz4")),
    ("squashfuse", |store| {
        run("mksquashfs", &[&store.join("lower"), &store.join("image"), &"-quiet"]);
        Mount::served("squashfuse -f -o allow_other", &store.join("image"))
    }),
    ("overlay -o ro, lower layer on ext4", |store| Mount::overlay(store, "ro")),
];

fn observe((_, show): View) -> Option<Vec<String>> {
    let (store, home, files) = (EXT4.mount()?, EXT4.mount()?, Files::new());
    create_tree(&store.join("lower/tree"));
    files.create(&store.join("lower"));
    let fs = show(&store)?;
    let accuracy = files.read_from(&fs, &home);
    read_tree(&fs.join("tree"), &home);

    let diff = [Diff::new(fs.join("diff")).ranges(files.diff.ranges())];
    for error in [
        copy_file(fs.join("disk"), fs.join("new"), &CopyOptions::new()).unwrap_err(),
        copy_tree(fs.join("tree"), fs.join("new"), &TreeOptions::new()).unwrap_err(),
        merge_in_place(fs.join("disk"), &diff, &MergeOptions::new()).unwrap_err(),
    ] {
        assert!(error.path().unwrap().starts_with(&fs), "{error}");
        // A FUSE server that has no write calls says so in its own way.
        assert!([libc::EROFS, libc::ENOSYS].contains(&error.errno()), "{error}");
    }
    Some(vec![accuracy])
}

#[test]
fn images_and_read_only_mounts() {
    survey(&QUICK, &REST, |(name, _)| name.to_owned(), observe);
}

#[test]
fn hugetlbfs_can_be_read_and_not_written() {
    let (huge, home) = (or_skip!(HUGETLBFS.mount()), or_skip!(EXT4.mount()));
    File::create(huge.join("memory")).unwrap().set_len(8 * MIB).unwrap();
    assert_eq!(
        extents(&huge.join("memory"), .., &holecopy::ExtentsOptions::new()).unwrap().accuracy(),
        Accuracy::Unknown
    );
    copy_file(huge.join("memory"), home.join("copy"), &CopyOptions::new()).unwrap();
    Model::new(8 * MIB).assert_same(home.join("copy"));

    let source = Model::dense(2 * MIB).create(home.join("source"));
    let error = copy_file(&source, huge.join("copy"), &CopyOptions::new()).unwrap_err();
    assert_eq!((error.errno(), error.path()), (libc::EOPNOTSUPP, Some(&*huge.join("copy"))));
    assert_eq!(names_in(&huge), ["memory"]);
}

#[test]
fn a_read_only_btrfs_snapshot_is_cloned_from() {
    let fs = or_skip!(BTRFS.mount());
    run("btrfs subvolume create", &[&fs.join("live")]);
    create_tree(&fs.join("live/tree"));
    run("btrfs subvolume snapshot -r", &[&fs.join("live"), &fs.join("snapshot")]);
    fs::remove_dir_all(fs.join("live/tree")).unwrap();
    read_tree(&fs.join("snapshot/tree"), &fs);
    assert_eq!(shared_bytes(fs.join("tree-back/sparse")), 2 * PAGE);
}
