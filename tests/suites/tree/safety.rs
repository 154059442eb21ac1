//! A copy stays within its two trees, and shows nobody more than the source does.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use holecopy::{ErrorAction, ErrorKind, Reflink, copy_tree};
use holecopy_tests::*;

use crate::{Trees, defaults, listing, plant};

/// Moves an entry aside, and puts a symlink in its place.
fn swap_for_link(path: &Path, target: &Path, aside: &Path) {
    fs::rename(path, aside).unwrap();
    symlink(target, path).unwrap();
}

#[test]
fn links_in_the_destination_are_never_followed() {
    as_anyone_on([EXT4], |directory| {
        let outside = directory.join("outside");
        plant(&outside, &[]);
        let bystander = Model::dense(PAGE).create(outside.join("file"));
        let trees = Trees::new(directory, &["file", "directory/file"]);
        plant(&trees.copy, &["file -> ../outside/file", "directory -> ../outside"]);
        let report = trees.copy(defaults().overwrite(true).on_error(|_| ErrorAction::Skip));
        assert_eq!((report.files, report.skipped), (1, 1));
        trees.clear();

        symlink("outside", &trees.copy).unwrap();
        for root in [trees.copy.clone(), trees.copy.join("")] {
            assert_fails(
                copy_tree(&trees.source, root, &defaults().overwrite(true)),
                ErrorKind::WrongType,
            );
        }
        bystander.assert_intact();
        assert_eq!(listing(&outside), ["file"]);
    });
}

#[test]
fn the_metadata_of_a_link_never_reaches_its_target() {
    let fs = or_skip!(EXT4.mount());
    let (trees, witness) = (Trees::new(&fs, &["link -> ../outside/file"]), fs.join("witness"));
    plant(&fs.join("outside"), &["file"]);
    run("cp -a", &[&fs.join("outside"), &witness]);
    std::os::unix::fs::lchown(trees.source.join("link"), Some(77), Some(88)).unwrap();
    set_xattr(trees.source.join("link"), "trusted.tag", b"1");
    trees.assert_copies(defaults());
    assert_same_tree(witness, fs.join("outside"));
}

#[test]
fn a_source_entry_that_becomes_a_link_or_a_fifo_meanwhile_is_not_read_through() {
    for workers in [1, 3] {
        let directory = scratch();
        let outside = directory.path().join("outside");
        plant(&outside, &["secret"]);
        let trees = Trees::new(&directory, &["directory/file", "file", "pipe"]);
        // The filter is asked after an entry has been listed, and before it is opened.
        let options = defaults().workers(workers).on_error(|_| ErrorAction::Skip).filter(|entry| {
            let (path, aside) = (trees.source.join(entry.path), directory.path().join(entry.path));
            match entry.path.to_str().unwrap() {
                "directory" => swap_for_link(&path, &outside, &aside),
                "file" => swap_for_link(&path, &outside.join("secret"), &aside),
                "pipe" => fs::remove_file(&path).map(|()| make_fifo(&path)).unwrap(),
                other => panic!("{other} lies outside"),
            }
            true
        });
        let report = trees.copy(options);
        assert_eq!((report.files, report.directories), (0, 1));
        assert_eq!(report.skipped + report.symlinks + report.fifos, 3);
    }
}

#[test]
fn a_destination_directory_that_becomes_a_link_meanwhile_is_not_written_through() {
    for workers in [1, 3] {
        let directory = scratch();
        let outside = directory.path().join("outside");
        plant(&outside, &["b/"]);
        set_mode(&outside, 0o711);
        let trees = Trees::new(&directory, &["a/b/file", "a/link -> b"]);
        fs::hard_link(trees.source.join("a/b/file"), trees.source.join("a/b/twin")).unwrap();
        let swapped = AtomicBool::new(false);
        let options = defaults().workers(workers).on_error(|_| ErrorAction::Skip).filter(|entry| {
            if entry.path.starts_with("a/b/")
                && entry.path != Path::new("a/b")
                && !swapped.swap(true, Ordering::Relaxed)
            {
                swap_for_link(&trees.copy.join("a"), &outside, &directory.path().join("aside"));
            }
            true
        });
        trees.copy(options);
        assert!(swapped.into_inner());
        assert_eq!((listing(&outside), mode_of(&outside)), (vec!["b/".to_owned()], 0o711));
    }
}

#[test]
fn a_destination_inside_the_source_is_refused_under_any_name() {
    let fs = or_skip!(EXT4.mount());
    let trees = Trees::new(&fs, &["a/empty/", "a/file"]);
    symlink("source/a", fs.join("link")).unwrap();
    let (whole, part) = (Mount::bind(&fs).unwrap(), Mount::bind(&trees.source.join("a")).unwrap());
    let inside = ["source", "source/new", "source/a/empty", "link/new"].map(|name| fs.join(name));
    for destination in inside.into_iter().chain([whole.join("source/a/new")]) {
        let result = copy_tree(&trees.source, &destination, &defaults().overwrite(true));
        assert_fails(result, ErrorKind::SameFile);
        assert_eq!(listing(&trees.source), ["a/", "a/empty/", "a/file"]);
    }
    // No walk upwards from here meets the source, so the copy finds out when it meets itself.
    assert_fails(copy_tree(&trees.source, part.join("new"), &defaults()), ErrorKind::SameFile);
}

#[test]
fn a_followed_link_into_the_copy_does_not_make_it_endless() {
    let directory = scratch();
    let trees = Trees::new(&directory, &["link -> ../copy"]);
    assert_fails(trees.try_copy(defaults().follow_symlinks(true)), ErrorKind::SameFile);
}

#[test]
fn what_is_being_filled_is_no_more_readable_than_its_source() {
    on_each([EXT4, BINDFS], |fs| {
        let trees = Trees::new(fs, &[]).with_files("private", 1, 4 * MIB);
        set_mode(trees.source.join("private/f0"), 0o600);
        set_mode(trees.source.join("private"), 0o700);
        let looked = AtomicBool::new(false);
        let look = || {
            let open = run("find", &[&trees.copy, &"-mindepth", &"1", &"-perm", &"/077"]);
            assert_eq!(open, "");
            looked.store(true, Ordering::Relaxed);
        };
        let options = defaults().reflink(Reflink::Never).workers(1).rate_limit(16 * MIB);
        with_umask(0, || trees.copy(options.progress(once_under_way(look))));
        assert!(looked.into_inner());
    });
}
