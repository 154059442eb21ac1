//! Destinations that cannot take their name. A single file and a merge meet the same ones.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use holecopy::{CopyOptions, Diff, ErrorKind, MergeOptions, copy_file, merge};
use holecopy_tests::*;

use crate::{Trees, defaults, listing, plant};

/// Each job that would replace `copy/f0` fails before it writes, says why, and leaves nothing.
#[track_caller]
fn assert_refused(trees: &Trees, errno: i32, cause: &str) {
    let (from, to, before) = (trees.source.join("f0"), trees.copy.join("f0"), listing(&trees.copy));
    let copy = |overwrite| copy_file(&from, &to, &CopyOptions::new().overwrite(overwrite));
    let diff = Diff::new(&from).ranges(vec![holecopy::Range::new(0, 0, PAGE)]);
    let merged = merge(&from, &[diff], &to, &MergeOptions::new().overwrite(true)).unwrap_err();
    let (copied, tree) = (copy(true).unwrap_err(), trees.try_copy(defaults().overwrite(true)));
    let tree = tree.unwrap_err();
    let written = [
        copied.report::<holecopy::CopyReport>().unwrap().bytes_written,
        merged.report::<holecopy::MergeReport>().unwrap().bytes_written,
        tree.report::<holecopy::TreeReport>().unwrap().bytes_written,
    ];
    assert_eq!(written, [0; 3]);
    for error in [copied, merged, tree] {
        assert_mentions(&error, &["f0", cause]);
        assert_eq!(error.errno(), errno);
    }
    let unasked = copy(false).unwrap_err().to_string();
    assert!(unasked.contains(cause) && !unasked.contains("overwrite"), "{unasked}");
    assert_eq!(listing(&trees.copy), before);
}

fn with_old_file(fs: &Path) -> Trees {
    let trees = Trees::new(fs, &[]).with_files("", 1, MIB);
    plant(&trees.copy, &["f0"]);
    trees
}

#[test]
fn a_mount_point_is_refused_first() {
    let fs = or_skip!(EXT4.mount());
    let trees = with_old_file(&fs);
    fs::write(fs.join("real"), "").unwrap();
    rustix::mount::mount_bind(fs.join("real"), trees.copy.join("f0")).unwrap();
    assert_refused(&trees, libc::EBUSY, "mount point");
}

#[test]
fn what_is_immutable_or_append_only_is_refused_first() {
    or_skip!(need_program("chattr"));
    on_each([EXT4, BTRFS], |fs| {
        let trees = with_old_file(fs);
        for (flag, cause) in [('i', "immutable"), ('a', "append-only")] {
            for path in [trees.copy.join("f0"), trees.copy.clone()] {
                run(&format!("chattr +{flag}"), &[&path]);
                assert_refused(&trees, libc::EPERM, cause);
                run(&format!("chattr -{flag}"), &[&path]);
            }
        }
        fs::remove_file(trees.copy.join("f0")).unwrap();
        run("chattr +i", &[&trees.copy]);
        assert_refused(&trees, libc::EPERM, "directory is immutable");
    });
}

#[test]
fn a_sticky_directory_protects_only_the_files_of_others() {
    let fs = or_skip!(EXT4.mount());
    let trees = with_old_file(&fs);
    set_mode(&trees.copy, 0o1777);
    as_user(|| assert_refused(&trees, libc::EPERM, "sticky"));
    let replace = || {
        let options = CopyOptions::new().overwrite(true);
        copy_file(trees.source.join("f0"), trees.copy.join("own"), &options).unwrap();
    };
    as_user(|| [replace(), replace()]);
    std::os::unix::fs::chown(&trees.copy, Some(77), None).unwrap();
    replace();
}

#[test]
fn overwrite_is_not_advised_for_a_link_to_a_device() {
    let directory = scratch();
    let source = Model::dense(PAGE).create(directory.path().join("source"));
    symlink("/dev/null", directory.path().join("link")).unwrap();
    let result = copy_file(&source, directory.path().join("link"), &CopyOptions::new());
    let message = assert_fails(result, ErrorKind::Exists).to_string();
    assert!(
        message.contains("link to a character device") && !message.contains("overwrite"),
        "{message}"
    );
}
