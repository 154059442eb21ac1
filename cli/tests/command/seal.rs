//! `seal`, and the flags of other jobs for seals and parents.

use crate::fixture::{Scratch, has};

fn with_chain() -> Scratch {
    let dir = Scratch::new();
    dir.sparse("mem", "abcd");
    dir.sparse("other", "wxyz");
    dir.sparse("one", ".e0.");
    dir.sparse("two", "f...");
    dir
}

#[test]
fn a_sealed_diff_survives_a_pipe_and_is_sealed_only_once() {
    let dir = with_chain();
    dir.run("seal one").says("sealed one: 1 run, 8.00 KiB of 16.00 KiB; 0 check pages");
    let sealed = dir.read("one");
    dir.run("seal one").says("one was sealed already");
    dir.run("seal one --parent=mem").says("--parent cannot add any now");
    assert_eq!((dir.sealed("one"), dir.read("one")), (".e0.".into(), sealed));
    dir.shell("cat one | cat > moved; holecopy merge mem moved -o new").succeeds();
    assert_eq!(dir.content("new"), "ae0d");
}

#[test]
fn a_base_that_is_sealed_by_mistake_is_told_a_way_back() {
    let dir = with_chain();
    dir.run("seal mem one").says("`truncate -s 16384`");
    dir.shell("truncate -s 16384 mem; holecopy merge mem one -o new").succeeds();
    assert_eq!(dir.content("new"), "ae0d");
}

#[test]
fn with_a_parent_the_diffs_are_a_chain() {
    let dir = with_chain();
    dir.run("seal one two --parent=mem").succeeds();
    for diffs in ["two", "two one"] {
        let ran = dir.run(&format!("merge mem {diffs} -o new --json"));
        assert_eq!(ran.fails(1, "two").json()["error"]["kind"], "wrong_base");
    }
    dir.run("merge mem one two -o new").succeeds();
    assert_eq!(dir.content("new"), "fe0d");
}

#[test]
fn a_failure_ends_a_chain_but_not_a_list() {
    let dir = with_chain();
    dir.run("seal one missing two --parent=mem").fails(1, "from two on");
    assert_eq!((dir.sealed("one"), dir.pages("two")), (".e0.".into(), "f...".into()));
    let ran = dir.run("seal one missing two --json");
    let lines = ran.fails(1, "missing").stdout.lines();
    let lines: Vec<serde_json::Value> = lines.map(|it| it.parse().unwrap()).collect();
    assert_eq!((&lines[0]["left_alone"], &lines[2]["path"]), (&true.into(), &"two".into()));
    assert_eq!(dir.sealed("two"), "f...");
}

#[test]
fn a_chain_stays_beneath_its_own_root() {
    let dir = with_chain();
    // The source root has a file with the first diff's name, which is not that diff.
    dir.shell("mkdir from to; mv mem from; mv other from/one; mv one two to").succeeds();
    dir.run("seal one two --parent=mem --source-root=from --destination-root=to").succeeds();
    dir.run("merge from/mem to/one to/two -o new").succeeds();
    dir.run("merge from/mem to/two -o short").fails(1, "does not belong");
}

#[test]
fn a_map_or_a_bitmap_seals_a_diff_that_has_no_holes_also_a_second_time() {
    let dir = with_chain();
    dir.write("bits", [0b0110]);
    dir.shell("holecopy map --json one > map").succeeds();
    for flags in ["--ranges=map", "--bitmap=bits --page-size=4K"] {
        dir.sparse("dense", "xe0x");
        dir.run("seal dense").fails(1, "--ranges");
        dir.run(&format!("seal dense {flags}")).says("sealed dense: 1 run");
        dir.run(&format!("seal dense {flags}")).says("sealed already");
        dir.run("merge mem dense -fo new").succeeds();
        assert_eq!(dir.content("new"), "ae0d", "{flags}");
    }
}

#[test]
fn a_bitmap_completes_a_seal_that_was_killed() {
    let dir = Scratch::new();
    if !has("strace", dir.shell("strace -o calls true").code == Some(0)) {
        return;
    }
    dir.sparse("mem", "aaaaaaaa");
    dir.sparse("diff", "xxxxxxxb");
    dir.write("bits", [0x80]);
    let seal = "holecopy seal diff --bitmap=bits --page-size=4K";
    dir.shell(&format!("strace -o calls -e inject=fdatasync:signal=KILL {seal}"));
    dir.run("merge mem diff -o new").fails(1, "cut short");
    dir.shell(seal).says("sealed diff: 1 run");
    dir.run("merge mem diff -o new").succeeds();
    assert_eq!(dir.content("new"), "aaaaaaab");
}

#[test]
fn every_job_that_takes_a_parent_takes_one_from_an_archive() {
    for parent in ["mem", "base --parent-from-archive", "both --parent-from-archive=mem"] {
        let dir = with_chain();
        dir.write("bits", [0b0110]);
        dir.shell(
            "holecopy pack --image=mem -o base; holecopy pack --image=other --image=mem -o both",
        )
        .succeeds();
        for (job, diff) in [
            ("pack -o packed --image=other --diff=one", "packed --from-archives"),
            ("diff one --bitmap=bits --page-size=4K -o made", "made"),
            ("seal one", "one"),
        ] {
            dir.run(&format!("{job} --parent=base")).fails(1, "--parent-from-archive");
            dir.run(&format!("{job} --parent={parent}")).succeeds();
            dir.run(&format!("merge other {diff} -fo new")).fails(1, "does not belong on other");
            dir.run(&format!("merge mem {diff} -fo new")).succeeds();
            assert_eq!(dir.content("new"), "ae0d", "{job} {parent}");
        }
    }
}

#[test]
fn the_way_out_that_a_wrong_base_is_given_works_in_every_job() {
    for job in [
        "merge other one -o new",
        "merge other one --in-place",
        "rebase -m other -d one",
        "read other one",
        "fold two one -o new",
    ] {
        let dir = with_chain();
        dir.run("seal one two --parent=mem").succeeds();
        assert_eq!(dir.run(job).fails(1, "--allow-other-base").stdout, "");
        assert_eq!(dir.pages("other"), "wxyz");
        dir.run(&format!("{job} --allow-other-base")).succeeds();
    }
}

#[test]
fn only_a_bare_diff_needs_its_holes() {
    let dir = with_chain();
    dir.sparse("later", "ae0d");
    dir.run("diff mem later --bare -o made").says("its holes must be kept");
    dir.run("fold made -o sealed").says("; sealed");
    dir.run("fold sealed --bare -o folded").succeeds();
    dir.shell("holecopy pack --diff=sealed --name=unpacked -o - | holecopy unpack - --bare")
        .succeeds();
    assert_eq!(["made", "folded", "unpacked"].map(|it| dir.pages(it)), [".e0."; 3]);

    dir.run("diff mem other --bare -o dense").says("--allow-dense-diff");
    assert!(!dir.run("diff mem other -fo dense").succeeds().contains("hole"));
}
