//! What a file can do, which follows from its filesystem. No other module knows them by name.

use crate::values::PAGE;

/// Where an exact map of a file may come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum MapSource {
    #[default]
    None,
    Fiemap,
    Seeks,
    /// Whatever the layers of an overlay give.
    Layers,
}

/// Whether writing over a file's own blocks takes new space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Rewrites {
    #[default]
    MayTakeSpace,
    InPlace,
    /// In place, if the file has the flag `nodatacow`.
    InPlaceByFlag,
    /// As the layers of an overlay do it.
    ByLayers,
}

/// One record for each open file. Each flag is off for a plain filesystem in the kernel.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Capabilities {
    /// What messages call the filesystem.
    pub name: &'static str,
    pub block_size: u64,

    /// A server holds the files. Calls may be slow, and errors may come as late as `close`.
    pub is_remote: bool,
    /// There is no disk, and so nothing to write back or to read ahead.
    pub is_in_memory: bool,
    /// Reading a file ends at its size, and its count of blocks is right.
    pub has_true_sizes: bool,
    /// The kernel makes the files up as they are read, and their sizes are fiction.
    pub has_made_up_sizes: bool,

    /// Its files can be changed only through a mapping.
    pub takes_no_writes: bool,

    /// Its seeks are known to be right, so a copy does not sample the holes.
    pub has_trusted_seeks: bool,
    pub map_source: MapSource,
    /// It clones, and two files that FIEMAP shows at one address have the same blocks there.
    pub has_true_addresses: bool,
    /// It is known to have no FIEMAP, so a file that has one lies on another layer.
    pub lacks_fiemap: bool,
    /// In a preallocated file it may write zeros into small gaps, and call them data.
    pub fills_gaps: bool,
    /// It allocates blocks around those that are written, as XFS does. Those mislead its seeks.
    pub keeps_spare_blocks: bool,
    /// Its seeks may show no hole in a file that has unwritten blocks.
    pub hides_unwritten_blocks: bool,

    /// The file's pages are those of another file below it, as on an overlay.
    pub borrows_pages: bool,
    /// Direct writes are known to work well, unless the file is compressed.
    pub takes_direct_writes: bool,
    /// It may serve a direct read or write through the cache.
    pub may_cache_direct_io: bool,
    /// A mount option may have every file compressed.
    pub may_compress_by_mount: bool,
    /// Allocating a stretch first makes writing it faster.
    pub gains_by_allocating: bool,
    /// New blocks count as used only after a sync.
    pub counts_space_late: bool,
    /// An extent that is the file's own takes its length on the disk, and any part can be freed.
    pub has_plain_extents: bool,
    pub rewrites: Rewrites,
    /// It may refuse to size a file, or to write anywhere but at its end.
    pub may_need_writes_in_order: bool,
    /// If it has no hard links, it may say so with `EIO`, as rclone 1.60 does.
    pub may_refuse_links_with_eio: bool,

    /// Its server may copy between two mounts.
    pub copies_across_mounts: bool,
    /// It may show no holes, but a file that has some takes less space than its length.
    pub counts_holes: bool,
    /// A copy on its server drops the destination's dirty pages, as SMB did before Linux 6.7.
    pub drops_pages_at_copy: bool,
    /// Its server sets a file's time a while after the write, unless it is asked to flush.
    pub stamps_writes_late: bool,
    /// While a file is open, its server may refuse to open it by another of its hard links.
    pub opens_one_link: bool,
    /// The client keeps the pages that its server has refused, and keeps their file open.
    pub holds_failed_writes: bool,

    /// It refuses a lease whenever its server has given it none, whoever has the file open.
    pub refuses_leases: bool,
    /// Before Linux 5.11, I/O through a descriptor that holds a lease fails with `EIO`.
    pub may_fail_under_lease: bool,

    /// It may accept a change of metadata and not make it, and a name that it later refuses.
    pub accepts_too_much: bool,
    /// `syncfs` may not write its files, or may not report that it could not.
    pub escapes_syncfs: bool,
    /// Giving an unnamed file a name is slow. OpenZFS syncs its whole pool for it.
    pub names_files_slowly: bool,
}

fn plain(name: &'static str) -> Capabilities {
    Capabilities { name, block_size: PAGE, ..Capabilities::default() }
}

fn disk(name: &'static str) -> Capabilities {
    Capabilities {
        has_true_sizes: true,
        has_trusted_seeks: true,
        map_source: MapSource::Fiemap,
        takes_direct_writes: true,
        has_plain_extents: true,
        rewrites: Rewrites::InPlace,
        ..plain(name)
    }
}

fn in_memory(name: &'static str) -> Capabilities {
    Capabilities { is_in_memory: true, ..plain(name) }
}

fn made_up(name: &'static str) -> Capabilities {
    Capabilities { has_made_up_sizes: true, ..in_memory(name) }
}

fn remote(name: &'static str) -> Capabilities {
    Capabilities {
        is_remote: true,
        refuses_leases: true,
        accepts_too_much: true,
        escapes_syncfs: true,
        ..plain(name)
    }
}

/// Numbers for `by_magic`. No filesystem has the first.
pub(super) const UNKNOWN: u32 = 0;
pub(super) const PLAN_9: u32 = 0x0102_1997;

impl Capabilities {
    pub(super) fn of_device() -> Self {
        Self { has_true_sizes: true, takes_direct_writes: true, ..plain("block device") }
    }

    /// As much of `bytes` as one write may be given.
    ///
    /// The NFS client of Linux 6.12 caches a write in folios as long as that write. If a folio takes
    /// several requests and a full server refuses one, the client sends them all again without end.
    /// The size of a block there is that of one request.
    pub(crate) fn one_write<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        let most = if self.holds_failed_writes { self.block_size } else { u64::MAX };
        &bytes[..most.min(bytes.len() as u64) as usize]
    }

    /// For the filesystem that has this number in `statfs`.
    pub(super) fn by_magic(magic: u32) -> Self {
        match magic {
            // ext2 and ext3 too: they share one number and one driver.
            0xef53 => Self { fills_gaps: true, gains_by_allocating: true, ..disk("ext4") },
            0x5846_5342 => {
                Self { keeps_spare_blocks: true, has_true_addresses: true, ..disk("xfs") }
            }
            0x9123_683e => Self {
                has_true_addresses: true,
                hides_unwritten_blocks: true,
                may_cache_direct_io: true,
                may_compress_by_mount: true,
                counts_space_late: true,
                has_plain_extents: false,
                rewrites: Rewrites::InPlaceByFlag,
                ..disk("btrfs")
            },
            0x0102_1994 => Self {
                has_true_sizes: true,
                has_trusted_seeks: true,
                map_source: MapSource::Seeks,
                lacks_fiemap: true,
                rewrites: Rewrites::InPlace,
                ..in_memory("tmpfs")
            },
            // It may lie on XFS, and it passes `syncfs` down but not the errors up.
            0x794c_7630 => Self {
                has_true_sizes: true,
                map_source: MapSource::Layers,
                keeps_spare_blocks: true,
                borrows_pages: true,
                rewrites: Rewrites::ByLayers,
                may_fail_under_lease: true,
                escapes_syncfs: true,
                ..plain("overlay")
            },
            0x9fa0 => made_up("proc"),
            0x6265_6572 => made_up("sysfs"),
            0x0027_e0eb | 0x6367_7270 => made_up("cgroup"),
            0x6462_6720 => made_up("debugfs"),
            0x7472_6163 => made_up("tracefs"),
            0x7363_6673 => made_up("securityfs"),
            0x6265_6570 => made_up("configfs"),
            0x6573_5546 => Self {
                refuses_leases: false,
                may_need_writes_in_order: true,
                may_refuse_links_with_eio: true,
                ..remote("fuse")
            },
            0x6969 => {
                Self { copies_across_mounts: true, holds_failed_writes: true, ..remote("nfs") }
            }
            0xff53_4d42 | 0xfe53_4d42 => Self {
                copies_across_mounts: true,
                counts_holes: true,
                drops_pages_at_copy: true,
                stamps_writes_late: true,
                opens_one_link: true,
                ..remote("smb")
            },
            0x00c3_6400 => remote("ceph"),
            PLAN_9 => remote("9p"),
            0x8584_58f6 => in_memory("ramfs"),
            0x9584_58f6 => Self { takes_no_writes: true, ..in_memory("hugetlbfs") },
            0x2fc1_2fc1 => Self { escapes_syncfs: true, names_files_slowly: true, ..plain("zfs") },
            0xf2f5_2010 => plain("f2fs"),
            0xca45_1a4e => plain("bcachefs"),
            0x7371_7368 => Self { lacks_fiemap: true, ..plain("squashfs") },
            0xe0f5_e1e2 => plain("erofs"),
            0x4d44 => Self { accepts_too_much: true, ..plain("vfat") },
            0x2011_bab0 => Self { accepts_too_much: true, ..plain("exfat") },
            // It may be anything.
            _ => remote("of an unknown type"),
        }
    }
}
