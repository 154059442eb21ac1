//! What only the command does around a merge: bitmap files, lists of digests and exit statuses.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::fixture::Scratch;

#[test]
fn a_bitmap_gives_a_diff_that_keeps_the_pages_which_the_guest_cleared() {
    let dir = Scratch::new();
    dir.sparse("old", "aaaaaa");
    dir.sparse("new", "ab.0aa");
    dir.write("bits", [0b01_1110]);
    dir.run("diff new --bitmap=bits --page-size=4K -o dirty").says("1 run");
    dir.run("diff old new --bitmap=bits --page-size=4K -o changed").succeeds();
    dir.shell("cat bits | holecopy diff new --bitmap=/dev/stdin --page-size=4K -o piped")
        .succeeds();
    assert_eq!(
        ["dirty", "changed", "piped"].map(|it| dir.sealed(it)),
        [".b00a.", ".b00..", ".b00a."]
    );
    dir.shell("holecopy merge old changed -o merged; holecopy compare merged new").succeeds();

    dir.write("low", [0b10]);
    dir.write("high", [0b01]);
    let slots = "--slot=0:8K --bitmap=low --slot=16K:8K --bitmap=high";
    dir.run(&format!("diff new {slots} --page-size=4K -o slots")).succeeds();
    assert_eq!(dir.sealed("slots"), ".b..a.");
}

#[test]
fn a_bitmap_that_does_not_fit_is_refused_by_its_name() {
    let dir = Scratch::new();
    dir.sparse("new", "abcd");
    dir.write("beyond", [0b1_0000]);
    dir.write("long", [0; 9]);
    dir.write("empty", []);
    for (arguments, words) in [
        ("--bitmap=beyond --page-size=4K", "bitmap beyond: the slot"),
        ("--bitmap=long --page-size=4K", "is longer"),
        ("--bitmap=/dev/zero --page-size=4K", "is longer"),
        ("--bitmap=empty --page-size=4K", "is shorter"),
        ("--bitmap=missing --page-size=4K", "bitmap missing: No such file"),
        ("--bitmap=beyond --page-size=3000", "--page-size must be a power of two"),
        ("--bitmap=beyond", "--page-size"),
        ("--bitmap=beyond --bitmap=long --page-size=4K", "--slot once for each"),
    ] {
        dir.run(&format!("diff new {arguments} -o diff")).fails(2, words);
    }
    assert_eq!(dir.list("."), "beyond empty long new");
}

#[test]
fn compare_exits_as_cmp_does() {
    let dir = Scratch::new();
    dir.sparse("a", "x.y");
    dir.sparse("same", "x0y");
    dir.sparse("other", "x.z");
    assert_eq!(dir.run("compare a same").succeeds(), "");
    assert_eq!(
        dir.run("compare a other").fails(1, "").stdout,
        "a and other differ at offset 8192\n"
    );
    assert_eq!(dir.run("compare -s a other").fails(1, "").stdout, "");
    dir.run("compare a missing").fails(2, "missing");
    dir.run("compare a .").fails(2, "directory");
}

#[test]
fn a_list_of_digests_checks_files_with_any_names() {
    let dir = Scratch::new();
    for name in
        [&b"plain"[..], b" two words ", b"line\nbreak", b"back\\slash", b"\xff\x1b", b"*star"]
    {
        dir.write(dir.path("files").join(OsStr::from_bytes(name)), name);
    }
    dir.shell("cd files; holecopy digest * > ../list").succeeds();
    assert_eq!(String::from_utf8(dir.read("list")).unwrap().lines().count(), 6);
    let check = "cd files; holecopy digest --check ../list";
    assert_eq!(dir.shell(check).succeeds().matches(": OK\n").count(), 6);
    assert_eq!(dir.shell("cd files; holecopy digest -cq - < ../list").succeeds(), "");

    dir.write("files/plain", "other");
    dir.shell("rm 'files/*star'").succeeds();
    let ran = dir.shell(check);
    ran.fails(1, "2 of 6 files in ../list failed");
    assert!(ran.stdout.contains("plain: FAILED\n") && ran.stdout.contains("star: FAILED open"));
}

#[test]
fn a_list_as_an_editor_saves_it_works_and_a_malformed_one_names_its_line() {
    let dir = Scratch::new();
    dir.sparse("a", "x.y");
    let line = dir.run("digest --algorithm=sha256 a").succeeds().trim_end().to_owned();
    dir.shell("holecopy digest --algorithm=sha256 - < a").says(&line.replace("  a", "  -"));
    for list in [line.clone(), format!("\u{feff}{line} \r\n\r\n"), format!("# saved\n\n{line}\n")] {
        dir.write("list", list);
        assert_eq!(dir.run("digest --check list").succeeds(), "a: OK\n");
    }
    for (list, words) in [
        (String::new(), "lists no file"),
        (format!("{line}\n{}", &line[15..]), "line 2"),
        (line.replace("  a", "0  a"), "line 1"),
        (line.replace("  a", ""), "no name"),
        (line.chars().flat_map(|it| [it, '\0']).collect(), "UTF-16"),
    ] {
        dir.write("list", list);
        dir.run("digest --check list").fails(1, words).fails(1, "cannot check list");
    }
    dir.run("copy a b --expect-digest=sha256:00").fails(2, "blkhash-");
}

#[test]
fn a_file_that_fails_does_not_stop_the_others() {
    let dir = Scratch::new();
    dir.sparse("a", "x00y");
    for job in ["digest", "usage", "dig --dry-run", "dig"] {
        let ran = dir.run(&format!("{job} missing a --json"));
        let lines = ran.fails(1, "missing").stdout.lines();
        let lines: Vec<serde_json::Value> = lines.map(|it| it.parse().unwrap()).collect();
        assert_eq!(
            (&lines[0]["error"]["kind"], &lines[1]["path"]),
            (&"not_found".into(), &"a".into())
        );
        assert_eq!(dir.pages("a"), if job == "dig" { "x..y" } else { "x00y" });
    }
}

#[test]
fn a_list_or_a_map_of_another_kind_is_named() {
    let dir = Scratch::new();
    dir.sparse("a", "aa");
    dir.sparse("diff", ".b");
    dir.shell("sha256sum a > sums; sha256sum --tag a > tagged; holecopy map diff > map").succeeds();
    for list in ["sums", "tagged"] {
        dir.run(&format!("digest --check {list}")).fails(1, "sha256sum");
    }
    dir.run("merge a diff --ranges=map -o out").fails(1, "holecopy map --json");
}
