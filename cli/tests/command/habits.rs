//! What a user of `cp` expects of `copy`.

use std::os::unix::fs::MetadataExt;

use crate::fixture::{Scratch, has};

fn with_sources() -> Scratch {
    let dir = Scratch::new();
    dir.write("a", "new a");
    dir.write("tree/b", "new b");
    dir.write("tree/sub/c", "new c");
    dir.shell("mkdir into && ln -s a link && touch -h -d @1000 a link").succeeds();
    dir
}

#[test]
fn several_sources_go_into_a_directory_and_one_failure_stops_no_other() {
    for call in ["-r a missing tree/ link into", "-Rt into a missing tree link"] {
        let dir = with_sources();
        dir.run(&format!("copy {call}")).fails(1, "cannot open missing");
        assert_eq!(dir.list("into"), "a link tree tree/b tree/sub tree/sub/c");
        assert!(dir.stat("into/link").is_symlink());
    }
    let dir = with_sources();
    assert_eq!(dir.run("copy --json a link into").succeeds().lines().count(), 2);
    assert!(dir.stat("into/link").is_file());
}

#[test]
fn a_list_that_would_lose_a_file_is_refused_whole() {
    let dir = with_sources();
    dir.write("tree/a", "other a");
    dir.run("copy -f a tree/a into").fails(2, "both become into/a");
    dir.run("copy -f a tree/b link").fails(2, "link is not a directory");
    dir.run("copy -T a tree/b into").fails(2, "one source");
    dir.run("copy -T a into").fails(1, "it is a directory");
    assert_eq!((dir.list("into"), dir.read("a")), (String::new(), b"new a".into()));
}

#[test]
fn f_replaces_and_n_leaves_what_exists() {
    let dir = with_sources();
    dir.write("old", "old");
    dir.write("into/b", "old b");
    dir.run("copy -nf a old").says("left old as it is");
    dir.run("copy -an link old").says("left old as it is");
    assert_eq!(dir.read("old"), b"old");
    dir.run("copy -rn tree into").succeeds();
    assert_eq!((dir.read("into/b"), dir.read("into/sub/c")), (b"old b".into(), b"new c".into()));
    dir.shell("holecopy copy -f a old && holecopy copy -rf tree into").succeeds();
    assert_eq!((dir.read("old"), dir.read("into/b")), (b"new a".into(), b"new b".into()));
}

#[test]
fn n_leaves_out_nothing_else_in_silence() {
    let dir = with_sources();
    dir.write("into/sub", "a file");
    dir.run("copy -rn tree into").fails(1, "into/sub: it is a regular file");
    let descend =
        format!("for _ in $(seq 25); do mkdir -p {0} && cd -P {0}; done", "n".repeat(200));
    dir.shell(&format!("mkdir deep && cd deep && {descend} && echo bottom > file")).succeeds();
    for to in ["new", "into"] {
        let script = format!("holecopy copy -rnq deep {to} && cd {to} && {descend} && cat file");
        dir.shell(&script).says("bottom");
    }
}

#[test]
fn p_keeps_the_acl_alone_and_adds_to_what_is_named() {
    let dir = with_sources();
    let decorate = "chmod 600 a && setfacl -m u:55:rw a && setfattr -n user.tag -v 1 a";
    if has("ACLs and xattrs", dir.shell(decorate).code == Some(0)) {
        dir.shell("holecopy copy -p a p && getfacl -n p").says("user:55:rw-\ngroup::---");
        dir.shell("getfattr -n user.tag p").fails(1, "No such attribute");
        dir.shell("holecopy copy -p --preserve=xattrs a x && getfattr -d x").says("user.tag");
        assert_eq!(dir.stat("x").mtime(), 1000);
    }
    dir.shell("touch -d @1000 tree/b && holecopy copy -a --preserve=mode tree t").succeeds();
    assert_eq!(dir.stat("t/b").mtime(), 1000);
}

#[test]
fn a_follows_a_link_on_request_and_has_no_digest_of_one() {
    let dir = with_sources();
    dir.shell("ln -s tree way && holecopy copy -a --follow-symlinks way link into").succeeds();
    assert!(dir.stat("into/way").is_dir() && dir.stat("into/link").is_file());
    dir.run("copy -a --digest link other").fails(1, "a symlink has no digest");
}

#[test]
fn a_and_p_keep_metadata_and_a_keeps_links_and_written_zeros() {
    let dir = with_sources();
    dir.sparse("zeros", &"0".repeat(200));
    dir.shell("holecopy copy -p a p && holecopy copy -a a link zeros into").succeeds();
    for name in ["p", "into/a", "into/link"] {
        assert_eq!(dir.stat(name).mtime(), 1000, "{name}");
    }
    assert!(dir.stat("into/link").is_symlink());
    assert_eq!(dir.pages("into/zeros"), "0".repeat(200));
    dir.run("copy -af link a").fails(1, "the file that the link points to");
    dir.run("copy -a --reflink=never --sparse=always zeros holes").succeeds();
    assert_eq!(dir.pages("holes"), ".".repeat(200));
}

#[test]
fn v_says_what_p_could_not_keep() {
    let dir = with_sources();
    if has("root", dir.shell("chown 1234 a && setpriv --bounding-set=-chown true").code == Some(0))
    {
        let ran = dir.shell("setpriv --bounding-set=-chown holecopy copy -pv a b");
        ran.fails(0, "not kept: owner\n");
        assert_eq!((dir.stat("b").mtime(), dir.stat("b").uid()), (1000, 0));
    }
}

#[test]
fn v_explains_q_is_silent_and_the_last_of_a_repeated_option_counts() {
    let dir = with_sources();
    let ran = dir.run("copy -qv --reflink=always --reflink=never --sync=end a b");
    ran.fails(0, "not cloned: the options rule it out")
        .fails(0, "phases: copy 0.")
        .fails(0, "sync");
    assert_eq!(dir.run("copy -vq -r -r --mode=600 --mode=640 a c").succeeds(), "");
    assert_eq!(dir.mode("c"), 0o640);
    dir.run("pack --image=a --image=b -o first -o last --json --json").succeeds();
    assert!(dir.path("last").exists() && !dir.path("first").exists());
}

#[test]
fn a_habit_that_fails_gets_a_hint() {
    let dir = with_sources();
    dir.run("copy tree b").fails(1, "hint: add -r");
    dir.run("copy - b").fails(1, "holecopy write");
    dir.run("copy a -").fails(0, "a file called `-`");
    for call in ["--reflink a b", "a b --reflink"] {
        dir.run(&format!("copy {call}")).fails(2, "--reflink=always");
    }
    dir.run("copy -rx tree b").fails(2, "--one-file-system");
    assert!(!dir.run("copy -r missing tree").fails(1, "missing").stderr.contains("partial"));
    dir.sparse("tree/big", &"x".repeat(256));
    let slowly = "timeout 0.5 holecopy copy -r --reflink=never --rate-limit=64K tree cut";
    dir.shell(slowly).fails(124, "cut stays, partial");
    dir.run("copy -rf tree cut").succeeds();
    assert_eq!(dir.list("cut"), dir.list("tree"));
}

#[test]
fn paths_are_relative_to_their_roots_and_cannot_leave_them() {
    let dir = with_sources();
    let roots = "--source-root=tree --destination-root=into";
    dir.run(&format!("copy -r {roots} b sub .")).succeeds();
    assert_eq!(dir.list("into"), "b sub sub/c");
    dir.run(&format!("copy {roots} ../a a")).fails(1, "leads out of --source-root");
    dir.run(&format!("copy {roots} b ../b")).fails(1, "leads out of --destination-root");
    dir.run("map --source-root=tree ../a").fails(1, "leads out");
    dir.sparse("tree/mem", "xy");
    dir.write("tree/dirty", [0b10]);
    dir.write("dirty", [0b01]);
    dir.run(&format!("diff {roots} mem --bitmap=dirty --page-size=4096 -o diff")).succeeds();
    assert_eq!(dir.sealed("into/diff"), ".y");
    dir.run(&format!("diff {roots} mem --bitmap=../dirty --page-size=4096 -o b"))
        .fails(2, "leads out");
    let long = "./".repeat(2046);
    dir.run(&format!("diff {roots} {long}mem --bitmap=dirty --page-size=4096 -o long")).succeeds();
    assert_eq!(dir.sealed("into/long"), ".y");
    dir.run("diff tree/mem --bitmap=dirty --page-size=4096 -o dirty --overwrite")
        .fails(2, "output");
    dir.run("pack --diff=into/diff -o tree/it.tar.zst").succeeds();
    dir.run(&format!("merge {roots} mem it.tar.zst --allow-resize -o m"))
        .fails(1, "--from-archives");
    dir.shell("holecopy copy --sparse=exact into/diff d.tar && holecopy merge tree/mem d.tar -o m")
        .succeeds();
    for outside in ["../tree", "../missing"] {
        dir.run(&format!("copy {roots} b mem {outside}")).fails(2, "is not a directory");
    }
    dir.run("digest --source-root=tree --check ../a").fails(1, "leads out");
    dir.run("copy --source-root=a b c").fails(2, "cannot use a as a root");
}

#[test]
fn f_and_q_mean_the_same_in_every_job() {
    let dir = Scratch::new();
    dir.sparse("a", "aa");
    dir.sparse("b", "ab");
    dir.sparse("diff", ".b");
    for job in [
        "write -fq out < b",
        "merge -fq a diff -o out",
        "diff -fq a b -o out",
        "fold -fq diff -o out",
        "pack --force --quiet --image=a -o out",
        "unpack -fq out",
        "dig -q a",
        "seal -q diff",
        "read -q a diff > /dev/null",
        "rebase -q -m a -d diff",
    ] {
        for _ in 0..2 {
            assert_eq!(dir.shell(&format!("holecopy {job}")).succeeds(), "", "{job}");
        }
    }
    assert_eq!(dir.pages("a"), "ab");
}
