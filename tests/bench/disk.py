"""Measures what the disk can do, with fio."""

from __future__ import annotations

import json
from pathlib import Path

from .shell import Word, run
from .workloads import GIB, MIB

FLAGS = "--direct=1 --ioengine=libaio --iodepth=8 --bs=2M --iomem_align=2M --end_fsync=1"
# With huge pages a request is one segment, as ours are.
HUGE_PAGES: dict[str, Word] = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}


class Disk:
    """A VM's disk changes its speed from minute to minute, so each run is held against its own."""

    def __init__(self, directory: Path, scale: float) -> None:
        self.directory = directory
        self.most = max(64 * MIB, int(2 * GIB * scale))

    def seconds(self, read: float, written: float) -> float:
        """The time to read and to write these bytes at once. A long job is scaled from a part."""
        part = min(1, self.most / max(read, written))
        sizes = {
            pattern: max(2, round(amount * part / MIB))
            for pattern, amount in (("read", read), ("write", written))
            if amount
        }
        words = [*FLAGS.split(), "--group_reporting", "--output-format=json"]
        for pattern, mib in sizes.items():
            length = self.most // MIB if pattern == "read" else mib
            words += [f"--name={pattern}", f"--rw={pattern}", f"--filename=fio.{pattern}"]
            words += [f"--size={length}M", f"--io_size={mib}M"]
        try:
            done = json.loads(run("fio", *words, cwd=self.directory, env=HUGE_PAGES))["jobs"][0]
        finally:
            (self.directory / "fio.write").unlink(missing_ok=True)
        moved = sum(done[pattern]["io_bytes"] for pattern in sizes)
        milliseconds = max(1, *(done[pattern]["runtime"] for pattern in sizes))
        return float(milliseconds / 1000 * (read + written) / moved)

    def close(self) -> None:
        (self.directory / "fio.read").unlink(missing_ok=True)
