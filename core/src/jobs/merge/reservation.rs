//! Claims the free space that granules need, so that merges which start together do not count the
//! same bytes.
//!
//! The claim is an unnamed file of allocated blocks. Every process sees it in the free space, and
//! the kernel drops it if its owner is killed. It shrinks as the granules are written.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use crate::error::Op;
use crate::file::{Capabilities, DirectoryLock, File, Root, split};
use crate::sys::{self, DIRECTORY, OFlags, PASS_THROUGH};
use crate::values::FileRef;
use crate::workers::Job;

/// On tmpfs, allocating takes as long as writing, and must not hold up a cancel.
const STEP: u64 = 128 << 20;

/// The directory that names a file, if it is on the file's filesystem.
pub(super) fn directory_of(root: Root<'_>, given: FileRef<'_>, file: &File<'_>) -> Option<OwnedFd> {
    let path = match given {
        FileRef::Path(path) => path.to_owned(),
        FileRef::Open(fd) => sys::path_of(fd).ok()?,
    };
    let directory = root.open(split(path.as_os_str()).0.as_ref(), PASS_THROUGH, Op::Open).ok()?;
    let status = sys::status(directory.as_fd()).ok()?;
    let on_one_mount = status.mount.is_some() && status.mount == file.status.mount;
    (on_one_mount || status.identity.device == file.status.identity.device).then_some(directory)
}

pub(super) struct SpaceReservation<'a> {
    job: &'a Job<'a>,
    directory: Option<BorrowedFd<'a>>,
    /// It is a dry run, so nothing is claimed.
    only_looks: bool,
    /// The unnamed file that holds the space.
    placeholder: Option<OwnedFd>,
    /// The length of that file.
    held: u64,
    /// The length that it had at first. It is never less than `held`.
    claimed: u64,
}

impl<'a> SpaceReservation<'a> {
    pub(super) fn new(
        job: &'a Job<'a>,
        directory: Option<BorrowedFd<'a>>,
        only_looks: bool,
    ) -> Self {
        Self { job, directory, only_looks, placeholder: None, held: 0, claimed: 0 }
    }

    /// Claims `bytes`, if `spare` more would still be free. Where nothing can be claimed, there is
    /// no room.
    pub(super) fn claim(&mut self, bytes: u64, spare: u64) -> bool {
        let Some(directory) = self.directory else { return false };
        let has_free = |wanted| {
            sys::volume(directory).is_ok_and(|it| it.free.is_some_and(|free| free >= wanted))
        };
        let unnamed_file =
            || sys::create(directory, ".".as_ref(), OFlags::WRONLY | OFlags::TMPFILE, 0o600).ok();
        if bytes == 0 {
            return has_free(spare);
        } else if self.only_looks {
            let can_claim = |file: OwnedFd| sys::allocate(file.as_fd(), 0, 1).is_ok();
            return has_free(bytes.saturating_add(spare)) && unnamed_file().is_some_and(can_claim);
        }
        let _guard =
            top_directory(directory).and_then(|top| DirectoryLock::wait(top, &self.job.control));
        let allocate = || {
            let placeholder = unnamed_file()?;
            for at in (0..bytes).step_by(STEP as usize) {
                self.job.control.checkpoint().ok()?;
                sys::allocate(placeholder.as_fd(), at, STEP.min(bytes - at)).ok()?;
            }
            // btrfs counts new blocks as used only once it has committed them.
            if Capabilities::of(directory).counts_space_late {
                sys::sync_filesystem(placeholder.as_fd()).ok()?;
            }
            Some(placeholder)
        };
        // A merge that looks at the same moment, past the lock, shows in a second look.
        let placeholder = has_free(bytes.saturating_add(spare)).then(allocate).flatten();
        self.placeholder = placeholder.filter(|_| has_free(spare));
        (self.held, self.claimed) = (bytes, bytes);
        self.placeholder.is_some()
    }

    /// Gives back the room for the bytes that the job has written. Until then they lie in the spare.
    pub(super) fn release(&mut self) {
        let Some(placeholder) = &self.placeholder else { return };
        let needed = self.claimed.saturating_sub(self.job.control.counts.written.get());
        if self.held - needed > (self.held / 16).min(256 << 20) {
            self.held = needed;
            // What is not given back now is given back at the end.
            let _ = sys::resize(placeholder.as_fd(), self.held);
        }
    }
}

/// The highest readable directory of the same mount: one that all its merges can agree on.
fn top_directory(directory: BorrowedFd<'_>) -> Option<OwnedFd> {
    let mut top = sys::open(directory, ".".as_ref(), DIRECTORY).ok()?;
    let mut status = sys::status(top.as_fd()).ok()?;
    while let Ok(parent) = sys::open(top.as_fd(), "..".as_ref(), DIRECTORY) {
        let above = sys::status(parent.as_fd()).ok()?;
        let is_same_mount = match above.mount {
            Some(mount) => Some(mount) == status.mount,
            None => above.identity.device == status.identity.device,
        };
        if !is_same_mount || above.identity == status.identity {
            break;
        }
        (top, status) = (parent, above);
    }
    Some(top)
}
