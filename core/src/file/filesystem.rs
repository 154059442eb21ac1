//! Finds out which filesystem holds a file.

use std::os::fd::BorrowedFd;
use std::path::Path;

use super::capabilities::{PLAN_9, UNKNOWN};
use super::{Capabilities, MapSource};
use crate::sys::{self, Status};

impl From<sys::Volume> for Capabilities {
    fn from(volume: sys::Volume) -> Self {
        Self { block_size: volume.block_size.max(512), ..Self::by_magic(volume.magic) }
    }
}

impl Capabilities {
    pub(crate) fn of(fd: BorrowedFd<'_>) -> Self {
        Self::given(fd, None)
    }

    /// As `of`, where the status may be known already.
    pub(super) fn given(fd: BorrowedFd<'_>, status: Option<Status>) -> Self {
        let claimed = sys::volume(fd).map_or_else(|_| Self::by_magic(UNKNOWN), Self::from);
        // qemu's 9p server passes on the type of the host's filesystem.
        let status =
            claimed.has_true_sizes.then(|| status.or_else(|| sys::status(fd).ok())).flatten();
        let Some(status) = status.filter(|it| !is_surely_local(it)) else { return claimed };
        let block_size = claimed.block_size;
        match (sys::mount_type(status.identity.device).as_deref(), claimed.name) {
            (Some("9p"), _) => Self { block_size, ..Self::by_magic(PLAN_9) },
            // These two always have a block device.
            (_, "ext4" | "xfs") => Self { block_size, ..Self::by_magic(UNKNOWN) },
            _ => claimed,
        }
    }

    /// Whether this file's data may be compressed, which direct writes would prevent.
    pub(crate) fn may_compress(&self, file: &Status) -> bool {
        let by_mount = || {
            let options = file.mount.and_then(sys::mount_options);
            options.is_none_or(|all| all.iter().any(|option| option.starts_with("compress")))
        };
        file.is_compressed || self.may_compress_by_mount && by_mount()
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
pub(crate) fn overlay_layers(file: &Status) -> Vec<Option<Capabilities>> {
    let options = file.mount.and_then(sys::mount_options).unwrap_or_default();
    let paths = options
        .iter()
        .filter_map(|option| option.split_once('='))
        .filter(|(key, _)| matches!(*key, "lowerdir" | "lowerdir+" | "datadir+" | "upperdir"))
        .flat_map(|(_, paths)| paths.split(':').filter(|path| !path.is_empty()).map(Path::new));
    let filesystem = |path: &Path| {
        let volume = path.is_absolute().then(|| sys::volume_at(path).ok())??;
        Some(Capabilities::from(volume)).filter(|it| it.map_source != MapSource::Layers)
    };
    let layers: Vec<_> = paths.map(filesystem).collect();
    if layers.is_empty() { vec![None] } else { layers }
}
