//! `statx` and `statfs`.

use std::ffi::OsStr;
use std::os::fd::BorrowedFd;
use std::path::Path;

use rustix::fs::{AtFlags, FileType, StatxAttributes, StatxFlags, Timespec, makedev};

use super::{Result, call, is_missing};
use crate::values::EntryKind;

/// What tells one file from every other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Identity {
    pub device: u64,
    pub inode: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Status {
    pub identity: Identity,
    /// `None` for what has no type, such as an eventfd.
    pub kind: Option<EntryKind>,
    pub permissions: u32,
    pub links: u64,
    pub user: u32,
    pub group: u32,
    pub length: u64,
    pub allocated: u64,
    /// The size of transfer that the filesystem prefers.
    pub io_size: u64,
    /// The device that a device node stands for.
    pub node: u64,
    pub accessed: Timespec,
    pub modified: Timespec,
    /// Known since Linux 5.8.
    pub mount: Option<u64>,
    pub is_compressed: bool,
    pub is_dax: bool,
    pub is_immutable: bool,
    pub is_append_only: bool,
    /// Something is mounted here. Known since Linux 5.8.
    pub is_mount_root: bool,
    /// Which `STATX_ATTR_*` bits the filesystem knows. 0 without `statx`.
    pub attributes_known: u64,
}

pub(super) fn kind_of(file_type: FileType) -> Option<EntryKind> {
    match file_type {
        FileType::RegularFile => Some(EntryKind::File),
        FileType::Directory => Some(EntryKind::Directory),
        FileType::Symlink => Some(EntryKind::Symlink),
        FileType::Fifo => Some(EntryKind::Fifo),
        FileType::Socket => Some(EntryKind::Socket),
        FileType::CharacterDevice => Some(EntryKind::CharDevice),
        FileType::BlockDevice => Some(EntryKind::BlockDevice),
        FileType::Unknown => None,
    }
}

/// The status of an open file. A network filesystem asks its server, not its cache.
pub(crate) fn status(fd: BorrowedFd<'_>) -> Result<Status> {
    stat(fd, "".as_ref(), AtFlags::EMPTY_PATH, AtFlags::STATX_FORCE_SYNC)
}

pub(crate) fn status_at(directory: BorrowedFd<'_>, name: &OsStr, follow: bool) -> Result<Status> {
    let flags = if follow { AtFlags::empty() } else { AtFlags::SYMLINK_NOFOLLOW };
    stat(directory, name, flags, AtFlags::empty())
}

/// As [`status`], for an entry that is not open. A symlink is not followed.
pub(super) fn fresh_status_at(directory: BorrowedFd<'_>, name: &OsStr) -> Result<Status> {
    stat(directory, name, AtFlags::SYMLINK_NOFOLLOW, AtFlags::STATX_FORCE_SYNC)
}

fn stat(directory: BorrowedFd<'_>, name: &OsStr, flags: AtFlags, sync: AtFlags) -> Result<Status> {
    let wanted = StatxFlags::BASIC_STATS | StatxFlags::MNT_ID;
    let it = match call("statx", || rustix::fs::statx(directory, name, flags | sync, wanted)) {
        Err(errno) if is_missing(errno) => return old_stat(directory, name, flags),
        result => result?,
    };
    let time = |time: rustix::fs::StatxTimestamp| Timespec {
        tv_sec: time.tv_sec,
        tv_nsec: time.tv_nsec as _,
    };
    Ok(Status {
        identity: Identity {
            device: makedev(it.stx_dev_major, it.stx_dev_minor),
            inode: it.stx_ino,
        },
        kind: kind_of(FileType::from_raw_mode(it.stx_mode.into())),
        permissions: u32::from(it.stx_mode) & 0o7777,
        links: it.stx_nlink.into(),
        user: it.stx_uid,
        group: it.stx_gid,
        length: it.stx_size,
        allocated: it.stx_blocks.saturating_mul(512),
        io_size: it.stx_blksize.into(),
        node: makedev(it.stx_rdev_major, it.stx_rdev_minor),
        accessed: time(it.stx_atime),
        modified: time(it.stx_mtime),
        mount: (it.stx_mask & StatxFlags::MNT_ID.bits() != 0).then_some(it.stx_mnt_id),
        is_compressed: it.stx_attributes.contains(StatxAttributes::COMPRESSED),
        is_dax: it.stx_attributes.contains(StatxAttributes::DAX),
        is_immutable: it.stx_attributes.contains(StatxAttributes::IMMUTABLE),
        is_append_only: it.stx_attributes.contains(StatxAttributes::APPEND),
        is_mount_root: it.stx_attributes.contains(StatxAttributes::MOUNT_ROOT),
        attributes_known: it.stx_attributes_mask.bits(),
    })
}

fn old_stat(directory: BorrowedFd<'_>, name: &OsStr, flags: AtFlags) -> Result<Status> {
    let it = call("newfstatat", || rustix::fs::statat(directory, name, flags))?;
    // The widths of these fields differ between architectures.
    Ok(Status {
        identity: Identity { device: it.st_dev as _, inode: it.st_ino as _ },
        kind: kind_of(FileType::from_raw_mode(it.st_mode)),
        permissions: it.st_mode & 0o7777,
        links: it.st_nlink as _,
        user: it.st_uid,
        group: it.st_gid,
        length: it.st_size as _,
        allocated: u64::saturating_mul(it.st_blocks as _, 512),
        io_size: it.st_blksize as _,
        node: it.st_rdev as _,
        accessed: Timespec { tv_sec: it.st_atime as _, tv_nsec: it.st_atime_nsec as _ },
        modified: Timespec { tv_sec: it.st_mtime as _, tv_nsec: it.st_mtime_nsec as _ },
        mount: None,
        is_compressed: false,
        is_dax: false,
        is_immutable: false,
        is_append_only: false,
        is_mount_root: false,
        attributes_known: 0,
    })
}

/// What `statfs` says.
pub(crate) struct Volume {
    pub magic: u32,
    pub block_size: u64,
    /// What an ordinary user may still write, if the filesystem keeps count.
    pub free: Option<u64>,
}

impl From<rustix::fs::StatFs> for Volume {
    fn from(it: rustix::fs::StatFs) -> Self {
        let unit = if it.f_frsize > 0 { it.f_frsize } else { it.f_bsize };
        let free = (it.f_blocks > 0).then(|| u64::saturating_mul(it.f_bavail as _, unit as _));
        Self { magic: it.f_type as _, block_size: it.f_bsize as _, free }
    }
}

pub(crate) fn volume(fd: BorrowedFd<'_>) -> Result<Volume> {
    call("fstatfs", || rustix::fs::fstatfs(fd)).map(Volume::from)
}

pub(crate) fn volume_at(path: &Path) -> Result<Volume> {
    call("statfs", || rustix::fs::statfs(path)).map(Volume::from)
}
