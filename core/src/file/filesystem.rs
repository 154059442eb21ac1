//! What is known about each kind of filesystem.

use std::os::fd::BorrowedFd;
use std::path::Path;

use crate::range::PAGE;
use crate::sys::{self, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// ext2 and ext3 too: they share one magic number and one driver.
    Ext4,
    Xfs,
    Btrfs,
    Tmpfs,
    Overlay,
    /// The kernel makes up the files, and their sizes are fiction.
    Pseudo(&'static str),
    /// A server holds the files.
    Remote(&'static str),
    /// A filesystem in the kernel whose map is not known to be right.
    Other(&'static str),
    /// It may be anything, so it is treated as remote.
    Unknown,
}

impl Kind {
    fn of(magic: u32) -> Self {
        match magic {
            0xef53 => Self::Ext4,
            0x5846_5342 => Self::Xfs,
            0x9123_683e => Self::Btrfs,
            0x0102_1994 => Self::Tmpfs,
            0x794c_7630 => Self::Overlay,
            0x9fa0 => Self::Pseudo("proc"),
            0x6265_6572 => Self::Pseudo("sysfs"),
            0x0027_e0eb | 0x6367_7270 => Self::Pseudo("cgroup"),
            0x6462_6720 => Self::Pseudo("debugfs"),
            0x7472_6163 => Self::Pseudo("tracefs"),
            0x7363_6673 => Self::Pseudo("securityfs"),
            0x6265_6570 => Self::Pseudo("configfs"),
            0x6573_5546 => Self::Remote("fuse"),
            0x6969 => Self::Remote("nfs"),
            0xff53_4d42 | 0xfe53_4d42 => Self::Remote("smb"),
            0x00c3_6400 => Self::Remote("ceph"),
            0x0102_1997 => Self::Remote("9p"),
            0x8584_58f6 => Self::Other("ramfs"),
            0x2fc1_2fc1 => Self::Other("zfs"),
            0xf2f5_2010 => Self::Other("f2fs"),
            0xca45_1a4e => Self::Other("bcachefs"),
            0x7371_7368 => Self::Other("squashfs"),
            0xe0f5_e1e2 => Self::Other("erofs"),
            0x4d44 => Self::Other("vfat"),
            0x2011_bab0 => Self::Other("exfat"),
            _ => Self::Unknown,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Ext4 => "ext4",
            Self::Xfs => "xfs",
            Self::Btrfs => "btrfs",
            Self::Tmpfs => "tmpfs",
            Self::Overlay => "overlay",
            Self::Pseudo(name) | Self::Remote(name) | Self::Other(name) => name,
            Self::Unknown => "of an unknown type",
        }
    }

    /// Reading a file ends at its size.
    pub(crate) fn has_true_sizes(self) -> bool {
        self.is_believed() || self == Self::Overlay
    }

    /// Its seeks never show data as a hole.
    pub(crate) fn is_believed(self) -> bool {
        self.is_disk() || self == Self::Tmpfs
    }

    /// Direct I/O and FIEMAP are known to work well on it.
    pub(crate) fn is_disk(self) -> bool {
        matches!(self, Self::Ext4 | Self::Xfs | Self::Btrfs)
    }

    pub(crate) fn may_be_xfs(self) -> bool {
        matches!(self, Self::Xfs | Self::Overlay)
    }

    /// Calls may be slow, errors may come at `close`, and `syncfs` may not reach the disk.
    pub(crate) fn is_remote(self) -> bool {
        matches!(self, Self::Remote(_) | Self::Unknown)
    }

    pub(crate) fn is_in_memory(self) -> bool {
        matches!(self, Self::Tmpfs | Self::Pseudo(_) | Self::Other("ramfs"))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Filesystem {
    pub kind: Kind,
    pub block_size: u64,
}

impl From<sys::Volume> for Filesystem {
    fn from(volume: sys::Volume) -> Self {
        Self { kind: Kind::of(volume.magic), block_size: volume.block_size.max(512) }
    }
}

impl Filesystem {
    pub(crate) fn of(fd: BorrowedFd<'_>) -> Self {
        let unknown = Self { kind: Kind::Unknown, block_size: PAGE };
        let claimed = sys::volume(fd).map_or(unknown, Self::from);
        // qemu's 9p server passes on the type of the host's filesystem.
        let status = claimed.kind.has_true_sizes().then(|| sys::status(fd).ok()).flatten();
        let Some(status) = status.filter(|it| !is_surely_local(it)) else { return claimed };
        match (sys::mount_type(status.identity.device).as_deref(), claimed.kind) {
            (Some("9p"), _) => Self { kind: Kind::Remote("9p"), ..claimed },
            (_, Kind::Ext4 | Kind::Xfs) => Self { kind: Kind::Unknown, ..claimed },
            _ => claimed,
        }
    }

    /// Whether this file's data may be compressed, which direct writes would prevent.
    pub(crate) fn may_compress(self, file: &Status) -> bool {
        let by_mount = || {
            let options = file.mount.and_then(sys::mount_options);
            options.is_none_or(|all| all.iter().any(|option| option.starts_with("compress")))
        };
        file.is_compressed || self.kind == Kind::Btrfs && by_mount()
    }
}

/// Whether `statx` knows the flag "no dump" here. ext4, XFS and btrfs all do, and tmpfs since Linux
/// 6.0. 9p, erofs and squashfs do not.
fn knows_inode_flags(file: &Status) -> bool {
    file.attributes_known & libc::STATX_ATTR_NODUMP as u64 != 0
}

fn is_surely_local(file: &Status) -> bool {
    !sys::is_anonymous(file.identity.device) || knows_inode_flags(file)
}

/// Whether a file of an overlay shows that it does not lie on ext4, XFS or btrfs.
pub(crate) fn lies_on_no_disk(file: &Status) -> bool {
    file.attributes_known != 0 && !knows_inode_flags(file)
}

/// The filesystems under the overlay that holds this file. One that is out of sight, as from inside
/// a container, is `None`.
pub(crate) fn overlay_layers(file: &Status) -> Vec<Option<Filesystem>> {
    let options = file.mount.and_then(sys::mount_options).unwrap_or_default();
    let paths = options
        .iter()
        .filter_map(|option| option.split_once('='))
        .filter(|(key, _)| matches!(*key, "lowerdir" | "lowerdir+" | "datadir+" | "upperdir"))
        .flat_map(|(_, paths)| paths.split(':').filter(|path| !path.is_empty()).map(Path::new));
    let filesystem = |path: &Path| {
        let volume = path.is_absolute().then(|| sys::volume_at(path).ok())??;
        Some(Filesystem::from(volume)).filter(|it| it.kind != Kind::Overlay)
    };
    let layers: Vec<_> = paths.map(filesystem).collect();
    if layers.is_empty() { vec![None] } else { layers }
}
