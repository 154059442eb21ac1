//! Nothing is written outside the directory, and names that cannot be are refused.

use std::os::unix::fs::symlink;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::*;

#[test]
fn names_that_lead_out_collide_or_pass_a_limit_are_refused_both_ways() {
    let home = scratch();
    let (out, absolute) = (new_directory(home.path(), "out"), home.path().join("x"));
    let list = |names: &[&str]| Vec::from_iter(names.iter().map(|it| it.to_string()));
    let numbered = |count, rest: &str| Vec::from_iter((0..count).map(|it| format!("{it}{rest}")));
    for (names, word) in [
        (list(&["../x"]), "lead out"),
        (list(&["a/ok", "a/../../x"]), "lead out"),
        (list(&["a/.."]), "lead out"),
        (list(&[absolute.to_str().unwrap()]), "lead out"),
        (list(&["a/x", "a/x"]), "two members"),
        (list(&["a/x", "a/x/y"]), "both a file and a folder"),
        (list(&["a/x/y", "a"]), "both a file and a folder"),
        (list(&[".holecopy-a/x"]), "reserved"),
        (list(&[&("a/".repeat(64) + "x")]), "64 parts"),
        (list(&[&format!("a/{}", "x".repeat(256))]), "255 bytes"),
        (list(&[&vec!["x".repeat(255); 17].join("/")]), "4095"),
        (numbered(4097, ""), "more members than the limit of 4096"),
        (numbered(66, &"/a".repeat(63)), "more folders than the limit of 4096"),
        (
            Vec::from_iter(
                (0..300).map(|it| format!("{}{it}", ("x".repeat(255) + "/").repeat(15))),
            ),
            "1 MiB",
        ),
    ] {
        let members = Vec::from_iter(names.iter().map(|it| Member::bytes(it, "")));
        let packed = pack(&members, &out.join("archive"), &PackOptions::new());
        assert_mentions(&assert_fails(packed, ErrorKind::InvalidArgument), &[word]);
        let listed = crafted::manifest(1, &Vec::from_iter(names.iter().map(String::as_str)), 0);
        // Another tool's archive has no list, and this many files at once would need more descriptors.
        let options = if names.len() > 100 { foreign().list(true) } else { foreign() };
        for (archive, options) in [(listed, foreign()), (theirs(&names), options)] {
            let result = restore(&archive, &out, &options);
            assert_mentions(&assert_fails(result, ErrorKind::InvalidArchive), &[word]);
            assert_eq!(listing(home.path()), ["out/"]);
        }
    }
    for names in
        [list(&["../a/"]), list(&["a/", "a"]), list(&["a/x", "./a//x"]), numbered(4097, "/")]
    {
        assert_fails(restore(&theirs(&names), &out, &foreign()), ErrorKind::InvalidArchive);
        assert_eq!(listing(home.path()), ["out/"]);
    }
    let deepest = "a/".repeat(63) + "x";
    restore(&ours(&[&deepest]), &out, &foreign()).unwrap();
    assert_eq!(fs::read_to_string(out.join(&deepest)).unwrap(), deepest);
}

#[test]
fn what_is_in_the_place_of_a_folder_is_neither_followed_nor_replaced() {
    let home = scratch();
    let (out, outside) = (new_directory(home.path(), "out"), new_directory(home.path(), "outside"));
    let folder = new_directory(&out, "a");
    symlink(&outside, folder.join("out")).unwrap();
    symlink(".", folder.join("within")).unwrap();
    symlink("../../missing", folder.join("dangling")).unwrap();
    fs::write(folder.join("file"), "old").unwrap();
    let before = listing(home.path());
    for name in ["a/out", "a/within", "a/dangling", "a/file"] {
        let (file, folder) = (format!("{name}/b/x"), format!("{name}/"));
        for archive in
            [ours(&["new/x", &file]), theirs(&["new/x", &file]), theirs(&["new/", &folder])]
        {
            let error = assert_fails(
                restore(&archive, &out, &foreign().overwrite(true)),
                ErrorKind::WrongType,
            );
            assert_mentions(&error, &[name, "needs a folder"]);
            assert_eq!(listing(home.path()), before);
        }
    }
    assert_fails(
        restore(&ours(&["new/x", "a"]), &out, &foreign().overwrite(true)),
        ErrorKind::WrongType,
    );
    assert_eq!(listing(home.path()), before);
}

#[test]
fn a_symlink_in_the_place_of_a_file_is_replaced_and_not_written_through() {
    let home = scratch();
    let (out, outside) = (new_directory(home.path(), "out"), home.path().join("outside"));
    fs::write(&outside, "old").unwrap();
    symlink(&outside, new_directory(&out, "a").join("x")).unwrap();
    assert_fails(restore(&ours(&["a/x"]), &out, &foreign()), ErrorKind::Exists);
    restore(&ours(&["a/x"]), &out, &foreign().overwrite(true)).unwrap();
    assert_eq!(
        [outside, out.join("a/x")].map(|it| fs::read_to_string(it).unwrap()),
        ["old", "a/x"]
    );
}

#[test]
fn a_folder_that_is_swapped_meanwhile_leads_nowhere() {
    let home = scratch();
    let names = ["a/b/x", "a/b/y", "a/c/z", "state"];
    let files = |it: &Path| Vec::from_iter(listing(it).into_iter().filter(|it| !it.ends_with('/')));
    // The callbacks come before each member, and last of all just before the files get their names.
    let cases = (1..=names.len()).flat_map(|it| [(it, true), (it, false)]);
    for ((nth, leaves_link), is_ours) in cases.flat_map(|it| [(it, true), (it, false)]) {
        let [out, outside, moved] =
            ["out", "outside", "moved"].map(|it| new_directory(home.path(), it));
        let calls = AtomicUsize::new(0);
        let swap = || {
            if calls.fetch_add(1, Relaxed) == nth {
                fs::rename(out.join("a"), moved.join("a")).unwrap();
                match leaves_link {
                    true => symlink(&outside, out.join("a")).unwrap(),
                    false => fs::create_dir(out.join("a")).unwrap(),
                }
            }
        };
        let options = foreign().overwrite(true).in_memory(vec!["state".into()]);
        let options = options.on_member(|_| swap()).on_bytes(|_| swap());
        let result = restore(&if is_ours { ours(&names) } else { theirs(&names) }, &out, &options);
        assert!(moved.join("a/b").is_dir());
        assert_eq!([listing(&outside), files(&moved)].concat(), [""; 0], "at {nth}");
        // Our own archive has all its members shown before the first file is begun.
        if is_ours && !leaves_link && nth < names.len() {
            assert_eq!(result.map(|_| files(&out)).unwrap(), names[..3]);
        } else {
            assert_mentions(&result.unwrap_err(), &["out/a"]);
            assert!(files(&out).iter().all(|it| it == "a"), "at {nth}");
        }
    }
}
