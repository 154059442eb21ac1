//! The values that options take.

use std::ops::BitOr;
use std::path::Path;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::named::named_enum;

named_enum! {
    /// Whether the result may share blocks with its inputs.
    #[derive(Default)]
    pub enum Reflink as "reflink" {
        /// Clone where the filesystem can, and copy elsewhere.
        #[default]
        Auto = "auto",
        /// Fail rather than copy. In a merge this applies to the base.
        Always = "always",
        /// Share no blocks. This also rules out server-side copies, which may share them.
        Never = "never",
    }
}

named_enum! {
    /// Where the copy has holes. A clone satisfies all but `Never`.
    #[derive(Default)]
    pub enum Sparse as "sparse" {
        /// Keep the holes that the source shows. Where it shows none, find them by reading.
        #[default]
        Auto = "auto",
        /// Also turn written zeros into holes.
        Always = "always",
        /// Reproduce an exact map and check the result, or fail. This is the mode for a diff. In
        /// `copy_ranges`, every byte of each range becomes data.
        Exact = "exact",
        /// Allocate everything.
        Never = "never",
        /// Keep the source's holes, and add none. This suits kernels and swap files.
        Keep = "keep",
    }
}

named_enum! {
    /// How far a copy believes the source's map.
    #[derive(Default)]
    pub enum Holes as "holes" {
        /// Believe local filesystems that are known to be right. Elsewhere, read a sample of the
        /// holes, and read everything on any doubt.
        #[default]
        Check = "check",
        /// Believe the filesystem. Where it has no map, a file with no blocks is all hole.
        Trust = "trust",
        /// Read everything.
        Ignore = "ignore",
    }
}

named_enum! {
    /// What has reached the disk when a call returns: the `sync` option.
    pub enum SyncMode as "sync" {
        /// Leave it to the kernel.
        None = "none",
        /// Everything, names included. A tree costs one `syncfs`.
        End = "end",
        /// As `End`, by one `fsync` for each file and directory.
        Each = "each",
    }
}

named_enum! {
    /// Whether data goes through the page cache.
    #[derive(Default)]
    pub enum Cache as "cache" {
        /// Whichever is faster.
        #[default]
        Auto = "auto",
        /// Always. This suits a file that is read next.
        Keep = "keep",
        /// As little as can be, so that nothing else is evicted.
        Bypass = "bypass",
    }
}

named_enum! {
    /// How a merge writes the diff.
    #[derive(Default)]
    pub enum Strategy as "strategy" {
        /// Choose by the rules; see [`Rule`](crate::Rule).
        #[default]
        Auto = "auto",
        /// Write or clone each run by itself.
        Runs = "runs",
        /// Round the runs out to granules, and write those whole.
        Granules = "granules",
    }
}

named_enum! {
    /// What an entry of a tree is.
    pub enum EntryKind as "an entry kind" {
        /// A regular file.
        File = "file",
        /// A directory.
        Directory = "directory",
        /// A symbolic link.
        Symlink = "symlink",
        /// A named pipe.
        Fifo = "fifo",
        /// A Unix socket.
        Socket = "socket",
        /// A character device, or an overlayfs whiteout.
        CharDevice = "char_device",
        /// A block device.
        BlockDevice = "block_device",
    }
}

named_enum! {
    /// The answer of an `on_error` callback.
    pub enum ErrorAction as "the answer of on_error" {
        /// Fail the job with this error.
        Stop = "stop",
        /// Leave out the entry, or the piece of metadata, count it, and go on.
        Skip = "skip",
    }
}

/// An entry that a tree's `filter` is asked about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// The path below the source's root.
    pub path: &'a Path,
    /// What it is. With `follow_symlinks`, a link is what it points to.
    pub kind: EntryKind,
}

/// A set of metadata to keep. What is asked for by name is strict: failing to keep it is an error.
///
/// ```
/// use holecopy::Preserve;
///
/// assert_eq!("mode,times".parse::<Preserve>()?, Preserve::MODE | Preserve::TIMES);
/// # Ok::<(), holecopy::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Preserve(u8);

impl Preserve {
    /// Nothing: the caller owns the result, and the umask decides its mode.
    pub const NONE: Self = Self(0);
    /// Permission bits. Setuid and setgid are kept only with the same owner or group.
    pub const MODE: Self = Self(1);
    /// User and group.
    pub const OWNER: Self = Self(2);
    /// Access and modification times.
    pub const TIMES: Self = Self(4);
    /// Extended attributes, with ACLs and capabilities.
    pub const XATTRS: Self = Self(8);
    /// Hard links within a tree. A single file has none to keep.
    pub const HARDLINKS: Self = Self(16);
    /// All of the above.
    pub const ALL: Self = Self(31);

    /// Whether all of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Preserve {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromStr for Preserve {
    type Err = Error;

    /// Reads `none`, or a list of `mode`, `owner`, `times`, `xattrs`, `hardlinks` and `all` with
    /// commas between.
    fn from_str(text: &str) -> Result<Self> {
        if text == "none" {
            return Ok(Self::NONE);
        }
        text.split(',').try_fold(Self::NONE, |set, name| match name.trim() {
            "mode" => Ok(set | Self::MODE),
            "owner" => Ok(set | Self::OWNER),
            "times" => Ok(set | Self::TIMES),
            "xattrs" => Ok(set | Self::XATTRS),
            "hardlinks" => Ok(set | Self::HARDLINKS),
            "all" => Ok(Self::ALL),
            _ => Err(Error::invalid_argument(format!(
                "preserve must be none, or any of mode, owner, times, xattrs, hardlinks and all, \
                 not {text:?}"
            ))),
        })
    }
}
