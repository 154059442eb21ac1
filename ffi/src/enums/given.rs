//! The values that a caller gives.

/// Whether the result may share blocks with its inputs.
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

/// Where a copy has holes. A clone satisfies all but NEVER.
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

/// How far a copy believes the source's map.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_holes(pub u32);

impl holecopy_holes {
    /// As CHECK.
    pub const DEFAULT: Self = Self(0);
    /// Believe local filesystems that are known to be right. Elsewhere, read a sample of the
    /// holes, and read everything on any doubt.
    pub const CHECK: Self = Self(1);
    /// Believe the filesystem. Where it has no map, a file with no blocks is all hole.
    pub const TRUST: Self = Self(2);
    /// Read everything.
    pub const IGNORE: Self = Self(3);
}

/// What has reached the disk when a call returns.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_sync(pub u32);

impl holecopy_sync {
    /// END for a merge and for a single file that replaces another, and otherwise NONE.
    pub const DEFAULT: Self = Self(0);
    /// Leave it to the kernel.
    pub const NONE: Self = Self(1);
    /// Everything, names included. A tree costs one `syncfs`.
    pub const END: Self = Self(2);
    /// As END, by one `fsync` for each file and directory.
    pub const EACH: Self = Self(3);
}

/// Whether data goes through the page cache.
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

/// How a merge writes the diff.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_strategy(pub u32);

impl holecopy_strategy {
    /// As AUTO.
    pub const DEFAULT: Self = Self(0);
    /// Choose by the rules; see holecopy_rule.
    pub const AUTO: Self = Self(1);
    /// Write or clone each run by itself.
    pub const RUNS: Self = Self(2);
    /// Round the runs out to granules, and write those whole.
    pub const GRANULES: Self = Self(3);
}

/// The metadata to keep, as bits. Failing to keep what is named is an error.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_preserve(pub u32);

impl holecopy_preserve {
    /// A file keeps its mode and a tree everything; what cannot be kept is only counted.
    pub const DEFAULT: Self = Self(0);
    /// Nothing: the umask decides the mode. It cannot be combined with another bit.
    pub const NONE: Self = Self(1);
    /// Permission bits.
    pub const MODE: Self = Self(2);
    /// User and group.
    pub const OWNER: Self = Self(4);
    /// Access and modification times.
    pub const TIMES: Self = Self(8);
    /// Extended attributes, with ACLs and capabilities.
    pub const XATTRS: Self = Self(16);
    /// Hard links within a tree.
    pub const HARDLINKS: Self = Self(32);
    /// Mode, owner, times, xattrs and hard links.
    pub const ALL: Self = Self(62);
}

/// The answer of an `on_error` callback. An unknown value stops the job too.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct holecopy_error_action(pub u32);

impl holecopy_error_action {
    /// As STOP.
    pub const DEFAULT: Self = Self(0);
    /// Fail the job with this error.
    pub const STOP: Self = Self(1);
    /// Leave out the entry, or the piece of metadata, count it, and go on.
    pub const SKIP: Self = Self(2);
}
