//! The options of archives and streams. The order of their fields is ABI.

use std::ffi::{c_char, c_int};

use libc::size_t;

use crate::callback::{holecopy_on_member_fn, holecopy_progress_fn};
use crate::cancel::holecopy_cancel_token;
use crate::enums::*;
use crate::sized::growing;

/// Options of holecopy_copy_stream.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_stream_options {
    /// sizeof this struct.
    pub size: u32,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// 1 if `source_root` is given.
    pub has_source_root: u32,
    /// A directory's descriptor. The paths of all files that are only read must lie beneath it.
    pub source_root: c_int,
    /// 1 if `destination_root` is given.
    pub has_destination_root: u32,
    /// A directory's descriptor. The paths of all files that are written must lie beneath it.
    pub destination_root: c_int,
    /// What is durable on return. By default only a file that replaces another is.
    pub sync: holecopy_sync,
    /// 1 replaces a file or symlink that exists, atomically.
    pub overwrite: u32,
    /// 1 if `mode` is given.
    pub has_mode: u32,
    /// Permission bits for the new file, instead of 0666 less the umask.
    pub mode: u32,
    /// The hash for digests.
    pub algorithm: holecopy_algorithm,
    /// 1 puts the result's digest into the report.
    pub digest: u32,
    /// 1 if `length` is given.
    pub has_length: u32,
    /// Must be 0.
    pub reserved: u32,
    /// The most bytes to move in a second, or 0 for no limit. Holes are free.
    pub rate_limit: u64,
    /// Stops the job when any thread trips it, or NULL.
    pub cancel: *const holecopy_cancel_token,
    /// Told how far the job has come, or NULL.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// The job fails unless the stream has exactly this many bytes.
    pub length: u64,
    /// The job fails unless the result has this digest. It may be NULL.
    pub expect_digest: *const c_char,
}

growing!(holecopy_stream_options.rate_limit, reserved);

/// Options of holecopy_pack. Only an archive that is a path takes `overwrite` and `mode`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_pack_options {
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
    /// What is durable on return. By default only a file that replaces another is.
    pub sync: holecopy_sync,
    /// 1 replaces a file or symlink that exists, atomically.
    pub overwrite: u32,
    /// 1 if `mode` is given.
    pub has_mode: u32,
    /// Permission bits for the archive, instead of those that all its files have.
    pub mode: u32,
    /// The hash for digests.
    pub algorithm: holecopy_algorithm,
    /// How the archive is compressed.
    pub compression: holecopy_compression,
    /// How far to believe where the filesystem says that an image's holes are.
    pub holes: holecopy_holes,
    /// 1 believes the holes that a diff's filesystem shows, though it is not known to be exact.
    pub trust_diff_map: u32,
    /// 1 accepts a diff with no hole at all and a page of zeros.
    pub allow_dense_diff: u32,
    /// The most bytes to move in a second, or 0 for no limit. Holes are free.
    pub rate_limit: u64,
    /// Stops the job when any thread trips it, or NULL.
    pub cancel: *const holecopy_cancel_token,
    /// Told how far the job has come, or NULL.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// The level of zstd, from 1 to 19. 0 means 1.
    pub level: u64,
    /// The length of the memory that the diffs are of. With 0, the diffs tell it.
    pub length: u64,
}

growing!(holecopy_pack_options.rate_limit);

/// Options of holecopy_unpack. With `list` or `verify` it refuses `overwrite` and `sync`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_unpack_options {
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
    /// What is durable on return. By default only a file that replaces another is.
    pub sync: holecopy_sync,
    /// 1 replaces a file or symlink that exists, atomically.
    pub overwrite: u32,
    /// 1 writes nothing, and reads only as far as the list of members.
    pub list: u32,
    /// 1 writes nothing, and checks the whole archive.
    pub verify: u32,
    /// 1 also takes a tar archive that another tool made. It cannot be verified.
    pub allow_foreign: u32,
    /// 1 if `max_bytes` is given.
    pub has_max_bytes: u32,
    /// Must be 0.
    pub reserved: u32,
    /// The most bytes to move in a second, or 0 for no limit. Holes are free.
    pub rate_limit: u64,
    /// Stops the job when any thread trips it, or NULL.
    pub cancel: *const holecopy_cancel_token,
    /// Told how far the job has come, or NULL.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// The archive is refused if the lengths of the files to take, with their holes, add up to more.
    pub max_bytes: u64,
    /// The names of the members to take. With none, all are taken.
    pub members: *const *const c_char,
    /// How many `members` there are.
    pub members_count: size_t,
    /// Told of each member that is taken, or NULL.
    pub on_member: holecopy_on_member_fn,
    /// Passed to `on_member`.
    pub on_member_data: usize,
}

growing!(holecopy_unpack_options.rate_limit, reserved);
