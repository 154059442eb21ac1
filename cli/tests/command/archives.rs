//! What only the command does with archives and streams: pipes, terminals and the order of flags.

use std::os::unix::fs::MetadataExt;

use crate::fixture::{PAGE, Scratch, has};

#[test]
fn flags_belong_to_the_file_before_them() {
    let dir = Scratch::new();
    dir.sparse("disk", "x0.");
    dir.sparse("mem", "ab.d");
    dir.write("bits", [0b0110]);
    let files = "--diff=mem --bitmap=bits --name=dirty --image=disk --diff=disk --name=kept";
    dir.run(&format!("pack {files} --page-size=4K -o it")).says("packed 3 files into it");
    let list = dir.run("unpack it --list");
    let words = list.succeeds().split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(words, "diff 16384 dirty image 12288 disk diff 12288 kept");
    dir.shell("mkdir out; holecopy unpack it -C out").says("; verified");
    assert_eq!(
        [dir.sealed("out/dirty"), dir.pages("out/disk"), dir.sealed("out/kept")],
        [".b0.", "x..", "x0."]
    );

    dir.run("pack --name=a --image=disk -o new").fails(2, "must follow");
    dir.run("pack --image=disk --name=a --name=b -o new").fails(2, "must follow");
    dir.run("pack --image=mem --bitmap=bits --page-size=4K -o new").fails(2, "only a diff");
    dir.run("pack disk -o new").fails(2, "unexpected argument");
}

#[test]
fn a_dash_is_a_pipe_and_the_archive_has_standard_output_to_itself() {
    let dir = Scratch::new();
    dir.sparse("mem", "aaaa");
    dir.sparse("one", ".b0.");
    dir.sparse("two", "c...");
    let pack = "holecopy pack --diff=one --diff=two -o -";
    dir.shell(&format!("{pack} | holecopy merge mem - --from-archives --member=one -o new"))
        .succeeds();
    assert_eq!(dir.pages("new"), "ab0a");
    dir.shell(&format!("{pack} --json 2>report | holecopy unpack - --verify"))
        .says("verified 2 files");
    assert_eq!(dir.shell("cat report").json()["files"], 2);
    dir.shell(&format!("{pack} | holecopy merge mem - --from-archives -o other"))
        .fails(2, "--member");
    let in_place = "holecopy merge mem - --from-archives --member=one --in-place";
    dir.shell(&format!("{pack} | {in_place}")).fails(2, "read only once");
    dir.shell(&format!("{pack} > it.tar.zst; {in_place} --digest < it.tar.zst"))
        .says("; blkhash-blake3:");
    assert_eq!(dir.pages("mem"), "ab0a");
    for line in [
        "merge mem it.tar.zst --allow-resize --in-place",
        "rebase -m mem -d it.tar.zst",
        "fold it.tar.zst -o other",
    ] {
        dir.run(line).fails(1, "it is an archive");
    }
}

#[test]
fn write_saves_a_pipe_and_notices_a_cut_if_it_knows_the_length() {
    let dir = Scratch::new();
    dir.sparse("disk", "x0.y0");
    dir.shell("gzip < disk | gunzip | holecopy write copy --digest").says("blkhash-blake3:");
    assert_eq!(dir.pages("copy"), "x..y.");
    dir.shell("head -c 9000 disk | holecopy write cut --length=20K").fails(1, "9000 of 20480");
    assert_eq!(dir.list("."), "copy disk");
}

#[test]
fn a_terminal_is_neither_written_nor_read() {
    let dir = Scratch::new();
    if !has("script", dir.shell("command -v script").code == Some(0)) {
        return;
    }
    dir.sparse("disk", "x");
    for line in [
        "pack --image=disk -o -",
        "unpack -",
        "write new",
        "read disk",
        "pack --image=- --name=a -o new",
    ] {
        let ran = dir.shell(&format!("script -qec 'holecopy {line}' /dev/null"));
        assert!(ran.code == Some(2) && ran.stdout.contains("terminal"), "{ran:?}");
    }
}

#[test]
fn the_names_of_members_are_printed_as_text() {
    let dir = Scratch::new();
    dir.sparse("disk", "x");
    dir.shell(r#"holecopy pack --image=disk --name="$(printf 'a\033\n\377')" -o it"#).succeeds();
    dir.run("unpack it --list").says(r"a\x1b\x0a\xff");
    assert_eq!(dir.run("unpack it --list --json").json()["members"][0]["name"], r"a\x1b\x0a\xff");
}

#[test]
fn a_member_may_have_folders_and_come_from_standard_input() {
    let dir = Scratch::new();
    dir.sparse("disk", "x.");
    let files = "--image=disk --name=vm/disks/root --image=- --name=vm/config";
    dir.shell(&format!("printf hello | holecopy pack {files} -o it")).says("packed 2 files");
    dir.shell("mkdir out; holecopy unpack it -C out").succeeds();
    assert_eq!(dir.list("out"), "vm vm/config vm/disks vm/disks/root");
    assert_eq!(
        (dir.read("out/vm/config"), dir.pages("out/vm/disks/root")),
        (b"hello".into(), "x.".into())
    );

    for (files, words) in [
        ("--image=-", "give it a --name"),
        ("--diff=- --name=a", "not a --diff"),
        ("--image=- --name=a --image=- --name=b", "only one file"),
        ("--image=- --name=a --parent=disk", "only a diff"),
        ("--image=- --name=a < /dev/zero", "limit of 256 MiB"),
    ] {
        dir.shell(&format!("holecopy pack {files} -o new")).fails(2, words);
    }
    assert!(!dir.path("new").exists());
}

#[test]
fn a_member_is_printed_alone_and_only_from_a_sound_archive() {
    let dir = Scratch::new();
    dir.write("config", "hello");
    dir.sparse("disk", "x.");
    dir.run("pack --image=config --name=vm/config --image=disk -o it.tar").succeeds();
    assert_eq!(dir.run("unpack it.tar vm/config --to-stdout").succeeds(), "hello");
    let ran =
        dir.shell("cat it.tar | holecopy unpack - --member=vm/config -O --json 2>&1 >printed");
    assert_eq!((&ran.json()["verified"], dir.read("printed")), (&true.into(), b"hello".into()));

    dir.write(
        "damaged",
        Vec::from_iter(dir.read("it.tar").chunks(512).flat_map(|block| {
            if block.iter().all(|byte| *byte == b'x') { &[b'y'; 512] } else { block }.to_vec()
        })),
    );
    for (call, code, words) in [
        ("it.tar", 2, "one member"),
        ("it.tar disk vm/config", 2, "one member"),
        ("it.tar disk -C .", 2, "cannot be used with"),
        ("it.tar config", 1, "no member config"),
        ("damaged vm/config", 1, "damaged"),
    ] {
        assert_eq!(dir.run(&format!("unpack {call} -O")).fails(code, words).stdout, "");
    }
    assert_eq!(dir.list("."), "config damaged disk it.tar printed");
}

#[test]
fn write_and_unpack_can_allocate_all_of_a_file() {
    let dir = Scratch::new();
    dir.sparse("disk", "x0.y.");
    dir.shell("holecopy write dense --sparse=never < disk").succeeds();
    dir.shell(
        "mkdir out; holecopy pack --image=disk -o - | holecopy unpack - --sparse=never -C out",
    )
    .succeeds();
    for name in ["dense", "out/disk"] {
        assert_eq!(dir.content(name), "x00y0");
        assert!(dir.stat(name).blocks() * 512 >= 5 * PAGE, "{name}");
    }
}
