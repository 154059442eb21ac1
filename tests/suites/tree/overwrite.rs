//! Copying into a destination that exists.

use std::fs;

use holecopy::{ErrorAction, ErrorKind, TreeOptions, copy_tree};
use holecopy_tests::*;

use crate::{Trees, defaults, listing, plant};

#[test]
fn without_overwrite_only_an_empty_directory_will_do() {
    let directory = scratch();
    let trees = Trees::new(&directory, &["a/file"]);
    fs::write(&trees.copy, "a file").unwrap();
    assert_fails(trees.try_copy(defaults()), ErrorKind::Exists);
    assert_fails(trees.try_copy(defaults().overwrite(true)), ErrorKind::WrongType);
    trees.clear();

    plant(&trees.copy, &[".hidden"]);
    assert_fails(trees.try_copy(defaults()), ErrorKind::Exists);
    assert_eq!(listing(&trees.copy), [".hidden"]);

    fs::remove_file(trees.copy.join(".hidden")).unwrap();
    trees.assert_copies(defaults());
}

#[test]
fn overwriting_replaces_entries_singly_and_deletes_nothing_else() {
    as_anyone_on([EXT4, XFS], |directory| {
        let trees = Trees::new(directory, &["a/file", "was-link", "now-link -> a", "link -> new"]);
        fs::hard_link(trees.source.join("a/file"), trees.source.join("twin")).unwrap();
        make_fifo(trees.source.join("fifo"));
        plant(
            &trees.copy,
            &["a/file", "a/extra", "was-link -> a", "now-link", "link -> old", "twin", "fifo"],
        );
        fs::hard_link(trees.copy.join("a/file"), directory.join("backup")).unwrap();
        let old = fs::read(directory.join("backup")).unwrap();

        trees.copy(defaults().overwrite(true));
        assert_eq!(fs::read(directory.join("backup")).unwrap(), old);
        let modified = fs::metadata(trees.copy.join("a")).unwrap().modified().unwrap();
        fs::remove_file(trees.copy.join("a/extra")).unwrap();
        fs::File::open(trees.copy.join("a")).unwrap().set_modified(modified).unwrap();
        assert_same_tree(&trees.source, &trees.copy);
    });
}

#[test]
fn a_second_copy_over_the_first_changes_nothing() {
    as_anyone_on([EXT4], |directory| {
        let trees = Trees::new(directory, &["locked/file", "locked/link -> file"]);
        fs::hard_link(trees.source.join("locked/file"), trees.source.join("twin")).unwrap();
        make_fifo(trees.source.join("locked/fifo"));
        set_mode(trees.source.join("locked"), 0o555);
        trees.copy(defaults());
        trees.assert_copies(defaults().overwrite(true));
    });
}

#[test]
fn a_directory_and_a_non_directory_never_replace_each_other() {
    for (new, old) in [("x/file", "x"), ("x", "x/file"), ("x -> y", "x/")] {
        let directory = scratch();
        let trees = Trees::new(&directory, &[new]);
        plant(&trees.copy, &[old]);
        let before = listing(&trees.copy);
        let error = assert_fails(trees.try_copy(defaults().overwrite(true)), ErrorKind::WrongType);
        assert_eq!(error.entry(), Some("x".as_ref()));
        assert_eq!(
            trees.copy(defaults().overwrite(true).on_error(|_| ErrorAction::Skip)).skipped,
            1
        );
        assert_eq!(listing(&trees.copy), before);
    }
}

#[test]
fn a_file_that_cannot_be_replaced_for_want_of_room_stays_as_it_was() {
    let (from, to) = (or_skip!(TMPFS.mount()), or_skip!(TMPFS.size(MIB).mount()));
    let trees = Trees::across(&from, &to, &[]).with_files("", 1, 2 * MIB);
    plant(&trees.copy, &[]);
    let old = Model::dense(PAGE).create(trees.copy.join("f0"));
    assert_fails(trees.try_copy(defaults().overwrite(true)), ErrorKind::NoSpace);
    old.assert_intact();
    assert_eq!(listing(&trees.copy), ["f0"]);
}

#[test]
fn no_clobber_leaves_what_is_there_and_what_appears_meanwhile() {
    let home = scratch();
    let [from, to] = ["from", "to"].map(|name| home.path().join(name));
    for root in [&from, &to] {
        std::fs::create_dir_all(root.join("below")).unwrap();
    }
    for name in ["old", "late", "below/new"] {
        std::fs::write(from.join(name), "source").unwrap();
    }
    std::fs::hard_link(from.join("old"), from.join("twin")).unwrap();
    std::os::unix::fs::symlink("old", from.join("late link")).unwrap();
    std::fs::write(to.join("old"), "theirs").unwrap();
    let appear = |entry: &holecopy::Entry<'_>| {
        let is_late = entry.path.to_string_lossy().starts_with("late");
        !is_late || std::fs::write(to.join(entry.path), "theirs").is_ok()
    };
    let options = TreeOptions::new().no_clobber(true).filter(appear);
    let report = copy_tree(&from, &to, &options).unwrap();
    assert_eq!((report.files, report.excluded, report.skipped), (2, 3, 0));
    let read = |name| std::fs::read_to_string(to.join(name)).unwrap();
    assert_eq!(["old", "late", "late link"].map(read), ["theirs"; 3]);
    assert_eq!(["twin", "below/new"].map(read), ["source"; 2]);
    assert_fails(copy_tree(&from, &to, &options.overwrite(true)), ErrorKind::InvalidArgument);
}

#[test]
fn write_through_gives_a_linked_file_one_source_and_spares_the_source_itself() {
    let directory = scratch();
    let trees = Trees::new(&directory, &["a", "b", "own"]);
    let other = directory.path().join("other");
    fs::create_dir(&trees.copy).unwrap();
    fs::write(&other, "old").unwrap();
    for name in ["a", "b", "own"] {
        let source = trees.source.join(name);
        fs::write(&source, name).unwrap();
        fs::hard_link(if name == "own" { &source } else { &other }, trees.copy.join(name)).unwrap();
    }
    trees.try_copy(defaults().overwrite(true).write_through(true)).unwrap();
    for name in ["a", "b", "own"] {
        assert_eq!(fs::read_to_string(trees.copy.join(name)).unwrap(), name);
    }
    assert!(["a", "b"].contains(&&*fs::read_to_string(other).unwrap()));
}
