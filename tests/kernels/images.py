"""Builds what a guest boots from, and keeps it for the next run."""

from __future__ import annotations

import fcntl
import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.bench.shell import Word, run

from .debian import DEBIAN_11, DEBIAN_12, Archive, empty_directory

# Each kernel's release of Debian, and the metapackage that names its newest build.
KERNELS = {
    "5.10": (DEBIAN_11, "linux-image-amd64"),
    "6.1": (DEBIAN_12, "linux-image-amd64"),
    "6.12": (DEBIAN_12, "linux-image-6.12-amd64"),
}

PACKAGES = """
    qemu-system-x86 busybox-static kmod
    base-files bash coreutils dash diffutils findutils grep libc-bin mount netbase sed
    acl attr libcap2-bin linux-libc-dev qemu-utils rsync strace util-linux util-linux-extra
    btrfs-progs dosfstools e2fsprogs erofs-utils exfatprogs f2fs-tools squashfs-tools xfsprogs
    bindfs exfat-fuse fuse-overlayfs fuse2fs fuse3 ntfs-3g
    cifs-utils diod nfs-kernel-server rpcbind samba
""".split()  # noqa: SIM905

UNUSED_FILES = [f"./usr/share/{name}" for name in ("doc", "info", "locale", "man")]
UNUSED_MODULES = [
    "*/kernel/sound",
    *(f"*/kernel/drivers/{name}" for name in ("gpu", "iio", "media", "net", "staging", "usb")),
]

# What `init` needs to reach the guest's disk and the host's directories.
BOOT_MODULES = ["virtio_pci", "virtio_blk", "crc32c_generic", "ext4", "9pnet_virtio", "9p"]

ETC = {
    "passwd": "root:x:0:0::/root:/bin/sh\n_rpc:x:100:65534::/:/bin/false\n"
    "user:x:4242:4242::/:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n",
    "group": "root:x:0:\nuser:x:4242:\nnogroup:x:65534:\n",
    "hosts": "127.0.0.1 localhost guest\n",
}


@dataclass(frozen=True)
class System:
    """Debian 12's programs: as a directory for the host, and as a disk for the guest."""

    home: Path

    @property
    def root(self) -> Path:
        return self.home / "root"

    @property
    def disk(self) -> Path:
        return self.home / "disk"

    @property
    def libraries(self) -> Path:
        return self.root / "usr/lib/x86_64-linux-gnu"

    def command(self, program: str, name: str = "") -> list[Word]:
        """The words that run one of its programs on the host, with its own libraries."""
        loader = self.libraries / "ld-linux-x86-64.so.2"
        path = self.root / "usr/bin" / program
        return [loader, "--library-path", self.libraries, "--argv0", name or program, path]


@dataclass(frozen=True)
class Kernel:
    version: str
    home: Path

    @property
    def image(self) -> Path:
        return next(self.home.glob("boot/vmlinuz-*"))

    @property
    def modules(self) -> Path:
        return self.home / "lib/modules"

    @property
    def release(self) -> str:
        """What `uname -r` says."""
        return self.image.name.removeprefix("vmlinuz-")

    @property
    def initramfs(self) -> Path:
        return self.home / "initramfs"


class Builder:
    """Builds each part under `cache`, unless this same code has built it there before."""

    def __init__(self, cache: Path, scratch: Path) -> None:
        self.cache = cache
        self.scratch = scratch
        self.archives: dict[str, Archive] = {}
        code = [Path(__file__).with_name(name) for name in ("debian.py", "images.py", "init")]
        self.stamp = hashlib.sha256(b"".join(path.read_bytes() for path in code)).hexdigest()
        self.system = System(cache / "system")
        self.once(self.system.home, self.build_system)

    def kernel(self, version: str) -> Kernel:
        kernel = Kernel(version, self.cache / f"linux-{version}")
        self.once(kernel.home, lambda: self.build_kernel(kernel))
        return kernel

    def once(self, home: Path, build: Callable[[], None]) -> None:
        stamp = home / "stamp"
        if not stamp.exists() or stamp.read_text() != self.stamp:
            print(f"Fetching and building {home}", flush=True)
            empty_directory(home)
            build()
            stamp.write_text(self.stamp)

    def archive(self, release: str) -> Archive:
        if release not in self.archives:
            self.archives[release] = Archive(release, self.scratch / release)
        return self.archives[release]

    def build_system(self) -> None:
        root, archive = self.system.root, self.archive(DEBIAN_12)
        link_into_usr(root, "bin", "sbin", "lib", "lib64")
        archive.fetch(PACKAGES)
        archive.fetch_alone("ksmbd-tools")  # apt refuses it beside samba.
        archive.fetch(["libnl-genl-3-200"])  # The one library that only ksmbd-tools needs.
        archive.unpack(root, UNUSED_FILES)
        for name, text in ETC.items():
            (root / "etc" / name).write_text(text)
        (root / "etc/mtab").symlink_to("/proc/self/mounts")
        run("mkfs.ext4", "-q", "-O", "^has_journal", "-d", root, self.system.disk, "4G")

    def build_kernel(self, kernel: Kernel) -> None:
        release, metapackage = KERNELS[kernel.version]
        archive = self.archive(release)
        link_into_usr(kernel.home, "lib")
        archive.fetch_alone(archive.dependency(metapackage))
        archive.unpack(kernel.home, UNUSED_FILES + UNUSED_MODULES)
        run(*self.system.command("kmod", "depmod"), "--basedir", kernel.home, kernel.release)
        self.build_initramfs(kernel)

    def build_initramfs(self, kernel: Kernel) -> None:
        files = empty_directory(self.scratch / "initramfs")
        modprobe = [*self.system.command("kmod", "modprobe"), "--config=/dev/null", "--all"]
        modprobe += ["--dirname", kernel.home, "--set-version", kernel.release, "--show-depends"]
        steps = [line.split(maxsplit=1) for line in run(*modprobe, *BOOT_MODULES).splitlines()]
        modules = dict.fromkeys(Path(path.strip()) for verb, path in steps if verb == "insmod")
        for index, module in enumerate(modules):
            shutil.copy(module, files / f"module-{index:02}-{module.name}")
        shutil.copy(self.system.root / "usr/bin/busybox", files)
        shutil.copy(Path(__file__).with_name("init"), files)
        run("sh", "-c", 'ls | ./busybox cpio -o -H newc > "$0"', kernel.initramfs, cwd=files)


def link_into_usr(root: Path, *names: str) -> None:
    """Some packages put files in /lib and others in /usr/lib. This makes them one place."""
    for name in names:
        (root / "usr" / name).mkdir(parents=True)
        (root / name).symlink_to(f"usr/{name}")


@contextmanager
def builder(cache: Path) -> Iterator[Builder]:
    """A builder that has the cache to itself."""
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "lock").open("w") as lock, tempfile.TemporaryDirectory(dir=cache) as scratch:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield Builder(cache, Path(scratch))
