//! What is packed comes back.

use std::fs;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;

use holecopy::*;
use holecopy_tests::*;

use crate::{assert_sealed, bare, new_directory, packed, snapshot};

#[test]
fn any_files_come_back_and_their_archive_does_not_depend_on_the_workers() {
    on_each([EXT4, XFS, BTRFS, TMPFS], |fs| {
        for_seeds(6, |random| {
            let [image, diff] = ["image", "diff"].map(|name| {
                let limit = pick(random, &[PAGE, MIB, 7 * MIB]);
                let length = random.u64(..limit);
                let length = length.next_multiple_of(pick(random, &[1, PAGE]));
                Model::random(random, length).create(fs.join(name))
            });
            let members = [Member::image(&image.path), Member::diff(diff.diff())];
            let options = PackOptions::new()
                .allow_dense_diff(true)
                .compression(pick(random, Compression::ALL))
                .algorithm(pick(random, Algorithm::ALL));
            let archive = packed(&members, &options.clone().workers(1));
            evict(&image);
            assert!(archive == packed(&members, &options.workers(4)));

            let (out, options) =
                (new_directory(fs, "out"), UnpackOptions::new().workers(random.usize(1..5)));
            assert!(unpack(&mut &archive[..], &out, &options).unwrap().verified);
            image.without_zeros().assert_same(out.join("image"));
            assert_sealed(&diff, out.join("diff"));
            unpack(&mut &archive[..], &out, &options.bare(true).overwrite(true)).unwrap();
            diff.assert_same(out.join("diff"));
        });
    });
}

#[test]
fn frames_of_zeros_are_holes_in_an_image_and_data_in_a_diff() {
    let fs = or_skip!(TMPFS.mount());
    let model = Model::new(20 * MIB).zeros(0, 9 * MIB).data(9 * MIB, PAGE).zeros(10 * MIB, 9 * MIB);
    let (file, base) =
        (model.create(fs.join("file")), Model::dense(20 * MIB).create(fs.join("base")));
    let members = [Member::image(&file.path).name("image"), Member::diff(file.diff()).name("diff")];
    pack(&members, &fs.join("archive"), &PackOptions::new()).unwrap();
    unpack(&fs.join("archive"), &*fs, &bare().workers(1)).unwrap();
    file.without_zeros().assert_same(fs.join("image"));
    file.assert_same(fs.join("diff"));
    let diffs = [Diff::new(fs.join("archive")).archive()];
    merge(&base, &diffs, fs.join("merged"), &MergeOptions::new()).unwrap();
    base.merged(&file).assert_content(fs.join("merged"));
}

#[test]
fn a_file_keeps_its_mode_and_time_but_not_its_setuid_bit() {
    let fs = or_skip!(EXT4.mount());
    let (disk, _, members) = snapshot(&fs);
    set_mode(&disk, 0o6750);
    backdate(&disk);
    pack(&members, &fs.join("archive"), &PackOptions::new()).unwrap();
    assert_eq!(mode_of(fs.join("archive")), 0o640);
    let out = new_directory(&fs, "out");
    unpack(&fs.join("archive"), &out, &UnpackOptions::new()).unwrap();
    let status = fs::metadata(out.join("disk")).unwrap();
    assert_eq!(
        (mode_of(out.join("disk")), status.mtime(), status.mtime_nsec()),
        (0o750, 1_000_000_000, 123_456_789)
    );
}

#[test]
fn dirty_pages_that_are_holes_in_the_memory_arrive_as_written_zeros() {
    let fs = or_skip!(TMPFS.mount());
    let memory = Model::new(MIB).data(0, 2 * PAGE).create(fs.join("memory"));
    let dirty = Diff::from_file(memory.open()).ranges(vec![Range::new(PAGE, PAGE, 3 * PAGE)]);
    let archive = packed(&[Member::diff(dirty).name("diff")], &PackOptions::new());
    unpack(&mut &archive[..], &*fs, &bare()).unwrap();
    Model::new(MIB).bytes(PAGE, &memory.read(PAGE, 3 * PAGE)).assert_same(fs.join("diff"));
}

#[test]
fn a_bare_diff_is_refused_where_its_map_cannot_be_kept_and_a_sealed_one_or_an_image_is_not() {
    let (fs, holeless) = (or_skip!(TMPFS.mount()), or_skip!(BINDFS.mount()));
    let (disk, diff, members) = snapshot(&fs);
    let archive = packed(&members, &PackOptions::new());
    let error = unpack(&mut &archive[..], &*holeless, &bare());
    assert_mentions(&assert_fails(error, ErrorKind::InexactMap), &["diff", "bare"]);
    assert!(names_in(&*holeless).is_empty());
    unpack(&mut &archive[..], &*holeless, &UnpackOptions::new()).unwrap();
    disk.assert_content(holeless.join("disk"));
    assert_sealed(&diff, holeless.join("diff"));
}

#[test]
fn if_one_name_is_taken_meanwhile_the_others_are_taken_back() {
    let fs = or_skip!(EXT4.mount());
    let (disk, _, [image, diff]) = snapshot(&fs);
    let archive = packed(&[image.clone(), diff, image.name("last")], &PackOptions::new());
    for replaces in [false, true] {
        let out = new_directory(&fs, "out");
        for name in ["diff", "last"].iter().filter(|_| replaces) {
            fs::write(out.join(name), "old").unwrap();
        }
        // The sync comes after every check, and before the first name.
        let rival = |progress: &Progress| {
            if progress.phase == Phase::Sync {
                let _ = fs::remove_file(out.join("last"));
                let _ = fs::create_dir(out.join("last"));
            }
        };
        let options = UnpackOptions::new().overwrite(replaces).sync(SyncMode::End).progress(rival);
        let error = unpack(&mut &archive[..], &out, &options).unwrap_err();
        assert_eq!(error.to_string().contains("already replaced: diff"), replaces, "{error}");
        assert_eq!(names_in(&out), ["diff", "last"][usize::from(!replaces)..]);
    }
    disk.assert_intact();
}

#[test]
fn a_file_that_appears_during_the_job_is_listed_if_it_was_replaced() {
    let fs = or_skip!(EXT4.mount());
    let (_, _, [image, _]) = snapshot(&fs);
    let archive = packed(&["a", "b", "c"].map(|it| image.clone().name(it)), &PackOptions::new());
    let out = new_directory(&fs, "out");
    let rival = |progress: &Progress| {
        if progress.done > 11 * MIB {
            let _ = fs::create_dir(out.join("b")).and_then(|()| fs::write(out.join("a"), "theirs"));
        }
    };
    let options = UnpackOptions::new().overwrite(true).rate_limit(6 * MIB).progress(rival);
    let error = unpack(&mut &archive[..], &out, &options).unwrap_err();
    assert_mentions(&error, &["already replaced: a"]);
    assert_eq!(names_in(&out), ["a", "b"]);
}

#[test]
fn a_memfd_is_packed_for_its_owner_alone() {
    let fs = or_skip!(TMPFS.mount());
    let memory = rustix::fs::memfd_create("guest", rustix::fs::MemfdFlags::CLOEXEC).unwrap();
    let members =
        [Member::new(MemberKind::Image, Diff::from_file(fs::File::from(memory))).name("memory")];
    pack(&members, &fs.join("archive"), &PackOptions::new()).unwrap();
    unpack(&fs.join("archive"), &*fs, &UnpackOptions::new()).unwrap();
    assert_eq!(["archive", "memory"].map(|it| mode_of(fs.join(it))), [0o600; 2]);
}

#[test]
fn an_archive_is_never_written_into_a_member() {
    let fs = or_skip!(TMPFS.mount());
    let (disk, _, members) = snapshot(&fs);
    assert_fails(pack(&members, disk.edit().as_fd(), &PackOptions::new()), ErrorKind::SameFile);
    disk.assert_intact();
}

#[test]
fn a_file_that_changes_while_it_is_packed_leaves_no_archive() {
    let fs = or_skip!(TMPFS.mount());
    let (disk, _, members) = snapshot(&fs);
    backdate(&disk);
    let change = once_under_way(|| Model::dense(1).write_runs(&disk.edit()));
    let options = PackOptions::new().rate_limit(8 * MIB).progress(change);
    assert_fails(pack(&members, &fs.join("archive"), &options), ErrorKind::SourceChanged);
    assert_eq!(names_in(&*fs), ["diff", "disk"]);
}

/// Every later release must open these two, which format 1's first release has made.
#[test]
fn the_stored_archives_of_format_1_open() {
    let fs = or_skip!(TMPFS.mount());
    let stored: [&[u8]; 2] =
        [include_bytes!("format-1.tar.zst"), include_bytes!("format-1-sha256.tar")];
    for archive in stored {
        let out = new_directory(&fs, "out");
        assert!(unpack(&mut { archive }, &out, &UnpackOptions::new()).unwrap().verified);
        assert_eq!(names_in(&out), ["disk", "mem.diff", "state"]);
        Model::new(0).bytes(0, b"paused\n").assert_same(out.join("state"));
        Model::new(MIB).bytes(2 * PAGE, &[b'd'; 4096]).assert_same(out.join("disk"));
        let diff = Model::new(64 * KIB).bytes(PAGE, &[b'm'; 4096]).zeros(5 * PAGE, PAGE);
        assert_sealed(&diff, out.join("mem.diff"));
        unpack(&mut { archive }, &out, &bare().overwrite(true)).unwrap();
        diff.assert_same(out.join("mem.diff"));
    }
}
