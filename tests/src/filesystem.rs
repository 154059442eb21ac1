//! Recipes for filesystems.

use std::fmt;
use std::fs::{self, File};
use std::path::Path;

use crate::process::left_out;
use crate::server::{self, Recipe};
use crate::{GIB, Mount, as_user, command, skip, try_run};

#[derive(Clone, Copy)]
enum Kind {
    /// The kernel mounts an image that this command formats.
    Image(&'static str),
    /// The second command serves an image that the first formats.
    ServedImage(&'static str, &'static str),
    Memory,
    /// This command serves a directory of another filesystem.
    ServedDirectory(&'static str),
    Stacked(fn(&Path, &str) -> Option<Mount>),
    /// This server exports another filesystem, and the kernel mounts that over the loopback.
    Exported(&'static Recipe),
    /// The directory that qemu shares with the guest.
    Shared,
}

/// How to make a fresh filesystem: `XFS.mkfs("-b size=1024").options("noatime").mount()`.
#[derive(Clone, Copy)]
pub struct Fs {
    pub name: &'static str,
    kind: Kind,
    mkfs: &'static str,
    options: &'static str,
    size: u64,
    sector: u32,
    under: Option<&'static Fs>,
}

pub const EXT2: Fs = Fs::new("ext2", Kind::Image("mkfs.ext2 -qF -b 4096 -m 0"));
pub const EXT3: Fs = Fs::new("ext3", Kind::Image("mkfs.ext3 -qF -b 4096 -m 0"));
pub const EXT4: Fs = Fs::new("ext4", Kind::Image("mkfs.ext4 -qF -b 4096 -I 256 -m 0"));
pub const XFS: Fs = Fs::new("xfs", Kind::Image("mkfs.xfs -qf"));
pub const BTRFS: Fs = Fs::new("btrfs", Kind::Image("mkfs.btrfs -qf"));
pub const TMPFS: Fs = Fs::new("tmpfs", Kind::Memory);
pub const RAMFS: Fs = Fs::new("ramfs", Kind::Memory);
pub const HUGETLBFS: Fs = Fs::new("hugetlbfs", Kind::Memory);
/// FUSE with no `lseek`: it shows no holes, though the ext4 under it keeps them.
pub const BINDFS: Fs = Fs::new("bindfs", Kind::ServedDirectory("bindfs -f")).over(&EXT4);
pub const OVERLAY: Fs = Fs::new("overlay", Kind::Stacked(Mount::overlay)).over(&EXT4);
pub const FUSE_OVERLAY: Fs =
    Fs::new("fuse-overlayfs", Kind::Stacked(Mount::fuse_overlay)).over(&EXT4);
pub const FUSE2FS: Fs =
    Fs::new("fuse2fs", Kind::ServedImage("mkfs.ext4 -qF -b 4096 -O ^has_journal", "fuse2fs -f"));
pub const NTFS: Fs =
    Fs::new("ntfs-3g", Kind::ServedImage("mkfs.ntfs -qFQ", "ntfs-3g -o no_detach"));
pub const EXFAT: Fs = Fs::new("exfat-fuse", Kind::ServedImage("mkfs.exfat", "mount.exfat-fuse -d"));
pub const MERGERFS: Fs =
    Fs::new("mergerfs", Kind::ServedDirectory("mergerfs -f -o allow_other,minfreespace=1M"))
        .over(&EXT4);

// Only a guest of `make test-kernels` has these.
pub const F2FS: Fs = Fs::new("f2fs", Kind::Image("mkfs.f2fs -qf"));
pub const VFAT: Fs = Fs::new("vfat", Kind::Image("mkfs.fat"));
pub const KERNEL_EXFAT: Fs = Fs::new("exfat", Kind::Image("mkfs.exfat"));
pub const NFS: Fs = Fs::new("nfs", Kind::Exported(&server::NFSD)).over(&EXT4);
pub const SAMBA: Fs = Fs::new("samba", Kind::Exported(&server::SMBD)).over(&EXT4);
pub const KSMBD: Fs = Fs::new("ksmbd", Kind::Exported(&server::KSMBD_MOUNTD)).over(&EXT4);
pub const DIOD: Fs = Fs::new("9p from diod", Kind::Exported(&server::DIOD)).over(&EXT4);
/// Unlike the others it is not fresh: each mount shows the same directory of the host.
pub const QEMU_9P: Fs = Fs::new("9p from qemu", Kind::Shared);

/// The filesystems with exact maps and 4 KiB holes.
pub const LOCAL: [Fs; 4] = [EXT4, XFS, BTRFS, TMPFS];
/// The filesystems that clone.
pub const CLONING: [Fs; 2] = [XFS, BTRFS];

impl Fs {
    const fn new(name: &'static str, kind: Kind) -> Self {
        Self { name, kind, mkfs: "", options: "", size: GIB, sector: 512, under: None }
    }

    /// More arguments for `mkfs`.
    pub const fn mkfs(self, mkfs: &'static str) -> Self {
        Self { mkfs, ..self }
    }

    /// Mount options, with commas between; for bindfs and mergerfs, their flags.
    pub const fn options(self, options: &'static str) -> Self {
        Self { options, ..self }
    }

    /// The capacity, 1 GiB unless set. XFS needs 300 MiB, and btrfs 128.
    pub const fn size(self, size: u64) -> Self {
        Self { size, ..self }
    }

    /// The sector size of the loop device.
    pub const fn sector(self, sector: u32) -> Self {
        Self { sector, ..self }
    }

    /// What a stacked filesystem keeps its files on.
    pub const fn over(self, under: &'static Self) -> Self {
        Self { under: Some(under), ..self }
    }

    /// Makes and mounts it, with a root that anyone may write to; or skips.
    pub fn mount(&self) -> Option<Mount> {
        if left_out(&self.to_string()) || left_out(self.name) {
            return None;
        }
        let mount = match self.kind {
            Kind::Image(mkfs) => {
                let mount = self.format(mkfs)?;
                mount.of_kernel(self.name, self.options)?
            }
            Kind::ServedImage(mkfs, server) => {
                let mount = self.format(mkfs)?;
                let line = format!("{server} -o allow_other,{}", self.options);
                let server = command(line.trim_end_matches(','), &[&mount.device(), &mount]);
                mount.of_server(server)?
            }
            Kind::Memory if self.name == "ramfs" => Mount::prepare()?.of_kernel(self.name, "")?,
            Kind::Memory => {
                let options = format!("size={},{}", self.size, self.options);
                Mount::prepare()?.of_kernel(self.name, &options)?
            }
            Kind::ServedDirectory(server) => {
                let under = self.under?.mount()?;
                Mount::served(&format!("{server} {}", self.options), &under)?.keeping(under)
            }
            Kind::Stacked(stack) => {
                let under = self.under?.mount()?;
                stack(&under, self.options)?.keeping(under)
            }
            Kind::Exported(server) => Mount::exported(server, self.under?.mount()?, self.options)?,
            Kind::Shared => Mount::prepare()?.of_source("9p", "scratch", "trans=virtio")?,
        };
        // Some filesystems have no permissions, and let everyone in anyway.
        let _ = rustix::fs::chmod(&*mount, 0o777.into());
        Some(mount)
    }

    fn format(&self, mkfs: &str) -> Option<Mount> {
        let mut mount = Mount::prepare()?;
        File::create(mount.image()).unwrap().set_len(self.size).unwrap();
        mount.attach(self.sector)?;
        match try_run(&mut command(&format!("{mkfs} {}", self.mkfs), &[&mount.device()])) {
            Ok(_) => Some(mount),
            Err(failure) => skip(&failure),
        }
    }
}

impl fmt::Display for Fs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        if !self.mkfs.is_empty() {
            write!(f, " {}", self.mkfs)?;
        }
        if !self.options.is_empty() {
            let flag = if self.options.starts_with('-') { "" } else { "-o " };
            write!(f, " {flag}{}", self.options)?;
        }
        if self.sector != 512 {
            write!(f, " with {}-byte sectors", self.sector)?;
        }
        self.under.map_or(Ok(()), |under| write!(f, " on {under}"))
    }
}

/// Runs `test` on a fresh mount of each filesystem. A failure's output names the last one tried.
pub fn on_each(filesystems: impl IntoIterator<Item = Fs>, mut test: impl FnMut(&Mount)) {
    for filesystem in filesystems {
        println!("on {filesystem}");
        if let Some(mount) = filesystem.mount() {
            test(&mount);
        }
    }
}

/// Runs `test` in an empty directory of each filesystem, as root and then as an ordinary user.
pub fn as_anyone_on(filesystems: impl IntoIterator<Item = Fs>, test: impl Fn(&Path) + Sync) {
    on_each(filesystems, |mount| {
        let as_current = |who: &str| {
            println!("as {who}");
            fs::create_dir(mount.join(who)).unwrap();
            test(&mount.join(who));
        };
        as_current("root");
        as_user(|| as_current("user"));
    });
}
