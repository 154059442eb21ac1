//! Folders between us and GNU tar or bsdtar.

use std::os::unix::fs::{MetadataExt, chown, symlink};

use super::*;

fn tar(line: &str, directory: &Path) {
    try_run(command(line, &[]).current_dir(directory)).unwrap();
}

#[test]
fn they_restore_our_folders() {
    or_skip!(need_program("bsdtar").and(need_program("zstd")));
    let home = or_skip!(EXT4.mount());
    let disk = Model::new(3 * MIB + 5).data(MIB, 3 * PAGE).create(home.join("disk"));
    let diff = Model::new(MIB).zeros(0, PAGE).data(9 * PAGE, PAGE).create(home.join("diff"));
    let state = Model::dense(700).create(home.join("state"));
    // A header has room for 100 bytes. Some of these are cut there just after a slash.
    let folders = ["vm".into(), "c".repeat(83), "d".repeat(99), vec!["e".repeat(200); 9].join("/")];
    let members = folders.iter().flat_map(|folder| {
        [
            Member::image(&disk.path).name(format!("{folder}/disk")),
            Member::diff(diff.diff()).name(format!("{folder}/memory/diff")),
            Member::bytes(format!("{folder}/state"), state.read(0, 700)),
        ]
    });
    pack(&Vec::from_iter(members), &home.join("it.tar.zst"), &PackOptions::new()).unwrap();
    for tool in ["tar", "bsdtar"] {
        let out = new_directory(&home, tool);
        tar(&format!("{tool} -xf ../it.tar.zst"), &out);
        for folder in folders.iter().map(|it| out.join(it)) {
            assert_eq!(listing(&folder), ["disk", "memory/", "memory/diff", "state"]);
            disk.assert_same(folder.join("disk"));
            diff.assert_same(folder.join("memory/diff"));
            state.assert_content(folder.join("state"));
        }
        // Such a folder has our manifest in it too, and may well be archived again.
        tar(&format!("{tool} -cf again.tar {tool}"), &home);
        let again = new_directory(&home, "again");
        unpack(&home.join("again.tar"), &again, &foreign()).unwrap();
        assert_eq!(listing(&again.join(tool)), listing(&out));
    }
}

#[test]
fn their_folders_come_back_with_zeros_as_holes() {
    or_skip!(need_program("bsdtar"));
    let home = or_skip!(EXT4.mount());
    let (tree, long) = (new_directory(&home, "tree"), format!("box/{}", "l".repeat(90)));
    let folders = [("box", 0o755), (&long, 0o750), ("box/empty", 0o755), ("private", 0o700)];
    for (name, mode) in folders {
        set_mode(new_directory(&tree, name), mode);
    }
    let files = [
        (
            format!("{long}/disk.img"),
            Model::comb(2 * MIB, 64 * KIB).zeros(MIB, 128 * KIB).data(3 * MIB, 77),
        ),
        ("box/ends in a hole".into(), Model::new(MIB + 1).data(PAGE, PAGE)),
        ("box/blank".into(), Model::new(MIB)),
        ("box/nothing".into(), Model::new(0)),
        ("private/key".into(), Model::dense(33)),
    ];
    files.iter().for_each(|(name, model)| evict(model.create(tree.join(name))));
    for line in [
        "tar --format=gnu",
        "tar --format=gnu --sparse",
        "tar --format=ustar",
        "tar --format=pax --sparse --sparse-version=0.0",
        "tar --format=pax --sparse --sparse-version=0.1",
        "tar --format=pax --sparse --sparse-version=1.0 --gzip",
        "bsdtar --format=pax",
        "bsdtar --format=ustar",
        "bsdtar --format=gnutar",
    ] {
        for what in [".", "box private"] {
            println!("{line} {what}");
            tar(&format!("{line} -cf ../theirs {what}"), &tree);
            let (archive, out) = (home.join("theirs"), new_directory(&home, "out"));
            assert_fails(unpack(&archive, &out, &UnpackOptions::new()), ErrorKind::InvalidArchive);
            let report = with_umask(0o022, || unpack(&archive, &out, &foreign())).unwrap();
            assert_eq!((report.files, report.verified), (5, false));
            assert_eq!(listing(&out), listing(&tree));
            files
                .iter()
                .for_each(|(name, model)| model.without_zeros().assert_same(out.join(name)));
            assert_eq!(folders.map(|(name, _)| (name, mode_of(out.join(name)))), folders);
        }
    }
}

#[test]
fn a_folder_stays_private_wherever_it_is_listed_and_its_owner_can_fill_it() {
    let home = or_skip!(TMPFS.mount());
    let tree = new_directory(&home, "tree");
    for (name, mode) in [("late", 0o700), ("foreign", 0o750), ("frozen", 0o555), ("there", 0o700)] {
        fs::write(new_directory(&tree, name).join("x"), name).unwrap();
        set_mode(tree.join(name), mode);
    }
    chown(tree.join("foreign"), None, Some(77)).unwrap();
    tar(
        "tar --no-recursion -cf ../theirs late/x late foreign foreign/x frozen frozen/x there",
        &tree,
    );
    let out = home.join("out");
    as_user(|| {
        with_umask(0o022, || {
            fs::create_dir_all(out.join("there")).unwrap();
            unpack(&home.join("theirs"), &out, &foreign()).unwrap();
        });
    });
    let modes = ["late", "foreign", "frozen", "there"].map(|name| mode_of(out.join(name)));
    assert_eq!(modes, [0o700, 0o700, 0o755, 0o755]);
    assert_eq!(fs::metadata(out.join("frozen/x")).unwrap().uid(), USER);
}

#[test]
fn links_and_devices_are_refused_by_name() {
    let home = scratch();
    let (tree, out) = (new_directory(home.path(), "tree"), new_directory(home.path(), "out"));
    let folder = new_directory(&tree, "a");
    fs::write(folder.join("file"), "").unwrap();
    fs::hard_link(folder.join("file"), folder.join("hard")).unwrap();
    symlink("file", folder.join("soft")).unwrap();
    make_fifo(folder.join("fifo"));
    let real = |name: &str| {
        tar(&format!("tar -cf ../theirs a/file {name}"), &tree);
        fs::read(home.path().join("theirs")).unwrap()
    };
    let device =
        |name, kind| [crafted::file("a/file", ""), crafted::entry(name, kind, 0, &[])].concat();
    for (archive, words) in [
        (real("a/hard"), ["a/hard", "a link"]),
        (real("a/soft"), ["a/soft", "a link"]),
        (real("a/fifo"), ["a/fifo", "a special file"]),
        (device("a/char", b'3'), ["a/char", "a device"]),
        (device("a/block", b'4'), ["a/block", "a device"]),
    ] {
        let result = restore(&archive, &out, &foreign());
        assert_mentions(&assert_fails(result, ErrorKind::InvalidArchive), &words);
        assert_eq!(listing(&out), [""; 0]);
    }
}

#[test]
fn an_old_sparse_map_that_cannot_be_right_is_refused() {
    let out = scratch();
    let with = |records: &[&str]| {
        let line = |it: &&str| format!("{} GNU.sparse.{it}\n", it.len() + 15);
        let text = String::from_iter(["size=9"].iter().chain(records).map(line));
        let archive = [
            crafted::entry("x", b'x', text.len() as u64, text.as_bytes()),
            crafted::file("a/b", "xyz"),
        ];
        restore(&archive.concat(), out.path(), &foreign())
    };
    for records in [
        &["map=0,3,9"][..],
        &["map=0,x"],
        &["map=7,3"],
        &["map=0,2,1,1"],
        &["map=0,2"],
        &["map="],
        &["numbytes=3", "offset=0"],
        &["offset=0", "offset=3"],
        &["major=2", "minor=0", "map=0,3"],
    ] {
        assert_fails(with(records), ErrorKind::InvalidArchive);
        assert_eq!(listing(out.path()), [""; 0], "{records:?}");
    }
    with(&["map=1,2,5,1"]).unwrap();
    assert_eq!(fs::read(out.path().join("a/b")).unwrap(), b"\0xy\0\0z\0\0\0");
}
