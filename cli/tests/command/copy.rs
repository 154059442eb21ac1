use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;

use holecopy::CopyReport;
use serde_json::json;

use crate::fixture::{PAGE, Ran, Scratch};

#[test]
fn a_copy_keeps_its_holes_and_prints_one_line() {
    let dir = Scratch::new();
    dir.sparse("a", "x..y....");
    let ran = dir.run("copy a b --reflink=never");
    ran.says("copied a to b: 8.00 KiB written, 24.00 KiB left as holes in ");
    assert_eq!(ran.stdout.lines().count(), 1);
    assert_eq!(dir.pages("b"), "x..y....");
}

#[test]
fn sparse_decides_where_the_holes_are() {
    let dir = Scratch::new();
    dir.sparse("a", "x0.y");
    for (sparse, pages) in [("always", "x..y"), ("exact", "x0.y"), ("never", "x00y")] {
        dir.run(&format!("copy a {sparse} --reflink=never --sparse={sparse}")).succeeds();
        assert_eq!(dir.pages(sparse), pages, "{sparse}");
    }
}

#[test]
fn json_has_every_field_of_the_report_and_no_other() {
    let dir = Scratch::new();
    dir.sparse("a", "x...");
    let report = dir.run("copy a b --json --reflink=never --holes=ignore --workers=1").json();
    let mut names: Vec<_> = CopyReport::default().fields().iter().map(|field| field.0).collect();
    names.sort_unstable();
    assert_eq!(report.as_object().unwrap().keys().collect::<Vec<_>>(), names);
    assert_eq!(report["bytes_written"], PAGE);
    assert_eq!(report["zero_bytes_skipped"], 3 * PAGE);
    assert_eq!(report["workers"], 1);
    assert!(report["elapsed"].is_f64() && report["fallback"].is_string());
}

#[test]
fn a_failure_with_json_gives_the_report_and_the_error() {
    let ran = Scratch::new().run("copy missing b --json");
    let message = "cannot open missing: No such file or directory";
    assert_eq!((ran.code, &ran.stderr), (Some(1), &format!("holecopy: {message}\n")));
    let error = json!({
        "kind": "not_found", "errno": 2, "entry": null, "xattr": null, "operation": "open", "path": "missing", "message": message,
    });
    assert_eq!((&ran.json()["error"], &ran.json()["bytes_written"]), (&error, &json!(0)));
}

#[test]
fn a_destination_is_replaced_only_when_asked() {
    let dir = Scratch::new();
    dir.write("a", "new");
    dir.write("b", "old");
    assert_eq!(dir.run("copy a b").fails(1, "overwrite").stdout, "");
    assert_eq!(dir.read("b"), b"old");
    dir.run("copy a b --overwrite --sync=none --cache=bypass").succeeds();
    assert_eq!(dir.read("b"), b"new");
}

#[test]
fn a_file_goes_into_a_directory() {
    let dir = Scratch::new();
    dir.write("from/a", "data");
    dir.shell("mkdir one two && ln -s two link").succeeds();
    dir.run("copy from/a one").says("to one/a");
    dir.run("copy -r from/a link").succeeds();
    assert_eq!((dir.read("one/a"), dir.read("two/a")), (b"data".into(), b"data".into()));
    dir.run("copy from/a from --overwrite").fails(1, "from/a");
    dir.run("copy from/a absent/").fails(1, "absent");
    assert_eq!(dir.list("."), "from from/a link one one/a two two/a");
}

#[test]
fn a_directory_needs_r_and_a_fifo_is_refused_at_once() {
    let dir = Scratch::new();
    dir.shell("mkdir tree && mkfifo fifo").succeeds();
    for arguments in ["tree", "fifo", "-r fifo"] {
        let ran = dir.run(&format!("copy --json {arguments} b"));
        assert_eq!(ran.fails(1, "").json()["error"]["kind"], "wrong_type", "{arguments}");
    }
    assert_eq!(dir.list("."), "fifo tree");
}

#[test]
fn mode_is_octal_and_preserve_is_a_list() {
    let dir = Scratch::new();
    dir.shell("echo data > a && chmod 751 a && touch -d @1000 a").succeeds();
    dir.run("copy a b --mode=640").succeeds();
    dir.run("copy a c --preserve=mode,times").succeeds();
    assert_eq!((dir.mode("b"), dir.mode("c"), dir.stat("c").mtime()), (0o640, 0o751, 1000));
    assert_ne!(dir.stat("b").mtime(), 1000);
}

#[test]
fn any_name_is_copied_and_printed_as_text() {
    let dir = Scratch::new();
    let name = OsStr::from_bytes(b"-\xff\x1b[2J\n");
    dir.write(name, "data");
    let copy = |options| Ran::from(dir.command(options).arg(name).arg("b").output().unwrap());
    copy("copy --").says(r"copied -\xff\x1b[2J\x0a to b");
    assert_eq!(dir.read("b"), b"data");
    std::fs::remove_file(dir.path(name)).unwrap();
    assert_eq!(copy("copy --json --").json()["error"]["path"], r"-\xff\x1b[2J\x0a");
}
