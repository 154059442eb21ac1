//! Block devices, as loop devices over files of the test's own.

use std::fs::{self, File};
use std::os::unix::fs::{FileTypeExt, symlink};

use crate::fixture::{PAGE, Scratch, has};

/// A loop device that the symlink `dev` leads to. It goes away when it is closed.
struct Device {
    path: String,
    _held: File,
}

impl Device {
    fn new(dir: &Scratch, pages: &str) -> Option<Self> {
        dir.sparse("backing", pages);
        let ran = dir.shell("losetup --find --show backing");
        has("root and loop devices", ran.code == Some(0)).then(|| {
            let path = ran.stdout.trim().to_owned();
            let held = File::open(&path);
            // Detaching a device that is open only marks it to clear itself at its last close.
            dir.shell(&format!("losetup --detach {path}")).succeeds();
            symlink(&path, dir.path("dev")).unwrap();
            Self { path, _held: held.unwrap() }
        })
    }

    /// In the notation of [`Scratch::content`].
    fn content(&self, dir: &Scratch) -> String {
        dir.write("seen", fs::read(&self.path).unwrap());
        dir.content("seen")
    }
}

#[test]
fn a_device_is_written_only_with_overwrite_and_its_old_bytes_do_not_show() {
    let dir = Scratch::new();
    let Some(device) = Device::new(&dir, "ooooo") else { return };
    dir.sparse("disk", "x.0y");
    dir.sparse("base", "a..y");
    dir.sparse("diff", "x...");
    dir.run("pack --image=disk -o it").succeeds();
    for (job, words) in [
        ("copy disk dev", "zeroed"),
        (&format!("copy -p disk {}", device.path), "zeroed"),
        ("write dev < disk", "zeroed"),
        ("merge base diff -o dev", "zeroed"),
        ("merge it --base-from-archive -o dev", "zeroed"),
        ("unpack it -C dev", "unpacked 1 file into dev"),
    ] {
        fs::write(&device.path, [b'o'; 5 * PAGE as usize]).unwrap();
        dir.shell(&format!("holecopy {job}")).fails(1, "it is a block device; set --overwrite");
        assert_eq!(device.content(&dir), "ooooo", "{job}");
        dir.shell(&format!("holecopy {job} -f")).says(words);
        assert_eq!(device.content(&dir), "x00yo", "{job}");
        assert!(dir.stat("dev").is_symlink(), "{job}");
        assert!(fs::metadata(&device.path).unwrap().file_type().is_block_device(), "{job}");
    }
}

#[test]
fn a_call_that_does_not_fit_a_device_leaves_it_as_it_is() {
    let dir = Scratch::new();
    let Some(device) = Device::new(&dir, "oo") else { return };
    dir.sparse("a", "a");
    dir.sparse("b", "b");
    dir.sparse("long", "abc");
    dir.run("pack --image=a --image=b -o both").succeeds();
    dir.run("copy -f a b dev").fails(2, "not a directory");
    dir.run("copy -f long dev").fails(1, "the device has 8192 bytes");
    dir.run("copy -f dev dev").fails(1, "one of the job's inputs");
    dir.run("copy -r dev out").fails(1, "leave out -r");
    dir.run("copy -nf a dev").says("left dev as it is");
    dir.run("unpack both -fC dev").fails(1, "--member");
    assert_eq!(device.content(&dir), "oo");
    dir.run("unpack both -fC dev --member=b").succeeds();
    assert_eq!(device.content(&dir), "bo");
}

#[test]
fn a_device_is_read_as_an_image_is() {
    let dir = Scratch::new();
    let Some(_device) = Device::new(&dir, "ab0d") else { return };
    dir.sparse("same", "ab.d");
    dir.sparse("old", "aaad");
    dir.sparse("diff", "...e");
    dir.write("bits", [0b0110]);
    dir.shell(
        "mkdir into out
        holecopy copy dev into
        holecopy compare dev same
        holecopy merge dev diff -o merged
        holecopy read dev diff > read
        holecopy diff old dev -o changed
        holecopy diff dev --bitmap=bits --page-size=4K -o dirty
        holecopy pack --image=dev -o - | holecopy unpack - -C out",
    )
    .succeeds();
    assert_eq!(["into/dev", "out/dev"].map(|it| dir.pages(it)), ["ab.d"; 2]);
    assert_eq!(["merged", "read"].map(|it| dir.content(it)), ["ab0e"; 2]);
    assert_eq!(["changed", "dirty"].map(|it| dir.sealed(it)), [".b0."; 2]);
    dir.run("digest dev").says(&dir.run("digest same").succeeds().replace("same", "dev"));
}
