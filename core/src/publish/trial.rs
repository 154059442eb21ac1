//! A hidden directory in which names are tried out, since only a filesystem knows which names it
//! takes, and which it takes for the same.

use std::ffi::{OsStr, OsString};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use super::hidden::with_hidden_name;
use crate::file::Capabilities;
use crate::sys::{self, DIRECTORY, Errno, OFlags};

/// Filesystems that encrypt names take little more than this many bytes.
const SURELY_SHORT: usize = 128;

/// It has its parent's rules for names, and is removed when dropped.
pub(crate) struct NameTrial<'a> {
    parent: BorrowedFd<'a>,
    name: OsString,
    /// `None` only while it is being made or removed.
    directory: Option<OwnedFd>,
}

impl<'a> NameTrial<'a> {
    pub(crate) fn new(parent: BorrowedFd<'a>) -> sys::Result<Self> {
        let ((), name) = with_hidden_name(|name| sys::make_directory(parent, name, 0o700))?;
        let mut trial = Self { parent, name, directory: None };
        trial.directory = Some(sys::open(parent, &trial.name, DIRECTORY | OFlags::NOFOLLOW)?);
        Ok(trial)
    }

    fn directory(&self) -> sys::Result<BorrowedFd<'_>> {
        self.directory.as_ref().map(AsFd::as_fd).ok_or(Errno::BADF)
    }

    /// Makes an empty file. Fails with `EEXIST` if the name is the same as one that was added.
    pub(crate) fn add(&self, name: &OsStr) -> sys::Result<()> {
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL;
        sys::create(self.directory()?, name, flags, 0o600).map(drop)
    }

    /// Whether the name is the same as one that was added.
    pub(crate) fn has(&self, name: &OsStr) -> sys::Result<bool> {
        match sys::status_at(self.directory()?, name, false) {
            Err(errno) if errno == Errno::NOENT || is_bad_name(errno) => Ok(false),
            found => found.map(|_| true),
        }
    }
}

/// Fails if the filesystem will not take this name. Most say so when they are asked to look it up,
/// but a server or a FAT disk may do that only when the finished file is moved there.
pub(crate) fn check_name(
    directory: BorrowedFd<'_>,
    capabilities: &Capabilities,
    name: &OsStr,
) -> sys::Result<()> {
    let is_unusual = |byte: &u8| *byte < b' ' || br#""*:<>?\|"#.contains(byte);
    let is_common = name.len() <= SURELY_SHORT
        && name.to_str().is_some_and(|name| !name.as_bytes().iter().any(is_unusual));
    if is_common || !capabilities.accepts_too_much {
        return Ok(());
    }
    match NameTrial::new(directory).map(|trial| trial.add(name)) {
        Ok(Err(errno)) if errno == Errno::NOENT || is_bad_name(errno) => Err(errno),
        _ => Ok(()),
    }
}

/// Whether a filesystem says that nothing can have this name.
pub(crate) fn is_bad_name(errno: Errno) -> bool {
    matches!(errno, Errno::NAMETOOLONG | Errno::INVAL | Errno::ILSEQ)
}

/// Removes the files that one listing shows, and says whether there were any.
fn remove_listed(directory: BorrowedFd<'_>) -> sys::Result<bool> {
    let (listing, mut entries) = (sys::open(directory, ".".as_ref(), DIRECTORY)?, Vec::new());
    let mut has_removed = false;
    while sys::list_more(listing.as_fd(), &mut entries)? {
        entries.drain(..).for_each(|it| has_removed |= sys::unlink(directory, &it.name).is_ok());
    }
    Ok(has_removed)
}

impl Drop for NameTrial<'_> {
    fn drop(&mut self) {
        if let Some(directory) = self.directory.take() {
            // Removing entries may make a listing miss others, or a server keep one for a moment.
            let _ = (0..64).all(|_| remove_listed(directory.as_fd()) == Ok(true));
        }
        let _ = sys::remove_directory(self.parent, &self.name);
    }
}
