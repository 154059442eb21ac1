// Code generated from core/api by `make generate`. DO NOT EDIT.

use super::numbered::*;

/// Whether the result may share blocks with its inputs. Later releases may add values.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_reflink(pub u32);

impl holecopy_reflink {
    /// As AUTO.
    pub const DEFAULT: Self = Self(0);
    /// Clone where the filesystem can, and copy elsewhere.
    pub const AUTO: Self = Self(1);
    /// Fail rather than copy. In a merge this applies to the base.
    pub const ALWAYS: Self = Self(2);
    /// Share no blocks. This also rules out server-side copies, which may share them.
    pub const NEVER: Self = Self(3);
}

numbered!(holecopy_reflink = Reflink, "default");

/// The value's name, such as "never", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_reflink_name(value: holecopy_reflink) -> *const c_char {
    value.name()
}

/// Where the copy has holes. A clone satisfies all but HOLECOPY_SPARSE_NEVER. Later releases may
/// add values.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_sparse(pub u32);

impl holecopy_sparse {
    /// As AUTO.
    pub const DEFAULT: Self = Self(0);
    /// Keep the holes that the source shows. Where it shows none, find them by reading.
    pub const AUTO: Self = Self(1);
    /// Also turn written zeros into holes.
    pub const ALWAYS: Self = Self(2);
    /// Reproduce an exact map and check the result, or fail. This is the mode for a diff. In
    /// holecopy_copy_ranges, every byte of each range becomes data.
    pub const EXACT: Self = Self(3);
    /// Allocate everything.
    pub const NEVER: Self = Self(4);
    /// Keep the source's holes, and add none. This suits kernels and swap files.
    pub const KEEP: Self = Self(5);
}

numbered!(holecopy_sparse = Sparse, "default");

/// The value's name, such as "keep", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_sparse_name(value: holecopy_sparse) -> *const c_char {
    value.name()
}

/// How far a copy believes the source's map. Later releases may add values.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_holes(pub u32);

impl holecopy_holes {
    /// As CHECK.
    pub const DEFAULT: Self = Self(0);
    /// Believe local filesystems that are known to be right. Elsewhere, read a sample of the holes,
    /// and read everything on any doubt.
    pub const CHECK: Self = Self(1);
    /// Believe the filesystem. Where it has no map, a file with no blocks is all hole.
    pub const TRUST: Self = Self(2);
    /// Read everything.
    pub const IGNORE: Self = Self(3);
}

numbered!(holecopy_holes = Holes, "default");

/// The value's name, such as "ignore", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_holes_name(value: holecopy_holes) -> *const c_char {
    value.name()
}

/// What has reached the disk when a call returns. Later releases may add values.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_sync(pub u32);

impl holecopy_sync {
    /// HOLECOPY_SYNC_END for a merge and for a single file that replaces another, else
    /// HOLECOPY_SYNC_NONE.
    pub const DEFAULT: Self = Self(0);
    /// Leave it to the kernel.
    pub const NONE: Self = Self(1);
    /// Everything, names included. A tree costs one syncfs.
    pub const END: Self = Self(2);
    /// As HOLECOPY_SYNC_END, by one fsync for each file and directory.
    pub const EACH: Self = Self(3);
}

numbered!(holecopy_sync = SyncMode, "default");

/// The value's name, such as "each", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_sync_name(value: holecopy_sync) -> *const c_char {
    value.name()
}

/// Whether data goes through the page cache. Later releases may add values.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_cache(pub u32);

impl holecopy_cache {
    /// As AUTO.
    pub const DEFAULT: Self = Self(0);
    /// Whichever is faster.
    pub const AUTO: Self = Self(1);
    /// Always. This suits a file that is read next.
    pub const KEEP: Self = Self(2);
    /// As little as can be, so that nothing else is evicted.
    pub const BYPASS: Self = Self(3);
}

numbered!(holecopy_cache = Cache, "default");

/// The value's name, such as "bypass", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_cache_name(value: holecopy_cache) -> *const c_char {
    value.name()
}

/// How a merge writes the diff. Later releases may add values.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_strategy(pub u32);

impl holecopy_strategy {
    /// As AUTO.
    pub const DEFAULT: Self = Self(0);
    /// Choose by the rules. The report's `rule` says which decided.
    pub const AUTO: Self = Self(1);
    /// Write or clone each run by itself.
    pub const RUNS: Self = Self(2);
    /// Round the runs out to granules, and write those whole.
    pub const GRANULES: Self = Self(3);
}

numbered!(holecopy_strategy = Strategy, "default");

/// The value's name, such as "granules", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_strategy_name(value: holecopy_strategy) -> *const c_char {
    value.name()
}

/// The answer of an `on_error` callback. Later releases may add values.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_error_action(pub u32);

impl holecopy_error_action {
    /// As for an unknown value, the job stops.
    pub const DEFAULT: Self = Self(0);
    /// Fail the job with this error.
    pub const STOP: Self = Self(1);
    /// Leave out the entry, or the piece of metadata, count it, and go on.
    pub const SKIP: Self = Self(2);
}

numbered!(holecopy_error_action = ErrorAction, "default");

/// The value's name, such as "skip", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_error_action_name(value: holecopy_error_action) -> *const c_char {
    value.name()
}

/// What a caller can act on. The error's errno has the detail. Later releases may add values.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_status(pub u32);

impl holecopy_status {
    /// Success.
    pub const OK: Self = Self(0);
    /// A system call failed, and no other kind fits.
    pub const IO: Self = Self(1);
    /// A path does not exist.
    pub const NOT_FOUND: Self = Self(2);
    /// The destination exists, and `overwrite` is off.
    pub const EXISTS: Self = Self(3);
    /// The caller may not do this.
    pub const PERMISSION_DENIED: Self = Self(4);
    /// The filesystem or the quota is full.
    pub const NO_SPACE: Self = Self(5);
    /// An option, a range or a descriptor cannot be used, or two options contradict each other.
    pub const INVALID_ARGUMENT: Self = Self(6);
    /// A directory, FIFO or device stands where a file is expected, or the reverse.
    pub const WRONG_TYPE: Self = Self(7);
    /// The destination is an input under another name, or lies inside the source tree.
    pub const SAME_FILE: Self = Self(8);
    /// An input was written, cut or extended during the job.
    pub const SOURCE_CHANGED: Self = Self(9);
    /// A diff, its ranges or its map file do not fit the base. Or an image or a stream has the
    /// wrong length, or is an archive.
    pub const LENGTH_MISMATCH: Self = Self(10);
    /// The job needs a diff's exact map, and none can be had or kept.
    pub const INEXACT_MAP: Self = Self(11);
    /// A map file is malformed, or a seal is damaged, cut or of a later format.
    pub const INVALID_MAP: Self = Self(12);
    /// The filesystem cannot do what an option demands, such as HOLECOPY_REFLINK_ALWAYS.
    pub const UNSUPPORTED: Self = Self(13);
    /// The job was cancelled.
    pub const CANCELLED: Self = Self(14);
    /// The result is complete and has its name, but may not survive a power cut.
    pub const NOT_DURABLE: Self = Self(15);
    /// Symbolic links lead in a circle.
    pub const LOOP: Self = Self(16);
    /// A bug in this library, caught before it reached the caller.
    pub const INTERNAL: Self = Self(17);
    /// Another job is changing this file in place, or another program is using it.
    pub const BUSY: Self = Self(18);
    /// The bytes do not have the digest that they should have.
    pub const DIGEST_MISMATCH: Self = Self(19);
    /// An archive is cut short, damaged, past a limit, or of another kind.
    pub const INVALID_ARCHIVE: Self = Self(20);
    /// A diff does not lie on what it was made for: the base is another guest's, or a diff is
    /// missing or out of order.
    pub const WRONG_BASE: Self = Self(21);
}

numbered!(holecopy_status = ErrorKind, "ok");

/// The value's name, such as "wrong_base", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_status_name(value: holecopy_status) -> *const c_char {
    value.name()
}

/// Why a faster path was not taken. Of several reasons, a report has the one listed last. Later
/// releases may add values.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_fallback(pub u32);

impl holecopy_fallback {
    /// Not set.
    pub const DEFAULT: Self = Self(0);
    /// The fastest path was taken.
    pub const NONE: Self = Self(1);
    /// The options rule out a clone.
    pub const CLONE_DISABLED: Self = Self(2);
    /// The filesystem cannot clone.
    pub const CLONE_UNSUPPORTED: Self = Self(3);
    /// The two files are on different filesystems.
    pub const CROSS_FILESYSTEM: Self = Self(4);
    /// The filesystem can clone, but would not clone this file or range.
    pub const CLONE_REFUSED: Self = Self(5);
    /// A server-side copy failed or made no progress.
    pub const OFFLOAD_FAILED: Self = Self(6);
    /// The source's filesystem shows no holes, so all of it was read.
    pub const NO_MAP: Self = Self(7);
    /// The source's map was malformed or hid data, so all of it was read.
    pub const MAP_DOUBTED: Self = Self(8);
}

numbered!(holecopy_fallback = Fallback, "default");

/// The value's name, such as "map_doubted", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_fallback_name(value: holecopy_fallback) -> *const c_char {
    value.name()
}

/// What decided a merge's strategy. Later releases may add values.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_rule(pub u32);

impl holecopy_rule {
    /// Not set.
    pub const DEFAULT: Self = Self(0);
    /// The merge failed before it chose.
    pub const UNDECIDED: Self = Self(1);
    /// The caller named the strategy.
    pub const REQUESTED: Self = Self(2);
    /// Granules cost no space here, so the faster strategy was taken.
    pub const FASTER: Self = Self(3);
    /// Run by run: there are fewer runs than `min_runs`.
    pub const MIN_RUNS: Self = Self(4);
    /// Run by run: rounding would add more than `max_padding` per run.
    pub const MAX_PADDING: Self = Self(5);
    /// Run by run: the free space is unknown, too small, or claimed by another merge.
    pub const ROOM: Self = Self(6);
    /// Granules: all three rules hold.
    pub const RULES_MET: Self = Self(7);
}

numbered!(holecopy_rule = Rule, "default");

/// The value's name, such as "rules_met", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_rule_name(value: holecopy_rule) -> *const c_char {
    value.name()
}

/// What a job is doing. Later releases may add values.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_phase(pub u32);

impl holecopy_phase {
    /// Not set.
    pub const DEFAULT: Self = Self(0);
    /// Finding and checking runs: those of the diffs, or those where two images differ.
    pub const MAP: Self = Self(1);
    /// Cloning a whole file. This is one system call, and cannot be cancelled.
    pub const CLONE: Self = Self(2);
    /// Reading or writing data.
    pub const COPY: Self = Self(3);
    /// Waiting for the disk. This cannot be cancelled.
    pub const SYNC: Self = Self(4);
    /// The job has succeeded.
    pub const DONE: Self = Self(5);
}

numbered!(holecopy_phase = Phase, "default");

/// The value's name, such as "done", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_phase_name(value: holecopy_phase) -> *const c_char {
    value.name()
}

/// What an entry of a tree is. Later releases may add values.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_entry_kind(pub u32);

impl holecopy_entry_kind {
    /// Not set.
    pub const DEFAULT: Self = Self(0);
    /// A regular file.
    pub const FILE: Self = Self(1);
    /// A directory.
    pub const DIRECTORY: Self = Self(2);
    /// A symbolic link.
    pub const SYMLINK: Self = Self(3);
    /// A named pipe.
    pub const FIFO: Self = Self(4);
    /// A Unix socket.
    pub const SOCKET: Self = Self(5);
    /// A character device, or an overlayfs whiteout.
    pub const CHAR_DEVICE: Self = Self(6);
    /// A block device.
    pub const BLOCK_DEVICE: Self = Self(7);
}

numbered!(holecopy_entry_kind = EntryKind, "default");

/// The value's name, such as "block_device", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_entry_kind_name(value: holecopy_entry_kind) -> *const c_char {
    value.name()
}

/// How far a map can be trusted. Later releases may add values.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_accuracy(pub u32);

impl holecopy_accuracy {
    /// Not set.
    pub const DEFAULT: Self = Self(0);
    /// The runs are the pages that were written, to 4 KiB. If one run is the whole file, a merge
    /// still refuses it for a page of zeros: its holes have probably been filled.
    pub const EXACT: Self = Self(1);
    /// The runs may include pages that were never written, or lack pages of zeros.
    pub const APPROXIMATE: Self = Self(2);
    /// The filesystem shows no holes that can be used, so the whole file is one run.
    pub const UNKNOWN: Self = Self(3);
}

numbered!(holecopy_accuracy = Accuracy, "default");

/// The value's name, such as "unknown", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_accuracy_name(value: holecopy_accuracy) -> *const c_char {
    value.name()
}

/// The hash that a digest is made with. Later releases may add values.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_algorithm(pub u32);

impl holecopy_algorithm {
    /// That of `expect_digest` if there is one, and otherwise HOLECOPY_ALGORITHM_BLAKE3.
    pub const DEFAULT: Self = Self(0);
    /// BLAKE3, which is the faster.
    pub const BLAKE3: Self = Self(1);
    /// SHA-256.
    pub const SHA256: Self = Self(2);
}

numbered!(holecopy_algorithm = Algorithm, "default");

/// The value's name, such as "sha256", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_algorithm_name(value: holecopy_algorithm) -> *const c_char {
    value.name()
}

/// How an archive is compressed. Later releases may add values.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_compression(pub u32);

impl holecopy_compression {
    /// As AUTO.
    pub const DEFAULT: Self = Self(0);
    /// In frames of zstd, which make a .tar.zst.
    pub const ZSTD: Self = Self(1);
    /// Not at all, which makes a .tar.
    pub const NONE: Self = Self(2);
    /// With zstd, unless the archive is a path that ends in .tar. A name of another format, such as
    /// .tar.gz, is refused.
    pub const AUTO: Self = Self(3);
}

numbered!(holecopy_compression = Compression, "default");

/// The value's name, such as "auto", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_compression_name(value: holecopy_compression) -> *const c_char {
    value.name()
}

/// What a file in an archive is. Later releases may add values.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_member_kind(pub u32);

impl holecopy_member_kind {
    /// Refused, since a diff that is packed as an image loses its written zeros.
    pub const DEFAULT: Self = Self(0);
    /// A file whose zeros and holes mean the same, such as a disk or a full snapshot.
    pub const IMAGE: Self = Self(1);
    /// A file whose holes mean unchanged, and whose written zeros count.
    pub const DIFF: Self = Self(2);
    /// A file in a tar archive that another tool made. It cannot be packed as this.
    pub const FOREIGN: Self = Self(3);
}

numbered!(holecopy_member_kind = MemberKind, "default");

/// The value's name, such as "foreign", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_member_kind_name(value: holecopy_member_kind) -> *const c_char {
    value.name()
}
