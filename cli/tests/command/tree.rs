use std::os::unix::fs::MetadataExt;

use rustix::fs::{XattrFlags, getxattr, setxattr};

use crate::fixture::{Scratch, has};

fn with_tree() -> Scratch {
    let dir = Scratch::new();
    for name in ["a.log", "cache/x", "etc/cache", "var/cache/y", "var/b.log"] {
        dir.write(format!("src/{name}"), name);
    }
    dir
}

#[test]
fn a_tree_arrives_with_its_links_and_the_line_counts_them() {
    let dir = with_tree();
    dir.shell("cd src; ln a.log hard; ln -s a.log soft; mkfifo fifo; chmod 710 var").succeeds();
    dir.run("copy -r src dst --sync=end")
        .says("5 files, 5 directories, 1 symlink, 1 hard link, 1 special file;");
    assert_eq!(dir.list("dst"), dir.list("src"));
    assert_eq!(dir.stat("dst/hard").ino(), dir.stat("dst/a.log").ino());
    assert_eq!(dir.mode("dst/var"), 0o710);
}

#[test]
fn the_destination_is_the_copy_itself() {
    let dir = with_tree();
    dir.write("dst/mine", "");
    dir.run("copy -r src/etc dst").fails(1, "dst");
    dir.run("copy -r src/etc dst --overwrite").succeeds();
    assert_eq!(dir.list("dst"), "cache mine");
}

#[test]
fn exclude_takes_names_paths_and_directories() {
    for (options, left, excluded) in [
        ("--exclude=*.log --exclude cache", "etc var", 5),
        ("--exclude=cache/ --exclude=/*.log", "etc etc/cache var var/b.log", 3),
        ("--exclude=var/* --exclude=/cache", "a.log etc etc/cache var", 3),
    ] {
        let dir = with_tree();
        assert_eq!(
            dir.run(&format!("copy -r src dst --json {options}")).json()["excluded"],
            excluded
        );
        assert_eq!(dir.list("dst"), left, "{options}");
    }
}

#[test]
fn skipping_names_each_entry_copies_the_rest_and_exits_with_1() {
    let dir = with_tree();
    dir.shell("cd src; ln -s nowhere one; ln -s nowhere var/two; ln -s a.log good").succeeds();
    assert_eq!(dir.run("copy -r src stopped --follow-symlinks").fails(1, "No such").stdout, "");

    let ran = dir.run("copy -r src dst --follow-symlinks --on-error=skip");
    ran.fails(1, "src/one").fails(1, "src/var/two");
    assert_eq!(ran.stderr.matches("holecopy: skipped: ").count(), 2);
    assert!(ran.stdout.ends_with("; skipped 2 entries\n"), "{ran:?}");
    assert!(dir.stat("dst/good").is_file());
    assert_eq!(dir.read("dst/var/cache/y"), b"var/cache/y");

    dir.run("copy -r src whole --on-error=skip").succeeds();
}

#[test]
fn xattr_exclude_leaves_out_only_what_it_names() {
    let dir = with_tree();
    let set = |name| setxattr(dir.path("src/a.log"), name, b"1", XattrFlags::empty()).is_ok();
    if has("user xattrs", ["user.a", "user.b", "user.c"].into_iter().all(set)) {
        dir.run("copy -r src dst --xattr-exclude=user.a --xattr-exclude=user.c").succeeds();
        let kept = |name| getxattr(dir.path("dst/a.log"), name, &mut [0; 8]).is_ok();
        assert_eq!(["user.a", "user.b", "user.c"].map(kept), [false, true, false]);
    }
}

/// The mounts live in a namespace of their own, and go with it.
fn with_mounts(dir: &Scratch, script: &str) -> Option<crate::fixture::Ran> {
    has("root, to mount", dir.shell("unshare -m true").code == Some(0))
        .then(|| dir.shell(&format!("unshare -m sh -ec '{script}'")))
}

#[test]
fn one_file_system_stops_at_a_mount() {
    let dir = with_tree();
    let script = "mount -t tmpfs none src/var; touch src/var/inside
        holecopy copy -r src all; holecopy copy -r src one --one-file-system";
    if let Some(ran) = with_mounts(&dir, script) {
        ran.succeeds();
        assert_eq!((dir.list("all/var"), dir.list("one/var")), ("inside".into(), String::new()));
    }
}

#[test]
fn metadata_that_cannot_be_kept_is_counted_in_the_line() {
    let dir = with_tree();
    let set = setxattr(dir.path("src/a.log"), "user.a", b"1", XattrFlags::empty());
    let script = "mkdir bare; mount -t ramfs none bare; holecopy copy -r src bare/dst";
    if has("user xattrs", set.is_ok())
        && let Some(ran) = with_mounts(&dir, script)
    {
        ran.says("; skipped 1 piece of metadata");
    }
}
