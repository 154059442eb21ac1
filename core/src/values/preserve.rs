//! The metadata that a job keeps.

use std::ops::BitOr;

/// A set of metadata to keep. Failing to keep it is an error, unless it has `IF_POSSIBLE`.
///
/// ```
/// use holecopy::Preserve;
///
/// assert_eq!("mode,times".parse::<Preserve>()?, Preserve::MODE | Preserve::TIMES);
/// # Ok::<(), holecopy::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Preserve(pub(crate) u8);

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
    /// ACLs, without the other xattrs.
    pub const ACLS: Self = Self(32);
    /// With this, what cannot be kept of the rest is only counted, and is no error.
    pub const IF_POSSIBLE: Self = Self(64);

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
