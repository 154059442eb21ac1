//! Destinations that take two names for one, or that will not take a name at all.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use holecopy::*;
use holecopy_tests::*;

use crate::served::Served;

const TWINS: [[&str; 2]; 4] =
    [["Note", "note"], ["note", "note."], ["NOTE", "Note"], ["caf\u{e9}", "cafe\u{301}"]];

fn make(kind: &str, path: &Path) {
    let text = path.to_str().unwrap();
    match kind {
        "file" => fs::write(path, text),
        "symlink" => symlink(text, path),
        "hard link" => fs::hard_link(path.with_file_name("first"), path),
        _ => fs::create_dir(path).and_then(|()| fs::write(path.join("inside"), text)),
    }
    .unwrap();
}

fn overwriting() -> TreeOptions<'static> {
    TreeOptions::new().overwrite(true)
}

fn assert_collides(destination: &Path, twins: &[[&str; 2]], kinds: &[[&str; 2]]) {
    let inputs = scratch();
    let cases = twins.iter().flat_map(|twins| kinds.iter().map(move |kinds| (twins, kinds)));
    for (number, (twins, kinds)) in cases.enumerate() {
        let source = inputs.path().join(number.to_string());
        fs::create_dir_all(source.join("below")).unwrap();
        fs::write(source.join("below/first"), "").unwrap();
        (0..2).for_each(|it| make(kinds[it], &source.join("below").join(twins[it])));
        let paths = twins.map(|name| format!("below/{name}"));
        // Where the kinds differ, one that is there already may be of the wrong type as well.
        let befores = [None, None, Some(0), Some(1)].into_iter();
        for (attempt, before) in befores.take(if kinds[0] == kinds[1] { 4 } else { 2 }).enumerate()
        {
            println!("{twins:?} as {kinds:?}, after {before:?}");
            let copy = destination.join(format!("{number}-{attempt}"));
            if let Some(kept) = before {
                // Leaving out one of the two is the way out that the error names.
                let one = overwriting().filter(|entry| entry.path != Path::new(&paths[1 - kept]));
                (0..2).for_each(|_| _ = copy_tree(&source, &copy, &one).unwrap());
            }
            let result = copy_tree(&source, &copy, &TreeOptions::new().overwrite(attempt > 0));
            let error = assert_fails(result, ErrorKind::Exists);
            let words: Vec<_> = error.to_string().split([' ', ',']).map(str::to_owned).collect();
            assert!(paths.iter().all(|path| words.contains(path)), "{error}");
            assert!(names_in(copy.join("below")).iter().all(|name| !name.starts_with('.')));
        }
    }
}

#[test]
fn two_names_that_become_one_are_an_error_that_names_both() {
    let backing = or_skip!(TMPFS.mount());
    let served = or_skip!(Served::mount(&backing, "--fold-names"));
    let kinds = ["file", "symlink", "hard link", "directory"].map(|kind| [kind; 2]);
    let mixed = [["file", "directory"], ["directory", "symlink"]];
    assert_collides(served.root(), &TWINS, &[&kinds[..], &mixed].concat());
}

#[test]
fn names_that_differ_only_in_case_collide_on_exfat() {
    let fs = or_skip!(EXFAT.mount());
    assert_collides(&fs, &[TWINS[0], ["\u{c4}", "\u{e4}"]], &[["file"; 2], ["directory"; 2]]);
}

#[test]
fn workers_that_race_for_one_name_never_replace_each_other() {
    let (source, backing) = (scratch(), or_skip!(TMPFS.mount()));
    let served = or_skip!(Served::mount(&backing, "--fold-names"));
    for name in ["a", "A"].iter().flat_map(|it| (0..24).map(move |n| format!("{it}{n}"))) {
        make("file", &source.path().join(name));
    }
    let options = overwriting().workers(8).on_error(|_| ErrorAction::Skip);
    for _ in ["new", "there already"] {
        let report = copy_tree(&source, served.join("copy"), &options).unwrap();
        assert_eq!((report.files, report.skipped), (24, 24));
        assert_eq!(names_in(backing.join("copy")).len(), 24);
    }
}

#[test]
fn entries_that_are_spelled_otherwise_are_replaced_at_a_linear_cost() {
    const FILES: u64 = 200;
    let (source, backing) = (scratch(), or_skip!(TMPFS.mount()));
    fs::create_dir(backing.join("copy")).unwrap();
    for number in 0..FILES {
        fs::write(source.path().join(format!("F{number}")), "new").unwrap();
        fs::write(backing.join(format!("copy/f{number}")), "old").unwrap();
    }
    let served = or_skip!(Served::mount(&backing, "--fold-names"));
    assert_eq!(copy_tree(&source, served.join("copy"), &overwriting()).unwrap().files, FILES);
    let names = names_in(backing.join("copy"));
    assert!(names.iter().all(|name| fs::read(backing.join("copy").join(name)).unwrap() == b"new"));
    let lookups = served.unmount().of("lookup");
    assert!(lookups < 30 * FILES, "{lookups}");
}

#[test]
fn a_name_that_the_server_will_not_take_is_refused_before_the_copy() {
    let backing = or_skip!(TMPFS.mount());
    let source = Model::dense(MIB).create(backing.join("source"));
    let served = or_skip!(Served::mount(&backing, "--longest-name=143"));
    let error = copy_file(&source, served.join(&"n".repeat(144)), &CopyOptions::new()).unwrap_err();
    assert_eq!(
        (error.errno(), error.report::<holecopy::CopyReport>().unwrap().bytes_written),
        (libc::ENAMETOOLONG, 0)
    );
    copy_file(&source, served.join(&"n".repeat(143)), &CopyOptions::new()).unwrap();
    assert_eq!(names_in(&backing), [&"n".repeat(143), "source"]);
}

#[test]
fn two_members_that_become_one_are_an_error_that_names_both() {
    let backing = or_skip!(TMPFS.mount());
    let (file, archive) =
        (Model::dense(PAGE).create(backing.join("file")), backing.join("archive"));
    let members = ["Note", "other", "note"].map(|name| Member::image(&file.path).name(name));
    pack(&members, &archive, &PackOptions::new()).unwrap();
    let served = or_skip!(Served::mount(&backing, "--fold-names"));
    for overwrite in [false, true] {
        let result = unpack(&archive, served.root(), &UnpackOptions::new().overwrite(overwrite));
        let error = assert_fails(result, ErrorKind::Exists);
        assert_eq!(error.to_string().contains("both Note and note"), overwrite, "{error}");
        assert_eq!(names_in(&backing), ["archive", "file"]);
    }
}
