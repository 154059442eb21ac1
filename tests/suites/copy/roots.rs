//! `source_root` and `destination_root`, for every job that takes paths.

use std::fs::{self, File};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use holecopy::faults::{self, Fault};
use holecopy::*;
use holecopy_tests::{TMPFS, or_skip};
use rustix::fs::{CWD, RenameFlags, renameat_with};

/// A call with one path that is under test. It is given the root, and that path.
type Call = fn(BorrowedFd<'_>, &Path) -> Result<()>;

macro_rules! both {
    ($options:ident, $root:ident) => {
        $options::new().source_root($root).destination_root($root)
    };
}

fn diff(path: impl Into<PathBuf>) -> [Diff; 1] {
    [Diff::new(path).ranges([Range::new(0, 0, 2)])]
}

/// Each place where a job takes a path, and the name in `sub` that suits it.
const CALLS: &[(&str, Call)] = &[
    ("file", |root, it| copy_file(it, "made", &both!(CopyOptions, root)).map(drop)),
    ("new", |root, it| copy_file("plain", it, &both!(CopyOptions, root)).map(drop)),
    ("file", |root, it| {
        copy_file("plain", it, &both!(CopyOptions, root).overwrite(true)).map(drop)
    }),
    ("tree", |root, it| copy_tree(it, "made", &both!(TreeOptions, root)).map(drop)),
    ("new", |root, it| copy_tree("sub/tree", it, &both!(TreeOptions, root)).map(drop)),
    ("file", |root, it| merge(it, &diff("plain"), "made", &both!(MergeOptions, root)).map(drop)),
    ("file", |root, it| merge("plain", &diff(it), "made", &both!(MergeOptions, root)).map(drop)),
    ("new", |root, it| merge("plain", &diff("plain"), it, &both!(MergeOptions, root)).map(drop)),
    ("file", |root, it| merge_in_place(it, &diff("plain"), &both!(MergeOptions, root)).map(drop)),
    ("map", |root, it| {
        let diffs = [Diff::new("sub/file").map_file(it)];
        merge_in_place("plain", &diffs, &both!(MergeOptions, root)).map(drop)
    }),
    ("file", |root, it| {
        write_map(it, &mut Vec::new(), &MapOptions::new().source_root(root)).map(drop)
    }),
    ("file", |root, it| extents(it, .., &ExtentsOptions::new().source_root(root)).map(drop)),
    ("file", |root, it| {
        make_diff(Some(it.into()), "plain", "made", &both!(MakeDiffOptions, root)).map(drop)
    }),
    ("file", |root, it| {
        make_diff(Some("plain".into()), it, "made", &both!(MakeDiffOptions, root)).map(drop)
    }),
    ("new", |root, it| {
        make_diff(Some("plain".into()), "plain", it, &both!(MakeDiffOptions, root)).map(drop)
    }),
    ("map", |root, it| {
        let options = both!(MakeDiffOptions, root).map_file(it.into());
        make_diff(None, "plain", "made", &options).map(drop)
    }),
    ("file", |root, it| fold(&[Diff::new(it)], "made", &both!(FoldOptions, root)).map(drop)),
    ("new", |root, it| fold(&[Diff::new("plain")], it, &both!(FoldOptions, root)).map(drop)),
    ("file", |root, it| compare(it, "plain", &CompareOptions::new().source_root(root)).map(drop)),
    ("file", |root, it| compare("plain", it, &CompareOptions::new().source_root(root)).map(drop)),
    ("file", |root, it| digest(it, &DigestOptions::new().source_root(root)).map(drop)),
    ("file", |root, it| usage(it, &UsageOptions::new().source_root(root)).map(drop)),
    ("file", |root, it| dig_holes(it, &DigOptions::new().destination_root(root)).map(drop)),
];

/// `root/sub` and `outside` hold the same names. Gives the root, open.
fn scene(top: &Path) -> File {
    let _ = fs::remove_dir_all(top);
    for (directory, text) in [("root/sub", "inside"), ("outside", "secret")] {
        let directory = top.join(directory);
        fs::create_dir_all(directory.join("tree")).unwrap();
        fs::write(directory.join("file"), text).unwrap();
        fs::write(directory.join("tree/file"), text).unwrap();
        let map = File::create(directory.join("map")).unwrap();
        write_map(directory.join("file"), &map, &MapOptions::new()).unwrap();
    }
    fs::write(top.join("root/plain"), "simple").unwrap();
    symlink("sub", top.join("root/near")).unwrap();
    symlink("../outside", top.join("root/far")).unwrap();
    symlink(top.join("outside"), top.join("root/absolute")).unwrap();
    File::open(top.join("root")).unwrap()
}

#[track_caller]
fn assert_nothing_crossed(top: &Path) {
    assert_eq!(fs::read_dir(top.join("outside")).unwrap().count(), 3);
    assert_eq!(fs::read(top.join("outside/file")).unwrap(), b"secret");
    for made in ["root/made", "root/made/file"] {
        assert!(!fs::read(top.join(made)).unwrap_or_default().starts_with(b"se"));
    }
}

#[test]
fn a_path_that_stays_beneath_its_root_works_and_one_that_leads_out_is_refused() {
    let mount = or_skip!(TMPFS.mount());
    let top = mount.join("top");
    for (index, (name, call)) in CALLS.iter().enumerate() {
        for way in ["sub", "near", "sub/../near"] {
            let outcome = call(scene(&top).as_fd(), &Path::new(way).join(name));
            outcome.unwrap_or_else(|error| panic!("call {index} by {way}: {error}"));
        }
        let root = scene(&top);
        symlink(format!("../outside/{name}"), top.join("root/last")).unwrap();
        let ways = ["../outside", "far", "absolute", "sub/../../outside"].map(PathBuf::from);
        let paths = ways.into_iter().chain([top.join("outside")]).map(|way| way.join(name));
        for path in paths.chain(["last", "..", "../", "sub/../.."].map(PathBuf::from)) {
            let error = call(root.as_fd(), &path).expect_err(&format!("call {index}, {path:?}"));
            let found = (error.kind(), error.errno(), error.path());
            assert_eq!(found, (ErrorKind::PermissionDenied, libc::EXDEV, Some(&*path)), "{index}");
        }
        assert_nothing_crossed(&top);
    }
}

#[test]
fn a_link_that_is_swapped_in_meanwhile_is_not_followed() {
    let mount = or_skip!(TMPFS.mount());
    let top = mount.join("top");
    for (name, call) in CALLS {
        // The swap comes before each of the call's first system calls in turn.
        for moment in 0..30 {
            let root = scene(&top);
            let (sub, far) = (top.join("root/sub"), top.join("root/far"));
            let count = AtomicU32::new(0);
            let hook = move |_| {
                if count.fetch_add(1, Relaxed) == moment {
                    renameat_with(CWD, &sub, CWD, &far, RenameFlags::EXCHANGE).unwrap();
                }
                Fault::None
            };
            let outcome = faults::with(hook, || call(root.as_fd(), &Path::new("sub").join(name)));
            assert!(
                outcome.as_ref().err().is_none_or(|it| it.errno() == libc::EXDEV),
                "{outcome:?}"
            );
            assert_nothing_crossed(&top);
        }
    }
}

#[test]
fn without_openat2_every_confined_call_is_refused() {
    let mount = or_skip!(TMPFS.mount());
    let top = mount.join("top");
    let root = scene(&top);
    for ((name, call), errno) in CALLS.iter().flat_map(|it| [(it, libc::ENOSYS), (it, libc::EPERM)])
    {
        let hook = move |call| if call == "openat2" { Fault::Fail(errno) } else { Fault::None };
        let error = faults::with(hook, || call(root.as_fd(), &Path::new("sub").join(name)));
        assert_eq!(error.unwrap_err().kind(), ErrorKind::Unsupported);
        assert!(!top.join("root/made").exists() && !top.join("root/sub/new").exists());
    }
}

#[test]
fn a_root_that_cannot_confine_is_refused() {
    let mount = or_skip!(TMPFS.mount());
    let top = mount.join("top");
    let (root, file) = (scene(&top), File::open(top.join("root/plain")).unwrap());
    let (root, file) = (root.as_fd(), file.as_fd());
    for outcome in [
        copy_file("a", "b", &both!(CopyOptions, file)).map(drop),
        copy_fd(file, file, &both!(CopyOptions, root)).map(drop),
        copy_tree("sub", "b", &both!(TreeOptions, root).follow_symlinks(true)).map(drop),
    ] {
        let error = outcome.unwrap_err();
        assert!(error.kind() == ErrorKind::InvalidArgument && error.to_string().contains("_root"));
    }
}
