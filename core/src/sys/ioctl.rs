//! `FICLONERANGE`, `FS_IOC_FIEMAP`, and the flags of an inode.

#![allow(unsafe_code)]

use std::os::fd::{AsRawFd, BorrowedFd};

use rustix::fs::{IFlags, ioctl_getflags, ioctl_setflags};

use super::{Result, call, checked};

/// Shares a range of one file with another. A length of 0 reaches to the end of the source.
pub(crate) fn clone_range(
    (source, from): (BorrowedFd<'_>, u64),
    (destination, to): (BorrowedFd<'_>, u64),
    length: u64,
) -> Result<()> {
    let request = libc::file_clone_range {
        src_fd: source.as_raw_fd().into(),
        src_offset: from,
        src_length: length,
        dest_offset: to,
    };
    call("ioctl(FICLONERANGE)", || {
        // SAFETY: this request reads one `file_clone_range`, which outlives the call.
        checked(unsafe {
            libc::ioctl(destination.as_raw_fd(), libc::FICLONERANGE, &raw const request)
        })
    })
}

fn inode_flags(fd: BorrowedFd<'_>) -> Result<IFlags> {
    call("ioctl(FS_IOC_GETFLAGS)", || ioctl_getflags(fd))
}

/// Whether btrfs is known to write the file in place, as `chattr +C` asks.
pub(crate) fn is_nodatacow(fd: BorrowedFd<'_>) -> bool {
    inode_flags(fd).is_ok_and(|flags| flags.contains(IFlags::NOCOW))
}

/// This has an effect only on an empty file.
pub(crate) fn set_nodatacow(fd: BorrowedFd<'_>, is_set: bool) -> Result<()> {
    let mut flags = inode_flags(fd)?;
    flags.set(IFlags::NOCOW, is_set);
    call("ioctl(FS_IOC_SETFLAGS)", || ioctl_setflags(fd, flags))
}

/// Whether XFS keeps the file's data on its second, "realtime" device.
pub(crate) fn is_realtime(fd: BorrowedFd<'_>) -> Result<bool> {
    const FS_IOC_FSGETXATTR: libc::Ioctl = libc::_IOR::<[u32; 7]>(b'X' as u32, 31);
    let mut fields = [0u32; 7];
    call("ioctl(FS_IOC_FSGETXATTR)", || {
        // SAFETY: this request writes one `fsxattr`, which has 28 bytes and outlives the call.
        checked(unsafe { libc::ioctl(fd.as_raw_fd(), FS_IOC_FSGETXATTR, fields.as_mut_ptr()) })
    })?;
    Ok(fields[0] & 1 != 0)
}

/// The kernel's `fiemap_extent`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct DiskExtent {
    pub offset: u64,
    physical: u64,
    pub length: u64,
    reserved: [u64; 2],
    flags: u32,
    reserved_too: [u32; 3],
}

impl DiskExtent {
    pub(crate) fn is_last(&self) -> bool {
        self.flags & 0x1 != 0
    }

    /// The data has no place on the disk yet.
    pub(crate) fn is_pending(&self) -> bool {
        self.flags & 0x6 != 0
    }

    pub(crate) fn is_compressed(&self) -> bool {
        self.flags & 0x8 != 0
    }

    pub(crate) fn is_unwritten(&self) -> bool {
        self.flags & 0x800 != 0
    }

    pub(crate) fn is_shared(&self) -> bool {
        self.flags & 0x2000 != 0
    }

    /// How far it lies on the disk from its offset in the file, if its blocks are shared and hold
    /// its bytes as they are. Any flag but "last" and "shared" casts doubt on that.
    pub(crate) fn shift_if_shared(&self) -> Option<u64> {
        (self.flags & !0x1 == 0x2000).then(|| self.physical.wrapping_sub(self.offset))
    }
}

/// The kernel's `fiemap`, without the extents that follow it.
#[repr(C)]
struct Header {
    start: u64,
    length: u64,
    flags: u32,
    mapped: u32,
    capacity: u32,
    reserved: u32,
}

const FS_IOC_FIEMAP: libc::Ioctl = libc::_IOWR::<Header>(b'f' as u32, 11);

#[repr(C)]
struct Request<const MOST: usize>(Header, [DiskExtent; MOST]);

/// The first `MOST` extents that touch a range. With `sync`, dirty pages are written first.
pub(crate) fn disk_extents<const MOST: usize>(
    fd: BorrowedFd<'_>,
    start: u64,
    length: u64,
    sync: bool,
) -> Result<Vec<DiskExtent>> {
    call("ioctl(FIEMAP)", || {
        let (flags, capacity) = (sync.into(), MOST as u32);
        let header = Header { start, length, flags, mapped: 0, capacity, reserved: 0 };
        let mut request = Box::new(Request(header, [DiskExtent::default(); MOST]));
        // SAFETY: the kernel writes the header and at most `capacity` extents right after it.
        // `Request` has that layout, since the header's 32 bytes keep the extents aligned.
        checked(unsafe { libc::ioctl(fd.as_raw_fd(), FS_IOC_FIEMAP, &raw mut *request) })?;
        Ok(request.1[..MOST.min(request.0.mapped as usize)].to_vec())
    })
}
