//! Servers that accept metadata and do not keep it.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::path::Path;

use holecopy::*;
use holecopy_tests::*;

use crate::served::Served;
use crate::support::alone;

/// Runs each job that keeps metadata, into `out`. Gives each result's name with the outcome.
fn each_job(from: &Path, out: &Path, keep: Preserve) -> [(&'static str, Result<u64>); 3] {
    let (file, diff) = (from.join("tree/file"), Diff::new(from.join("diff")));
    let copied = copy_file(&file, out.join("copy"), &CopyOptions::new().preserve(keep));
    let merged = merge(&file, &[diff], out.join("merged"), &MergeOptions::new().preserve(keep));
    let tree = copy_tree(from.join("tree"), out.join("tree"), &TreeOptions::new().preserve(keep));
    [
        ("copy", copied.map(|it| it.metadata_skipped)),
        ("merged", merged.map(|it| it.metadata_skipped)),
        ("tree/file", tree.map(|it| it.metadata_skipped)),
    ]
}

/// A tree of one setuid file of another user, with an old mtime and an xattr, and a diff for it.
fn inputs() -> Option<Mount> {
    let fs = EXT4.size(32 * MIB).mount()?;
    fs::create_dir(fs.join("tree")).unwrap();
    let file = Model::dense(4 * PAGE).create(fs.join("tree/file"));
    Model::new(4 * PAGE).data(0, PAGE).create(fs.join("diff"));
    chown(&file, Some(77), Some(88)).unwrap();
    set_xattr(&file, "user.origin", b"guest");
    set_mode(&file, 0o6751);
    backdate(&file);
    Some(fs)
}

#[test]
fn times_are_kept_on_a_server_that_stamps_a_file_at_close() {
    // It does so at any close, also that of a child which another test is starting.
    alone(|| {
        let (from, backing) = (or_skip!(inputs()), or_skip!(TMPFS.mount()));
        let served = or_skip!(Served::mount(&backing, "--stamp-at-close"));
        let modified = |path: &Path| fs::metadata(path).unwrap().modified().unwrap();
        for (name, skipped) in each_job(&from, served.root(), Preserve::TIMES) {
            assert_eq!(skipped.unwrap(), 0);
            assert_eq!(modified(&backing.join(name)), modified(&from.join("tree/file")), "{name}");
        }
    });
}

#[test]
fn what_a_server_drops_is_an_error_if_it_was_named_and_is_counted_if_not() {
    let from = or_skip!(inputs());
    for (name, operation) in
        [("mode", "chmod"), ("owner", "chown"), ("times", "set_times"), ("xattrs", "set_xattr")]
    {
        let backing = or_skip!(TMPFS.mount());
        let served = or_skip!(Served::mount(&backing, &format!("--ignore={name}")));
        for (result, outcome) in each_job(&from, served.root(), name.parse().unwrap()) {
            assert_eq!(assert_fails(outcome, ErrorKind::Unsupported).operation(), operation);
            assert!(!backing.join(result).exists());
        }
        assert_eq!(names_in(&backing), ["tree"]);

        // This server keeps no xattrs either way.
        let report = copy_tree(from.join("tree"), served.join("default"), &TreeOptions::new());
        let skipped = report.unwrap().metadata_skipped;
        assert!(skipped > u64::from(name != "xattrs"), "{name}: {skipped}");
        let copy = fs::metadata(backing.join("default/file")).unwrap();
        assert!(copy.uid() == 77 || copy.mode() & 0o6000 == 0, "setuid has passed to root");
    }
}
