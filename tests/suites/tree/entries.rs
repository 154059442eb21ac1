//! Every kind of entry arrives.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, lchown, symlink};
use std::path::Path;

use holecopy::{Reflink, Sparse, TreeReport, copy_tree};
use holecopy_tests::*;
use rustix::fs::FileType;

use crate::{Trees, defaults, listing, plant};

/// One of everything that an ordinary user can make.
fn ordinary(from: &Path, to: &Path) -> Trees {
    let entries =
        ["a/b/file", "empty/", "near -> a/b/file", "far -> /etc/passwd", "broken -> nowhere"];
    let trees = Trees::across(from, to, &entries);
    let at = |name: &str| trees.source.join(name);
    fs::write(at("nothing"), "").unwrap();
    fs::write(trees.source.join(OsStr::from_bytes(b"\xff\n not text")), "bytes").unwrap();
    fs::write(at(&"n".repeat(255)), "long").unwrap();
    symlink("t/".repeat(500), at("long-link")).unwrap();
    Model::comb(4 * MIB, MIB).create(at("sparse"));
    make_fifo(at("fifo"));
    make_node(at("socket"), FileType::Socket, (0, 0));
    for (name, twin) in
        [("a/b/file", "twin"), ("a/b/file", "a/twin"), ("fifo", "a/f"), ("near", "a/n")]
    {
        fs::hard_link(at(name), at(twin)).unwrap();
    }
    for name in ["", "a", "a/b/file"] {
        if takes_user_xattrs(&trees.source) {
            set_xattr(at(name), "user.empty", b"");
            set_xattr(at(name), "user.binary", &noise(700));
        }
        run("setfacl -m u:77:rx,g:88:r", &[&at(name)]);
    }
    run("setfacl -dm u:77:rwx", &[&at("a")]);
    set_mode(at("empty"), 0o3750);
    set_mode(at("nothing"), 0o4511);
    backdate(at("a/b"));
    trees
}

/// tmpfs does only from Linux 6.6 on.
fn takes_user_xattrs(path: &Path) -> bool {
    rustix::fs::removexattr(path, "user.absent") != Err(rustix::io::Errno::OPNOTSUPP)
}

/// Adds what only root can make.
fn privileged(trees: Trees) -> Trees {
    let at = |name: &str| trees.source.join(name);
    make_node(at("null"), FileType::CharacterDevice, (1, 3));
    make_node(at("whiteout"), FileType::CharacterDevice, (0, 0));
    // These numbers are set aside for local use, so no driver answers to them.
    make_node(at("disk"), FileType::CharacterDevice, (60, 70_000));
    fs::hard_link(at("disk"), at("a/d")).unwrap();
    for name in ["", "a", "sparse", "near", "fifo", "disk"] {
        lchown(at(name), Some(100_077), Some(88)).unwrap();
        set_xattr(at(name), "trusted.origin", name.as_bytes());
    }
    run("setfacl -m u:77:r", &[&at("fifo")]);
    set_mode(at("sparse"), 0o6755);
    run("setcap cap_net_raw+p", &[&at("sparse")]);
    trees
}

fn counts(report: &TreeReport) -> [u64; 9] {
    let TreeReport { files, directories, symlinks, hardlinks, fifos, sockets, devices, .. } =
        *report;
    let (skipped, metadata) = (report.skipped, report.metadata_skipped);
    [files, directories, symlinks, hardlinks, fifos, sockets, devices, skipped, metadata]
}

#[test]
fn root_keeps_everything_within_and_across_filesystems() {
    let other = or_skip!(TMPFS.mount());
    let other = if takes_user_xattrs(&other) { other } else { or_skip!(EXT4.mount()) };
    on_each(LOCAL, |fs| {
        let trees = privileged(ordinary(fs, fs));
        let abroad = Trees { source: trees.source.clone(), copy: other.join("copy") };
        for (trees, workers) in [(&trees, 1), (&trees, 4), (&abroad, 2)] {
            let report = trees.assert_copies(defaults().workers(workers));
            assert_eq!(counts(&report), [5, 4, 4, 5, 1, 1, 3, 0, 0]);
            assert_eq!(data_runs(trees.copy.join("sparse")), Model::comb(4 * MIB, MIB).runs());
            trees.clear();
        }
    });
}

#[test]
fn an_ordinary_user_keeps_everything_of_their_own() {
    on_each(LOCAL, |fs| {
        as_user(|| {
            let trees = ordinary(fs, fs);
            let report = with_umask(0o077, || trees.assert_copies(defaults()));
            assert_eq!(counts(&report), [5, 4, 4, 4, 1, 1, 0, 0, 0]);
        });
    });
}

#[test]
fn an_ordinary_user_counts_the_devices_and_owners_that_they_cannot_make() {
    let fs = or_skip!(EXT4.mount());
    let trees = Trees::new(&fs, &["file"]);
    make_node(trees.source.join("null"), FileType::CharacterDevice, (1, 3));
    fs::hard_link(trees.source.join("null"), trees.source.join("twin")).unwrap();
    let report = as_user(|| trees.copy(defaults()));
    assert_eq!(counts(&report), [1, 1, 0, 0, 0, 0, 0, 2, 2]);
    assert_eq!(listing(&trees.copy), ["file"]);
}

#[test]
fn real_trees_arrive() {
    let fs = or_skip!(XFS.size(16 * GIB).mount());
    let sources = if stress() {
        ["/usr/include", "/usr/share"]
    } else {
        ["/usr/include/linux", "/usr/share/perl5"]
    };
    for source in sources {
        let trees = Trees { source: source.into(), copy: fs.join("copy") };
        assert!(trees.assert_copies(defaults()).files > 0);
        trees.clear();
    }
}

#[test]
fn the_files_of_procfs_arrive_with_what_reading_gives() {
    let directory = scratch();
    let (source, copy) = (Path::new("/proc/sys/fs/inotify"), directory.path().join("copy"));
    copy_tree(source, &copy, &defaults().preserve(holecopy::Preserve::NONE)).unwrap();
    let limit = "max_user_watches";
    assert_eq!(fs::read(copy.join(limit)).unwrap(), fs::read(source.join(limit)).unwrap());
}

#[test]
fn files_are_cloned_and_one_refusal_does_not_stop_the_others() {
    let fs = or_skip!(BTRFS.mount());
    let trees = Trees::new(&fs, &["a-nocow/", "z-nocow/"]);
    // Their new files are born with the flag, and btrfs clones no other file into those.
    plant(&trees.copy, &["a-nocow/", "z-nocow/"]);
    run("chattr +C", &[&trees.copy.join("a-nocow"), &trees.copy.join("z-nocow")]);
    let trees = ["a-nocow", "plain", "z-nocow"]
        .iter()
        .fold(trees, |t, name| t.with_files(name, 8, 256 * KIB));
    let report = trees.assert_copies(defaults().workers(1).overwrite(true));
    assert_eq!(
        (report.bytes_cloned, report.bytes_written + report.bytes_offloaded),
        (2 * MIB, 4 * MIB)
    );
    assert_eq!(shared_bytes(trees.copy.join("plain/f7")), 256 * KIB);
}

#[test]
fn small_and_large_files_follow_the_sparse_mode() {
    let shapes = [
        ("small", Model::new(8 * PAGE).data(0, PAGE).zeros(4 * PAGE, PAGE)),
        ("large", Model::new(24 * MIB).data(0, MIB).zeros(9 * MIB, MIB).data(20 * MIB, PAGE)),
        ("no holes", Model::dense(4 * PAGE).zeros(PAGE, PAGE)),
    ];
    on_each([EXT4, XFS], |fs| {
        let trees = Trees::new(fs, &[]);
        shapes.iter().for_each(|(name, shape)| drop(shape.create(trees.source.join(name))));
        for &sparse in Sparse::ALL {
            trees.copy(defaults().reflink(Reflink::Never).sparse(sparse));
            for (name, shape) in &shapes {
                println!("{name}, {sparse}");
                let copy = trees.copy.join(name);
                match (sparse, *name) {
                    (Sparse::Never, _) => assert!(allocated(&copy) >= shape.length()),
                    (Sparse::Always, _) | (Sparse::Auto, "no holes") => {
                        shape.without_zeros().assert_map(&copy)
                    }
                    _ => shape.assert_map(&copy),
                }
                shape.assert_content(copy);
            }
            trees.clear();
        }
    });
}

#[test]
fn files_of_two_mounts_with_one_inode_number_stay_apart() {
    let fs = or_skip!(TMPFS.mount());
    let trees = Trees::new(&fs, &[]);
    let mounts = ["one", "two"].map(|name| {
        let mount = EXT4.mount()?;
        fs::write(mount.join("file"), name).unwrap();
        fs::hard_link(mount.join("file"), mount.join("twin")).unwrap();
        mount.graft(&trees.source.join(name));
        Some(mount)
    });
    let inodes =
        mounts.each_ref().map(|mount| Some(fs::metadata(mount.as_ref()?.join("file")).ok()?.ino()));
    assert_eq!(or_skip!(inodes[0]), or_skip!(inodes[1]));
    assert_eq!(trees.assert_copies(defaults()).hardlinks, 2);
}
