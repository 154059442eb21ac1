//! An open regular file.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::{Capabilities, IoSizer, Root};
use crate::control::{POLL_INTERVAL, lock};
use crate::error::{Context, Error, ErrorKind, Name, Op, Result};
use crate::sys::{self, Against, Errno, OFlags, SeekFrom, Status};
use crate::values::{EntryKind, FileRef};

/// By default, the SMB client closes a file on the server after 1 s, or 5 s on some kernels.
const LONGEST_LATE_CLOSE: Duration = Duration::from_secs(6);

enum Handle<'a> {
    Own(OwnedFd),
    /// A duplicate of a caller's descriptor, with which it shares its offset.
    Duplicate(OwnedFd),
    Borrowed(BorrowedFd<'a>),
    /// The descriptor of another `File` of this job, which has it to itself.
    Shared(BorrowedFd<'a>),
}

/// A second descriptor, with `O_DIRECT`. It is opened when it is wanted.
enum Direct {
    Closed,
    Open(Arc<OwnedFd>),
    /// It could not be had, or a transfer through it has failed. It is not tried again.
    Refused,
}

/// Puts back the flags of a caller's descriptor.
struct Flags<'a>(BorrowedFd<'a>, OFlags);

impl Drop for Flags<'_> {
    fn drop(&mut self) {
        let _ = sys::set_flags(self.0, self.1);
    }
}

pub(crate) struct File<'a> {
    handle: Handle<'a>,
    /// `RDONLY`, `WRONLY` or `RDWR`.
    access: OFlags,
    pub name: Name<'a>,
    /// As it was when the file was opened.
    pub status: Status,
    pub capabilities: Capabilities,
    /// The caller has opened it.
    pub is_callers: bool,
    direct: Mutex<Direct>,
    pub read_sizer: IoSizer,
    pub(super) is_compressed: OnceLock<bool>,
    /// The caller's flags, if the job had to change them.
    flags: Option<Flags<'a>>,
}

/// The words for what an entry is.
pub(crate) fn describe(kind: Option<EntryKind>) -> &'static str {
    match kind {
        Some(EntryKind::File) => "a regular file",
        Some(EntryKind::Directory) => "a directory",
        Some(EntryKind::Symlink) => "a symbolic link",
        Some(EntryKind::Fifo) => "a FIFO",
        Some(EntryKind::Socket) => "a socket",
        Some(EntryKind::CharDevice) => "a character device",
        Some(EntryKind::BlockDevice) => "a block device",
        None => "a special file",
    }
}

pub(crate) fn require_regular(status: &Status, op: Op, name: Name<'_>) -> Result<()> {
    let errno = match status.kind {
        Some(EntryKind::File) => return Ok(()),
        Some(EntryKind::Directory) => Errno::ISDIR,
        _ => Errno::INVAL,
    };
    let cause = format!("it is {}, not a regular file", describe(status.kind));
    Err(name.refused(op, ErrorKind::WrongType, cause).with_errno(errno))
}

fn changed(name: Name<'_>, how: &str) -> Error {
    name.refused(Op::Read, ErrorKind::SourceChanged, format!("it changed during the job: it {how}"))
}

pub(crate) fn ended_early(name: Name<'_>, length: u64, offset: u64) -> Error {
    changed(name, &format!("had {length} bytes, but ended before {offset}"))
}

impl<'a> File<'a> {
    pub(crate) fn new(
        fd: OwnedFd,
        access: OFlags,
        name: Name<'a>,
        status: Status,
        capabilities: Capabilities,
    ) -> Self {
        Self::with(Handle::Own(fd), access, name, status, capabilities)
    }

    fn with(
        handle: Handle<'a>,
        access: OFlags,
        name: Name<'a>,
        status: Status,
        capabilities: Capabilities,
    ) -> Self {
        let is_callers = matches!(handle, Handle::Borrowed(_));
        Self {
            handle,
            access,
            name,
            status,
            capabilities,
            is_callers,
            direct: Mutex::new(Direct::Closed),
            read_sizer: IoSizer::new(&capabilities),
            is_compressed: OnceLock::new(),
            flags: None,
        }
    }

    pub(crate) fn open(root: Root<'_>, path: &'a Path, access: OFlags) -> Result<Self> {
        let name = Name::Path(path);
        // Merely opening a device can act on it, so look first.
        require_regular(&root.status(path)?, Op::Open, name)?;
        let fd = root.open_promptly(path, access)?;
        let status = sys::status(fd.as_fd()).during(Op::Stat, name)?;
        require_regular(&status, Op::Open, name)?;
        let capabilities = Capabilities::given(fd.as_fd(), Some(status));
        Self::new(fd, access, name, status, capabilities).with_final_time(access != OFlags::RDONLY)
    }

    /// Has an SMB server stamp the writes that this machine has made so far. It would otherwise do
    /// that a second later, when the writer's handle is really closed. Says whether it has asked.
    fn stamp_writes(&self) -> bool {
        let stamps_late = self.capabilities.stamps_writes_late;
        // An old client asks through this descriptor, which may not be open for writing.
        stamps_late.then(|| sys::sync(self.fd())).is_some()
    }

    /// Makes sure that no write from before the job looks like one during it.
    ///
    /// Samba stamps a file at every request, for as long as a handle that has ever written it is
    /// open. The kernel keeps that of a closed file for a few seconds, so this waits for it.
    pub(crate) fn with_final_time(mut self, is_held_for_writing: bool) -> Result<Self> {
        let mut started = None;
        while self.stamp_writes() {
            let before = self.status.modified;
            self.refresh()?;
            if is_held_for_writing {
                self.capabilities.stamps_writes_late = false;
            }
            let has_waited =
                started.get_or_insert_with(Instant::now).elapsed() > LONGEST_LATE_CLOSE;
            if is_held_for_writing
                || self.status.modified == before
                || has_waited
                || !sys::goes_on()
            {
                break;
            }
            std::thread::sleep(5 * POLL_INTERVAL);
        }
        Ok(self)
    }

    /// Takes a caller's descriptor for reading or for writing. Its offset and flags end as they were.
    pub(crate) fn borrow(fd: BorrowedFd<'a>, access: OFlags, name: Name<'a>) -> Result<Self> {
        let op = if access == OFlags::RDONLY { Op::Read } else { Op::Write };
        let refuse = |cause, errno| {
            Err(name.refused(op, ErrorKind::InvalidArgument, cause).with_errno(errno))
        };
        let flags = match sys::flags(fd) {
            Err(Errno::BADF) => return refuse("its descriptor is not open", Errno::BADF),
            flags => flags.during(op, name)?,
        };
        let status = sys::status(fd).during(Op::Stat, name)?;
        require_regular(&status, op, name)?;
        if flags.contains(OFlags::PATH)
            || ![access, OFlags::RDWR].contains(&(flags & OFlags::ACCMODE))
        {
            return refuse("its descriptor is not open for that", Errno::BADF);
        } else if op == Op::Write && flags.contains(OFlags::APPEND) {
            let cause = "it is open with O_APPEND, which would put every write at its end";
            return refuse(cause, Errno::INVAL);
        }

        let mut file = Self::with(
            Handle::Borrowed(fd),
            access,
            name,
            status,
            Capabilities::given(fd, Some(status)),
        );
        let is_direct = flags.contains(OFlags::DIRECT);
        // With a description of its own, the job does not disturb threads that share this one.
        // But a file that is changed in place must not seem to have another user.
        match (op == Op::Read || is_direct && access != OFlags::RDWR)
            .then(|| file.reopen(OFlags::empty()))
            .flatten()
        {
            Some(own) => file.handle = Handle::Own(own),
            None if is_direct => {
                sys::set_flags(fd, flags - OFlags::DIRECT).during(op, name)?;
                file.flags = Some(Flags(fd, flags));
            }
            None => {}
        }
        file.with_final_time(flags & OFlags::ACCMODE != OFlags::RDONLY)
    }

    /// Opens a path, or takes a caller's descriptor, which errors then call by its role.
    pub(crate) fn of(
        root: Root<'_>,
        file: FileRef<'a>,
        access: OFlags,
        role: impl Into<Name<'static>>,
    ) -> Result<Self> {
        match file {
            FileRef::Path(path) => Self::open(root, path, access),
            FileRef::Open(fd) => Self::borrow(fd, access, role.into()),
        }
    }

    /// Whether reading it may not end at its size, as with the files of `/proc`.
    pub(crate) fn has_false_size(&self) -> bool {
        let goes_on = || sys::read_at(self.fd(), &mut [0], self.status.length) == Ok(1);
        self.capabilities.has_made_up_sizes || !self.capabilities.has_true_sizes && goes_on()
    }

    pub(crate) fn require_writes(&self) -> Result<()> {
        let cause = "it is made of huge pages (hugetlbfs), which take no writes; map it and read \
                     into the mapping, or use a file of ordinary pages";
        match self.capabilities.takes_no_writes {
            true => Err(self.name.refused(Op::Write, ErrorKind::Unsupported, cause)),
            false => Ok(()),
        }
    }

    /// The same file, free of its path and of a caller's descriptor.
    pub(crate) fn detach(&self, role: &'static str) -> Result<File<'static>> {
        let fd = sys::duplicate(self.fd()).during(Op::Open, self.name)?;
        let handle = if self.is_private() { Handle::Own(fd) } else { Handle::Duplicate(fd) };
        Ok(File::with(handle, self.access, Name::Role(role), self.status, self.capabilities))
    }

    pub(crate) fn fd(&self) -> BorrowedFd<'_> {
        match &self.handle {
            Handle::Own(fd) | Handle::Duplicate(fd) => fd.as_fd(),
            Handle::Borrowed(fd) | Handle::Shared(fd) => *fd,
        }
    }

    /// Whether the description is this job's alone.
    pub(crate) fn is_private(&self) -> bool {
        matches!(self.handle, Handle::Own(_) | Handle::Shared(_))
    }

    fn reopen(&self, flags: OFlags) -> Option<OwnedFd> {
        // Opening a file would break the caller's lease, and closing it would drop its record locks.
        let is_locked = || {
            let lock = sys::lock_in_the_way(self.fd(), Against::Everyone, (0, 0));
            !matches!(lock, Ok(None)) || sys::has_lease(self.fd())
        };
        if !self.is_private() && is_locked() {
            return None;
        }
        sys::reopen(self.fd(), self.access | flags).ok()
    }

    /// A descriptor with `O_DIRECT`, unless that has been refused.
    pub(crate) fn direct(&self) -> Option<Arc<OwnedFd>> {
        let mut direct = lock(&self.direct);
        if matches!(*direct, Direct::Closed) {
            let twin = self.reopen(OFlags::DIRECT);
            *direct = twin.map_or(Direct::Refused, |fd| Direct::Open(fd.into()));
        }
        if let Direct::Open(twin) = &*direct { Some(twin.clone()) } else { None }
    }

    pub(crate) fn give_up_direct(&self) {
        *lock(&self.direct) = Direct::Refused;
    }

    /// The second descriptor counts against `ulimit -n`, and a lease takes it for another user.
    pub(crate) fn close_direct(&self) {
        let mut direct = lock(&self.direct);
        if matches!(*direct, Direct::Open(_)) {
            *direct = Direct::Closed;
        }
    }

    /// `SEEK_DATA` or `SEEK_HOLE`.
    pub(crate) fn seek(&self, position: SeekFrom) -> sys::Result<u64> {
        if self.is_private() {
            return sys::seek(self.fd(), position);
        }
        let offset = sys::seek(self.fd(), SeekFrom::Current(0))?;
        let found = sys::seek(self.fd(), position);
        sys::seek(self.fd(), SeekFrom::Start(offset))?;
        found
    }

    /// Fills the buffer through the page cache.
    pub(crate) fn read_exactly(&self, mut buffer: &mut [u8], mut offset: u64) -> Result<()> {
        while !buffer.is_empty() {
            match sys::read_at(self.fd(), buffer, offset).during(Op::Read, self.name)? {
                0 => return Err(ended_early(self.name, self.status.length, offset)),
                count => (buffer, offset) = (&mut buffer[count..], offset + count as u64),
            }
        }
        Ok(())
    }

    pub(crate) fn status_now(&self) -> Result<Status> {
        sys::status(self.fd()).during(Op::Stat, self.name)
    }

    pub(crate) fn refresh(&mut self) -> Result<()> {
        self.status = self.status_now()?;
        Ok(())
    }

    /// As `status_now`, with the time of the job's own last write.
    pub(crate) fn status_after_writing(&self) -> Result<Status> {
        self.stamp_writes();
        self.status_now()
    }

    /// The same file, with the status that it has now.
    pub(crate) fn as_it_is_now(&self) -> Result<File<'_>> {
        let fd = self.fd();
        let handle = if self.is_private() { Handle::Shared(fd) } else { Handle::Borrowed(fd) };
        Ok(File::with(handle, self.access, self.name, self.status_now()?, self.capabilities))
    }

    pub(crate) fn resize(&self, length: u64) -> Result<()> {
        sys::resize(self.fd(), length).during(Op::Resize, self.name)
    }

    /// Makes the file at least this long, by writing over the byte that ends there. `ftruncate`
    /// could cut off what another caller has just written further on.
    pub(crate) fn extend_to(&self, length: u64) -> Result<()> {
        if self.status_now()?.length < length {
            sys::write_at(self.fd(), &[0], length - 1).during(Op::Resize, self.name)?;
        }
        Ok(())
    }

    /// Fails if the length or the time of the last write is not what it was at the start.
    pub(crate) fn check_unchanged(&self) -> Result<()> {
        let (then, now) = (&self.status, self.status_after_writing()?);
        // The first look at the xattrs of a file of sysfs gives it a new time.
        let has_true_times = !self.capabilities.has_made_up_sizes;
        if now.length != then.length {
            Err(self.changed(&format!("went from {} to {} bytes", then.length, now.length)))
        } else if has_true_times && now.modified != then.modified {
            Err(self.changed("was written"))
        } else {
            Ok(())
        }
    }

    pub(crate) fn changed(&self, how: &str) -> Error {
        changed(self.name, how)
    }

    pub(crate) fn sync(&self) -> Result<()> {
        sys::sync(self.fd()).during(Op::Sync, self.name)
    }

    /// Gives any error that the filesystem keeps until a descriptor is closed.
    pub(crate) fn flush(&self) -> Result<()> {
        let twin = self.is_private().then(|| sys::duplicate(self.fd()));
        twin.map_or(Ok(()), |fd| fd.and_then(sys::close)).during(Op::Close, self.name)
    }

    /// Closes the file, and gives any error that its filesystem has kept until now.
    pub(crate) fn close(self) -> Result<()> {
        match self.handle {
            Handle::Own(fd) => sys::close(fd).during(Op::Close, self.name),
            _ => Ok(()),
        }
    }
}
