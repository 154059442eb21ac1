//! A real disk image, checked by the tools of those who use such images.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::Path;

use holecopy::{CopyOptions, Diff, Reflink, copy_file, merge};
use holecopy_tests::*;

use crate::{STRATEGIES, defaults};

#[track_caller]
fn assert_same_disk(expected: &Path, found: &Path) {
    run("qemu-img compare -f raw -F raw", &[&expected, &found]);
    run("e2fsck -fn", &[&found]);
}

/// Writes the blocks of `new` that differ from `old` into a sparse file, and counts the cleared ones.
fn write_changed_blocks(old: &Path, new: &Path, diff: &Path) -> usize {
    let mut runs = [data_runs(old), data_runs(new)].concat();
    runs.sort_unstable();
    let (files, diff) =
        ([old, new].map(|path| File::open(path).unwrap()), File::create(diff).unwrap());
    diff.set_len(files[0].metadata().unwrap().len()).unwrap();
    let mut cleared = 0;
    for at in
        join_runs(runs).into_iter().flat_map(|(at, run)| (at..at + run).step_by(PAGE as usize))
    {
        let [before, after] = files.each_ref().map(|file| {
            let mut block = [0; PAGE as usize];
            file.read_exact_at(&mut block, at).map(|()| block).unwrap()
        });
        if before != after {
            diff.write_all_at(&after, at).unwrap();
            cleared += usize::from(after == [0; PAGE as usize]);
        }
    }
    cleared
}

#[test]
fn an_ext4_image_survives_a_copy_and_a_merge_with_its_changed_blocks() {
    or_skip!(need_program("qemu-img"));
    let fs = or_skip!(XFS.size(8 * GIB).mount());
    let [image, copy, diff, out] = ["image", "copy", "diff", "out"].map(|name| fs.join(name));
    let headers = if stress() { "/usr/include" } else { "/usr/include/linux" };
    File::create(&image).unwrap().set_len(GIB).unwrap();
    run("mkfs.ext4 -qF -b 4096 -d", &[&headers, &image]);
    copy_file(&image, &copy, &CopyOptions::new().reflink(Reflink::Never)).unwrap();
    assert_same_disk(&image, &copy);
    assert!(allocated(&copy) <= allocated(&image));

    // The guest adds files and removes others. Its discards turn freed blocks into zeros.
    let guest = Mount::prepare().unwrap();
    run("mount -o loop", &[&copy, &guest]);
    Model::dense(3 * MIB).create(guest.join("added"));
    run("cp -r /usr/include/asm-generic", &[&guest.join("more")]);
    fs::remove_dir_all(guest.join(if stress() { "linux/netfilter" } else { "netfilter" })).unwrap();
    run("sync -f", &[&guest]);
    run("fstrim", &[&guest]);
    run("umount", &[&guest]);
    assert!(write_changed_blocks(&image, &copy, &diff) > 0);

    for strategy in STRATEGIES {
        let options = defaults().strategy(strategy).overwrite(true);
        merge(&image, &[Diff::new(&diff)], &out, &options).unwrap();
        assert_same_disk(&copy, &out);
    }
}
