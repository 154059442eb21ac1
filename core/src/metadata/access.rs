//! The permissions of a result, which by default shows nobody what an input hid.

use std::os::fd::BorrowedFd;

use super::keep::{ACCESS_ACL, DEFAULT_ACL, SETGID};
use super::nfs4_acl::restates_mode;
use crate::file::File;
use crate::sys::{self, Node};

const NFS4_ACL: &[u8] = b"system.nfs4_acl";
/// The tags of an ACL's entries for a named user, for the file's group and for a named group.
const NAMED_USER: u8 = 0x02;
const OWN_GROUP: u8 = 0x04;
const NAMED_GROUP: u8 = 0x08;

/// What one or more inputs allow, as far as permission bits can say that.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub mode: u32,
    /// The group that the mode is meant for. `None` if the inputs have different ones.
    pub group: Option<u32>,
}

/// A mode whose group and others have no more than these rights each.
fn limited(mode: u32, group: u32, others: u32) -> u32 {
    mode & (!0o77 | (group & 7) << 3 | others & 7)
}

impl Access {
    pub(crate) fn of(file: &File<'_>) -> Self {
        // A memfd has the mode 777, and is private all the same.
        let is_memfd = file.capabilities.is_in_memory && file.status.links == 0;
        let mode = if is_memfd { 0o600 } else { file.status.permissions };
        let mode = if mode & 0o77 == 0 { mode } else { without_acl(Node::Open(file.fd()), mode) };
        Self { mode, group: Some(file.status.group) }
    }

    #[must_use]
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            mode: self.mode & other.mode,
            group: self.group.filter(|_| self.group == other.group),
        }
    }

    /// That of a member of an archive with this access. Whoever may read the archive has all that
    /// the member allows, and nobody else has anything.
    #[must_use]
    pub(crate) fn within(self, archive: Option<Self>) -> Self {
        let Some(archive) = archive.filter(|it| it.mode & 0o44 != 0o44) else { return self };
        let if_readable = |bit| if archive.mode & bit == 0 { 0 } else { 7 };
        self.and(Self { mode: limited(0o7777, if_readable(0o40), if_readable(0o4)), ..archive })
    }

    /// The mode for a new file of this group, in this directory.
    pub(crate) fn mode_for(self, group: u32, directory: BorrowedFd<'_>) -> u32 {
        // In another group, anyone may be a member or one of the others.
        let narrow = limited(self.mode, self.mode, self.mode >> 3);
        let is_owners_choice = || {
            sys::status(directory).is_ok_and(|it| it.permissions & SETGID != 0)
                || Node::Named(directory, ".".as_ref()).get_xattr(DEFAULT_ACL).is_ok()
        };
        let stands = narrow == self.mode || self.group == Some(group) || is_owners_choice();
        if stands { self.mode } else { narrow }
    }

    /// Whether the group makes any difference.
    pub(crate) fn depends_on_group(self) -> bool {
        self.mode >> 3 & 7 != self.mode & 7
    }
}

/// The mode that lets in nobody whom a file's ACL keeps out.
fn without_acl(file: Node<'_>, mode: u32) -> u32 {
    let list = file.list_xattrs().unwrap_or_default();
    let mut keys = list.split(|byte| *byte == 0);
    let Some(key) = keys.find(|key| [ACCESS_ACL, NFS4_ACL].contains(key)) else { return mode };
    let (mut group, mut others) = (mode, mode);
    match file.get_xattr(key) {
        Ok(acl) if restates_mode(key, &acl, mode) => return mode,
        // After a version, each entry has a tag and rights of 16 bits each, and then an id.
        Ok(acl) if key == ACCESS_ACL => {
            for entry in acl.get(4..).unwrap_or_default().chunks_exact(8) {
                // The mode's bits for the group are the ACL's mask.
                let rights = u32::from(entry[2]) & mode >> 3;
                match entry[0] {
                    NAMED_USER | NAMED_GROUP => others &= rights,
                    OWN_GROUP => group &= rights,
                    _ => {}
                }
            }
        }
        _ => {}
    }
    limited(mode, group & others, others)
}
