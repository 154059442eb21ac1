//! The reports of the jobs around a merge. The order of their fields is ABI.

use crate::enums::holecopy_fallback;
use crate::report::holecopy_digest_text;
use crate::sized::growing;

/// What holecopy_make_diff or holecopy_fold has made.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_diff_report {
    /// sizeof this struct. The caller sets it, and the library all the rest.
    pub size: u32,
    /// Why a faster path was not taken.
    pub fallback: holecopy_fallback,
    /// The diff's length, with its holes.
    pub length: u64,
    /// Unbroken stretches of data in the diff.
    pub runs: u64,
    /// The bytes in those runs.
    pub diff_bytes: u64,
    /// Bytes of the new image that were held against the old.
    pub bytes_compared: u64,
    /// Bytes that share their blocks with an input.
    pub bytes_cloned: u64,
    /// Bytes that this process wrote.
    pub bytes_written: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took, in nanoseconds.
    pub elapsed_ns: u64,
}

/// What holecopy_compare has found.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_compare_report {
    /// sizeof this struct. The caller sets it, and the library all the rest.
    pub size: u32,
    /// 1 if the files have the same length and the same bytes.
    pub equal: u32,
    /// 1 if `first_difference` is known.
    pub has_first_difference: u32,
    /// Always 0.
    pub reserved: u32,
    /// The offset of the first byte that differs, or that only one of the files has.
    pub first_difference: u64,
    /// Bytes that were read of each file. Holes that both have are not.
    pub bytes_read: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took, in nanoseconds.
    pub elapsed_ns: u64,
}

/// What holecopy_digest has found.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_digest_report {
    /// sizeof this struct. The caller sets it, and the library all the rest.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// The file's length.
    pub length: u64,
    /// Bytes that were read. Holes are not.
    pub bytes_read: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took, in nanoseconds.
    pub elapsed_ns: u64,
    /// The file's digest. It is empty if the job failed before it had one.
    pub digest: holecopy_digest_text,
}

/// What holecopy_dig_holes did or, in a dry run, would do.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_dig_report {
    /// sizeof this struct. The caller sets it, and the library all the rest.
    pub size: u32,
    /// 1 if `bytes_freed` is known, as it is on ext4, XFS and tmpfs.
    pub has_bytes_freed: u32,
    /// Bytes that were stored as zeros, in whole pages.
    pub zero_bytes: u64,
    /// The space that its filesystem has got back.
    pub bytes_freed: u64,
    /// Bytes that were read. Holes are not.
    pub bytes_read: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took, in nanoseconds.
    pub elapsed_ns: u64,
}

/// What holecopy_usage has found.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_usage_report {
    /// sizeof this struct. The caller sets it, and the library all the rest.
    pub size: u32,
    /// 1 if `shared` is known.
    pub has_shared: u32,
    /// 1 if `exclusive` is known.
    pub has_exclusive: u32,
    /// 1 if `extents` is known.
    pub has_extents: u32,
    /// The file's length.
    pub length: u64,
    /// The space that it takes, as du counts it.
    pub allocated: u64,
    /// Bytes whose blocks a clone or a snapshot has too.
    pub shared: u64,
    /// The space that deleting the file gives back. btrfs does not tell.
    pub exclusive: u64,
    /// The number of pieces in which it lies on the disk.
    pub extents: u64,
}

growing!(holecopy_diff_report.length);
growing!(holecopy_compare_report.first_difference);
growing!(holecopy_digest_report.length);
growing!(holecopy_dig_report.zero_bytes);
growing!(holecopy_usage_report.length);
