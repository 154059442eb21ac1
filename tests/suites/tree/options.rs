//! Choosing what to copy, and what to do about errors.

use std::fs;
use std::sync::Mutex;
use std::thread;

use holecopy::{EntryKind, ErrorAction, ErrorKind, Holes, Preserve, Reflink, Sparse, copy_tree};
use holecopy_tests::*;

use crate::{Trees, defaults, listing, plant};

#[test]
fn wrong_options_are_refused_before_anything_is_made() {
    let directory = scratch();
    let trees = Trees::new(&directory, &["file"]);
    for options in [
        defaults().workers(0),
        defaults().rate_limit(0),
        defaults().reflink(Reflink::Always).sparse(Sparse::Never),
        defaults().sparse(Sparse::Exact).holes(Holes::Ignore),
        defaults().preserve(Preserve::MODE).xattr_exclude(vec!["user.tag".into()]),
    ] {
        assert_fails(trees.try_copy(options), ErrorKind::InvalidArgument);
        assert!(!trees.copy.exists());
    }
}

#[test]
fn the_source_must_be_a_directory_or_a_link_to_one() {
    let directory = scratch();
    plant(directory.path(), &["real/file", "link -> real"]);
    make_fifo(directory.path().join("fifo"));
    let copy =
        |name| copy_tree(directory.path().join(name), directory.path().join("copy"), &defaults());
    assert_fails(copy("missing"), ErrorKind::NotFound);
    assert_fails(copy("real/file"), ErrorKind::WrongType);
    assert_fails(copy("fifo"), ErrorKind::WrongType);
    copy("link").unwrap();
    assert_eq!(listing(&directory.path().join("copy")), ["file"]);
}

#[test]
fn the_filter_sees_each_entry_once_and_nothing_below_a_refused_directory() {
    for workers in [1, 4] {
        let directory = scratch();
        let trees = Trees::new(&directory, &["a/keep", "a/x.log", "cache/deep/file", "link -> a"]);
        let (seen, caller) = (Mutex::new(Vec::new()), thread::current().id());
        let report = trees.copy(defaults().workers(workers).filter(|entry| {
            assert_eq!(thread::current().id(), caller);
            let path = entry.path.to_str().unwrap();
            seen.lock().unwrap().push(format!("{path} {}", entry.kind));
            path != "cache" && !path.ends_with(".log")
        }));
        let mut seen = seen.into_inner().unwrap();
        seen.sort();
        assert_eq!(
            seen,
            ["a directory", "a/keep file", "a/x.log file", "cache directory", "link symlink"]
        );
        assert_eq!(listing(&trees.copy), ["a/", "a/keep", "link -> a"]);
        assert_eq!(report.excluded, 2);
    }
}

#[test]
fn a_hard_link_arrives_whichever_of_its_names_is_left_out() {
    for left_out in ["one", "two"] {
        let directory = scratch();
        let trees = Trees::new(&directory, &["one"]);
        fs::hard_link(trees.source.join("one"), trees.source.join("two")).unwrap();
        let report = trees.copy(defaults().filter(|entry| !entry.path.ends_with(left_out)));
        assert_eq!((report.files, report.hardlinks, listing(&trees.copy).len()), (1, 0, 1));
    }
}

#[test]
fn one_file_system_leaves_mount_points_empty() {
    let (fs, other) = (or_skip!(EXT4.mount()), or_skip!(TMPFS.mount()));
    let trees = Trees::new(&fs, &["file"]);
    plant(&other, &["foreign"]);
    other.graft(&trees.source.join("mounted"));
    plant(&fs.join("elsewhere"), &["bound"]);
    Mount::bind(&fs.join("elsewhere")).unwrap().graft(&trees.source.join("same-disk"));
    trees.copy(defaults().one_file_system(true));
    assert_eq!(listing(&trees.copy), ["file", "mounted/", "same-disk/"]);
    trees.clear();
    trees.copy(defaults());
    assert_eq!(
        listing(&trees.copy),
        ["file", "mounted/", "mounted/foreign", "same-disk/", "same-disk/bound"]
    );
}

#[test]
fn follow_symlinks_copies_what_links_point_to() {
    let directory = scratch();
    plant(&directory.path().join("outside"), &["file"]);
    let trees = Trees::new(&directory, &["d -> ../outside", "again -> d", "f -> d/file"]);
    let options = defaults().follow_symlinks(true).filter(|entry| entry.kind != EntryKind::Symlink);
    assert_eq!(trees.copy(options).symlinks, 0);
    assert_eq!(listing(&trees.copy), ["again/", "again/file", "d/", "d/file", "f"]);
    assert_eq!(fs::read(trees.copy.join("f")).unwrap(), fs::read(trees.source.join("f")).unwrap());
}

#[test]
fn a_link_that_cannot_be_followed_is_an_error() {
    for (link, kind) in [
        ("a/b/link -> ..", ErrorKind::Loop),
        ("a/b/link -> ../..", ErrorKind::Loop),
        ("a/b/link -> link", ErrorKind::Loop),
        ("a/b/link -> nowhere", ErrorKind::NotFound),
    ] {
        let directory = scratch();
        let result = Trees::new(&directory, &[link]).try_copy(defaults().follow_symlinks(true));
        assert_eq!(assert_fails(result, kind).entry(), Some("a/b/link".as_ref()));
    }
}

#[test]
fn on_error_skips_or_stops_at_what_cannot_be_read() {
    let fs = or_skip!(EXT4.mount());
    as_user(|| {
        let trees = Trees::new(&fs, &["a/secret", "a/open", "locked/file"]);
        set_mode(trees.source.join("a/secret"), 0);
        let error = assert_fails(trees.try_copy(defaults()), ErrorKind::PermissionDenied);
        assert_eq!((error.operation(), error.entry()), ("open", Some("a/secret".as_ref())));
        assert_eq!(error.path(), Some(&*trees.source.join("a/secret")));
        assert!(error.report::<holecopy::TreeReport>().is_some());
        trees.clear();

        set_mode(trees.source.join("locked"), 0);
        let caller = thread::current().id();
        for (answer, questions) in [(ErrorAction::Stop, 1), (ErrorAction::Skip, 2)] {
            trees.clear();
            let asked = Mutex::new(0);
            let result = trees.try_copy(defaults().workers(3).on_error(|error| {
                assert_eq!((thread::current().id(), error.errno()), (caller, libc::EACCES));
                *asked.lock().unwrap() += 1;
                answer
            }));
            assert_eq!(*asked.lock().unwrap(), questions);
            assert_eq!(
                result.ok().map(|report| report.skipped),
                (answer == ErrorAction::Skip).then_some(2)
            );
        }
        assert_eq!(listing(&trees.copy), ["a/", "a/open"]);
    });
}

#[test]
fn reflink_always_fails_a_tree_that_cannot_be_cloned() {
    let always = defaults().reflink(Reflink::Always);
    on_each(CLONING, |fs| {
        let report = Trees::new(fs, &[]).with_files("", 5, 10 * KIB).assert_copies(always.clone());
        assert_eq!((report.bytes_cloned, report.bytes_written), (50 * KIB, 0));
    });
    on_each([EXT4], |fs| {
        let trees = Trees::new(fs, &["file"]);
        assert_fails(trees.try_copy(always.clone()), ErrorKind::Unsupported);
        assert!(listing(&trees.copy).is_empty());
    });
}

#[test]
fn one_file_system_stops_at_a_mount_of_the_tree_itself() {
    let fs = or_skip!(EXT4.mount());
    let trees = Trees::new(&fs, &["file"]);
    Mount::bind(&trees.source).unwrap().graft(&trees.source.join("again"));
    trees.copy(defaults().one_file_system(true));
    assert_eq!(listing(&trees.copy), ["again/", "file"]);
}

#[test]
fn an_entry_that_vanishes_is_skipped_only_if_changes_are_allowed_and_nobody_is_to_be_asked() {
    let live = defaults().allow_changes(true);
    let asking = live.clone().on_error(|_| ErrorAction::Stop);
    for (options, skipped) in [(defaults(), None), (live, Some(3)), (asking, None)] {
        let directory = scratch();
        let trees = Trees::new(&directory, &["file", "folder/", "link -> file"]);
        let [from, to] = [trees.source.clone(), directory.path().to_owned()];
        let result =
            trees.try_copy(options.filter(move |entry| {
                fs::rename(from.join(entry.path), to.join(entry.path)).is_ok()
            }));
        assert_eq!(
            result.map(|it| it.skipped).map_err(|it| it.kind()),
            skipped.ok_or(ErrorKind::NotFound)
        );
    }
}

#[test]
fn an_inode_that_has_other_bytes_by_its_second_name_is_not_linked_to_the_first() {
    let directory = scratch();
    let trees = Trees::new(&directory, &["first", "later/"]);
    let [first, second] = ["first", "later/second"].map(|name| trees.source.join(name));
    fs::hard_link(&first, &second).unwrap();
    // One worker copies a directory's files before it looks into its subdirectories.
    trees.copy(defaults().workers(1).filter(|entry| {
        !entry.path.ends_with("second")
            || fs::write(&second, "as if its number were reused").is_ok()
    }));
    assert_eq!(fs::read(trees.copy.join("later/second")).unwrap(), fs::read(&second).unwrap());
}
