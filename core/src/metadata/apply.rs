//! Gives a copy its source's metadata.

use super::Accepted;
use super::confirm::lacks_xattr;
use super::keep::{Keep, Metadata, OnError, SETGID, SETUID};
use super::nfs4_acl::restates_mode;
use crate::control::{Control, lock};
use crate::error::{Context, Name, Op, Result};
use crate::file::Capabilities;
use crate::sys::{self, Errno, Node, Status};
use crate::values::{EntryKind, Preserve};

/// The two ends between which metadata is copied.
pub(crate) struct Transfer<'a> {
    /// It is read only if it has xattrs.
    pub source: Node<'a>,
    pub copy: Node<'a>,
    /// The copy's status when it was made.
    pub created_as: &'a Status,
    /// Those of the copy.
    pub capabilities: &'a Capabilities,
    /// Of the source and of the copy.
    pub names: [Name<'a>; 2],
    pub on_error: OnError<'a>,
}

impl Keep<'_> {
    /// The copy's data must be complete: writing clears setuid and capabilities, as does the change
    /// of owner that comes first here. The result goes to [`Keep::confirm`].
    pub(crate) fn apply(
        &self,
        source: &Metadata,
        ends: &Transfer<'_>,
        control: &Control<'_>,
    ) -> Result<Accepted> {
        let (Transfer { copy, created_as, .. }, wanted) = (ends, &source.status);
        let mut accepted = Accepted::default();
        let owner = self.apply_owner(wanted, ends, &mut accepted)?;
        for key in &source.xattrs {
            control.checkpoint()?;
            self.copy_xattr(key, wanted, ends)?;
        }
        if let Some(mut mode) =
            self.final_mode(wanted).filter(|_| wanted.kind != Some(EntryKind::Symlink))
        {
            if self.mode.is_none() && wanted.kind != Some(EntryKind::Directory) {
                mode &= !self.unsafe_bits(wanted, owner, ends)?;
            }
            if mode != created_as.permissions || source.has_xattrs() {
                accepted.mode = self.step(Op::Chmod, copy.set_mode(mode), ends)?.then_some(mode);
            }
        }
        if self.keeps(Preserve::TIMES) && self.step(Op::SetTimes, copy.set_times(wanted), ends)? {
            accepted.times = Some(*wanted);
        }
        Ok(accepted)
    }

    /// Says whether a change to the copy has succeeded.
    fn step(&self, op: Op, result: sys::Result<()>, ends: &Transfer<'_>) -> Result<bool> {
        Ok(self.settle(result, (op, ends.names[1], None), ends.on_error)?.is_some())
    }

    /// Gives the user and the group that the copy is then taken to have.
    fn apply_owner(
        &self,
        wanted: &Status,
        ends: &Transfer<'_>,
        accepted: &mut Accepted,
    ) -> Result<(u32, u32)> {
        let (created_as, owner) =
            ((ends.created_as.user, ends.created_as.group), (wanted.user, wanted.group));
        // Two owners without ids look alike. The kernel refuses the id that stands in for them.
        if !self.keeps(Preserve::OWNER)
            || created_as == owner && !self.stand_ins(wanted).contains(&Some(true))
        {
            Ok(created_as)
        } else if self.step(Op::Chown, ends.copy.set_owner(Some(owner.0), owner.1), ends)? {
            accepted.owner = Some(owner);
            Ok(owner)
        } else if created_as.1 != owner.1 && ends.copy.set_owner(None, owner.1).is_ok() {
            Ok((created_as.0, owner.1))
        } else {
            Ok(created_as)
        }
    }

    /// For the user and the group, whether the id may stand in for an owner who has none here.
    fn stand_ins(&self, status: &Status) -> [Option<bool>; 2] {
        let hides_owners = || {
            let mut last = lock(&self.hides_owners);
            last.take_if(|(mount, _)| *mount != status.mount);
            last.get_or_insert_with(|| (status.mount, sys::may_hide_owners(status.mount))).1
        };
        [(status.user, 0), (status.group, 1)].map(|(id, index)| {
            if id != 0 && id == sys::overflow_ids()[index] { hides_owners() } else { Some(false) }
        })
    }

    /// Those of setuid and setgid that would run the copy as someone else than they run the source.
    fn unsafe_bits(&self, wanted: &Status, owner: (u32, u32), ends: &Transfer<'_>) -> Result<u32> {
        if wanted.permissions & (SETUID | SETGID) == 0 {
            return Ok(0);
        }
        let (user, group) = if ends.capabilities.accepts_too_much {
            ends.copy.status().map(|it| (it.user, it.group)).during(Op::Stat, ends.names[1])?
        } else {
            owner
        };
        let [is_user, is_group] = self.stand_ins(wanted).map(|it| it == Some(false));
        let setuid = if is_user && user == wanted.user { 0 } else { SETUID };
        Ok(setuid | if is_group && group == wanted.group { 0 } else { SETGID })
    }

    fn copy_xattr(&self, key: &[u8], wanted: &Status, ends: &Transfer<'_>) -> Result<()> {
        let (Transfer { source, copy, on_error, .. }, [from, to]) = (ends, ends.names);
        let value = match source.get_xattr(key) {
            // It has been removed since it was listed.
            Err(Errno::NODATA) => None,
            value => self.settle(value, (Op::GetXattr, from, Some(key)), on_error)?,
        };
        let Some(value) = value else { return Ok(()) };
        let (result, step) = (copy.set_xattr(key, &value), (Op::SetXattr, to, Some(key)));
        if restates_mode(key, &value, wanted.permissions) {
            // It is set only to replace an ACL that the copy may have inherited.
            return Ok(());
        }
        let is_set = self.settle(result, step, on_error)?.is_some();
        if is_set && ends.capabilities.accepts_too_much && lacks_xattr(*copy, key) {
            self.dropped(step, on_error)?;
        }
        Ok(())
    }
}
