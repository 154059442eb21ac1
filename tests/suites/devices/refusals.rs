//! What is refused before one byte of a device has changed.

use std::fs::{self, File};
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt, symlink};
use std::thread;

use holecopy::ErrorKind::*;
use holecopy::*;
use holecopy_tests::*;
use rustix::mount::{MountFlags, UnmountFlags};

use crate::disk::*;
use crate::writers::*;

/// A device that is full of noise, and an image that fits it.
fn scene() -> Option<(Disk, Inputs, Mount)> {
    let home = TMPFS.mount()?;
    Some((Disk::new(home.join("disk"), 4 * MIB, "--partscan")?, Inputs::usual(&home), home))
}

#[test]
fn without_overwrite() {
    let (disk, inputs, home) = or_skip!(scene());
    symlink(&disk.path, home.join("link")).unwrap();
    for path in [&disk.path, &home.join("link")] {
        for writer in WRITERS {
            let result = inputs.write(writer, path, &Ask { spares: true, ..Ask::default() });
            assert_refused(&disk, result, Exists, &["block device", "overwrite"]);
        }
        let options = CopyOptions::new().no_clobber(true);
        assert!(copy_file(&inputs.image, path, &options).unwrap().left_alone);
        disk.assert_unchanged();
    }
}

/// Each job waits a while for the device, so they all run at once.
fn assert_busy(disk: &Disk, inputs: &Inputs) {
    thread::scope(|scope| {
        for writer in WRITERS {
            scope.spawn(move || {
                let result = inputs.write(writer, &disk.path, &Ask::default());
                assert_refused(disk, result, Busy, &["mounted", "holds it"]);
            });
        }
    });
}

#[test]
fn one_that_is_mounted() {
    let (mut disk, inputs, home) = or_skip!(scene());
    run("mkfs.ext4 -qF -O ^has_journal", &[&disk.path]);
    let place = home.join("mounted");
    fs::create_dir(&place).unwrap();
    // If the test fails, this mount goes with `home`.
    rustix::mount::mount(&disk.path, &place, "ext4", MountFlags::RDONLY, c"").unwrap();
    disk.old = disk.bytes();
    assert_busy(&disk, &inputs);
    rustix::mount::unmount(&place, UnmountFlags::DETACH).unwrap();
}

#[test]
fn one_whose_partition_is_held() {
    let (disk, inputs, home) = or_skip!(scene());
    let partition = disk.partition(&home, 1, (MIB, MIB));
    let _holder = File::options().read(true).custom_flags(libc::O_EXCL).open(partition).unwrap();
    assert_busy(&disk, &inputs);
}

#[test]
fn one_that_is_held() {
    let (disk, inputs, _home) = or_skip!(scene());
    let _holder = File::options().read(true).custom_flags(libc::O_EXCL).open(&disk.path).unwrap();
    assert_busy(&disk, &inputs);
}

#[test]
fn one_that_is_read_only_or_not_the_users() {
    let (disk, inputs, home) = or_skip!(scene());
    let frozen = or_skip!(Disk::new(home.join("frozen"), 4 * MIB, "--read-only"));
    let node = disk.node(home.join("node"));
    for writer in WRITERS {
        let result = inputs.write(writer, &frozen.path, &Ask::default());
        assert_refused(&frozen, result, PermissionDenied, &["read-only"]);
        let result = as_user(|| inputs.write(writer, &node, &Ask::default()));
        assert_refused(&disk, result, PermissionDenied, &["node"]);
    }
}

#[test]
fn one_that_is_too_short() {
    let (_, inputs, home) = or_skip!(scene());
    let disk = or_skip!(Disk::new(home.join("short"), 3 * MIB + 512, ""));
    let (room, length) = (disk.old.len().to_string(), inputs.image.length());
    let words = [&*room, &length.to_string()];
    for writer in WRITERS.into_iter().filter(|it| *it != Writer::SaveStream) {
        assert_refused(&disk, inputs.write(writer, &disk.path, &Ask::default()), NoSpace, &words);
    }
    let options = StreamOptions::new().overwrite(true).length(length);
    assert_refused(
        &disk,
        copy_stream(&mut inputs.image.open(), &disk.path, &options),
        NoSpace,
        &words,
    );

    run("tar -Scf", &[&home.join("theirs"), &"-C", &home, &"image"]);
    let options =
        UnpackOptions::new().overwrite(true).allow_foreign(true).members(vec!["image".into()]);
    let result = unpack(&mut File::open(home.join("theirs")).unwrap(), &disk.path, &options);
    assert_refused(&disk, result, NoSpace, &words);
}

#[test]
fn one_that_is_also_an_input() {
    let (disk, _, home) = or_skip!(scene());
    symlink(&disk.path, home.join("link")).unwrap();
    let (node, partition) = (disk.node(home.join("node")), disk.partition(&home, 1, (MIB, MIB)));
    let diff = Model::new(4 * MIB).data(0, PAGE).create(home.join("change"));
    let others = [&disk.path, &node, &home.join("link"), &disk.file, &partition];
    for (from, to) in
        others.map(|it| (it, &disk.path)).into_iter().chain([(&disk.path, &partition)])
    {
        println!("{} to {}", from.display(), to.display());
        let (open, options) = (File::open(from).unwrap(), MergeOptions::new().overwrite(true));
        for result in [
            copy_file(from, to, &CopyOptions::new().overwrite(true)).map(drop),
            copy_file(&open, to, &CopyOptions::new().overwrite(true)).map(drop),
            copy_stream(from, to, &StreamOptions::new().overwrite(true)).map(drop),
            copy_stream(&open, to, &StreamOptions::new().overwrite(true)).map(drop),
            unpack(from, to, &UnpackOptions::new().overwrite(true)).map(drop),
            merge(from, &[diff.diff()], to, &options).map(drop),
            merge(&diff, &[Diff::new(from).ranges([Range::new(0, PAGE, PAGE)])], to, &options)
                .map(drop),
        ] {
            assert_refused(&disk, result, SameFile, &["input"]);
        }
    }
}

#[test]
fn a_descriptor_that_has_the_bytes_of_the_device_that_is_read() {
    let (disk, _, _home) = or_skip!(scene());
    let [device, file] =
        [&disk.path, &disk.file].map(|it| File::options().read(true).write(true).open(it).unwrap());
    for result in [
        copy_fd(&device, &file, &CopyOptions::new()).map(drop),
        copy_ranges(&device, &file, &[Range::new(0, PAGE, MIB)], &CopyOptions::new()).map(drop),
        pack(&[Member::image(&disk.path)], &file, &PackOptions::new()).map(drop),
        pack(&[Member::image(&disk.path)], &device, &PackOptions::new()).map(drop),
        pack(&[Member::image(&disk.file)], &device, &PackOptions::new()).map(drop),
    ] {
        assert_refused(&disk, result, SameFile, &[]);
    }
}

#[test]
fn a_wrong_digest_or_length() {
    let (disk, inputs, _home) = or_skip!(scene());
    let expecting = |it: &Model| Ask { expect_digest: it.digest().parse().ok(), ..Ask::default() };
    let (wrong, right) = (expecting(&inputs.base), expecting(&inputs.image));
    for writer in [Writer::Copy, Writer::Merge, Writer::SaveFile] {
        let result = inputs.write(writer, &disk.path, &wrong);
        assert_refused(&disk, result, DigestMismatch, &["nothing was changed"]);
        inputs.write(writer, &disk.path, &right).unwrap();
        disk.assert_holds(&inputs.image);
        disk.refill();
    }
    let options = StreamOptions::new().overwrite(true).length(4 * MIB);
    assert_refused(
        &disk,
        copy_stream(&inputs.image.path, &disk.path, &options),
        LengthMismatch,
        &[],
    );
}

#[test]
fn a_damaged_archive() {
    let (disk, inputs, home) = or_skip!(scene());
    for name in ["it.tar", "it.tar.zst"] {
        let path = home.join(name);
        pack(&[Member::image(&inputs.image.path)], &path, &PackOptions::new()).unwrap();
        let whole = fs::read(&path).unwrap();
        let mut flipped = whole.clone();
        flipped[whole.len() * 9 / 10] ^= 1;
        for damaged in [&flipped, &whole[..whole.len() * 9 / 10]] {
            fs::write(&path, damaged).unwrap();
            let base = Input::from(Archive::new(&path));
            for error in [
                unpack(&path, &disk.path, &UnpackOptions::new().overwrite(true)).unwrap_err(),
                merge(&base, &[], &disk.path, &MergeOptions::new().overwrite(true)).unwrap_err(),
            ] {
                assert!(matches!(error.kind(), InvalidArchive | DigestMismatch), "{error}");
                assert!(!says_partly_written(&error), "{error}");
                disk.assert_unchanged();
            }
        }
    }
}

#[test]
fn a_wrong_base() {
    let (disk, _, home) = or_skip!(scene());
    let [base, other] = ["old", "other"].map(|name| Model::dense(MIB).create(home.join(name)));
    let (new, diff) =
        (base.model.clone().data(PAGE, PAGE).create(home.join("new")), home.join("sealed"));
    make_diff(Some((&base.path).into()), &new.path, &diff, &MakeDiffOptions::new()).unwrap();
    let onto =
        |base| merge(base, &[Diff::new(&diff)], &disk.path, &MergeOptions::new().overwrite(true));
    assert_refused(&disk, onto(&other), WrongBase, &[]);
    onto(&base).unwrap();
    disk.assert_holds(&new);
}

#[test]
fn anything_but_one_image_of_an_archive() {
    let (disk, inputs, home) = or_skip!(scene());
    let (ours, theirs) = (home.join("ours"), home.join("theirs"));
    let members = [Member::image(&inputs.base.path), Member::diff(inputs.diff.diff())];
    pack(&members, &ours, &PackOptions::new()).unwrap();
    run("tar -Scf", &[&theirs, &"-C", &home, &"base", &"diff"]);
    let all = UnpackOptions::new().overwrite(true).allow_foreign(true);
    let only = |name: &str| all.clone().members(vec![name.into()]);
    let in_memory = only("base").in_memory(vec!["base".into()]).on_bytes(|_| {});
    for path in [&ours, &theirs] {
        for (options, kind, word) in [
            (&all, InvalidArgument, "one member"),
            (&in_memory, InvalidArgument, "one member"),
            (&only("missing"), NotFound, "missing"),
        ] {
            assert_refused(&disk, unpack(path, &disk.path, options), kind, &[word]);
            let result = unpack(&mut File::open(path).unwrap(), &disk.path, options);
            assert_refused(&disk, result, kind, &[word]);
        }
    }
    assert_refused(&disk, unpack(&ours, &disk.path, &only("diff")), WrongType, &["merge it"]);
}

#[test]
fn options_that_only_a_file_can_meet() {
    let (disk, inputs, _home) = or_skip!(scene());
    let options = || CopyOptions::new().overwrite(true);
    for (options, kind, word) in [
        (options().mode(0o600), InvalidArgument, "mode"),
        (options().preserve(Preserve::TIMES), InvalidArgument, "preserve"),
        (options().sparse(Sparse::Exact), InvalidArgument, "exact"),
        (options().reflink(Reflink::Always), Unsupported, "reflink"),
    ] {
        assert_refused(&disk, copy_file(&inputs.image, &disk.path, &options), kind, &[word]);
    }
}

#[test]
fn jobs_that_write_only_files() {
    let (disk, inputs, home) = or_skip!(scene());
    // A job that wrongly replaced the node would take only this one.
    let (node, link) = (disk.node(home.join("node")), home.join("link"));
    symlink("node", &link).unwrap();
    let diffs = [Model::new(4 * MIB).data(0, PAGE).create(home.join("change")).diff()];
    for path in [&node, &link] {
        let (open, image) =
            (File::options().read(true).write(true).open(path).unwrap(), &inputs.image);
        let (old, make) =
            (Some((&inputs.base.path).into()), MakeDiffOptions::new().overwrite(true));
        for result in [
            copy_fd(image.open(), &open, &CopyOptions::new()).map(drop),
            merge_in_place(path, &diffs, &MergeOptions::new()).map(drop),
            merge_in_place(path, &diffs, &MergeOptions::new().dry_run(true)).map(drop),
            dig_holes(path, &DigOptions::new()).map(drop),
            seal(Diff::new(path), &SealOptions::new()).map(drop),
            fold(&diffs, path, &FoldOptions::new().overwrite(true)).map(drop),
            make_diff(old, &image.path, path, &make).map(drop),
            pack(&[Member::image(&image.path)], path, &PackOptions::new().overwrite(true))
                .map(drop),
            write_map(&inputs.diff, path, &MapOptions::new().overwrite(true)).map(drop),
        ] {
            assert_refused(&disk, result, WrongType, &["block device"]);
        }
    }
    assert!(link.is_symlink() && fs::metadata(link).unwrap().file_type().is_block_device());
}

#[test]
fn a_tree_and_an_archive_never_reach_into_a_device_among_their_files() {
    let (disk, inputs, home) = or_skip!(scene());
    let [from, to] = ["from", "to"].map(|name| home.join(name));
    [&from, &to].iter().for_each(|it| fs::create_dir(it).unwrap());
    let node = disk.node(from.join("node"));
    let report = copy_tree(&from, home.join("copy"), &TreeOptions::new()).unwrap();
    assert_eq!((report.devices, report.files, report.bytes_written), (1, 0, 0));
    let [old, new] = [&node, &home.join("copy/node")].map(|it| fs::metadata(it).unwrap());
    assert!(new.file_type().is_block_device() && new.rdev() == old.rdev());

    fs::rename(node, home.join("node")).unwrap();
    fs::copy(&inputs.image, from.join("image")).unwrap();
    symlink("../node", to.join("image")).unwrap();
    let (tree, restore) =
        (TreeOptions::new().overwrite(true), UnpackOptions::new().overwrite(true));
    for result in [
        copy_tree(&from, &to, &tree).map(drop),
        copy_tree(&from, &to, &tree.clone().write_through(true)).map(drop),
        unpack(&inputs.archive, &to, &restore).map(drop),
    ] {
        assert_refused(&disk, result, WrongType, &["image", "block device"]);
        assert!(to.join("image").is_symlink());
        assert_eq!(names_in(&to), ["image"]);
    }
    fs::rename(home.join("node"), to.join("image")).unwrap();
    assert_refused(&disk, unpack(&inputs.archive, &to, &restore), WrongType, &["block device"]);
    copy_tree(&from, &to, &tree.write_through(true)).unwrap();
    inputs.image.assert_content(to.join("image"));
    disk.assert_unchanged();
}
