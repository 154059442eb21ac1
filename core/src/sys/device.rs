//! Block devices, and what sysfs tells of them.

use std::ffi::OsStr;
use std::fs;
use std::os::fd::AsRawFd;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{major, makedev, minor};

use super::{CWD, Identity, Result, Status, call, checked, status_at};
use crate::values::EntryKind;

const BLKROGET: libc::Ioctl = libc::_IO(0x12, 94);
/// The size in its number is that of a pointer, though it writes 64 bits.
const BLKGETSIZE64: libc::Ioctl = libc::_IOR::<usize>(0x12, 114);

#[allow(unsafe_code)]
pub(crate) fn device_size(fd: BorrowedFd<'_>) -> Result<u64> {
    let mut size = 0u64;
    call("ioctl(BLKGETSIZE64)", || {
        // SAFETY: this request writes one u64, which outlives the call.
        checked(unsafe { libc::ioctl(fd.as_raw_fd(), BLKGETSIZE64, &raw mut size) })
    })?;
    Ok(size)
}

#[allow(unsafe_code)]
pub(crate) fn is_read_only_device(fd: BorrowedFd<'_>) -> Result<bool> {
    let mut flag: libc::c_int = 0;
    call("ioctl(BLKROGET)", || {
        // SAFETY: this request writes one int, which outlives the call.
        checked(unsafe { libc::ioctl(fd.as_raw_fd(), BLKROGET, &raw mut flag) })
    })?;
    Ok(flag != 0)
}

impl Identity {
    /// That of a block device, by whichever node it is reached. No filesystem has this number.
    fn of_device(node: u64) -> Self {
        Self { device: u64::MAX, inode: node }
    }

    pub(crate) fn is_device(self) -> bool {
        self == Self::of_device(self.inode)
    }

    /// Whether the two are one, or one keeps its bytes in the other.
    pub(crate) fn shares_bytes_with(self, other: Self) -> bool {
        holders_of_bytes(self).contains(&other) || holders_of_bytes(other).contains(&self)
    }
}

impl Status {
    pub(crate) fn is_block_device(&self) -> bool {
        self.kind == Some(EntryKind::BlockDevice)
    }

    /// The identity of a file, or of the block device that a node stands for.
    pub(crate) fn identity_of_bytes(&self) -> Identity {
        if self.is_block_device() { Identity::of_device(self.node) } else { self.identity }
    }
}

fn in_sysfs(node: u64) -> PathBuf {
    format!("/sys/dev/block/{}:{}", major(node), minor(node)).into()
}

/// The sectors that a device has written and discarded so far.
pub(crate) fn sectors_changed(node: u64) -> Option<Vec<u64>> {
    let counts = fs::read_to_string(in_sysfs(node).join("stat")).ok()?;
    counts.split_whitespace().skip(6).step_by(7).take(2).map(|count| count.parse().ok()).collect()
}

/// A file or a device, and all that holds its bytes: a partition's disk, the devices under a
/// volume, and the file under a loop device.
fn holders_of_bytes(top: Identity) -> Vec<Identity> {
    let number = |directory: &Path| {
        let text = fs::read_to_string(directory.join("dev")).ok()?;
        let (major, minor) = text.trim().split_once(':')?;
        Some(Identity::of_device(makedev(major.parse().ok()?, minor.parse().ok()?)))
    };
    let (mut found, mut next) = (vec![top], 0);
    while let Some(&identity) = found.get(next) {
        next += 1;
        if !identity.is_device() {
            continue;
        }
        let own = in_sysfs(identity.inode);
        let disk = own.join("partition").exists().then(|| number(&own.join(".."))).flatten();
        let under = fs::read_dir(own.join("slaves")).into_iter().flatten().flatten();
        let file = fs::read(own.join("loop/backing_file")).ok();
        let file = file
            .and_then(|it| status_at(CWD, OsStr::from_bytes(it.strip_suffix(b"\n")?), true).ok());
        let file = file.map(|it| it.identity_of_bytes());
        for lower in disk.into_iter().chain(file).chain(under.filter_map(|it| number(&it.path()))) {
            found.extend((!found.contains(&lower)).then_some(lower));
        }
    }
    found
}
