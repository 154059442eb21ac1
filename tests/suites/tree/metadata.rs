//! Owners, modes, times, xattrs and ACLs, and what happens where they cannot be kept.

use std::fs::{self, File, FileTimes};
use std::os::unix::fs::{MetadataExt, chown};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use holecopy::{ErrorAction, ErrorKind, Preserve};
use holecopy_tests::*;

use crate::{Trees, defaults, listing};

#[test]
fn setuid_is_dropped_where_the_owner_is_not_kept() {
    let fs = or_skip!(EXT4.mount());
    let trees = Trees::new(&fs, &["program"]);
    chown(trees.source.join("program"), Some(77), Some(88)).unwrap();
    set_mode(trees.source.join("program"), 0o6755);
    trees.copy(defaults().preserve(Preserve::MODE));
    assert_eq!(mode_of(trees.copy.join("program")), 0o755);
    trees.clear();
    as_user(|| trees.copy(defaults()));
    assert_eq!(mode_of(trees.copy.join("program")), 0o755);
}

#[test]
fn nothing_is_inherited_from_the_destinations_parent() {
    as_anyone_on(LOCAL, |directory| {
        let trees =
            Trees::across(directory, directory.join("parent"), &["a/plain", "b/own", "b/c/"]);
        make_fifo(trees.source.join("a/fifo"));
        run("setfacl -m u:11:r", &[&trees.source.join("b/own")]);
        run("setfacl -dm u:22:rw", &[&trees.source.join("b")]);
        fs::create_dir(directory.join("parent")).unwrap();
        run("setfacl -dm u:77:rwx", &[&directory.join("parent")]);
        trees.assert_copies(defaults());
        assert_eq!(xattr(trees.copy.join("a/plain"), "system.posix_acl_access"), None);
    });
}

#[test]
fn a_setgid_parent_does_not_change_the_group() {
    let fs = or_skip!(EXT4.mount());
    let trees = Trees::new(&fs, &["a/file", "link -> a"]);
    chown(&*fs, None, Some(88)).unwrap();
    set_mode(&fs, 0o2777);
    trees.assert_copies(defaults());
}

#[test]
fn a_source_without_xattrs_has_none_to_lose() {
    let (from, to) = (or_skip!(RAMFS.mount()), or_skip!(EXT4.mount()));
    let report =
        Trees::across(&from, &to, &["a/file"]).assert_copies(defaults().preserve(Preserve::ALL));
    assert_eq!(report.metadata_skipped, 0);
}

#[test]
fn a_destination_without_xattrs_follows_the_callers_policy() {
    let (from, to) = (or_skip!(EXT4.mount()), or_skip!(RAMFS.mount()));
    let trees = Trees::across(&from, &to, &["a/file", "bare"]);
    set_xattr(trees.source.join("a/file"), "user.one", b"1");
    set_xattr(trees.source.join("a/file"), "user.two", b"2");
    assert_eq!(trees.copy(defaults()).metadata_skipped, 2);
    trees.clear();

    let strict = defaults().preserve(Preserve::XATTRS);
    let error = assert_fails(trees.try_copy(strict.clone()), ErrorKind::Unsupported);
    assert_eq!((error.operation(), error.entry()), ("set_xattr", Some("a/file".as_ref())));
    trees.clear();

    let asked = Mutex::new(Vec::new());
    let report = trees.copy(strict.clone().on_error(|error| {
        asked.lock().unwrap().push((error.xattr().unwrap().to_owned(), error.errno()));
        ErrorAction::Skip
    }));
    asked.lock().unwrap().sort();
    assert_eq!(
        *asked.lock().unwrap(),
        ["user.one", "user.two"].map(|name| (name.into(), libc::EOPNOTSUPP))
    );
    assert_eq!((report.metadata_skipped, report.skipped), (2, 0));
    assert_eq!(listing(&trees.copy), ["a/", "a/file", "bare"]);
    trees.clear();

    let report = trees.copy(strict.xattr_exclude(vec!["user.one".into(), "user.two".into()]));
    assert_eq!(report.metadata_skipped, 0);
}

#[test]
fn xattr_exclude_takes_whole_names() {
    let fs = or_skip!(EXT4.mount());
    let trees = Trees::new(&fs, &["file"]);
    for entry in ["", "file"] {
        set_xattr(trees.source.join(entry), "user.tag", b"1");
        set_xattr(trees.source.join(entry), "user.tags", b"2");
    }
    trees.copy(defaults().xattr_exclude(vec!["user.tag".into()]));
    for entry in ["", "file"] {
        assert_eq!(xattr(trees.copy.join(entry), "user.tag"), None);
        assert_eq!(xattr(trees.copy.join(entry), "user.tags").unwrap(), b"2");
    }
}

#[test]
fn many_xattrs_and_the_largest_arrive_or_are_counted() {
    let (fs, small) = (or_skip!(XFS.mount()), or_skip!(EXT4.mount()));
    let trees = Trees::new(&fs, &["many", "large"]);
    (0..500).for_each(|n| set_xattr(trees.source.join("many"), &format!("user.{n:0>90}"), b"v"));
    set_xattr(trees.source.join("large"), "user.large", &noise(64 * KIB));
    trees.assert_copies(defaults());

    // ext4 keeps a file's xattrs in one block.
    let report = Trees { copy: small.join("copy"), ..trees }.copy(defaults());
    assert!(report.metadata_skipped > 400 && report.files == 2, "{report:?}");
}

#[test]
fn read_only_directories_are_filled_and_keep_their_times() {
    as_anyone_on([EXT4, XFS], |directory| {
        let trees =
            Trees::new(directory, &["a/b/c/file", "a/link -> b"]).with_files("a/b", 50, 100);
        fs::hard_link(trees.source.join("a/b/c/file"), trees.source.join("a/twin")).unwrap();
        for (entry, mode) in
            [("a/b/c/file", 0o400), ("a/b/c", 0o500), ("a/b", 0o555), ("a", 0o500), ("", 0o555)]
        {
            set_xattr(trees.source.join(entry), "user.tag", b"1");
            backdate(trees.source.join(entry));
            set_mode(trees.source.join(entry), mode);
        }
        trees.assert_copies(defaults().workers(3));
    });
}

#[test]
fn both_times_arrive_to_the_nanosecond_from_any_era() {
    on_each([EXT4, XFS, BTRFS, TMPFS], |fs| {
        let trees = Trees::new(fs, &["directory/file"]);
        let accessed = SystemTime::UNIX_EPOCH - Duration::new(86_400, 1);
        let modified = SystemTime::UNIX_EPOCH + Duration::new(5_000_000_000, 999_999_999);
        let times = FileTimes::new().set_accessed(accessed).set_modified(modified);
        let entries = ["directory/file", "directory", ""];
        entries
            .iter()
            .for_each(|e| File::open(trees.source.join(e)).unwrap().set_times(times).unwrap());
        trees.copy(defaults());
        for entry in entries {
            let status = fs::metadata(trees.copy.join(entry)).unwrap();
            assert_eq!(
                (status.accessed().unwrap(), status.modified().unwrap()),
                (accessed, modified)
            );
        }
    });
}

#[test]
fn preserve_none_makes_plain_files_of_the_caller() {
    let fs = or_skip!(EXT4.mount());
    let trees = Trees::new(&fs, &["a/file"]);
    let file = trees.source.join("a/file");
    fs::hard_link(&file, trees.source.join("twin")).unwrap();
    chown(&file, Some(77), None).unwrap();
    set_xattr(&file, "user.tag", b"1");
    backdate(&file);
    let report = with_umask(0o027, || trees.copy(defaults().preserve(Preserve::NONE)));
    let status = fs::metadata(trees.copy.join("a/file")).unwrap();
    assert_eq!((report.files, report.hardlinks, status.nlink(), status.uid()), (2, 0, 1, 0));
    assert_eq!((status.mode() & 0o7777, mode_of(trees.copy.join("a"))), (0o640, 0o750));
    assert!(status.mtime() > 1_000_000_000);
    assert_eq!(xattr(trees.copy.join("a/file"), "user.tag"), None);
}

#[test]
fn an_owner_that_was_asked_for_by_name_must_be_kept() {
    let fs = or_skip!(EXT4.mount());
    let trees = Trees::new(&fs, &["file"]);
    let result = as_user(|| trees.try_copy(defaults().preserve(Preserve::OWNER)));
    assert_eq!(assert_fails(result, ErrorKind::PermissionDenied).operation(), "chown");
}

#[test]
fn owners_without_an_id_are_not_taken_for_the_same() {
    if let Some(directory) = rerun_message() {
        let trees = Trees::new(directory, &[]);
        assert_eq!(trees.copy(defaults()).metadata_skipped, 2);
        let strict = Trees { copy: trees.copy.with_extension("strict"), ..trees };
        let error = strict.try_copy(defaults().preserve(Preserve::OWNER)).unwrap_err();
        return assert_eq!(error.operation(), "chown");
    }
    let fs = or_skip!(TMPFS.mount());
    let trees = Trees::new(&fs, &["program"]);
    let program = trees.source.join("program");
    chown(&program, Some(65534), Some(65534)).unwrap();
    set_mode(&program, 0o6755);
    // Where every id is mapped, the one that stands in for the others is an owner like any other.
    trees.assert_copies(defaults().preserve(Preserve::ALL));
    trees.clear();
    try_run(&mut rerun("unshare --user", fs.to_str().unwrap())).unwrap();
    assert_eq!(mode_of(trees.copy.join("program")), 0o755);
}

#[test]
fn setgid_that_the_kernel_drops_is_not_taken_for_kept() {
    let fs = or_skip!(EXT4.mount());
    let trees = Trees::new(&fs, &["program"]);
    for (path, mode) in [(&*trees.source.join("program"), 0o2755), (&*fs, 0o2777)] {
        chown(path, None, Some(88)).unwrap();
        set_mode(path, mode);
    }
    let result = as_user(|| trees.try_copy(defaults().preserve(Preserve::MODE)));
    assert_eq!(assert_fails(result, ErrorKind::Unsupported).operation(), "chmod");
}

#[test]
fn only_preserve_all_demands_a_device_node() {
    let fs = or_skip!(TMPFS.mount());
    let trees = Trees::new(&fs, &[]);
    make_node(trees.source.join("null"), rustix::fs::FileType::CharacterDevice, (1, 3));
    for preserve in [Preserve::NONE, Preserve::MODE | Preserve::TIMES] {
        assert_eq!(as_user(|| trees.copy(defaults().preserve(preserve))).skipped, 1);
        trees.clear();
    }
    let result = as_user(|| trees.try_copy(defaults().preserve(Preserve::ALL)));
    assert_eq!(assert_fails(result, ErrorKind::PermissionDenied).entry(), Some("null".as_ref()));
}
