//! Which metadata a job keeps, and what happens when it cannot.

use std::ffi::OsString;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;
use std::sync::Mutex;

use crate::control::Counts;
use crate::error::{Error, Name, Op, Result};
use crate::file::IMAGE_MARK;
use crate::sys::{self, Errno, Node, Status};
use crate::values::{EntryKind, Preserve};

pub(super) const ACCESS_ACL: &[u8] = b"system.posix_acl_access";
pub(super) const DEFAULT_ACL: &[u8] = b"system.posix_acl_default";
/// XFS shows root each ACL a second time, in its own format. The ACL itself is what is copied.
const XFS_ACL_PREFIX: &[u8] = b"trusted.SGI_ACL_";
pub(super) const SETUID: u32 = 0o4000;
pub(super) const SETGID: u32 = 0o2000;

/// Answers `Ok` to go on without the piece of metadata that an error is about.
pub(crate) type OnError<'a> = &'a dyn Fn(Error) -> Result<()>;

/// What a source has.
pub(crate) struct Metadata {
    pub status: Status,
    /// Only their names. The values may come to hundreds of MiB, and are copied one at a time.
    pub(super) xattrs: Vec<Vec<u8>>,
}

impl Metadata {
    pub(crate) fn without_xattrs(status: Status) -> Self {
        Self { status, xattrs: Vec::new() }
    }

    pub(crate) fn has_xattrs(&self) -> bool {
        !self.xattrs.is_empty()
    }
}

/// What a job keeps.
pub(crate) struct Keep<'a> {
    pub(super) set: Preserve,
    /// The caller has named what to keep, so losing any of it is an error.
    pub(super) is_strict: bool,
    pub(super) mode: Option<u32>,
    /// The caller has said nothing about the mode, so it is what all the inputs allow.
    pub is_default: bool,
    excluded: &'a [OsString],
    pub(super) counts: &'a Counts,
    /// The mount that was last asked about, and what [`sys::may_hide_owners`] said of it.
    pub(super) hides_owners: Mutex<Option<(Option<u64>, Option<bool>)>>,
}

impl<'a> Keep<'a> {
    pub(crate) fn for_file(
        preserve: Option<Preserve>,
        mode: Option<u32>,
        counts: &'a Counts,
    ) -> Self {
        let set = preserve.unwrap_or(Preserve::MODE | Preserve::IF_POSSIBLE);
        let is_strict = !set.contains(Preserve::IF_POSSIBLE) || mode.is_some();
        let is_default = preserve.is_none() && mode.is_none();
        Self {
            set,
            is_strict,
            mode,
            is_default,
            excluded: &[],
            counts,
            hides_owners: Mutex::default(),
        }
    }

    /// For a file from an archive.
    pub(crate) fn for_member(counts: &'a Counts) -> Self {
        Self { set: Preserve::MODE | Preserve::TIMES, ..Self::for_file(None, None, counts) }
    }

    pub(crate) fn for_tree(
        preserve: Option<Preserve>,
        excluded: &'a [OsString],
        counts: &'a Counts,
    ) -> Self {
        let set = preserve.unwrap_or(Preserve::ALL | Preserve::IF_POSSIBLE);
        Self { excluded, ..Self::for_file(Some(set), None, counts) }
    }

    pub(crate) fn keeps(&self, what: Preserve) -> bool {
        self.set.contains(what)
    }

    /// Whether the caller has given a mode, or named metadata that must be kept.
    pub(crate) fn is_demanding(&self) -> bool {
        self.is_strict && (self.mode.is_some() || self.set != Preserve::NONE)
    }

    /// Whether the caller has asked for `all` by name, which takes in special files.
    pub(crate) fn demands_all(&self) -> bool {
        self.is_strict && self.keeps(Preserve::ALL)
    }

    fn keeps_xattr(&self, key: &[u8]) -> bool {
        let is_acl = [ACCESS_ACL, DEFAULT_ACL].contains(&key);
        // The mark goes with a file's bytes, and a filesystem that cannot store it is no error.
        key != IMAGE_MARK
            && (self.keeps(Preserve::XATTRS) || is_acl && self.keeps(Preserve::ACLS))
            && !self.excluded.iter().any(|it| it.as_bytes() == key)
    }

    /// Whether a failure only says that this user or this filesystem cannot do it, and so is to be
    /// counted rather than reported.
    fn excuses(&self, op: Op, errno: Errno) -> bool {
        let is_a_limit = match errno {
            // An id that is not mapped in this user namespace gives one of the last two.
            Errno::ACCESS | Errno::INVAL | Errno::OVERFLOW => true,
            Errno::NOSPC | Errno::TOOBIG | Errno::RANGE => {
                matches!(op, Op::SetXattr | Op::ListXattrs)
            }
            Errno::MLINK | Errno::XDEV => op == Op::Link,
            _ => sys::is_missing(errno),
        };
        is_a_limit && !self.is_strict
    }

    /// Gives the value, or `None` if the step failed and the job goes on without it.
    pub(crate) fn settle<T>(
        &self,
        result: sys::Result<T>,
        (op, name, xattr): (Op, Name<'_>, Option<&[u8]>),
        on_error: OnError<'_>,
    ) -> Result<Option<T>> {
        if let Err(errno) = result {
            if !self.excuses(op, errno) {
                let error = name.failed(op, errno);
                on_error(if let Some(key) = xattr { error.with_xattr(key) } else { error })?;
            }
            self.count_loss(op);
        }
        Ok(result.ok())
    }

    pub(super) fn count_loss(&self, op: Op) {
        self.counts.metadata_skipped.add(1);
        let of_kind = match op {
            Op::Chmod => &self.counts.mode_skipped,
            Op::Chown => &self.counts.owner_skipped,
            Op::SetTimes => &self.counts.times_skipped,
            Op::Link => &self.counts.hardlinks_skipped,
            _ => &self.counts.xattrs_skipped,
        };
        of_kind.add(1);
    }

    pub(crate) fn read(
        &self,
        source: Node<'_>,
        status: &Status,
        name: Name<'_>,
        on_error: OnError<'_>,
    ) -> Result<Metadata> {
        let mut xattrs = Vec::new();
        if self.keeps(Preserve::XATTRS) || self.keeps(Preserve::ACLS) {
            let list = match source.list_xattrs() {
                // It is the entry that is gone, not a piece of its metadata.
                Err(errno @ Errno::NOENT) => return Err(name.failed(Op::ListXattrs, errno)),
                list => self.settle(list, (Op::ListXattrs, name, None), on_error)?,
            };
            let keys = list.iter().flat_map(|list| list.split(|byte| *byte == 0));
            let keys = keys.filter(|key| !key.is_empty() && !key.starts_with(XFS_ACL_PREFIX));
            xattrs.extend(keys.filter(|key| self.keeps_xattr(key)).map(<[u8]>::to_vec));
            // An ACL may take away the write permission that setting the others needs.
            xattrs.sort_by_key(|key| key == ACCESS_ACL);
        }
        Ok(Metadata { status: *status, xattrs })
    }

    pub(super) fn final_mode(&self, source: &Status) -> Option<u32> {
        self.mode.or(self.keeps(Preserve::MODE).then_some(source.permissions))
    }

    /// The mode to create a file with. It is the final one, which saves a call, unless that would
    /// let in anyone whom the source keeps out. `group` is the new file's, if that is known.
    pub(crate) fn creation_mode(
        &self,
        source: &Metadata,
        is_named: bool,
        group: Option<u32>,
    ) -> u32 {
        let Some(mode) = self.final_mode(&source.status) else { return 0o666 };
        let group_matters = mode >> 3 & 7 != mode & 7 && group != Some(source.status.group);
        let is_plain = source.xattrs.is_empty() && mode <= 0o777 && !group_matters;
        if is_plain || !is_named { mode & 0o777 | 0o600 } else { 0o600 }
    }

    /// Removes the ACLs that a new or reused node has from its place, so that it and what is made
    /// in it get only the source's.
    pub(crate) fn drop_inherited_acls(
        &self,
        fd: BorrowedFd<'_>,
        status: &Status,
        name: Name<'_>,
        on_error: OnError<'_>,
    ) -> Result<()> {
        let is_directory = status.kind == Some(EntryKind::Directory);
        for key in [Some(ACCESS_ACL), is_directory.then_some(DEFAULT_ACL)].into_iter().flatten() {
            if self.keeps_xattr(key) && Node::Open(fd).get_xattr(key).is_ok() {
                self.settle(
                    sys::remove_xattr(fd, key),
                    (Op::RemoveXattr, name, Some(key)),
                    on_error,
                )?;
            }
        }
        Ok(())
    }
}
