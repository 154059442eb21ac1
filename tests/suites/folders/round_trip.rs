//! What `unpack` makes of the folders in our own archives.

use std::sync::{Arc, Mutex};

use holecopy::faults::{self, Fault};

use super::*;

#[test]
fn folders_are_made_where_they_are_missing() {
    as_anyone_on([EXT4, TMPFS], |home| {
        let disk = Model::new(MIB + 3).data(PAGE, 5 * PAGE).create(home.join("disk"));
        let diff =
            Model::new(MIB + 3).zeros(PAGE, PAGE).data(9 * PAGE, PAGE).create(home.join("diff"));
        let members = [
            Member::image(&disk.path).name("vm/disks/root"),
            Member::diff(diff.diff()).name("vm/memory/1"),
            Member::bytes("old/root", "new"),
        ];
        let (archive, out) = (home.join("archive"), new_directory(home, "out"));
        assert_eq!(pack(&members, &archive, &PackOptions::new()).unwrap().files, 3);
        fs::write(new_directory(&out, "old").join("kept"), "").unwrap();
        let report = unpack(&archive, &out, &UnpackOptions::new()).unwrap();
        assert_eq!((report.files, report.length, report.verified), (3, 2 * MIB + 9, true));
        let all = "old/ old/kept old/root vm/ vm/disks/ vm/disks/root vm/memory/ vm/memory/1";
        assert_eq!(listing(&out).join(" "), all);
        disk.assert_same(out.join("vm/disks/root"));
        let archived = Diff::new(&archive).archive().member("vm/memory/1");
        for layer in [Diff::new(out.join("vm/memory/1")), archived] {
            merge(&disk, &[layer], home.join("merged"), &MergeOptions::new().overwrite(true))
                .unwrap();
            disk.merged(&diff).assert_content(home.join("merged"));
        }

        assert_fails(unpack(&archive, &out, &UnpackOptions::new()), ErrorKind::Exists);
        unpack(&archive, &out, &UnpackOptions::new().overwrite(true)).unwrap();
        assert_eq!(listing(&out).join(" "), all);
    });
}

#[test]
fn only_the_folders_of_the_members_that_become_files_are_made() {
    let home = scratch();
    let listed = ["a/", "a/b/", "a/b/x", "a/c/", "a/c/y", "d/", "d/z"];
    for archive in [ours(&["a/b/x", "a/c/y", "d/z"]), theirs(&listed)] {
        let out = new_directory(home.path(), "out");
        assert_eq!(restore(&archive, &out, &foreign().list(true)).unwrap().files, 3);
        assert_eq!(listing(&out), [""; 0]);
        let options = foreign().members(vec!["./a/b/x".into(), "d/z".into()]);
        restore(&archive, &out, &options.in_memory(vec!["d/z".into()]).on_bytes(|_| {})).unwrap();
        assert_eq!(listing(&out), listed[..3]);
    }
}

#[test]
fn a_folder_shows_no_more_than_the_archive_and_the_umask_allow() {
    let home = or_skip!(TMPFS.mount());
    let archive = home.join("archive");
    fs::write(&archive, ours(&["a/b/x"])).unwrap();
    for (mode, group, umask, wanted) in [
        (0o644, 0, 0o022, 0o755),
        (0o644, 0, 0o027, 0o750),
        (0o600, 0, 0o022, 0o700),
        (0o640, 0, 0o022, 0o750),
        (0o640, 77, 0o022, 0o700),
    ] {
        let out = new_directory(&home, "out");
        set_mode(&archive, mode);
        std::os::unix::fs::chown(&archive, None, Some(group)).unwrap();
        with_umask(umask, || unpack(&archive, &out, &UnpackOptions::new())).unwrap();
        assert_eq!(["a", "a/b"].map(|it| mode_of(out.join(it))), [wanted; 2], "{mode:o}, {group}");
    }
}

#[test]
fn durable_folders_survive_a_power_cut() {
    let home = or_skip!(XFS.mount());
    let options = foreign().sync(SyncMode::End);
    restore(&theirs(&["a/b/x", "empty/too/"]), &home, &options).unwrap();
    home.cut_power();
    assert_eq!(listing(&home), ["a/", "a/b/", "a/b/x", "empty/", "empty/too/"]);
    assert_eq!(fs::read(home.join("a/b/x")).unwrap(), b"a/b/x");
}

#[test]
fn the_most_folders_cost_a_few_calls_each() {
    let home = or_skip!(TMPFS.mount());
    let (names, calls) =
        (Vec::from_iter((0..4096).map(|it| format!("{it}/"))), Arc::new(Mutex::new(0)));
    let counted = calls.clone();
    let hook = move |_| {
        *counted.lock().unwrap() += 1;
        Fault::None
    };
    faults::with(hook, || restore(&theirs(&names), &home, &foreign().sync(SyncMode::End))).unwrap();
    assert_eq!(names_in(&home).len(), 4096);
    assert!(*calls.lock().unwrap() < 4096 * 8, "{calls:?}");
}
