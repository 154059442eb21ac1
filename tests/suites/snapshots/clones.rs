//! Blocks that two files share are not read, and all others are.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use holecopy::{CompareOptions, MakeDiffOptions, MergeOptions, compare, make_diff, merge};
use holecopy_tests::*;
use rustix::mm::{MapFlags, ProtFlags, mmap, munmap};

const ZSTD: Fs = BTRFS.options("compress-force=zstd");

fn clone_of(original: &Path, path: PathBuf) -> (File, PathBuf) {
    run("cp --reflink=always", &[&original, &path]);
    (File::options().read(true).write(true).open(&path).unwrap(), path)
}

fn write_through_mapping(file: &File, offset: u64, byte: u8) {
    let access = ProtFlags::READ | ProtFlags::WRITE;
    // SAFETY: a new mapping of one page of a file that has it, which nothing else refers to.
    unsafe {
        let page = mmap(std::ptr::null_mut(), 1, access, MapFlags::SHARED, file, offset).unwrap();
        page.cast::<u8>().write_volatile(byte);
        munmap(page, 1).unwrap();
    }
}

/// Both jobs agree with the files' bytes. Gives how much `make_diff` has read of each.
#[track_caller]
fn assert_right(old: &Path, new: &Path, compares_first: bool) -> u64 {
    let [diff, merged] = ["diff", "merged"].map(|name| new.with_file_name(name));
    let first_difference = || compare(old, new, &CompareOptions::new()).unwrap().first_difference;
    let early = compares_first.then(first_difference);
    let options = MakeDiffOptions::new().overwrite(true);
    let report = make_diff(Some(old.into()), new, &diff, &options).unwrap();
    merge(old, &[diff.into()], &merged, &MergeOptions::new().overwrite(true)).unwrap();
    let [old, new, merged] = [old, new, &merged].map(|path| fs::read(path).unwrap());
    assert!(merged == new, "the diff does not give the new image");
    let found = early.unwrap_or_else(first_difference).map(|at| at as usize);
    assert_eq!(found, old.iter().zip(&new).position(|(a, b)| a != b));
    report.bytes_compared
}

#[test]
fn only_what_has_been_written_since_the_clone_is_read() {
    on_each(CLONING, |fs| {
        let old = Model::dense(32 * MIB).create(fs.join("old"));
        let (file, new) = clone_of(&old.path, fs.join("new"));
        assert_eq!(compare(&old.path, &new, &CompareOptions::new()).unwrap().bytes_read, 0);
        file.write_all_at(&noise(PAGE), 9 * MIB).unwrap();
        assert!((PAGE..=2 * MIB).contains(&assert_right(&old.path, &new, false)));
    });
}

#[test]
fn any_change_to_either_clone_is_found_though_it_is_not_synced() {
    on_each([XFS, XFS.mkfs("-b size=1024"), BTRFS, BTRFS.options("nodatacow"), ZSTD], |fs| {
        for_seeds(6, |random| {
            let length = 2 * MIB + pick(random, &[0, 777]);
            // On the mount that compresses, only the first half gains from that.
            let model = Model::dense(MIB).compressible().data(MIB, length - MIB);
            let old = model.create(fs.join("old"));
            let (new_file, new) = clone_of(&old.path, fs.join("new"));
            let old_file = old.edit();
            for _ in 0..3 {
                let (file, page) =
                    (pick(random, &[&old_file, &new_file]), random.u64(..500) * PAGE);
                match random.u8(..4) {
                    0 => file.write_all_at(&noise(random.u64(1..9000)), page + 5).unwrap(),
                    1 => write_through_mapping(file, page, random.u8(..)),
                    2 => _ = run(&format!("fallocate -p -o {page} -l 8192"), &[&new]),
                    // The same extent, at another offset.
                    _ => {
                        let from = (page + PAGE) % (500 * PAGE);
                        let line = format!("reflink {} {from} {page} 8192", old.path.display());
                        run("xfs_io -c", &[&line, &new]);
                    }
                }
                assert_right(&old.path, &new, random.bool());
            }
        });
    });
}

#[test]
fn a_snapshot_of_a_subvolume_is_not_read() {
    let fs = or_skip!(BTRFS.mount());
    run("btrfs subvolume create", &[&fs.join("live")]);
    let live = Model::dense(8 * MIB).create(fs.join("live/mem"));
    run("btrfs subvolume snapshot", &[&fs.join("live"), &fs.join("saved")]);
    write_through_mapping(&live.edit(), MIB, !live.read(MIB, 1)[0]);
    assert!(assert_right(&fs.join("saved/mem"), &live.path, true) <= 2 * MIB);
}

#[test]
fn equal_addresses_on_two_filesystems_mean_nothing() {
    let twins =
        or_skip!([XFS.options("nouuid"); 2].iter().map(Fs::mount).collect::<Option<Vec<_>>>());
    Model::dense(MIB).create(twins[0].join("mem"));
    twins[0].remount();
    twins[1].become_copy_of(&twins[0]);
    // This is written in place, and only then shared.
    let changed = File::options().write(true).open(twins[1].join("mem")).unwrap();
    changed.write_all_at(&noise(PAGE), 8 * PAGE).unwrap();
    let [old, new] = [0, 1].map(|it| clone_of(&twins[it].join("mem"), twins[it].join("clone")).1);
    let addresses = |path| Vec::from_iter(disk_extents(path).iter().map(|it| it.physical));
    assert_eq!(addresses(&old), addresses(&new));
    assert_eq!(assert_right(&old, &new, true), MIB);
}
