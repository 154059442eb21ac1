//! The values that the library returns.

/// What a call returns: 0, or the kind of its error. Later releases may add kinds.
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
    /// A diff, its ranges or its map file do not fit the base's length.
    pub const LENGTH_MISMATCH: Self = Self(10);
    /// The job needs an exact map, and the filesystem cannot give or keep one.
    pub const INEXACT_MAP: Self = Self(11);
    /// A map file is malformed.
    pub const INVALID_MAP: Self = Self(12);
    /// The filesystem cannot do what an option demands, such as HOLECOPY_REFLINK_ALWAYS.
    pub const UNSUPPORTED: Self = Self(13);
    /// The cancel token was tripped.
    pub const CANCELLED: Self = Self(14);
    /// The result is complete and has its name, but may not survive a power cut.
    pub const NOT_DURABLE: Self = Self(15);
    /// Symbolic links lead in a circle.
    pub const LOOP: Self = Self(16);
    /// A bug in this library, caught before it reached the caller.
    pub const INTERNAL: Self = Self(17);
    /// Another job is merging into this file in place. Nothing was written.
    pub const BUSY: Self = Self(18);
}

/// Why a faster path was not taken. Later releases may add reasons.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_fallback(pub u32);

impl holecopy_fallback {
    /// Not set. The library never gives this value.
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

/// What decided a merge's strategy. Later releases may add rules.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_rule(pub u32);

impl holecopy_rule {
    /// Not set. The library never gives this value.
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

/// What a job is doing. Later releases may add phases.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_phase(pub u32);

impl holecopy_phase {
    /// Not set. The library never gives this value.
    pub const DEFAULT: Self = Self(0);
    /// Finding and checking the diffs' runs.
    pub const MAP: Self = Self(1);
    /// Cloning a whole file. This is one system call, and cannot be cancelled.
    pub const CLONE: Self = Self(2);
    /// Moving data.
    pub const COPY: Self = Self(3);
    /// Waiting for the disk. This cannot be cancelled.
    pub const SYNC: Self = Self(4);
    /// The job has succeeded.
    pub const DONE: Self = Self(5);
}

/// What an entry of a tree is.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_entry_kind(pub u32);

impl holecopy_entry_kind {
    /// Not set. The library never gives this value.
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

/// How far a file's map can be trusted.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_accuracy(pub u32);

impl holecopy_accuracy {
    /// There is no stream to ask.
    pub const DEFAULT: Self = Self(0);
    /// Right to 4 KiB in both directions: a merge accepts it.
    pub const EXACT: Self = Self(1);
    /// The filesystem shows holes, but not exactly enough for a merge.
    pub const APPROXIMATE: Self = Self(2);
    /// The filesystem shows no usable map.
    pub const UNKNOWN: Self = Self(3);
}
