//! A device as an input.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, OpenOptionsExt, symlink};
use std::path::Path;

use holecopy::*;
use holecopy_tests::*;

use crate::disk::*;

fn holding(home: &Path, image: &Model, flags: &str) -> Option<Disk> {
    let _ = fs::remove_file(home.join("disk"));
    Disk::holding(home.join("disk"), image.read(0, image.length()), flags)
}

/// Gives a device to each job that reads one. The results go into `out`.
fn read_by_each_job(device: &Path, model: &Model, out: &Path) {
    let (length, sparse, at) = (model.length(), model.without_zeros(), |name| out.join(name));
    let report = copy_file(device, at("copy"), &CopyOptions::new()).unwrap();
    let data = sparse.data_bytes();
    assert_eq!((report.bytes_written, report.zero_bytes_skipped), (data, length - data));
    let direct = File::options().read(true).custom_flags(libc::O_DIRECT).open(device).unwrap();
    copy_file(&direct, at("by descriptor"), &CopyOptions::new().cache(Cache::Keep)).unwrap();
    copy_stream(device, at("streamed"), &StreamOptions::new()).unwrap();
    let report =
        pack(&[Member::image(device).name("unpacked")], &at("archive"), &PackOptions::new());
    assert_eq!(report.map(|it| (it.length, it.data_bytes)).unwrap(), (length, data));
    unpack(&at("archive"), out, &UnpackOptions::new()).unwrap();
    for name in ["copy", "by descriptor", "streamed", "unpacked"] {
        sparse.assert_same(at(name));
    }

    let report = digest(device, &DigestOptions::new().algorithm(Algorithm::Sha256)).unwrap();
    assert_eq!((report.digest.unwrap().to_string(), report.length), (model.digest(), length));
    let new = model.clone().bytes(5 * PAGE + 1, b"new").create(at("new"));
    let difference =
        |other| compare(device, other, &CompareOptions::new()).unwrap().first_difference;
    assert_eq!([&at("copy"), &new.path].map(difference), [None, Some(5 * PAGE + 1)]);

    let report = make_diff(Some(device.into()), &new.path, at("forth"), &MakeDiffOptions::new());
    assert_eq!(report.unwrap().diff_bytes, PAGE);
    let forth = [Diff::new(at("forth"))];
    merge(device, &forth, at("merged"), &MergeOptions::new()).unwrap();
    new.without_zeros().assert_same(at("merged"));
    make_diff(Some((&new.path).into()), device, at("back"), &MakeDiffOptions::new()).unwrap();
    merge(&new, &[Diff::new(at("back"))], at("restored"), &MergeOptions::new()).unwrap();
    model.assert_content(at("restored"));

    let image = Image::open(device, &forth, &ImageOptions::new()).unwrap();
    let mut bytes = vec![1; length as usize];
    assert_eq!(
        (image.length(), image.read_at(&mut bytes, 7).unwrap() as u64),
        (length, length - 7)
    );
    assert_same_bytes(&bytes[..length as usize - 7], &new.read(7, length - 7));
}

#[test]
fn each_job_takes_its_length_and_makes_holes_of_its_zeros() {
    let home = or_skip!(TMPFS.mount());
    for (flags, length) in SECTORS.into_iter().zip([2 * MIB + 1536, 3 * MIB]) {
        for_seeds(3, |random| {
            let (model, out) = (Model::random(random, length), or_skip!(TMPFS.mount()));
            let disk = or_skip!(holding(&home, &model, &format!("--read-only {flags}")));
            symlink(&disk.path, out.join("link")).unwrap();
            read_by_each_job(&out.join("link"), &model, &out);
        });
    }
}

#[test]
fn a_result_shows_no_more_than_the_node_does() {
    let home = or_skip!(TMPFS.mount());
    let disk = or_skip!(Disk::new(home.join("disk"), MIB, ""));
    let node = disk.node(home.join("node"));
    std::os::unix::fs::chown(&node, None, Some(6)).unwrap();
    set_mode(&node, 0o660);
    with_umask(0, || {
        copy_file(&node, home.join("copy"), &CopyOptions::new()).unwrap();
        copy_stream(&node, home.join("streamed"), &StreamOptions::new()).unwrap();
        pack(&[Member::image(&node)], &home.join("archive"), &PackOptions::new()).unwrap();
    });
    assert_eq!(["copy", "streamed", "archive"].map(|it| mode_of(home.join(it))), [0o600; 3]);
    let blind = File::options().write(true).open(&node).unwrap();
    assert_eq!(
        copy_file(&blind, home.join("not"), &CopyOptions::new()).unwrap_err().errno(),
        libc::EBADF
    );
}

#[test]
fn it_has_no_map_and_is_a_diff_only_with_ranges() {
    let home = or_skip!(TMPFS.mount());
    let (diff, base) =
        (Model::new(MIB).data(PAGE, PAGE), Model::dense(MIB).create(home.join("base")));
    let (disk, out) = (or_skip!(holding(&home, &diff, "")), home.join("out"));
    let report = usage(&disk.path, &UsageOptions::new()).unwrap();
    assert_eq!((report.length, report.allocated, report.exclusive), (MIB, MIB, None));
    let map = extents(&disk.path, .., &ExtentsOptions::new()).unwrap();
    assert_eq!(map.accuracy(), Accuracy::Unknown);
    assert_eq!(map.collect::<Result<Vec<_>>>().unwrap(), [Extent::new(0, MIB)]);
    let report = dig_holes(&disk.path, &DigOptions::new().dry_run(true)).unwrap();
    assert_eq!(report.zero_bytes, MIB - PAGE);

    let bare = [Diff::new(&disk.path)];
    for result in [
        write_map(&disk.path, &out, &MapOptions::new()).map(drop),
        copy_file(&disk.path, &out, &CopyOptions::new().sparse(Sparse::Exact)).map(drop),
        merge(&base, &bare, &out, &MergeOptions::new()).map(drop),
        merge(&base, &bare, &out, &MergeOptions::new().trust_diff_map(true)).map(drop),
        fold(&bare, &out, &FoldOptions::new()).map(drop),
        pack(&bare.clone().map(Member::diff), &out, &PackOptions::new()).map(drop),
    ] {
        assert_mentions(&assert_fails(result, ErrorKind::InexactMap), &["no map"]);
    }
    merge(&base, &bare.map(|it| it.ranges(diff.ranges())), &out, &MergeOptions::new()).unwrap();
    base.merged(&diff).assert_content(out);
}

#[test]
fn a_write_during_the_job_fails_it_and_a_touch_of_the_node_does_not() {
    let home = or_skip!(TMPFS.mount());
    let disk = or_skip!(Disk::new(home.join("disk"), MIB, ""));
    let [node, other] = ["node", "other"].map(|name| disk.node(home.join(name)));
    let [own, other] = [&node, &other].map(|it| File::options().write(true).open(it).unwrap());
    let copy = |meanwhile: &(dyn Fn() + Sync), allows_changes| {
        backdate(&node);
        let options = CopyOptions::new().overwrite(true).allow_changes(allows_changes);
        let at_start = |it: &Progress| {
            if it.phase == Phase::Copy {
                meanwhile();
            }
        };
        copy_file(&node, home.join("copy"), &options.progress(at_start))
    };
    let cached = || own.write_all_at(b"new", 0).unwrap();
    let synced = || other.write_all_at(b"new", 0).and_then(|()| other.sync_all()).unwrap();
    for write in [&cached as &(dyn Fn() + Sync), &synced] {
        assert_mentions(&assert_fails(copy(write, false), ErrorKind::SourceChanged), &["written"]);
        assert!(!home.join("copy").exists());
    }
    copy(&synced, true).unwrap();
    // A write from before the job may still be in the cache, and udev sets the time at each event.
    cached();
    copy(&|| own.set_modified(std::time::SystemTime::now()).unwrap(), false).unwrap();
    assert_same_bytes(&fs::read(home.join("copy")).unwrap(), &disk.bytes());

    let image = Image::open(&node, &[], &ImageOptions::new()).unwrap();
    synced();
    assert_fails(image.read_at(&mut [0], 0), ErrorKind::SourceChanged);
}

/// Each attachment makes these files of sysfs anew, so nothing has listed their xattrs yet.
#[test]
fn a_new_file_of_sysfs_has_not_changed_by_being_copied() {
    let home = scratch();
    let disk = or_skip!(Disk::new(home.path().join("disk"), MIB, ""));
    let facts = Path::new("/sys/block").join(disk.path.file_name().unwrap()).join("loop");
    let (source, copy) = (facts.join("backing_file"), home.path().join("copy"));
    fs::metadata(&source).unwrap();
    // Longer than a tick of the kernel's clock.
    std::thread::sleep(std::time::Duration::from_millis(20));
    copy_file(&source, &copy, &CopyOptions::new()).unwrap();
    assert_eq!(fs::read(copy).unwrap(), fs::read(source).unwrap());
}
