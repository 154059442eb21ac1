//! The options of the jobs around a merge. The order of their fields is ABI.

use std::ffi::{c_char, c_int};

use libc::size_t;

use crate::callback::holecopy_progress_fn;
use crate::cancel::holecopy_cancel_token;
use crate::enums::*;
use crate::range::holecopy_range;
use crate::sized::growing;

/// Options of holecopy_make_diff.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_make_diff_options {
    /// sizeof this struct.
    pub size: u32,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The most threads to work with. 1 starts none, and 0 lets the job choose.
    pub workers: u32,
    /// 1 if `source_root` is given.
    pub has_source_root: u32,
    /// A directory's descriptor. The paths of all files that are only read must lie beneath it.
    pub source_root: c_int,
    /// 1 if `destination_root` is given.
    pub has_destination_root: u32,
    /// A directory's descriptor. The paths of all files that are written must lie beneath it.
    pub destination_root: c_int,
    /// Whether the diff may share blocks with its inputs.
    pub reflink: holecopy_reflink,
    /// What is durable on return. By default the diff is.
    pub sync: holecopy_sync,
    /// 1 replaces a file or symlink at the output, atomically.
    pub overwrite: u32,
    /// 1 if `mode` is given.
    pub has_mode: u32,
    /// Permission bits for the diff, instead of those that all inputs have.
    pub mode: u32,
    /// How far to believe where the filesystem says that holes are.
    pub holes: holecopy_holes,
    /// 1 accepts a new image that is longer than the old one.
    pub allow_resize: u32,
    /// 1 if `ranges` are given. If there are none, the diff is then empty.
    pub has_ranges: u32,
    /// Must be 0.
    pub reserved: u32,
    /// The most bytes to move in a second, or 0 for no limit. Holes and clones are free.
    pub rate_limit: u64,
    /// Stops the job when it is tripped. May be NULL.
    pub cancel: *const holecopy_cancel_token,
    /// Told how far the job has come. May be NULL.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// The dirty ranges, in whole pages of 4 KiB.
    pub ranges: *const holecopy_range,
    /// How many `ranges` there are.
    pub range_count: size_t,
    /// A file that lists the dirty ranges, as `holecopy map --json` prints them, or NULL.
    pub map_file: *const c_char,
}

/// Options of holecopy_fold.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_fold_options {
    /// sizeof this struct.
    pub size: u32,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The most threads to work with. 1 starts none, and 0 lets the job choose.
    pub workers: u32,
    /// 1 if `source_root` is given.
    pub has_source_root: u32,
    /// A directory's descriptor. The paths of all files that are only read must lie beneath it.
    pub source_root: c_int,
    /// 1 if `destination_root` is given.
    pub has_destination_root: u32,
    /// A directory's descriptor. The paths of all files that are written must lie beneath it.
    pub destination_root: c_int,
    /// Whether the diff may share blocks with its inputs.
    pub reflink: holecopy_reflink,
    /// What is durable on return. By default the diff is.
    pub sync: holecopy_sync,
    /// 1 replaces a file or symlink at the output, atomically.
    pub overwrite: u32,
    /// 1 if `mode` is given.
    pub has_mode: u32,
    /// Permission bits for the diff, instead of those that all inputs have.
    pub mode: u32,
    /// 1 accepts diffs of different lengths. The result is as long as the longest.
    pub allow_resize: u32,
    /// 1 believes the holes of a diff whose filesystem is not known to be exact.
    pub trust_diff_map: u32,
    /// 1 accepts a diff that has no hole at all and a page of zeros. Every page of it then counts.
    pub allow_dense_diff: u32,
    /// Must be 0.
    pub reserved: u32,
    /// The most bytes to move in a second, or 0 for no limit. Holes and clones are free.
    pub rate_limit: u64,
    /// Stops the job when it is tripped. May be NULL.
    pub cancel: *const holecopy_cancel_token,
    /// Told how far the job has come. May be NULL.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// The length of the memory that the diffs are of, or 0 if they tell it.
    pub length: u64,
}

/// Options of holecopy_compare.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_compare_options {
    /// sizeof this struct.
    pub size: u32,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The most threads to work with. 1 starts none, and 0 lets the job choose.
    pub workers: u32,
    /// 1 if `source_root` is given.
    pub has_source_root: u32,
    /// A directory's descriptor. The paths of all files that are only read must lie beneath it.
    pub source_root: c_int,
    /// How far to believe where the filesystem says that holes are.
    pub holes: holecopy_holes,
    /// The most bytes to move in a second, or 0 for no limit. Holes and clones are free.
    pub rate_limit: u64,
    /// Stops the job when it is tripped. May be NULL.
    pub cancel: *const holecopy_cancel_token,
    /// Told how far the job has come. May be NULL.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
}

/// Options of holecopy_digest.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_digest_options {
    /// sizeof this struct.
    pub size: u32,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The most threads to work with. 1 starts none, and 0 lets the job choose.
    pub workers: u32,
    /// 1 if `source_root` is given.
    pub has_source_root: u32,
    /// A directory's descriptor. The paths of all files that are only read must lie beneath it.
    pub source_root: c_int,
    /// How far to believe where the filesystem says that holes are.
    pub holes: holecopy_holes,
    /// The hash for the digest.
    pub algorithm: holecopy_algorithm,
    /// Must be 0.
    pub reserved: u32,
    /// The most bytes to move in a second, or 0 for no limit. Holes and clones are free.
    pub rate_limit: u64,
    /// Stops the job when it is tripped. May be NULL.
    pub cancel: *const holecopy_cancel_token,
    /// Told how far the job has come. May be NULL.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Fail unless the file has this digest. May be NULL.
    pub expect_digest: *const c_char,
}

/// Options of holecopy_dig_holes.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_dig_options {
    /// sizeof this struct.
    pub size: u32,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The most threads to work with. 1 starts none, and 0 lets the job choose.
    pub workers: u32,
    /// 1 if `destination_root` is given.
    pub has_destination_root: u32,
    /// A directory's descriptor. The paths of all files that are written must lie beneath it.
    pub destination_root: c_int,
    /// 1 changes nothing, and reports the zeros that were found.
    pub dry_run: u32,
    /// The most bytes to move in a second, or 0 for no limit. Holes and clones are free.
    pub rate_limit: u64,
    /// Stops the job when it is tripped. May be NULL.
    pub cancel: *const holecopy_cancel_token,
    /// Told how far the job has come. May be NULL.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// 1 goes on though the file is open for writing elsewhere.
    pub allow_in_use: u32,
    /// Must be 0.
    pub reserved: u32,
}

/// Options of holecopy_usage.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_usage_options {
    /// sizeof this struct.
    pub size: u32,
    /// 1 if `source_root` is given.
    pub has_source_root: u32,
    /// A directory's descriptor. The paths of all files that are only read must lie beneath it.
    pub source_root: c_int,
    /// Must be 0.
    pub reserved: u32,
    /// Stops the job when it is tripped. May be NULL.
    pub cancel: *const holecopy_cancel_token,
    /// Told how far the job has come. May be NULL.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
}

growing!(holecopy_make_diff_options.rate_limit, reserved);
growing!(holecopy_fold_options.rate_limit, reserved);
growing!(holecopy_compare_options.rate_limit);
growing!(holecopy_digest_options.rate_limit, reserved);
growing!(holecopy_dig_options.rate_limit, reserved);
growing!(holecopy_usage_options.cancel, reserved);
