//! The option structs. The order of their fields is ABI, so they are written by hand.

use std::ffi::{c_char, c_int};

use libc::size_t;

use crate::callback::{holecopy_filter_fn, holecopy_on_error_fn, holecopy_progress_fn};
use crate::cancel::holecopy_cancel_token;
use crate::enums::*;
use crate::sized::growing;

/// Options of holecopy_copy_file, holecopy_copy_fd and holecopy_copy_ranges.
/// The last two refuse `overwrite`, `mode` and `preserve`: their file exists and keeps its own.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_copy_options {
    /// sizeof this struct.
    pub size: u32,
    /// Whether the result may share blocks with its inputs.
    pub reflink: holecopy_reflink,
    /// What is durable on return.
    pub sync: holecopy_sync,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The metadata to keep, strictly.
    pub preserve: holecopy_preserve,
    /// 1 replaces a file or symlink at the destination, atomically.
    pub overwrite: u32,
    /// The most threads to work with. 1 starts none, and 0 lets the job choose.
    pub workers: u32,
    /// Where the copy has holes.
    pub sparse: holecopy_sparse,
    /// How far to believe the source's map.
    pub holes: holecopy_holes,
    /// 1 accepts a source that is written meanwhile.
    pub allow_changes: u32,
    /// 1 if `mode` is given.
    pub has_mode: u32,
    /// Permission bits for the new file, instead of the source's.
    pub mode: u32,
    /// The most bytes to move in a second, or 0 for no limit. Holes and clones are free.
    pub rate_limit: u64,
    /// Stops the job when it is tripped. May be NULL.
    pub cancel: *const holecopy_cancel_token,
    /// Told how far the job has come. May be NULL.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// 1 puts the result's digest into the report.
    pub digest: u32,
    /// The hash for that digest.
    pub algorithm: holecopy_algorithm,
    /// Fail unless the result has this digest. No file is then made or changed. May be NULL.
    pub expect_digest: *const c_char,
    /// 1 if `source_root` is given.
    pub has_source_root: u32,
    /// A directory's descriptor. The paths of all files that are only read must lie beneath it.
    pub source_root: c_int,
    /// 1 if `destination_root` is given.
    pub has_destination_root: u32,
    /// A directory's descriptor. The paths of all files that are written must lie beneath it.
    pub destination_root: c_int,
}

/// Options of holecopy_merge and holecopy_merge_in_place.
/// The latter refuses `overwrite`, `mode`, `preserve` and HOLECOPY_REFLINK_ALWAYS.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_merge_options {
    /// sizeof this struct.
    pub size: u32,
    /// Whether the result may share blocks with its inputs.
    pub reflink: holecopy_reflink,
    /// What is durable on return.
    pub sync: holecopy_sync,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The metadata to keep, strictly.
    pub preserve: holecopy_preserve,
    /// 1 replaces a file or symlink at the destination, atomically.
    pub overwrite: u32,
    /// The most threads to work with. 1 starts none, and 0 lets the job choose.
    pub workers: u32,
    /// 1 if `mode` is given.
    pub has_mode: u32,
    /// Permission bits for the new file, instead of the base's.
    pub mode: u32,
    /// Run by run, or in whole granules.
    pub strategy: holecopy_strategy,
    /// 1 accepts diffs of another length. Data past the end extends the base, a trailing hole
    /// does not, and a longer base keeps its tail.
    pub allow_resize: u32,
    /// 1 believes the holes that a diff's filesystem shows, though it is not known to be exact.
    pub trust_diff_map: u32,
    /// 1 writes nothing, and reports the plan.
    pub dry_run: u32,
    /// 1 if `min_runs` is given.
    pub has_min_runs: u32,
    /// 1 if `max_padding` is given.
    pub has_max_padding: u32,
    /// Must be 0.
    pub reserved: u32,
    /// The granule in bytes: a multiple of 4 KiB, up to 1 GiB. 0 means 1 MiB.
    pub granule: u64,
    /// The fewest runs for which AUTO spends space on granules, instead of 262,144.
    pub min_runs: u64,
    /// The most bytes per run that AUTO lets rounding add, instead of 64 KiB.
    pub max_padding: u64,
    /// The most bytes to move in a second, or 0 for no limit. Holes and clones are free.
    pub rate_limit: u64,
    /// Stops the job when it is tripped. May be NULL.
    pub cancel: *const holecopy_cancel_token,
    /// Told how far the job has come. May be NULL.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// 1 accepts a diff that has no hole at all and a page of zeros. Every page of it then counts.
    pub allow_dense_diff: u32,
    /// 1 lets a merge in place go on though the base is open or mapped elsewhere.
    pub allow_in_use: u32,
    /// 1 puts the result's digest into the report.
    pub digest: u32,
    /// The hash for that digest.
    pub algorithm: holecopy_algorithm,
    /// Fail unless the result has this digest. No file is then made or changed. May be NULL.
    pub expect_digest: *const c_char,
    /// 1 if `source_root` is given.
    pub has_source_root: u32,
    /// A directory's descriptor. The paths of all files that are only read must lie beneath it.
    pub source_root: c_int,
    /// 1 if `destination_root` is given.
    pub has_destination_root: u32,
    /// A directory's descriptor. The paths of all files that are written must lie beneath it.
    pub destination_root: c_int,
}

/// Options of holecopy_copy_tree. With `overwrite`, entries of an existing tree are replaced
/// singly, and nothing else in it is deleted.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_tree_options {
    /// sizeof this struct.
    pub size: u32,
    /// Whether the result may share blocks with its inputs.
    pub reflink: holecopy_reflink,
    /// What is durable on return.
    pub sync: holecopy_sync,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The metadata to keep, strictly.
    pub preserve: holecopy_preserve,
    /// 1 replaces a file or symlink at the destination, atomically.
    pub overwrite: u32,
    /// The most threads to work with. 1 starts none, and 0 lets the job choose.
    pub workers: u32,
    /// Where the copy has holes.
    pub sparse: holecopy_sparse,
    /// How far to believe the source's map.
    pub holes: holecopy_holes,
    /// 1 accepts a source that is written meanwhile.
    pub allow_changes: u32,
    /// 1 copies a mount point as an empty directory.
    pub one_file_system: u32,
    /// 1 copies what the source's links point to. A loop is an error.
    pub follow_symlinks: u32,
    /// The most bytes to move in a second, or 0 for no limit. Holes and clones are free.
    pub rate_limit: u64,
    /// Stops the job when it is tripped. May be NULL.
    pub cancel: *const holecopy_cancel_token,
    /// Told how far the job has come. May be NULL.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Chooses the entries to copy. NULL copies all.
    pub filter: holecopy_filter_fn,
    /// Passed to `filter`.
    pub filter_data: usize,
    /// Chooses whether to go on after a failure. With NULL, the first one stops the job.
    pub on_error: holecopy_on_error_fn,
    /// Passed to `on_error`.
    pub on_error_data: usize,
    /// The full names of xattrs to leave out.
    pub xattr_exclude: *const *const c_char,
    /// How many names `xattr_exclude` has.
    pub xattr_exclude_count: size_t,
    /// 1 if `source_root` is given.
    pub has_source_root: u32,
    /// A directory's descriptor. The paths of all files that are only read must lie beneath it.
    pub source_root: c_int,
    /// 1 if `destination_root` is given.
    pub has_destination_root: u32,
    /// A directory's descriptor. The paths of all files that are written must lie beneath it.
    pub destination_root: c_int,
    /// 1 copies into a tree that exists, and leaves each file there as it is.
    pub no_clobber: u32,
    /// Must be 0.
    pub reserved: u32,
}

/// Options of holecopy_write_map.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_map_options {
    /// sizeof this struct.
    pub size: u32,
    /// 1 writes a map that a merge would refuse.
    pub allow_inexact: u32,
    /// Stops the job when it is tripped. May be NULL.
    pub cancel: *const holecopy_cancel_token,
    /// Told how far the job has come. May be NULL.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// 1 accepts a diff that has no hole at all and a page of zeros. Every page of it then counts.
    pub allow_dense_diff: u32,
    /// Must be 0.
    pub reserved: u32,
    /// 1 if `source_root` is given.
    pub has_source_root: u32,
    /// A directory's descriptor. The paths of all files that are only read must lie beneath it.
    pub source_root: c_int,
}

/// Options of holecopy_extents_with and holecopy_extents_fd_with. They apply until that call
/// returns, and not while the stream is read.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_extents_options {
    /// sizeof this struct.
    pub size: u32,
    /// Must be 0.
    pub reserved: u32,
    /// Stops the job when it is tripped. May be NULL.
    pub cancel: *const holecopy_cancel_token,
    /// Told how far the job has come. May be NULL.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// 1 if `source_root` is given.
    pub has_source_root: u32,
    /// A directory's descriptor. The paths of all files that are only read must lie beneath it.
    pub source_root: c_int,
}

growing!(holecopy_extents_options.cancel, reserved);
growing!(holecopy_map_options.cancel, reserved);
growing!(holecopy_copy_options.rate_limit);
growing!(holecopy_merge_options.granule, reserved);
growing!(holecopy_tree_options.rate_limit, reserved);
