//! What only the command does with archives and streams: pipes, terminals and the order of flags.

use crate::fixture::{Scratch, has};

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
        ["dirty", "disk", "kept"].map(|it| dir.pages(&format!("out/{it}"))),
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
    for line in ["pack --image=disk -o -", "unpack -", "write new"] {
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
