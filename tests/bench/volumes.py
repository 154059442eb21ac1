"""The filesystems that rows run on."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .shell import Failure, Unavailable, Word, run
from .workloads import GIB, MIB

# Each is told not to discard, which would punch the image full of holes again.
MKFS = {
    "ext4": "mkfs.ext4 -qF -b 4096 -i 8192 -m 0 -E nodiscard,lazy_itable_init=1",
    "xfs": "mkfs.xfs -qfK -m reflink=1",
    "btrfs": "mkfs.btrfs -qfK",
}


@dataclass(frozen=True)
class Volume:
    """A filesystem, with the GiB that its rows need at scale 1."""

    name: str
    kind: str
    gib: float
    options: str = "defaults"
    # If the work directory is of this kind, it serves, and no loop device stands in between.
    native: bool = False
    # More room that must be free, but is never written. It is a hole at the end of the image.
    spare_gib: float = 0


def need_root(purpose: str) -> None:
    if os.geteuid() != 0:
        raise Unavailable(f"{purpose} needs root")


def kind_of(directory: Path) -> str:
    return run("findmnt", "-no", "FSTYPE", "--target", directory).split()[-1]


class Mounted:
    """A volume in use: a directory, or an image on a loop device with direct I/O."""

    def __init__(self, volume: Volume, work: Path, scale: float) -> None:
        self.volume = volume
        self.size = int(volume.gib * scale * GIB) // MIB * MIB + 512 * MIB
        self.spare = int(volume.spare_gib * scale * GIB) // MIB * MIB
        self.path = work / f"{volume.name}-x{scale:g}"
        native = volume.native and kind_of(work) == volume.kind
        self.image = None if native else work / f"{self.path.name}.img"

    def open(self) -> None:
        if self.image:
            need_root(f"mounting {self.volume.kind}")
        kept = (self.image or self.path).exists()
        if not kept and shutil.disk_usage(self.path.parent).free < self.size:
            raise Unavailable(f"{self.path.parent} needs {self.size / GIB:.0f} GiB of free space")
        self.path.mkdir(exist_ok=True)
        if not self.image:
            return
        self._unmount()  # What a killed run left.
        if not kept:
            unformatted = self.image.with_suffix(".new")
            run("fallocate", "-l", str(self.size), unformatted)
            os.truncate(unformatted, self.size + self.spare)
            run(*MKFS[self.volume.kind].split(), unformatted)
            unformatted.rename(self.image)
        device = run("losetup", "--find", "--show", "--direct-io=on", self.image).strip()
        try:
            if run("losetup", "-nO", "DIO", device).strip() != "1":
                raise Unavailable(f"{self.image.parent} does not allow direct I/O")
            run("mount", "-t", self.volume.kind, "-o", self.volume.options, device, self.path)
        finally:
            run("losetup", "--detach", device)  # It takes effect with the unmount.

    def _unmount(self) -> None:
        if self.path.is_mount():
            run("umount", self.path)

    def close(self, *, keep: bool) -> None:
        self._unmount()
        if not keep:
            shutil.rmtree(self.path, ignore_errors=True)
            if self.image:
                self.image.unlink(missing_ok=True)

    def remount(self, *, keep: bool) -> None:
        """Drops every cached page, inode and name; without `keep`, the files too."""
        self.close(keep=keep)
        self.open()


@contextlib.contextmanager
def fuse(mountpoint: Path, *server: Word) -> Iterator[dict[str, int]]:
    """Mounts a server that stays in the foreground. The dict gets the JSON that it ends with."""
    mountpoint.mkdir(exist_ok=True)
    counts: dict[str, int] = {}
    try:
        process = subprocess.Popen(server, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    except FileNotFoundError as error:
        raise Unavailable(f"{server[0]} is not installed") from error
    try:
        deadline = time.monotonic() + 10
        while not mountpoint.is_mount():
            if process.poll() is not None or time.monotonic() > deadline:
                raise Failure(f"{server[0]} did not mount {mountpoint}")
            time.sleep(0.01)
        yield counts
    finally:
        if mountpoint.is_mount():
            run("fusermount3", "-uz", mountpoint)
        else:
            process.kill()
        counts.update(json.loads(process.communicate()[0] or "{}"))
        mountpoint.rmdir()
