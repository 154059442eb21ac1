//! The mark on a file whose holes this library chose, which keeps it from passing for a diff.
//!
//! In a diff a hole means "unchanged". A job that turns zeros into holes, or holes into zeros,
//! keeps a diff's bytes and ruins its meaning, and nothing in the result would show that.

use super::File;
use crate::error::{Op, Result};
use crate::sys::{self, Node};

/// The name of the xattr.
pub(crate) const IMAGE_MARK: &[u8] = b"user.holecopy.image";

/// Whether a guest's memory can have this length. No other file is marked.
pub(crate) fn is_guest_length(length: u64) -> bool {
    length > 0 && length.is_multiple_of(1 << 20)
}

impl File<'_> {
    /// Lists the xattrs, which unlike reading one needs no permission beyond the descriptor.
    pub(crate) fn is_marked(&self) -> Result<bool> {
        match Node::Open(self.fd()).list_xattrs() {
            Ok(list) => Ok(list.split(|byte| *byte == 0).any(|key| key == IMAGE_MARK)),
            // A server that has no xattrs may say so with any error.
            Err(errno) if sys::is_missing(errno) || self.capabilities.is_remote => Ok(false),
            Err(errno) => Err(self.name.failed(Op::ListXattrs, errno)),
        }
    }

    /// Marks the file, if it can store an xattr. Says whether it has.
    pub(crate) fn mark(&self) -> bool {
        Node::Open(self.fd()).set_xattr(IMAGE_MARK, b"1").is_ok()
    }

    /// A mark that stays does no harm: at worst, a right diff is refused.
    pub(crate) fn unmark(&self) {
        let _ = sys::remove_xattr(self.fd(), IMAGE_MARK);
    }
}
