//! Thin volumes of the device mapper, which only a guest of `make test-kernels` has.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use holecopy_tests::*;

use crate::disk::*;
use crate::writers::*;

/// The unit in which the pool allocates.
const BLOCK: u64 = 64 * KIB;
const SIZE: u64 = 4 * MIB;

/// There is no udev, so dmsetup makes the nodes itself.
fn dmsetup(words: &[&str]) -> Result<String, String> {
    try_run(command("dmsetup", &[]).args(words).env("DM_DISABLE_UDEV", "1"))
}

/// A mapped device, which is removed when it is dropped.
struct Mapped(&'static str);

impl Mapped {
    fn new(name: &'static str, target: &str) -> Self {
        dmsetup(&["create", name, "--table", &format!("0 {} {target}", SIZE / 512)]).unwrap();
        Self(name)
    }

    fn path(&self) -> PathBuf {
        Path::new("/dev/mapper").join(self.0)
    }

    /// The bytes that a volume has taken from its pool.
    fn allocated(&self) -> u64 {
        let status = dmsetup(&["status", self.0]).unwrap();
        status.split_whitespace().nth(3).unwrap().parse::<u64>().unwrap() * 512
    }
}

impl Drop for Mapped {
    fn drop(&mut self) {
        let removed = dmsetup(&["remove", "--retry", self.0]);
        assert!(removed.is_ok() || std::thread::panicking(), "{removed:?}");
    }
}

/// The bytes in the blocks that have data of any of these.
fn in_blocks(models: [&Model; 2]) -> u64 {
    let runs = models.into_iter().flat_map(Model::runs);
    let blocks = runs.flat_map(|(at, length)| at / BLOCK..(at + length).div_ceil(BLOCK));
    BTreeSet::from_iter(blocks).len() as u64 * BLOCK
}

#[test]
#[ignore = "needs a guest"]
fn a_thin_volume_reads_back_right_and_stays_thin() {
    or_skip!(guest_kernel().or_else(|| skip("it needs a guest")));
    run("modprobe dm-thin-pool", &[]);
    let home = or_skip!(TMPFS.mount());
    let (inputs, fresh) = (Inputs::usual(&home), Model::new(SIZE));
    let used = Model::with_runs(SIZE, [(0, 2 * BLOCK), (MIB, 3 * BLOCK), (3 * MIB, 2 * BLOCK)]);
    // The pool's disk is full of noise. Without zeroing, that shows in each block that is new.
    for (index, features) in ["0", "1 skip_block_zeroing"].into_iter().enumerate() {
        let data = or_skip!(Disk::new(home.join(format!("data{index}")), SIZE, ""));
        let blank = vec![0; 2 * MIB as usize];
        let metadata = or_skip!(Disk::holding(home.join(format!("metadata{index}")), blank, ""));
        let disks = format!("{} {}", metadata.path.display(), data.path.display());
        let pool = Mapped::new(
            "holecopy-pool",
            &format!("thin-pool {disks} {} 0 {features}", BLOCK / 512),
        );
        for (writer, old) in WRITERS.into_iter().flat_map(|it| [(it, &fresh), (it, &used)]) {
            println!("{writer:?} over {} bytes, features {features}", old.data_bytes());
            data.refill();
            dmsetup(&["message", pool.0, "0", "create_thin 0"]).unwrap();
            let volume = Mapped::new("holecopy-thin", &format!("thin {} 0", pool.path().display()));
            old.write_runs(&File::options().write(true).open(volume.path()).unwrap());

            inputs.write(writer, &volume.path(), &Ask::default()).unwrap();
            let (length, mut wanted) = (inputs.image.length(), old.read(0, SIZE));
            wanted[..length as usize].copy_from_slice(&inputs.image.read(0, length));
            evict(volume.path());
            assert_same_bytes(&fs::read(volume.path()).unwrap(), &wanted);
            let (found, most) = (volume.allocated(), in_blocks([old, &inputs.image]));
            assert!((inputs.image.data_bytes()..=most).contains(&found), "{found} of {most} bytes");
            drop(volume);
            dmsetup(&["message", pool.0, "0", "delete 0"]).unwrap();
        }
    }
}
