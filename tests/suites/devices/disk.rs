//! A loop device over a file of the test's own.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use holecopy_tests::*;
use rustix::fs::{FileType, major, minor};

pub const SECTORS: [&str; 2] = ["--sector-size 512", "--sector-size 4096"];

/// It detaches itself when it is dropped, or when the process dies.
pub struct Disk {
    pub path: PathBuf,
    /// The file that has its bytes.
    pub file: PathBuf,
    /// What it was last filled with.
    pub old: Vec<u8>,
    held: File,
}

impl Disk {
    /// One that is full of noise.
    pub fn new(file: PathBuf, length: u64, flags: &str) -> Option<Self> {
        Self::holding(file, noise(length), flags)
    }

    /// `flags` are those of losetup.
    pub fn holding(file: PathBuf, old: Vec<u8>, flags: &str) -> Option<Self> {
        fs::write(&file, &old).unwrap();
        let attached = try_run(&mut command(&format!("losetup --find --show {flags}"), &[&file]));
        let path = PathBuf::from(attached.map_or_else(|failure| skip(&failure), Some)?.trim());
        let held = File::open(&path);
        // Detaching a device that is open only marks it to clear itself at its last close.
        run("losetup --detach", &[&path]);
        Some(Self { path, file, old, held: held.unwrap() })
    }

    /// Gives it its old bytes again.
    pub fn refill(&self) {
        let device = File::options().write(true).open(&self.path).unwrap();
        device.write_all_at(&self.old, 0).and_then(|()| device.sync_all()).unwrap();
    }

    /// Makes another node for it.
    pub fn node(&self, path: PathBuf) -> PathBuf {
        let number = self.held.metadata().unwrap().rdev();
        make_node(&path, FileType::BlockDevice, (major(number), minor(number)));
        path
    }

    /// Adds a partition to one that has `--partscan`, and makes its node in `directory`.
    pub fn partition(&self, directory: &Path, index: u32, (offset, length): Run) -> PathBuf {
        let sectors = [index.into(), offset / 512, length / 512].map(|it| it.to_string());
        run("addpart", &[&self.path, &sectors[0], &sectors[1], &sectors[2]]);
        let name = format!("{}p{index}", self.path.file_name().unwrap().display());
        let number = fs::read_to_string(format!("/sys/class/block/{name}/dev")).unwrap();
        let (major, minor) = number.trim().split_once(':').unwrap();
        let node = directory.join(name);
        make_node(&node, FileType::BlockDevice, (major.parse().unwrap(), minor.parse().unwrap()));
        node
    }

    /// All its bytes. The kernel's cache of the device must agree with the file.
    #[track_caller]
    pub fn bytes(&self) -> Vec<u8> {
        let cached = fs::read(&self.path).unwrap();
        self.held.sync_all().unwrap();
        assert_same_bytes(&cached, &fs::read(&self.file).unwrap());
        cached
    }

    /// Its old bytes, with the image over their start.
    pub fn with(&self, image: &Model) -> Vec<u8> {
        [&image.read(0, image.length()), &self.old[image.length() as usize..]].concat()
    }

    #[track_caller]
    pub fn assert_holds(&self, image: &Model) {
        assert_same_bytes(&self.bytes(), &self.with(image));
    }

    #[track_caller]
    pub fn assert_unchanged(&self) {
        assert_same_bytes(&self.bytes(), &self.old);
    }
}

#[track_caller]
pub fn assert_same_bytes(found: &[u8], wanted: &[u8]) {
    let first = || found.iter().zip(wanted).position(|(a, b)| a != b);
    assert!(found == wanted, "{} and {} bytes differ at {:?}", found.len(), wanted.len(), first());
}
