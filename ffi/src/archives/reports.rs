//! The reports of archives and streams. The order of their fields is ABI.

use crate::report::holecopy_digest_text;
use crate::sized::growing;

/// What holecopy_copy_stream did.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_stream_report {
    /// sizeof this struct. The caller sets it, and the library all the rest.
    pub size: u32,
    /// 0.
    pub reserved: u32,
    /// The bytes that the stream gave.
    pub length: u64,
    /// Bytes that this process wrote.
    pub bytes_written: u64,
    /// Bytes that were found to be zero, and left as holes.
    pub zero_bytes_skipped: u64,
    /// How long the call took, in nanoseconds.
    pub elapsed_ns: u64,
    /// The result's digest if one was asked for, and otherwise empty.
    pub digest: holecopy_digest_text,
}

growing!(holecopy_stream_report.length);

/// What holecopy_pack did.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_pack_report {
    /// sizeof this struct. The caller sets it, and the library all the rest.
    pub size: u32,
    /// 0.
    pub reserved: u32,
    /// Files that were packed.
    pub files: u64,
    /// The lengths of those files, added up.
    pub length: u64,
    /// The bytes of them that are stored, before compression.
    pub data_bytes: u64,
    /// The size of the archive.
    pub bytes_written: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took, in nanoseconds.
    pub elapsed_ns: u64,
}

growing!(holecopy_pack_report.files);

/// What holecopy_unpack did.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_unpack_report {
    /// sizeof this struct. The caller sets it, and the library all the rest.
    pub size: u32,
    /// 1 if the whole archive was checked against its digests.
    pub verified: u32,
    /// Members that were taken, listed or verified.
    pub files: u64,
    /// The lengths of those files, added up.
    pub length: u64,
    /// Bytes that this process wrote.
    pub bytes_written: u64,
    /// Bytes that were found to be zero, and left as holes.
    pub zero_bytes_skipped: u64,
    /// Modes and times that could not be kept.
    pub metadata_skipped: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took, in nanoseconds.
    pub elapsed_ns: u64,
}

growing!(holecopy_unpack_report.files);
