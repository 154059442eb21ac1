//! The report structs. The order of their fields is ABI, so they are written by hand.

use std::ffi::c_char;
use std::time::Duration;

use holecopy::Digest;

use crate::enums::*;
use crate::sized::{Growing, growing};

/// A digest as text that ends with a NUL, such as "blkhash-blake3:" and 64 hex digits.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct holecopy_digest_text(pub [c_char; 96]);

impl Default for holecopy_digest_text {
    fn default() -> Self {
        Self([0; 96])
    }
}

impl From<Option<Digest>> for holecopy_digest_text {
    fn from(digest: Option<Digest>) -> Self {
        let text = digest.map(|digest| digest.to_string()).unwrap_or_default();
        Self(std::array::from_fn(|at| text.as_bytes().get(at).map_or(0, |byte| *byte as c_char)))
    }
}

/// What holecopy_copy_file, holecopy_copy_fd or holecopy_copy_ranges did.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_copy_report {
    /// sizeof this struct. The caller sets it, and the library all the rest.
    pub size: u32,
    /// Why a faster path was not taken.
    pub fallback: holecopy_fallback,
    /// Bytes that now share their blocks with an input. A whole-file clone counts
    /// the file's length, less what a merge then writes over.
    pub bytes_cloned: u64,
    /// Bytes that the kernel or the server copied, with the small holes among them.
    pub bytes_offloaded: u64,
    /// Bytes that this process wrote.
    pub bytes_written: u64,
    /// Bytes that the source's map showed as holes, and that are holes in the result.
    pub hole_bytes: u64,
    /// Bytes that were read, found to be zero, and left as holes.
    pub zero_bytes_skipped: u64,
    /// Owners, modes, times, xattrs and hard links that could not be kept.
    pub metadata_skipped: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took, in nanoseconds.
    pub elapsed_ns: u64,
    /// The result's digest, or "" if none was asked for.
    pub digest: holecopy_digest_text,
}

/// What holecopy_merge or holecopy_merge_in_place did or, in a dry run, would do.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_merge_report {
    /// sizeof this struct. The caller sets it, and the library all the rest.
    pub size: u32,
    /// Why a faster path was not taken.
    pub fallback: holecopy_fallback,
    /// Bytes that now share their blocks with an input. A whole-file clone counts
    /// the file's length, less what a merge then writes over.
    pub bytes_cloned: u64,
    /// Bytes that the kernel or the server copied, with the small holes among them.
    pub bytes_offloaded: u64,
    /// Bytes that this process wrote.
    pub bytes_written: u64,
    /// Bytes that the source's map showed as holes, and that are holes in the result.
    pub hole_bytes: u64,
    /// Bytes that were read, found to be zero, and left as holes.
    pub zero_bytes_skipped: u64,
    /// Owners, modes, times, xattrs and hard links that could not be kept.
    pub metadata_skipped: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took, in nanoseconds.
    pub elapsed_ns: u64,
    /// RUNS or GRANULES; AUTO if the merge failed before it chose.
    pub strategy: holecopy_strategy,
    /// What decided the strategy.
    pub rule: holecopy_rule,
    /// Unbroken stretches of changed bytes, with all diffs laid over one another.
    pub runs: u64,
    /// The bytes in those runs: what RUNS lays over the base.
    pub diff_bytes: u64,
    /// The runs rounded out to granules: what GRANULES lays over the base.
    pub rounded_bytes: u64,
    /// Writes and range clones made.
    pub writes: u64,
    /// Reads of the base.
    pub base_reads: u64,
    /// The result's digest, or "" if none was asked for.
    pub digest: holecopy_digest_text,
}

/// What holecopy_copy_tree did.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_tree_report {
    /// sizeof this struct. The caller sets it, and the library all the rest.
    pub size: u32,
    /// Why a faster path was not taken.
    pub fallback: holecopy_fallback,
    /// Bytes that now share their blocks with an input. A whole-file clone counts
    /// the file's length, less what a merge then writes over.
    pub bytes_cloned: u64,
    /// Bytes that the kernel or the server copied, with the small holes among them.
    pub bytes_offloaded: u64,
    /// Bytes that this process wrote.
    pub bytes_written: u64,
    /// Bytes that the source's map showed as holes, and that are holes in the result.
    pub hole_bytes: u64,
    /// Bytes that were read, found to be zero, and left as holes.
    pub zero_bytes_skipped: u64,
    /// Owners, modes, times, xattrs and hard links that could not be kept.
    pub metadata_skipped: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took, in nanoseconds.
    pub elapsed_ns: u64,
    /// Regular files whose data was copied.
    pub files: u64,
    /// Directories, the root among them.
    pub directories: u64,
    /// Symbolic links.
    pub symlinks: u64,
    /// Further names of an entry that was already copied.
    pub hardlinks: u64,
    /// FIFOs.
    pub fifos: u64,
    /// Sockets.
    pub sockets: u64,
    /// Block and character devices.
    pub devices: u64,
    /// Entries that `filter` left out. A directory counts once.
    pub excluded: u64,
    /// Entries that are missing because `on_error` skipped them, or because they are special
    /// files that this user or filesystem cannot make.
    pub skipped: u64,
}

/// What holecopy_write_map has written. Its size is handled as a report's is.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_map_summary {
    /// sizeof this struct. The caller sets it, and the library all the rest.
    pub size: u32,
    /// It is exact, unless `allow_inexact` let another map through.
    pub accuracy: holecopy_accuracy,
    /// The entries with data.
    pub runs: u64,
}

growing!(holecopy_copy_report.bytes_cloned);
growing!(holecopy_merge_report.bytes_cloned);
growing!(holecopy_tree_report.bytes_cloned);
growing!(holecopy_map_summary.runs);

/// The C form of one of core's reports.
pub(crate) trait Report: Growing + Default {
    type Core: holecopy::Report;

    /// Its `size` is left 0.
    fn of(report: &Self::Core) -> Self;
}

pub(crate) fn nanoseconds(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(u64::MAX)
}
