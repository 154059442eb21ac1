//! What a device holds after a job has written it.

use std::fs::{self, File};
use std::os::fd::AsFd;
use std::os::unix::fs::symlink;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use holecopy::faults::{self, Fault};
use holecopy::*;
use holecopy_tests::*;
use rustix::fs::FallocateFlags;

use crate::disk::*;
use crate::writers::*;

fn can_punch(disk: &Disk) -> bool {
    let device = File::options().write(true).open(&disk.path).unwrap();
    let flags = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
    rustix::fs::fallocate(device, flags, 0, PAGE).is_ok()
}

#[test]
fn random_images_replace_old_bytes_up_to_their_end() {
    let (home, ramfs) = (or_skip!(TMPFS.mount()), or_skip!(RAMFS.mount()));
    for (under, punches) in [(&home, true), (&ramfs, false)] {
        for (flags, spare) in SECTORS.into_iter().zip([512, 0]) {
            let size = 3 * MIB + spare;
            let disk = or_skip!(Disk::new(under.join(flags), size, flags));
            assert_eq!(can_punch(&disk), punches);
            let mut lengths = [size, size - 1, 2 * MIB + 513, 9 * PAGE].into_iter().cycle();
            for_seeds(4, |random| {
                let inputs = Inputs::new(&home, &Model::random(random, lengths.next().unwrap()));
                for writer in WRITERS {
                    let cache = pick(random, &[Cache::Auto, Cache::Keep, Cache::Bypass]);
                    let sync = pick(random, &[None, Some(SyncMode::None)]);
                    println!("{writer:?}, {flags}, punches: {punches}, {cache}, {sync:?}");
                    disk.refill();
                    inputs
                        .write(writer, &disk.path, &Ask { cache, sync, ..Ask::default() })
                        .unwrap();
                    disk.assert_holds(&inputs.image);
                }
            });
        }
    }
}

#[test]
fn tiny_and_blank_images_change_only_their_own_bytes() {
    let home = or_skip!(TMPFS.mount());
    let disk = or_skip!(Disk::new(home.join("disk"), MIB, SECTORS[1]));
    let padded = Model::dense(PAGE).zeros(PAGE, 3 * PAGE + 1);
    for model in [Model::new(0), Model::new(1), Model::dense(1), Model::new(MIB), padded] {
        let image = model.create(home.join("image"));
        disk.refill();
        copy_file(&image, &disk.path, &CopyOptions::new().overwrite(true)).unwrap();
        disk.assert_holds(&image);
        disk.refill();
        copy_stream(&mut image.open(), &disk.path, &StreamOptions::new().overwrite(true)).unwrap();
        disk.assert_holds(&image);
    }
}

#[test]
fn holes_are_not_written_and_the_file_beneath_becomes_sparse() {
    let home = or_skip!(TMPFS.mount());
    let (disk, inputs) =
        (or_skip!(Disk::new(home.join("disk"), 4 * MIB, "")), Inputs::usual(&home));
    let (data, length) = (inputs.image.data_bytes(), inputs.image.length());
    for writer in WRITERS {
        disk.refill();
        let written = inputs.write(writer, &disk.path, &Ask::default()).unwrap();
        assert_eq!(written, data + length % PAGE, "{writer:?}");
        assert_eq!(allocated(&disk.file), data + 4 * MIB - length / PAGE * PAGE, "{writer:?}");
    }
    let report = copy_file(&inputs.image, &disk.path, &CopyOptions::new().overwrite(true)).unwrap();
    assert_eq!((report.bytes_written, report.hole_bytes), (data, length - data));
}

#[test]
fn a_device_that_cannot_zero_a_range_is_written_only_where_it_is_not_zeros() {
    let (home, ramfs) = (or_skip!(TMPFS.mount()), or_skip!(RAMFS.mount()));
    let old = Model::with_runs(4 * MIB, [(MIB, 5 * PAGE), (3 * MIB + PAGE, PAGE)]).read(0, 4 * MIB);
    let (disk, inputs) =
        (or_skip!(Disk::holding(ramfs.join("disk"), old, "")), Inputs::usual(&home));
    assert!(!can_punch(&disk));
    for writer in WRITERS {
        disk.refill();
        let written = inputs.write(writer, &disk.path, &Ask::default()).unwrap();
        assert_eq!(written, inputs.image.data_bytes() + 5 * PAGE, "{writer:?}");
        disk.assert_holds(&inputs.image);
    }
}

#[test]
fn it_is_synced_last_unless_the_caller_says_otherwise() {
    let home = or_skip!(TMPFS.mount());
    let (disk, inputs) =
        (or_skip!(Disk::new(home.join("disk"), 4 * MIB, "")), Inputs::usual(&home));
    for (writer, sync) in
        WRITERS.into_iter().flat_map(|it| [(it, None), (it, Some(SyncMode::None))])
    {
        let is_synced = Arc::new(AtomicBool::new(false));
        let seen = is_synced.clone();
        let hook = move |call| {
            if matches!(call, "fsync" | "pwrite" | "fallocate") {
                seen.store(call == "fsync", Relaxed);
            }
            Fault::None
        };
        disk.refill();
        faults::with(hook, || inputs.write(writer, &disk.path, &Ask { sync, ..Ask::default() }))
            .unwrap();
        assert_eq!(is_synced.load(Relaxed), sync.is_none(), "{writer:?}");
        if sync.is_none() {
            assert_same_bytes(&fs::read(&disk.file).unwrap(), &disk.with(&inputs.image));
        }
    }
}

#[test]
fn a_symlink_leads_to_it_and_stays_but_does_not_lead_out_of_a_root() {
    let home = or_skip!(TMPFS.mount());
    let (disk, inputs) =
        (or_skip!(Disk::new(home.join("disk"), 4 * MIB, "")), Inputs::usual(&home));
    let (inside, root) = (home.join("inside"), File::open(&*home).unwrap());
    symlink(&disk.path, home.join("outside")).unwrap();
    symlink(disk.node(home.join("node")).file_name().unwrap(), &inside).unwrap();
    let confined = Ask { root: Some(root.as_fd()), ..Ask::default() };
    for writer in WRITERS {
        for (path, ask) in [(home.join("outside"), &Ask::default()), ("inside".into(), &confined)] {
            inputs.write(writer, &path, ask).unwrap();
            disk.assert_holds(&inputs.image);
            assert!(home.join(path).is_symlink());
            disk.refill();
        }
        let result = inputs.write(writer, "outside".as_ref(), &confined);
        assert_refused(&disk, result, ErrorKind::PermissionDenied, &["destination_root"]);
    }
}

#[test]
fn one_device_goes_to_another_and_a_partition_to_its_neighbour() {
    let home = or_skip!(TMPFS.mount());
    let image = Model::with_runs(2 * MIB, [(PAGE, 300 * KIB), (MIB, PAGE)]);
    let from = or_skip!(Disk::holding(home.join("from"), image.read(0, 2 * MIB), SECTORS[1]));
    let to = or_skip!(Disk::new(home.join("to"), 5 * MIB, "--partscan"));
    let [first, second] =
        [(1, MIB), (2, 3 * MIB)].map(|(n, at)| to.partition(&home, n, (at, 2 * MIB)));
    let options = CopyOptions::new().overwrite(true);
    assert_eq!(copy_file(&from.path, &first, &options).unwrap().bytes_written, image.data_bytes());
    copy_file(&first, &second, &options).unwrap();
    let wanted = [&to.old[..MIB as usize], &from.old, &from.old].concat();
    assert_same_bytes(&fs::read(&to.file).unwrap(), &wanted);
}

#[test]
fn a_chain_of_archives_is_merged_onto_it() {
    let home = or_skip!(TMPFS.mount());
    let (disk, inputs) =
        (or_skip!(Disk::new(home.join("disk"), 4 * MIB, "")), Inputs::usual(&home));
    let (chain, members) =
        (home.join("chain"), [Member::image(&inputs.base.path), Member::diff(inputs.diff.diff())]);
    pack(&members, &chain, &PackOptions::new()).unwrap();
    let base = Input::from(Archive::new(&chain).member("base"));
    let stream = Diff::from_archive_stream(File::open(&chain).unwrap());
    let options = MergeOptions::new().overwrite(true).digest(true).algorithm(Algorithm::Sha256);
    merge(&base, &[Diff::new(&chain).archive()], &disk.path, &options.clone().dry_run(true))
        .unwrap();
    disk.assert_unchanged();
    for diff in [Diff::new(&chain).archive(), stream] {
        disk.refill();
        let report = merge(&base, &[diff], &disk.path, &options).unwrap();
        assert_eq!(report.digest.unwrap().to_string(), inputs.image.digest());
        disk.assert_holds(&inputs.image);
    }
}

#[test]
fn unpack_gives_it_the_chosen_member_while_another_goes_to_memory() {
    let home = or_skip!(TMPFS.mount());
    let (disk, inputs) =
        (or_skip!(Disk::new(home.join("disk"), 4 * MIB, "")), Inputs::usual(&home));
    fs::write(home.join("state"), "running").unwrap();
    let members =
        ["base", "image", "state"].map(|it| Member::image(home.join(it)).name(format!("vm/{it}")));
    pack(&members, &home.join("ours"), &PackOptions::new()).unwrap();
    run(
        "tar --transform=s,^,vm/, -Scf",
        &[&home.join("theirs"), &"-C", &home, &"base", &"image", &"state"],
    );
    for (name, is_stream) in [("ours", false), ("ours", true), ("theirs", false), ("theirs", true)]
    {
        let has_state = AtomicBool::new(false);
        let options = UnpackOptions::new()
            .overwrite(true)
            .allow_foreign(true)
            .members(vec!["vm/image".into()])
            .in_memory(vec!["vm/state".into()])
            .on_bytes(|it| has_state.store(it.bytes == b"running", Relaxed));
        let mut file = File::open(home.join(name)).unwrap();
        let source = if is_stream { Source::from(&mut file) } else { Source::from(&file) };
        disk.refill();
        let report = unpack(source, &disk.path, &options).unwrap();
        assert_eq!((report.files, report.length), (2, inputs.image.length() + 7));
        assert_eq!((report.verified, has_state.load(Relaxed)), (name == "ours", true));
        disk.assert_holds(&inputs.image);
    }
}
