//! A result shows nobody what an input hid.

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::fs::chown;
use std::path::Path;

use holecopy::*;
use holecopy_tests::*;
use rustix::fs::{MemfdFlags, memfd_create};

/// A job that makes `out` in a directory from a public file and from the one that is judged.
type Job = fn(&Path, &Path, &Path);

fn packed(file: &Path, out: &Path) -> Vec<u8> {
    let (member, mut bytes) = (Member::diff(Diff::new(file)), Vec::new());
    pack(&[member.name(out.file_name().unwrap())], &mut bytes, &PackOptions::new()).unwrap();
    bytes
}

const JOBS: [(&str, Job); 10] = [
    ("copy", |_, file, out| _ = copy_file(file, out, &CopyOptions::new()).unwrap()),
    ("write", |_, file, out| {
        with_umask(0, || copy_stream(file, out, &StreamOptions::new()).unwrap());
    }),
    ("base", |public, file, out| {
        merge(file, &[Diff::new(public)], out, &MergeOptions::new()).unwrap();
    }),
    ("diff", |public, file, out| {
        merge(public, &[Diff::new(file)], out, &MergeOptions::new()).unwrap();
    }),
    ("diff in a stream", |public, file, out| {
        let diff = Diff::from_archive_stream(std::io::Cursor::new(packed(file, out)));
        merge(public, &[diff], out, &MergeOptions::new()).unwrap();
    }),
    ("old image", |public, file, out| {
        make_diff(Some(file.into()), public, out, &MakeDiffOptions::new()).unwrap();
    }),
    ("new image", |public, file, out| {
        make_diff(Some(public.into()), file, out, &MakeDiffOptions::new()).unwrap();
    }),
    ("fold", |public, file, out| {
        fold(&[Diff::new(public), Diff::new(file)], out, &FoldOptions::new()).unwrap();
    }),
    ("pack", |public, file, out| {
        pack(&[Member::image(public), Member::image(file)], out, &PackOptions::new()).unwrap();
    }),
    ("unpack", |_, file, out| {
        unpack(&mut &packed(file, out)[..], out.parent().unwrap(), &UnpackOptions::new()).unwrap();
    }),
];

fn pages(path: impl AsRef<Path>, mode: u32) -> Sample {
    let file = Model::new(4 * PAGE).data(PAGE, PAGE).create(path);
    set_mode(&file, mode);
    file
}

#[track_caller]
fn assert_modes(directory: &Path, file: &Path, expected: u32) {
    let (public, out) = (pages(directory.join("public"), 0o666), directory.join("out"));
    for (name, job) in JOBS {
        job(&public.path, file, &out);
        assert_eq!(mode_of(&out), expected, "{name} gives {:o}", mode_of(&out));
        fs::remove_file(&out).unwrap();
    }
}

#[test]
fn a_result_has_only_what_all_its_inputs_have() {
    on_each([EXT4, TMPFS], |fs| {
        for mode in [0o600, 0o640, 0o664, 0o444] {
            assert_modes(fs, &pages(fs.join("file"), mode).path, mode);
        }
    });
}

#[test]
fn another_group_gets_no_more_than_others_and_others_no_more_than_the_group() {
    let fs = or_skip!(EXT4.mount());
    for (mode, expected) in [(0o640, 0o600), (0o664, 0o644), (0o604, 0o600), (0o644, 0o644)] {
        let file = pages(fs.join("file"), mode);
        chown(&file, None, Some(77)).unwrap();
        assert_modes(&fs, &file.path, expected);
    }
}

#[test]
fn an_acl_that_is_not_carried_over_lets_nobody_in() {
    let fs = or_skip!(EXT4.mount());
    for (mode, acl, expected) in
        [(0o600, "u:77:r", 0o600), (0o644, "u:77:-", 0o600), (0o644, "g:77:rw", 0o644)]
    {
        _ = fs::remove_file(fs.join("file"));
        let file = pages(fs.join("file"), mode);
        run("setfacl -m", &[&acl, &file]);
        assert_modes(&fs, &file.path, expected);
    }
}

#[test]
fn a_memfd_is_private_also_by_its_path() {
    let (fs, memory) = (or_skip!(EXT4.mount()), memfd_create("guest", MemfdFlags::CLOEXEC));
    let memory = File::from(memory.unwrap());
    memory.set_len(4 * PAGE).unwrap();
    Model::dense(PAGE).write_runs(&memory);
    assert_modes(&fs, format!("/proc/self/fd/{}", memory.as_raw_fd()).as_ref(), 0o600);
}

#[test]
fn a_private_archive_gives_private_files() {
    let fs = or_skip!(EXT4.mount());
    let (file, out) = (pages(fs.join("file"), 0o755), fs.join("out"));
    fs::write(fs.join("archive"), packed(&file.path, &out)).unwrap();
    for (mode, expected) in [(0o600, 0o700), (0o440, 0o750), (0o444, 0o755)] {
        set_mode(fs.join("archive"), mode);
        unpack(&fs.join("archive"), &fs, &UnpackOptions::new().overwrite(true)).unwrap();
        assert_eq!(mode_of(&out), expected);
    }
}

#[test]
fn what_the_caller_or_the_directorys_owner_chose_stands() {
    let fs = or_skip!(EXT4.mount());
    let (file, out) = (pages(fs.join("file"), 0o640), fs.join("out"));
    chown(&file, None, Some(77)).unwrap();
    for options in [CopyOptions::new().preserve(Preserve::MODE), CopyOptions::new().mode(0o640)] {
        copy_file(&file, &out, &options.overwrite(true)).unwrap();
        assert_eq!(mode_of(&out), 0o640);
    }
    for (name, choice) in [("setgid", "chmod g+s"), ("acl", "setfacl -dm u:88:r")] {
        fs::create_dir(fs.join(name)).unwrap();
        run(choice, &[&fs.join(name)]);
        copy_file(&file, fs.join(name).join("out"), &CopyOptions::new()).unwrap();
        assert_eq!(mode_of(fs.join(name).join("out")), 0o640);
    }
}
