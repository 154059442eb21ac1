use crate::fixture::{PAGE, Scratch};

fn with_snapshots() -> Scratch {
    let dir = Scratch::new();
    dir.sparse("mem", "aaaaaaaa");
    dir.sparse("one", ".b0...b.");
    dir.sparse("two", ".c.....c");
    dir
}

#[test]
fn diffs_apply_oldest_first_and_the_base_stays() {
    let dir = with_snapshots();
    dir.run("merge mem one two --output=new --strategy=runs --mode=604")
        .says("merged 2 diffs into new: 2 runs, run by run;");
    assert_eq!((dir.content("new"), dir.mode("new")), ("ac0aaabc".into(), 0o604));
    assert_eq!(dir.pages("mem"), "aaaaaaaa");
    dir.run("merge mem two one --in-place --strategy=granules").says("in granules");
    assert_eq!(dir.content("mem"), "ab0aaabc");
}

#[test]
fn a_dry_run_gives_the_plan_and_writes_nothing() {
    let dir = with_snapshots();
    dir.run("merge mem one -o new --dry-run --strategy=granules --granule=8K").says(
        "would merge 1 diff into new: 2 runs, in granules, as requested (rule requested); \
         runs would write 12.00 KiB, granules 24.00 KiB\n",
    );
    assert_eq!(dir.list("."), "mem one two");
}

#[test]
fn min_runs_and_max_padding_reach_the_rules() {
    let dir = with_snapshots();
    dir.sparse("holed", "a.......");
    for (options, rule) in [
        ("", "min_runs"),
        ("--min-runs=2 --max-padding=4K", "max_padding"),
        ("--min-runs=2 --max-padding=1M", "rules_met"),
    ] {
        let plan = dir.run(&format!("merge holed one --in-place --dry-run --json {options}"));
        assert_eq!(plan.json()["rule"], rule, "{options}");
    }
}

#[test]
fn a_diff_of_another_length_needs_allow_resize() {
    let dir = with_snapshots();
    dir.sparse("long", "........b");
    let ran = dir.run("merge mem long --output=new --json");
    assert_eq!(ran.fails(1, "long").json()["error"]["kind"], "length_mismatch");
    assert_eq!(ran.json()["runs"], 0);
    dir.run("merge mem long --output=new --allow-resize").succeeds();
    assert_eq!(dir.content("new"), "aaaaaaaab");
}

#[test]
fn a_diff_that_lost_its_holes_merges_by_its_saved_map() {
    let dir = with_snapshots();
    dir.shell("holecopy map --json one > one.map; cat < one | cat > filled").succeeds();
    for trust in ["", "--trust-diff-map"] {
        dir.run(&format!("merge mem filled two --in-place {trust}")).fails(1, "--ranges");
    }
    assert_eq!(dir.pages("mem"), "aaaaaaaa");
    dir.run("merge mem filled two --ranges=one.map --ranges=auto --output=new").succeeds();
    dir.run("rebase --base-file mem --diff-file filled --ranges one.map").succeeds();
    assert_eq!([dir.content("new"), dir.content("mem")], ["ac0aaabc", "ab0aaaba"]);
}

#[test]
fn a_map_that_is_empty_or_cut_short_changes_nothing() {
    let dir = with_snapshots();
    dir.shell("holecopy map --json one | head -n 2 > cut.map; : > empty.map").succeeds();
    for map in ["cut.map", "empty.map"] {
        let ran = dir.run(&format!("merge mem one --in-place --json --ranges={map}"));
        assert_eq!(ran.fails(1, map).json()["error"]["kind"], "invalid_map");
    }
    dir.run("merge mem one --in-place --ranges=").fails(1, "No such file");
    assert_eq!(dir.pages("mem"), "aaaaaaaa");
}

#[test]
fn rebase_takes_the_flags_of_both_of_firecrackers_tools() {
    for flags in [
        "--base-file mem --diff-file one",
        "--memory-path mem --diff-path one",
        "-m mem -d one --trust-diff-map",
    ] {
        let dir = with_snapshots();
        assert_eq!(dir.run(&format!("rebase {flags} --json")).json()["diff_bytes"], 3 * PAGE);
        assert_eq!(dir.content("mem"), "ab0aaaba", "{flags}");
    }
}

#[test]
fn rebase_has_firecrackers_rules_for_length() {
    for (diff, expected) in [(".....b", "aaaa0b"), (".b......", "abaa"), ("b.", "baaa")] {
        let dir = Scratch::new();
        dir.sparse("mem", "aaaa");
        dir.sparse("diff", diff);
        dir.run("rebase -m mem -d diff").succeeds();
        assert_eq!(dir.content("mem"), expected, "{diff}");
    }
}

#[test]
fn a_base_that_is_itself_a_diff_stays_one_after_a_rebase() {
    let dir = with_snapshots();
    dir.sparse("three", "d.d.d.0.");
    dir.run("rebase -m two -d three").succeeds();
    assert_eq!(dir.pages("two"), "dcd.d.0c");
}

#[test]
fn the_way_out_that_a_dense_diff_is_given_works_in_every_job() {
    let dir = with_snapshots();
    dir.sparse("dense", "bb0bbbbb");
    for job in ["map --json dense", "merge mem dense -o new", "rebase -m mem -d dense"] {
        dir.run(job).fails(1, "--allow-dense-diff");
        dir.run(&format!("{job} --allow-dense-diff")).succeeds();
    }
    assert_eq!([dir.content("new"), dir.content("mem")], ["bb0bbbbb"; 2]);
}

#[test]
fn the_summary_of_a_merge_in_place_claims_no_holes() {
    let dir = with_snapshots();
    let ran = dir.run("merge mem one --in-place --strategy=runs");
    assert!(!ran.succeeds().contains("holes"), "{ran:?}");
}

#[test]
fn a_base_may_be_in_an_archive_and_then_needs_no_diff() {
    let dir = with_snapshots();
    dir.shell("holecopy pack --image=mem -o base; holecopy pack --diff=one -o first").succeeds();
    dir.run("merge base --base-from-archive -o alone").says("the base alone into alone");
    dir.run("merge --base-from-archive base one two -o plain").says("merged 2 diffs");
    dir.shell("cat base | holecopy merge - first --base-from-archive --from-archives -o piped")
        .succeeds();
    assert_eq!(
        ["alone", "plain", "piped"].map(|it| dir.content(it)),
        ["aaaaaaaa", "ac0aaabc", "ab0aaaba"]
    );

    dir.run("pack --image=two --image=mem -o both").succeeds();
    dir.run("merge base one -o new").fails(1, "--base-from-archive");
    dir.run("merge both one --base-from-archive -o new").fails(1, "--base-from-archive=MEMBER");
    dir.run("merge both one --base-from-archive=mem -o new").succeeds();
    assert_eq!(dir.content("new"), "ab0aaaba");
}

#[test]
fn a_fold_takes_archives_as_a_merge_does() {
    let dir = with_snapshots();
    dir.run("pack --diff=one --diff=two -o both").succeeds();
    dir.run("fold both --from-archives -o new").fails(1, "--member");
    let members = "--from-archives --member=one --member=two";
    dir.shell(&format!("cat both | holecopy fold both - {members} -o new")).says("; sealed");
    assert_eq!(dir.sealed("new"), ".c0...bc");
}
