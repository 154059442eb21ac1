"""Puts the machine in a known state, and limits it."""

from __future__ import annotations

import contextlib
import errno
import mmap
import os
import platform
import re
from collections.abc import Iterator
from pathlib import Path

from .shell import Unavailable, Word, run
from .volumes import kind_of, need_root
from .workloads import GIB, MIB

MADV_POPULATE_WRITE = 23


def meminfo(field: str) -> int:
    lines = Path("/proc/meminfo").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:")) * 1024


# Memory that has been touched, in parts of this size. It is held from one timed run to the next.
PART = 128 * MIB
_held: list[mmap.mmap] = []


def _hold(parts: int) -> None:
    while len(_held) < parts:
        _held.append(mmap.mmap(-1, PART, flags=mmap.MAP_PRIVATE))
        with contextlib.suppress(OSError):  # A kernel without huge pages is only slower.
            _held[-1].madvise(mmap.MADV_HUGEPAGE)
        _held[-1].madvise(MADV_POPULATE_WRITE)


@contextlib.contextmanager
def touched_memory(size: int) -> Iterator[None]:
    """A VM's host takes free pages back, and their first touch then costs more than a copy.

    So this frees pages that have been touched, which the kernel hands out first. Afterwards it
    takes back as many as the run has left.
    """
    size = min(size + GIB // 2, meminfo("MemTotal") // 3) if size >= MIB else 0
    _hold(size // PART)
    parts = len(_held)
    for _ in range(size // PART):
        _held.pop().close()
    free = meminfo("MemFree")
    yield
    _hold(parts - max(0, free - meminfo("MemFree")) // PART)


def evict(*paths: Path) -> None:
    """Drops these files from the page cache. The programs stay in it, whatever their size."""
    for path in paths:
        with open(path, "rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def data_extents(descriptor: int) -> Iterator[tuple[int, int]]:
    """The start and end of each stretch of data."""
    end = 0
    while True:
        try:
            start = os.lseek(descriptor, end, os.SEEK_DATA)
        except OSError as error:
            if error.errno == errno.ENXIO:
                return
            raise
        end = os.lseek(descriptor, start, os.SEEK_HOLE)
        yield start, end


def load(path: Path) -> None:
    """Reads a file's data, but not its holes, into the page cache."""
    buffer = memoryview(bytearray(4 * MIB))
    with open(path, "rb", buffering=0) as file:
        for start, end in data_extents(file.fileno()):
            for at in range(start, end, len(buffer)):
                os.preadv(file.fileno(), [buffer[: end - at]], at)


def cached_bytes(*paths: Path) -> int:
    return sum(map(int, run("fincore", "--bytes", "--noheadings", "-o", "RES", *paths).split()))


@contextlib.contextmanager
def unlimited() -> Iterator[list[Word]]:
    yield []


@contextlib.contextmanager
def one_core_quota() -> Iterator[list[Word]]:
    """The words that let the command after them use every core, but only one core's time."""
    need_root("a cgroup")
    group, limits = _cpu_cgroup()
    try:
        group.mkdir()
    except OSError as error:
        raise Unavailable(f"cannot make a cgroup: {error}") from error
    try:
        for name, value in limits.items():
            (group / name).write_text(value)
        yield ["sh", "-c", 'echo $$ > "$0" && exec "$@"', group / "cgroup.procs"]
    finally:
        group.rmdir()


def _cpu_cgroup() -> tuple[Path, dict[str, str]]:
    name = f"holecopy-bench-{os.getpid()}"
    for line in Path("/proc/mounts").read_text().splitlines():
        _, place, kind, options = line.split()[:4]
        root = Path(place)
        if kind == "cgroup" and "cpu" in options.split(","):
            return root / name, {"cpu.cfs_period_us": "100000", "cpu.cfs_quota_us": "100000"}
        if kind == "cgroup2" and "cpu" in (root / "cgroup.subtree_control").read_text().split():
            return root / name, {"cpu.max": "100000 100000"}
    raise Unavailable("no cgroup hierarchy has the cpu controller enabled")


def describe(directory: Path) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
        f"{meminfo('MemTotal') / GIB:.0f} GiB of memory, "
        f"Linux {platform.release().split('-')[0]}, {kind_of(directory)}"
    )
