"""The directory that a scenario runs in: what it holds before, and what it holds after."""

import contextlib
import fcntl
import json
import os
import shutil
import socket
import stat
import struct
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path

from tests.bench.machine import data_extents
from tests.bench.shell import run
from tests.bench.volumes import need_root
from tests.samples import DIFF, MIB, PAGE, File, write_samples

LONG_AGO = 1_000_000_000_123_456_789
OLD = File.of("old", 5 * MIB, [0, 30, 1200])
LONGER_DIFF = File.of("longer", 3 * MIB, [5, 600])
FULL_DIFF = File.of("full", 2 * MIB, range(512))
PACKED_RANGES = [(index * PAGE, page * PAGE, PAGE) for index, page in enumerate(sorted(DIFF.pages))]


def populate(directory):
    write_samples(directory)
    (directory / "disk.raw").chmod(0o640)
    OLD.write(directory / "old")
    LONGER_DIFF.write(directory / "longer.diff")
    FULL_DIFF.write(directory / "full.diff")
    os.mkfifo(directory / "fifo")

    # Two ways in which a diff arrives without its holes.
    (directory / "filled.diff").write_bytes(bytes(DIFF))
    (directory / "packed.diff").write_bytes(
        b"".join(data for _, data in sorted(DIFF.pages.items()))
    )
    entries = [
        {"start": at, "length": PAGE, "data": at // PAGE in DIFF.pages, "offset": at}
        for at in range(0, DIFF.length, PAGE)
    ]
    (directory / "mem.map").write_text(json.dumps(entries))
    (directory / "cut.map").write_text(json.dumps(entries)[:200])

    # A different number of each kind, so that no two counts can be mistaken for each other.
    kinds = directory / "kinds"
    kinds.mkdir()
    for index in range(2):
        (kinds / f"file{index}").write_bytes(b"data")
    for index in range(3):
        os.link(kinds / "file0", kinds / f"link{index}")
    for index in range(4):
        (kinds / f"symlink{index}").symlink_to("file1")
    for index in range(5):
        os.mkfifo(kinds / f"fifo{index}")
    for index in range(6):
        with socket.socket(socket.AF_UNIX) as unused:
            unused.bind(str(kinds / f"socket{index}"))

    # A directory stands where rootfs has a file.
    (directory / "clash/etc/hostname").mkdir(parents=True)
    (directory / "circle").mkdir()
    (directory / "circle/self").symlink_to(".")


def mount(stack, place, kind, options="defaults"):
    need_root(f"mounting {kind}")
    place.mkdir()
    run("mount", "-t", kind, "-o", options, kind, place)
    stack.callback(run, "umount", place)


def full_disk(stack, directory):
    mount(stack, directory / "small", "tmpfs", "size=16k")


def no_holes(stack, directory):
    """On ramfs, every file shows as all data."""
    mount(stack, directory / "ram", "ramfs")
    for name in ("disk.raw", "mem.diff", "full.diff"):
        shutil.copy2(directory / name, directory / "ram")


def mount_in_tree(stack, directory):
    mount(stack, directory / "rootfs/mnt", "tmpfs")
    (directory / "rootfs/mnt/inside").touch()


def dense_file_in_tree(_, directory):
    shutil.copy(directory / "filled.diff", directory / "rootfs")


def base_in_use(stack, directory):
    """Takes the lock that a merge in place holds on its base."""
    base = stack.enter_context((directory / "mem").open("r+b"))
    lock = struct.pack("hhqqi4x", fcntl.F_WRLCK, os.SEEK_SET, 2**63 - 2, 1, 0)
    fcntl.fcntl(base, fcntl.F_OFD_SETLK, lock)


def held_open(stack, directory):
    """As a VMM holds the memory and the disk of a guest that runs."""
    for name in ("mem", "disk.raw"):
        stack.enter_context((directory / name).open("r+b"))


def with_xattrs(_, directory):
    for name in ("user.kept", "user.secret"):
        os.setxattr(directory / "rootfs/etc/hostname", name, b"1")


def touched_meanwhile(stack, directory):
    """Keeps changing the times of both copies of disk.raw."""
    stop = threading.Event()

    def keep_touching():
        while not stop.wait(0.002):
            for name in ("disk.raw", "rootfs/var/disk.raw"):
                os.utime(directory / name)

    thread = threading.Thread(target=keep_touching)
    thread.start()
    stack.callback(thread.join)
    stack.callback(stop.set)


@contextlib.contextmanager
def fresh(parent, prepare):
    with contextlib.ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=parent)))
        populate(directory)
        for path in directory.rglob("*"):
            os.utime(path, ns=(LONG_AGO, LONG_AGO), follow_symlinks=False)
        if prepare:
            prepare(stack, directory)
        yield directory


@dataclass(frozen=True)
class Found:
    """One entry. Its content is a file's bytes up to any seal, or where a link points."""

    mode: int
    content: object = field(repr=False)
    pages: tuple
    is_sealed: bool
    links: int
    xattrs: tuple
    # These may differ between two right results, so only a scenario that names them checks them.
    mtime: int = field(compare=False)
    allocated: int = field(compare=False)


def snapshot(directory):
    return {str(path.relative_to(directory)): look_at(path) for path in directory.rglob("*")}


def look_at(path):
    status, content, pages, xattrs, is_sealed = path.lstat(), None, (), (), False
    if stat.S_ISREG(status.st_mode):
        with path.open("rb", buffering=0) as file:
            extents = data_extents(file.fileno())
            pages = tuple(p for at, end in extents for p in range(at // PAGE, -(-end // PAGE)))
        content, xattrs = path.read_bytes(), tuple(sorted(os.listxattr(path)))
        if is_sealed := content.endswith(b"\x89HCSEAL\n"):
            content = content[: int.from_bytes(content[-56:-48], "little")]
            pages = tuple(page for page in pages if page * PAGE < len(content))
    elif stat.S_ISLNK(status.st_mode):
        content = os.readlink(path)
    links = 1 if stat.S_ISDIR(status.st_mode) else status.st_nlink
    mtime, allocated = status.st_mtime_ns, status.st_blocks * 512
    return Found(status.st_mode, content, pages, is_sealed, links, xattrs, mtime, allocated)
