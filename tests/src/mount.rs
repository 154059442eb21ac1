//! Mounts that go away however a test ends.
//!
//! A thread that mounts first moves to a mount namespace of its own, which the threads and
//! processes that it starts afterwards share. Images live on a tmpfs in that namespace, loop devices
//! clear themselves, and FUSE servers die with the thread. So even a kill leaves only an empty
//! directory.

use std::cell::Cell;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::ops::Deref;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rustix::mount::{MountFlags, MountPropagationFlags, UnmountFlags, unmount};
use rustix::process::Signal;
use rustix::thread::UnshareFlags;
use tempfile::TempDir;

use crate::process::unshare;
use crate::server::{Recipe, Server};
use crate::{command, need_root, run, skip, try_run};

/// Moves this thread to a mount namespace of its own, once; or skips.
pub fn private_mounts() -> Option<()> {
    thread_local!(static PRIVATE: Cell<bool> = const { Cell::new(false) });
    need_root()?;
    if !PRIVATE.get() {
        if let Err(errno) = unshare(UnshareFlags::NEWNS) {
            return skip(&format!("it needs to mount: {errno}"));
        }
        let private = MountPropagationFlags::PRIVATE | MountPropagationFlags::REC;
        rustix::mount::mount_change("/", private).unwrap();
        PRIVATE.set(true);
    }
    Some(())
}

/// A directory for a test that needs no particular filesystem, and so no root.
pub fn scratch() -> TempDir {
    let directory = tempfile::Builder::new().prefix("holecopy-test-").tempdir().unwrap();
    rustix::fs::chmod(directory.path(), 0o777.into()).unwrap();
    directory
}

/// Asks until `ready` says yes, for about half a minute.
pub fn wait_until(mut ready: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !ready() {
        if Instant::now() > deadline {
            return false;
        }
        thread::sleep(Duration::from_millis(5));
    }
    true
}

/// A mounted filesystem. It stands for the path of its root, and is unmounted when dropped.
pub struct Mount {
    root: PathBuf,
    /// The type, source and options to mount it with again.
    recipe: [String; 3],
    server: Option<Child>,
    /// The network server that exports `under`.
    exporter: Option<Server>,
    /// The loop device, which clears itself once this descriptor and the mount are gone.
    device: Option<(PathBuf, File)>,
    under: Option<Box<Mount>>,
    home: TempDir,
}

impl Mount {
    /// An empty mount point, with room for an image beside it.
    pub fn prepare() -> Option<Self> {
        private_mounts()?;
        let home = scratch();
        rustix::mount::mount("none", home.path(), "tmpfs", MountFlags::empty(), c"size=90%")
            .unwrap();
        let root = home.path().join("mnt");
        fs::create_dir(&root).unwrap();
        Some(Self {
            root,
            recipe: Default::default(),
            server: None,
            exporter: None,
            device: None,
            under: None,
            home,
        })
    }

    /// The same files as `directory`, under another mount.
    pub fn bind(directory: &Path) -> Option<Self> {
        let mount = Self::prepare()?;
        rustix::mount::mount_bind(directory, &mount.root).unwrap();
        Some(mount)
    }

    /// As [`Mount::bind`], but read-only.
    pub fn read_only(directory: &Path) -> Option<Self> {
        let mount = Self::bind(directory)?;
        rustix::mount::mount_remount(&mount.root, MountFlags::BIND | MountFlags::RDONLY, "")
            .unwrap();
        Some(mount)
    }

    /// The same files as `directory`, through FUSE with no `lseek`. `flags` are those of bindfs.
    pub fn bindfs(directory: &Path, flags: &str) -> Option<Self> {
        Self::served(&format!("bindfs -f {flags}"), directory)
    }

    /// What a FUSE server makes of `source`. `line` starts it, and must keep it in the foreground.
    pub fn served(line: &str, source: &Path) -> Option<Self> {
        let mount = Self::prepare()?;
        let server = command(line, &[&source, &mount]);
        mount.of_server(server)
    }

    /// An overlay of `store/upper` on `store/lower`, which are made if they are missing.
    pub fn overlay(store: &Path, options: &str) -> Option<Self> {
        Self::prepare()?.of_kernel("overlay", &layers(store, options))
    }

    /// As [`Mount::overlay`], by fuse-overlayfs.
    pub fn fuse_overlay(store: &Path, options: &str) -> Option<Self> {
        let mount = Self::prepare()?;
        let server = command("fuse-overlayfs -f -o", &[&layers(store, options), &mount]);
        mount.of_server(server)
    }

    /// A read-only image of `directory`: `kind` is `squashfs` or `erofs`, and `flags` go to its mkfs.
    pub fn packed(directory: &Path, kind: &str, flags: &str) -> Option<Self> {
        let mut mount = Self::prepare()?;
        let mut mkfs = match kind {
            "squashfs" => command("mksquashfs", &[&directory, &mount.image(), &"-quiet"]),
            _ => command(&format!("mkfs.{kind}"), &[&mount.image(), &directory]),
        };
        if let Err(failure) = try_run(mkfs.args(flags.split_whitespace())) {
            return skip(&failure);
        }
        mount.attach(512)?;
        mount.of_kernel(kind, "ro")
    }

    /// Also shows this filesystem at `directory`, which is made, until the mount that holds it goes.
    pub fn graft(&self, directory: &Path) {
        fs::create_dir_all(directory).unwrap();
        rustix::mount::mount_bind(&self.root, directory).unwrap();
    }

    /// The filesystem that a stacked one keeps its files on.
    pub fn under(&self) -> &Self {
        self.under.as_deref().expect("a stacked filesystem")
    }

    /// The filesystem at the bottom of a stack, which is this one if it is not stacked.
    pub fn lowest(&self) -> &Self {
        self.under.as_deref().map_or(self, Self::lowest)
    }

    /// The server's own disk, if this is a network mount.
    pub fn server_disk(&self) -> Option<&Self> {
        self.exporter.as_ref().and(self.under.as_deref())
    }

    /// Another mount of the same network server, which shares no cache with this one.
    pub fn another_client(&self) -> Option<Self> {
        let [kind, source, options] = &self.recipe;
        Self::prepare()?.of_source(kind, source, options)
    }

    /// The file behind the loop device.
    pub fn image(&self) -> PathBuf {
        self.home.path().join("image")
    }

    /// Unmounts a loop device and mounts it again, so that only what is on the disk remains.
    pub fn remount(&self) {
        // A process that another test is starting holds copies of our descriptors for a moment.
        let gone = wait_until(|| unmount(&self.root, UnmountFlags::empty()).is_ok());
        assert!(gone, "{} stays busy", self.root.display());
        self.call_mount().unwrap();
    }

    /// Replaces this filesystem by the image of another, which is as large and is not being written.
    pub fn become_copy_of(&self, other: &Self) {
        assert!(wait_until(|| unmount(&self.root, UnmountFlags::empty()).is_ok()));
        run("cp --sparse=always", &[&other.image(), &self.image()]);
        run("blockdev --flushbufs", &[&self.device()]);
        self.call_mount().unwrap();
    }

    /// Drops all that ext4 or XFS has not written, its log included, and mounts it again.
    pub fn cut_power(&self) {
        run("xfs_io -x -c shutdown", &[self]);
        self.remount();
    }

    pub(crate) fn device(&self) -> &Path {
        self.device.as_ref().map_or(Path::new("none"), |(path, _)| path)
    }

    pub(crate) fn attach(&mut self, sector: u32) -> Option<()> {
        let line = format!("losetup --find --show --sector-size {sector}");
        let attached = try_run(&mut command(&line, &[&self.image()]));
        let path = PathBuf::from(attached.map_or_else(|failure| skip(&failure), Some)?.trim());
        let held = File::open(&path).unwrap();
        // Detaching a device that is open only marks it to clear itself at its last close.
        run("losetup --detach", &[&path]);
        self.device = Some((path, held));
        Some(())
    }

    fn call_mount(&self) -> Result<String, String> {
        let [kind, source, options] = &self.recipe;
        let line = format!("mount --no-mtab -i -t {kind} -o");
        try_run(&mut command(&line, &[&format!("defaults,{options}"), source, self]))
    }

    pub(crate) fn of_kernel(self, kind: &str, options: &str) -> Option<Self> {
        let device = self.device().display().to_string();
        self.of_source(kind, &device, options)
    }

    pub(crate) fn of_source(mut self, kind: &str, source: &str, options: &str) -> Option<Self> {
        self.recipe = [kind, source, options].map(str::to_owned);
        self.call_mount().map_or_else(|failure| skip(&failure), |_| Some(self))
    }

    /// Starts a network server that exports `disk`, and mounts that.
    pub(crate) fn exported(server: &Recipe, disk: Self, options: &str) -> Option<Self> {
        let ([kind, source, usual], mut mount) = (server.client, Self::prepare()?);
        mount.exporter = Some(Server::start(server, &disk));
        mount.keeping(disk).of_source(kind, source, &format!("{usual},{options}"))
    }

    /// Starts a FUSE server that stays in the foreground, and waits for its mount.
    pub(crate) fn of_server(mut self, mut server: Command) -> Option<Self> {
        let die_with_us =
            || Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?);
        // SAFETY: the closure makes one system call, and neither allocates nor locks.
        unsafe { server.pre_exec(die_with_us) };
        let device = |path: &Path| fs::metadata(path).map(|status| status.dev()).ok();
        let bare = device(&self.root);
        let child = match server.stdout(Stdio::null()).stderr(Stdio::null()).spawn() {
            Ok(child) => self.server.insert(child),
            Err(error) => return skip(&format!("{server:?}: {error}")),
        };
        let mounted = || device(&self.root).is_some_and(|now| Some(now) != bare);
        wait_until(|| mounted() || child.try_wait().unwrap().is_some());
        if mounted() { Some(self) } else { skip(&format!("{server:?} mounted nothing")) }
    }

    pub(crate) fn keeping(mut self, under: Self) -> Self {
        self.under = Some(Box::new(under));
        self
    }
}

fn layers(store: &Path, options: &str) -> String {
    let layers = ["lower", "upper", "work"].map(|layer| {
        fs::create_dir_all(store.join(layer)).unwrap();
        format!("{layer}dir={}", store.join(layer).display())
    });
    format!("{},{options}", layers.join(",")).trim_end_matches(',').to_owned()
}

impl Drop for Mount {
    fn drop(&mut self) {
        // This takes all that is mounted below it along, busy or not.
        let unmounted = unmount(self.home.path(), UnmountFlags::DETACH);
        if let Some(server) = &mut self.server {
            let _ = server.kill();
            let _ = server.wait();
        }
        assert!(unmounted.is_ok() || thread::panicking(), "cannot unmount: {unmounted:?}");
    }
}

impl Deref for Mount {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.root
    }
}

impl AsRef<Path> for Mount {
    fn as_ref(&self) -> &Path {
        &self.root
    }
}

impl AsRef<OsStr> for Mount {
    fn as_ref(&self) -> &OsStr {
        self.root.as_os_str()
    }
}
