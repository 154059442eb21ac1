//! Looks whether a filesystem has kept what it accepted.

use rustix::fs::Timespec;

use super::keep::{Keep, OnError, SETGID};
use crate::error::{Context, ErrorKind, Name, Op, Result};
use crate::file::Capabilities;
use crate::sys::{Errno, Node, Status};

/// FAT has the coarsest clock. Rounding a time by less than its step does not count as losing it.
const COARSEST_STEP_NANOS: i128 = 2_000_000_000;

/// What a copy has been given without an error.
#[derive(Default)]
#[must_use]
pub(crate) struct Accepted {
    pub(super) owner: Option<(u32, u32)>,
    pub(super) mode: Option<u32>,
    pub(super) times: Option<Status>,
}

impl Accepted {
    fn is_in_doubt(&self, capabilities: &Capabilities) -> bool {
        // Any filesystem drops setgid for a caller outside the group, and may have 32-bit times.
        let is_far = |it: Status| i32::try_from(it.modified.tv_sec).is_err();
        let is_any = self.owner.is_some() || self.mode.is_some() || self.times.is_some();
        is_any && capabilities.accepts_too_much
            || self.mode.is_some_and(|mode| mode & SETGID != 0)
            || self.times.is_some_and(is_far)
    }
}

fn nanos_between(earlier: Timespec, later: Timespec) -> i128 {
    let nanos = |time: Timespec| i128::from(time.tv_sec) * 1_000_000_000 + i128::from(time.tv_nsec);
    nanos(later) - nanos(earlier)
}

impl Keep<'_> {
    /// Counts or reports what `copy` turns out not to have. A file that has a name is closed
    /// first, since a server may stamp it then. Says whether its times had to be set again.
    pub(crate) fn confirm(
        &self,
        accepted: &Accepted,
        (copy, capabilities): (Node<'_>, &Capabilities),
        name: Name<'_>,
        on_error: OnError<'_>,
    ) -> Result<bool> {
        if !accepted.is_in_doubt(capabilities) {
            return Ok(false);
        }
        let mut found = copy.status().during(Op::Stat, name)?;
        let lag = |wanted: &Status, found: &Status| nanos_between(found.modified, wanted.modified);
        let is_stamped = |it: &Status| !(0..COARSEST_STEP_NANOS).contains(&lag(it, &found));
        let is_set_again =
            accepted.times.filter(is_stamped).is_some_and(|it| copy.set_times(&it).is_ok());
        if is_set_again {
            found = copy.status().during(Op::Stat, name)?;
        }
        let has_other_time = |it: Status| lag(&it, &found).abs() >= COARSEST_STEP_NANOS;
        for (op, is_lost) in [
            (Op::Chown, accepted.owner.is_some_and(|it| it != (found.user, found.group))),
            (Op::Chmod, accepted.mode.is_some_and(|it| it != found.permissions)),
            (Op::SetTimes, accepted.times.is_some_and(has_other_time)),
        ] {
            if is_lost {
                self.dropped((op, name, None), on_error)?;
            }
        }
        Ok(is_set_again)
    }

    pub(super) fn dropped(
        &self,
        (op, name, xattr): (Op, Name<'_>, Option<&[u8]>),
        on_error: OnError<'_>,
    ) -> Result<()> {
        if self.is_strict {
            let cause = "its filesystem accepted the change, but has not kept it";
            let error = name.refused(op, ErrorKind::Unsupported, cause);
            on_error(if let Some(key) = xattr { error.with_xattr(key) } else { error })?;
        }
        self.count_loss(op);
        Ok(())
    }
}

/// Whether an xattr that has just been set is not there.
pub(super) fn lacks_xattr(copy: Node<'_>, key: &[u8]) -> bool {
    matches!(copy.get_xattr(key), Err(Errno::NODATA | Errno::OPNOTSUPP))
}
