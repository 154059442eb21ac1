//! Listing, making, moving and removing the names in a directory.

use std::ffi::{OsStr, OsString};
use std::mem::MaybeUninit;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use rustix::fs::{AtFlags, FileType, Mode, RawDir, RenameFlags};

use super::{CWD, Errno, Result, call, is_missing, kind_of, proc_path};
use crate::values::EntryKind;

/// An entry of a directory.
pub(crate) struct Listed {
    pub name: Box<OsStr>,
    pub inode: u64,
    /// Not every filesystem tells.
    pub kind: Option<EntryKind>,
}

/// Adds the directory's next entries, but for `.` and `..`. Gives `false` at its end.
pub(crate) fn list_more(directory: BorrowedFd<'_>, entries: &mut Vec<Listed>) -> Result<bool> {
    let mut buffer = [MaybeUninit::uninit(); 32 << 10];
    call("getdents64", || {
        let mut batch = RawDir::new(directory, &mut buffer);
        while let Some(entry) = batch.next() {
            let entry = entry?;
            let name = OsStr::from_bytes(entry.file_name().to_bytes());
            // A damaged or hostile filesystem could name a way out of the tree.
            if name.as_bytes().contains(&b'/') {
                return Err(Errno::IO);
            } else if name != "." && name != ".." {
                let (inode, kind) = (entry.ino(), kind_of(entry.file_type()));
                entries.push(Listed { name: name.into(), inode, kind });
            }
            if batch.is_buffer_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    })
}

pub(crate) fn make_directory(directory: BorrowedFd<'_>, name: &OsStr, mode: u32) -> Result<()> {
    call("mkdirat", || rustix::fs::mkdirat(directory, name, Mode::from_raw_mode(mode)))
}

/// Makes a FIFO, a socket or a device node.
pub(crate) fn make_node(
    directory: BorrowedFd<'_>,
    name: &OsStr,
    kind: EntryKind,
    mode: u32,
    device: u64,
) -> Result<()> {
    let file_type = match kind {
        EntryKind::Fifo => FileType::Fifo,
        EntryKind::Socket => FileType::Socket,
        EntryKind::CharDevice => FileType::CharacterDevice,
        EntryKind::BlockDevice => FileType::BlockDevice,
        _ => return Err(Errno::INVAL),
    };
    let mode = Mode::from_raw_mode(mode);
    call("mknodat", || rustix::fs::mknodat(directory, name, file_type, mode, device))
}

pub(crate) fn make_symlink(directory: BorrowedFd<'_>, name: &OsStr, target: &OsStr) -> Result<()> {
    call("symlinkat", || rustix::fs::symlinkat(target, directory, name))
}

pub(crate) fn read_symlink(directory: BorrowedFd<'_>, name: &OsStr) -> Result<OsString> {
    let target = call("readlinkat", || rustix::fs::readlinkat(directory, name, Vec::new()))?;
    Ok(OsString::from_vec(target.into_bytes()))
}

/// Gives an entry a further name. A symlink is not followed.
pub(crate) fn link(old: (BorrowedFd<'_>, &OsStr), new: (BorrowedFd<'_>, &OsStr)) -> Result<()> {
    call("linkat", || rustix::fs::linkat(old.0, old.1, new.0, new.1, AtFlags::empty()))
}

/// Gives an open file a name.
pub(crate) fn link_open(fd: BorrowedFd<'_>, directory: BorrowedFd<'_>, name: &OsStr) -> Result<()> {
    let directly = || rustix::fs::linkat(fd, "", directory, name, AtFlags::EMPTY_PATH);
    match call("linkat(AT_EMPTY_PATH)", directly) {
        // Before Linux 6.10, that takes CAP_DAC_READ_SEARCH.
        Err(errno) if errno == Errno::NOENT || is_missing(errno) => call("linkat", || {
            rustix::fs::linkat(CWD, proc_path(fd), directory, name, AtFlags::SYMLINK_FOLLOW)
        }),
        result => result,
    }
}

pub(crate) fn rename(directory: BorrowedFd<'_>, old: &OsStr, new: &OsStr) -> Result<()> {
    call("renameat", || rustix::fs::renameat(directory, old, directory, new))
}

pub(crate) fn rename_if_free(directory: BorrowedFd<'_>, old: &OsStr, new: &OsStr) -> Result<()> {
    let flags = RenameFlags::NOREPLACE;
    call("renameat2", || rustix::fs::renameat_with(directory, old, directory, new, flags))
}

pub(crate) fn unlink(directory: BorrowedFd<'_>, name: &OsStr) -> Result<()> {
    call("unlinkat", || rustix::fs::unlinkat(directory, name, AtFlags::empty()))
}

pub(crate) fn remove_directory(directory: BorrowedFd<'_>, name: &OsStr) -> Result<()> {
    call("unlinkat", || rustix::fs::unlinkat(directory, name, AtFlags::REMOVEDIR))
}
