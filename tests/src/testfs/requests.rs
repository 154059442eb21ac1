//! The FUSE protocol: each request becomes a call on the backing directory.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, DirEntryExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use fuser::{
    BsdFileFlags, CopyFileRangeFlags, FileAttr, FileHandle, FileType, Filesystem, FopenFlags,
    Generation, INodeNo, LockOwner, OpenFlags, Owner, RenameFlags, ReplyAttr, ReplyCreate,
    ReplyData, ReplyDirectory, ReplyEmpty, ReplyEntry, ReplyLseek, ReplyOpen, ReplyStatfs,
    ReplyWrite, Request, TimeOrNow, WriteFlags,
};
use rustix::fs::{AtFlags, CWD, FallocateFlags, Mode, OFlags, Timespec, Timestamps};

use super::Server;
use super::behaviour::{Attribute, Feature, LateError};
use super::contents::fail;
use super::nodes::path_of;

/// Attributes are cached, as on a network mount. Names are not, so that a test may change the
/// backing directory between calls.
const ATTRIBUTES_LAST: Duration = Duration::from_secs(1);
const NAMES_LAST: Duration = Duration::ZERO;

/// Sends the error of a result, or else what the last argument makes of its value.
macro_rules! answer {
    ($reply:ident, $result:expr) => {
        answer!($reply, $result, () => $reply.ok())
    };
    ($reply:ident, $result:expr, $value:pat => $send:expr) => {
        match $result {
            Ok($value) => $send,
            Err(error) => $reply.error(io::Error::from(error).into()),
        }
    };
}

fn timespec(time: Option<TimeOrNow>) -> Timespec {
    match time {
        None => Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_OMIT },
        Some(TimeOrNow::Now) => Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_NOW },
        Some(TimeOrNow::SpecificTime(time)) => {
            let since = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
            since.try_into().unwrap_or_default()
        }
    }
}

impl Server {
    fn attributes(&self, metadata: &Metadata) -> FileAttr {
        let real = FileAttr::try_from(metadata).expect("a kind of file that FUSE knows");
        FileAttr { blocks: if self.behaviour.no_blocks { 0 } else { real.blocks }, ..real }
    }

    fn child(&self, parent: INodeNo, name: &OsStr) -> PathBuf {
        match name.to_str().filter(|_| self.behaviour.fold_names) {
            Some(name) => {
                let folded = name.to_lowercase().replace("e\u{301}", "é");
                self.nodes.child(parent, folded.trim_end_matches('.').as_ref())
            }
            None => self.nodes.child(parent, name),
        }
    }

    fn check_length(&self, name: &OsStr) -> io::Result<()> {
        if name.len() > self.behaviour.longest_name { fail(libc::ENAMETOOLONG) } else { Ok(()) }
    }

    fn keeps(&self, attribute: Attribute) -> bool {
        !self.behaviour.ignore.contains(&attribute)
    }

    fn stamp(&self, file: &File) -> io::Result<()> {
        if self.behaviour.stamp_at_close && rustix::fs::fcntl_getfl(file)?.contains(OFlags::RDWR) {
            file.set_modified(SystemTime::now())?;
        }
        Ok(())
    }

    /// Answers with the entry at `path`, once `make` has made it.
    fn entry(&self, path: &Path, make: impl FnOnce(&Path) -> io::Result<()>, reply: ReplyEntry) {
        answer!(reply, make(path).and_then(|()| self.nodes.learn(path, false)), metadata => {
            let attributes = self.attributes(&metadata);
            reply.entry_with_ttls(&ATTRIBUTES_LAST, &NAMES_LAST, &attributes, Generation(0));
        });
    }

    fn open_file(&self, path: &Path, flags: i32, mode: u32) -> io::Result<File> {
        if flags & libc::O_DIRECT != 0 {
            self.behaviour.require(Feature::DirectOpen, libc::EINVAL)?;
        }
        let flags = OFlags::from_bits_retain(flags as u32);
        let access = if flags.intersects(OFlags::RWMODE) { OFlags::RDWR } else { OFlags::RDONLY };
        let kept = flags & (OFlags::CREATE | OFlags::EXCL | OFlags::TMPFILE);
        Ok(rustix::fs::open(path, access | kept, Mode::from_raw_mode(mode))?.into())
    }

    fn caching(&self) -> FopenFlags {
        match self.behaviour.short.or(self.behaviour.interrupt_every) {
            Some(_) => FopenFlags::FOPEN_DIRECT_IO,
            None => FopenFlags::empty(),
        }
    }

    fn created(&self, file: io::Result<File>, reply: ReplyCreate) {
        let known = file.and_then(|file| Ok((self.nodes.learn(&path_of(&file), true)?, file)));
        answer!(reply, known, (metadata, file) => reply.created_with_ttls(
            &ATTRIBUTES_LAST,
            &NAMES_LAST,
            &self.attributes(&metadata),
            Generation(0),
            self.nodes.hold(file),
            self.caching(),
        ));
    }

    fn list(&self, directory: INodeNo, skip: u64, reply: &mut ReplyDirectory) -> io::Result<()> {
        for (next, entry) in (1..).zip(fs::read_dir(self.nodes.path(directory))?).skip(skip as _) {
            let entry = entry?;
            let kind = FileType::from_std(entry.file_type()?).unwrap_or(FileType::RegularFile);
            if reply.add(INodeNo(entry.ino()), next, kind, entry.file_name()) {
                break;
            }
        }
        Ok(())
    }
}

// One argument to a line would triple this block, and few of the arguments are used.
#[rustfmt::skip]
impl Filesystem for Server {
    fn lookup(&self, _: &Request, parent: INodeNo, name: &OsStr, reply: ReplyEntry) {
        self.receive("lookup");
        self.entry(&self.child(parent, name), |_| Ok(()), reply);
    }

    fn forget(&self, _: &Request, node: INodeNo, lookups: u64) {
        self.nodes.forget(node, lookups);
    }

    fn getattr(&self, _: &Request, node: INodeNo, _: Option<FileHandle>, reply: ReplyAttr) {
        self.receive("getattr");
        answer!(reply, fs::metadata(self.nodes.path(node)), metadata => {
            reply.attr(&ATTRIBUTES_LAST, &self.attributes(&metadata));
        });
    }

    fn setattr(
        &self, _: &Request, node: INodeNo, mode: Option<u32>, uid: Option<u32>, gid: Option<u32>,
        size: Option<u64>, atime: Option<TimeOrNow>, mtime: Option<TimeOrNow>,
        _: Option<SystemTime>, _: Option<FileHandle>, _: Option<SystemTime>, _: Option<SystemTime>,
        _: Option<SystemTime>, _: Option<BsdFileFlags>, _: bool, reply: ReplyAttr,
    ) {
        self.receive("setattr");
        let path = self.nodes.path(node);
        let change = || -> io::Result<Metadata> {
            if let Some(size) = size {
                self.resize(&File::options().write(true).open(&path)?, size)?;
            }
            if uid.or(gid).is_some() && self.keeps(Attribute::Owner) {
                std::os::unix::fs::chown(&path, uid, gid)?;
            }
            if let Some(mode) = mode.filter(|_| self.keeps(Attribute::Mode)) {
                fs::set_permissions(&path, Permissions::from_mode(mode))?;
            }
            let (last_access, last_modification) = (timespec(atime), timespec(mtime));
            let times = Timestamps { last_access, last_modification };
            if self.keeps(Attribute::Times) {
                rustix::fs::utimensat(CWD, &path, &times, AtFlags::empty())?;
            }
            fs::metadata(&path)
        };
        answer!(reply, change(), now => reply.attr(&ATTRIBUTES_LAST, &self.attributes(&now)));
    }

    fn setxattr(
        &self, _: &Request, _: INodeNo, _: &OsStr, _: &[u8], _: i32, _: u32,
        reply: ReplyEmpty,
    ) {
        answer!(reply, if self.keeps(Attribute::Xattrs) { fail(libc::ENOSYS) } else { Ok(()) });
    }

    fn readlink(&self, _: &Request, node: INodeNo, reply: ReplyData) {
        self.receive("readlink");
        let target = rustix::fs::open(self.nodes.path(node), OFlags::PATH, Mode::empty())
            .and_then(|link| rustix::fs::readlinkat(link, "", []));
        answer!(reply, target, target => reply.data(target.as_bytes()));
    }

    fn mkdir(
        &self, _: &Request, parent: INodeNo, name: &OsStr, mode: u32, _: u32, _: Owner,
        reply: ReplyEntry,
    ) {
        self.receive("mkdir");
        let make = |path: &Path| fs::DirBuilder::new().mode(mode).create(path);
        self.entry(&self.child(parent, name), make, reply);
    }

    fn symlink(
        &self, _: &Request, parent: INodeNo, name: &OsStr, target: &Path, _: Owner,
        reply: ReplyEntry,
    ) {
        self.receive("symlink");
        let make = |path: &Path| std::os::unix::fs::symlink(target, path);
        self.entry(&self.child(parent, name), make, reply);
    }

    fn link(&self, _: &Request, node: INodeNo, parent: INodeNo, name: &OsStr, reply: ReplyEntry) {
        self.receive("link");
        let make = |path: &Path| {
            self.behaviour.require(Feature::Link, libc::EPERM)?;
            Ok(rustix::fs::linkat(CWD, self.nodes.path(node), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
        };
        self.entry(&self.child(parent, name), make, reply);
    }

    fn unlink(&self, _: &Request, parent: INodeNo, name: &OsStr, reply: ReplyEmpty) {
        self.receive("unlink");
        answer!(reply, fs::remove_file(self.child(parent, name)));
    }

    fn rmdir(&self, _: &Request, parent: INodeNo, name: &OsStr, reply: ReplyEmpty) {
        self.receive("rmdir");
        answer!(reply, fs::remove_dir(self.child(parent, name)));
    }

    fn rename(
        &self, _: &Request, parent: INodeNo, name: &OsStr, new_parent: INodeNo, new_name: &OsStr,
        flags: RenameFlags, _: Option<Owner>, reply: ReplyEmpty,
    ) {
        self.receive("rename");
        let (from, to) = (self.child(parent, name), self.child(new_parent, new_name));
        let flags = rustix::fs::RenameFlags::from_bits_retain(flags.bits());
        let rename = || -> io::Result<()> {
            self.check_length(new_name)?;
            if !flags.is_empty() {
                self.behaviour.require(Feature::Noreplace, libc::EINVAL)?;
            }
            Ok(rustix::fs::renameat_with(CWD, &from, CWD, &to, flags)?)
        };
        answer!(reply, rename());
    }

    fn open(&self, _: &Request, node: INodeNo, flags: OpenFlags, _: bool, reply: ReplyOpen) {
        self.receive("open");
        answer!(reply, self.open_file(&self.nodes.path(node), flags.0, 0), file => {
            reply.opened(self.nodes.hold(file), self.caching());
        });
    }

    fn create(
        &self, _: &Request, parent: INodeNo, name: &OsStr, mode: u32, _: u32, flags: i32, _: bool,
        _: Owner, reply: ReplyCreate,
    ) {
        self.receive("create");
        let open = |()| self.open_file(&self.child(parent, name), flags, mode);
        self.created(self.check_length(name).and_then(open), reply);
    }

    fn tmpfile(
        &self, _: &Request, parent: INodeNo, mode: u32, _: u32, flags: i32, _: bool, _: Owner,
        reply: ReplyCreate,
    ) {
        self.receive("tmpfile");
        let file = self.behaviour.require(Feature::Tmpfile, libc::ENOSYS)
            .and_then(|()| self.open_file(&self.nodes.path(parent), flags | libc::O_TMPFILE, mode));
        self.created(file, reply);
    }

    fn read(
        &self, _: &Request, _: INodeNo, handle: FileHandle, offset: u64, size: u32,
        flags: OpenFlags, _: Option<LockOwner>, reply: ReplyData,
    ) {
        let data = self.read_at(&self.nodes.file(handle), offset, size as usize, flags.0);
        answer!(reply, data, data => reply.data(&data));
    }

    fn write(
        &self, _: &Request, _: INodeNo, handle: FileHandle, offset: u64, data: &[u8], _: WriteFlags,
        flags: OpenFlags, _: Option<LockOwner>, reply: ReplyWrite,
    ) {
        let count = self.write_at(&self.nodes.file(handle), offset, data, flags.0);
        answer!(reply, count, count => reply.written(count));
    }

    fn lseek(
        &self, _: &Request, _: INodeNo, handle: FileHandle, offset: i64, whence: i32,
        reply: ReplyLseek,
    ) {
        let for_data = whence == libc::SEEK_DATA;
        let found = self.seek_from(&self.nodes.file(handle), offset as u64, for_data);
        answer!(reply, found, found => reply.offset(found as i64));
    }

    fn copy_file_range(
        &self, _: &Request, _: INodeNo, source: FileHandle, from: u64, _: INodeNo,
        destination: FileHandle, to: u64, length: u64, _: CopyFileRangeFlags, reply: ReplyWrite,
    ) {
        let (source, destination) = (self.nodes.file(source), self.nodes.file(destination));
        let count = self.copy_range((&source, from), (&destination, to), length);
        answer!(reply, count, count => reply.written(count));
    }

    fn fallocate(
        &self, _: &Request, _: INodeNo, handle: FileHandle, offset: u64, length: u64, mode: i32,
        reply: ReplyEmpty,
    ) {
        self.receive("fallocate");
        let mode = FallocateFlags::from_bits_retain(mode as u32);
        answer!(reply, self.behaviour.require(Feature::Fallocate, libc::ENOSYS).and_then(|()| {
            Ok(rustix::fs::fallocate(self.nodes.file(handle), mode, offset, length)?)
        }));
    }

    fn flush(&self, _: &Request, _: INodeNo, handle: FileHandle, _: LockOwner, reply: ReplyEmpty) {
        self.receive("flush");
        let file = self.nodes.file(handle);
        answer!(reply, self.stamp(&file).and_then(|()| self.confess(&file, LateError::Close)));
    }

    fn fsync(&self, _: &Request, _: INodeNo, handle: FileHandle, _: bool, reply: ReplyEmpty) {
        self.receive("fsync");
        let file = self.nodes.file(handle);
        answer!(reply, self.confess(&file, LateError::Fsync).and_then(|()| file.sync_all()));
    }

    fn release(
        &self, _: &Request, _: INodeNo, handle: FileHandle, _: OpenFlags, _: Option<LockOwner>,
        _: bool, reply: ReplyEmpty,
    ) {
        self.nodes.release(handle);
        reply.ok();
    }

    fn readdir(
        &self, _: &Request, node: INodeNo, _: FileHandle, offset: u64, mut reply: ReplyDirectory,
    ) {
        self.receive("readdir");
        answer!(reply, self.list(node, offset, &mut reply));
    }

    fn fsyncdir(&self, _: &Request, node: INodeNo, _: FileHandle, _: bool, reply: ReplyEmpty) {
        self.receive("fsyncdir");
        answer!(reply, File::open(self.nodes.path(node)).and_then(|it| it.sync_all()));
    }

    fn statfs(&self, _: &Request, _: INodeNo, reply: ReplyStatfs) {
        self.receive("statfs");
        answer!(reply, rustix::fs::statvfs(self.nodes.path(INodeNo::ROOT)), it => {
            let unit = it.f_frsize as u32;
            reply.statfs(it.f_blocks, it.f_bfree, it.f_bavail, it.f_files, it.f_ffree, unit, 255, unit);
        });
    }
}
