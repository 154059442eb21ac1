//! Any tree, copied by any number of workers, equals its source.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{lchown, symlink};
use std::path::{Path, PathBuf};

use fastrand::Rng;
use holecopy::{Cache, Reflink, Sparse, SyncMode};
use holecopy_tests::*;
use rustix::fs::FileType;

use crate::{Trees, defaults};

/// Fills `root`, and gives the number of entries that it made.
fn grow(random: &mut Rng, root: &Path) -> u64 {
    let (mut directories, mut leaves) = (vec![root.to_owned()], Vec::<PathBuf>::new());
    let count = random.u64(0..120);
    for index in 0..count {
        let mut name = format!("{index}-").into_bytes();
        name.extend((0..random.u8(..12)).map(|_| random.u8(1..)).filter(|byte| *byte != b'/'));
        let path = directories[random.usize(..directories.len())].join(OsStr::from_bytes(&name));
        match random.u8(..12) {
            0..3 => fs::create_dir(&path).unwrap(),
            3 => symlink(OsStr::from_bytes(&name[..name.len() / 2]), &path).unwrap(),
            4 => make_node(&path, pick(random, &[FileType::Fifo, FileType::Socket]), (0, 0)),
            5 | 6 if !leaves.is_empty() => {
                fs::hard_link(&leaves[random.usize(..leaves.len())], &path).unwrap()
            }
            _ => {
                let length = random.u64(..3 * MIB) >> random.u32(..22);
                Model::random(random, length).create(&path);
            }
        }
        lchown(&path, Some(pick(random, &[0, 77])), Some(pick(random, &[0, 88]))).unwrap();
        if random.u8(..4) == 0 {
            set_xattr(&path, "trusted.tag", &noise(random.u64(..200)));
        }
        let kind = fs::symlink_metadata(&path).unwrap().file_type();
        if !kind.is_symlink() {
            set_mode(&path, random.u32(..=0o7777));
        }
        if kind.is_dir() { &mut directories } else { &mut leaves }.push(path);
    }
    count
}

#[test]
fn any_tree_equals_its_source_and_is_counted() {
    let mounts: Vec<_> = or_skip!(LOCAL.iter().map(Fs::mount).collect());
    for_seeds(24, |random| {
        let trees = Trees::across(&mounts[random.usize(..4)], &mounts[random.usize(..4)], &[]);
        let entries = grow(random, &trees.source);
        let options = defaults()
            .workers(random.usize(1..9))
            .reflink(pick(random, &[Reflink::Auto, Reflink::Never]))
            .sparse(pick(random, Sparse::ALL))
            .cache(pick(random, Cache::ALL))
            .sync(pick(random, SyncMode::ALL));
        println!("{options:?}");
        for options in [options.clone(), options.overwrite(true)] {
            let report = trees.assert_copies(options);
            let leaves =
                report.files + report.symlinks + report.hardlinks + report.fifos + report.sockets;
            assert_eq!(report.directories + leaves, entries + 1);
        }
        run("rm -rf", &[&trees.source, &trees.copy]);
    });
}
