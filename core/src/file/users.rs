//! Finds out whether anyone else has a file open or mapped.
//!
//! The kernel grants a lease only if nobody has. Where no lease can be had at all, as on a file of
//! another owner, the record locks that QEMU and Cloud Hypervisor take are the only sign.

use super::File;
use super::in_place::{LOCKED_BYTE, while_busy};
use crate::control::Control;
use crate::error::{ErrorKind, Op, Result};
use crate::sys::{self, Against, Errno, Lease};

/// QEMU takes only shared locks, one byte for each of its rights from 100 on. This one is to write.
const QEMU_WRITES: u64 = 101;

impl File<'_> {
    /// Fails with `busy` if the file has such other users. If it gives a lease, no new one can open
    /// the file until that is dropped. To look for writers alone, the file must be read-only.
    pub(crate) fn check_unused(&self, against: Against, op: Op) -> Result<Option<Lease<'_>>> {
        // A caller's own lease shows the same, and must stay.
        let may_ask = !self.capabilities.refuses_leases && !sys::has_lease(self.fd());
        match may_ask.then(|| Lease::take(self.fd(), against)) {
            Some(Ok(lease)) => return Ok(Some(lease)),
            Some(Err(Errno::AGAIN)) => {}
            _ if self.has_foreign_lock(against) => {}
            _ => return Ok(None),
        }
        let cause = match against {
            Against::Everyone => "it is open or mapped elsewhere, perhaps by a running VM",
            Against::Writers => "it is open for writing elsewhere, perhaps by a running VM",
        };
        let way_out = match (op, self.is_callers) {
            (Op::Merge, false) => {
                ", merge into a new file, or pass the open file if it is your own"
            }
            (Op::Merge, true) => ", or merge into a new file",
            (_, false) => ", or pass the open file if it is your own",
            (_, true) => "",
        };
        let advice = format!("; close it there{way_out} (`allow_in_use` changes it all the same)");
        Err(self.name.refused(op, ErrorKind::Busy, cause).advising(advice))
    }

    /// As `check_unused`, but gives a user that is about to leave the time to do so.
    pub(crate) fn wait_until_unused(
        &self,
        against: Against,
        op: Op,
        control: &Control<'_>,
    ) -> Result<Option<Lease<'_>>> {
        while_busy(control, || self.check_unused(against, op))
    }

    /// Whether the file can be used while it holds a lease. Trying would not do, since the kernel
    /// logs that failure as a bug of its own.
    pub(crate) fn works_under_lease(&self) -> bool {
        !self.capabilities.may_fail_under_lease
            || sys::linux_version().is_none_or(|version| version >= (5, 11))
    }

    fn has_foreign_lock(&self, against: Against) -> bool {
        let start = |against, range| {
            let lock = sys::lock_in_the_way(self.fd(), against, range).ok()??;
            (!lock.is_own).then_some(lock.start)
        };
        start(against, (0, LOCKED_BYTE)).is_some()
            || start(Against::Everyone, (QEMU_WRITES, 1)).is_some_and(|start| start > 0)
    }
}
