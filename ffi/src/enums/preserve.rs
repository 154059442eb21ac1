//! The metadata to keep, as bits.

use holecopy::{Error, Preserve, Result};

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
    /// ACLs, without the other xattrs.
    pub const ACLS: Self = Self(64);
    /// What cannot be kept of the other bits is only counted, and is no error.
    pub const IF_POSSIBLE: Self = Self(128);
}

impl holecopy_preserve {
    pub(crate) fn read(self) -> Result<Option<Preserve>> {
        let refuse =
            |cause| Err(Error::invalid_argument(format!("preserve ({:#x}) {cause}", self.0)));
        if self.0 & !(Self::NONE.0 | Self::ALL.0 | Self::ACLS.0 | Self::IF_POSSIBLE.0) != 0 {
            return refuse("has unknown bits");
        }
        if self.0 & Self::NONE.0 != 0 && self != Self::NONE {
            return refuse("combines none with something to keep");
        }
        let bits = [
            (Self::NONE, Preserve::NONE),
            (Self::MODE, Preserve::MODE),
            (Self::OWNER, Preserve::OWNER),
            (Self::TIMES, Preserve::TIMES),
            (Self::XATTRS, Preserve::XATTRS),
            (Self::HARDLINKS, Preserve::HARDLINKS),
            (Self::ACLS, Preserve::ACLS),
            (Self::IF_POSSIBLE, Preserve::IF_POSSIBLE),
        ];
        let named = bits.into_iter().filter(|(bit, _)| self.0 & bit.0 != 0);
        Ok(named.map(|(_, set)| set).reduce(|all, set| all | set))
    }
}
