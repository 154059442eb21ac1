"""Measures what the disk can do, with fio."""

from __future__ import annotations

import json
from pathlib import Path

from .shell import Word, run
from .workloads import MIB

FLAGS = "--direct=1 --ioengine=libaio --bs=2M --iomem_align=2M --end_fsync=1"
# With huge pages a request is one segment, as ours are.
HUGE_PAGES: dict[str, Word] = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}


def seconds(output: Path, traffic: tuple[float, float], scale: float, depth: int) -> float:
    """The time to read and to write these bytes at once.

    It moves all of them, since a shared disk has one speed for a second and another for ten.
    It writes to the row's own output, so that it gets the blocks that the contenders get.
    """
    to_read = max(64, int(2048 * scale))
    sizes = {
        pattern: max(2, round(amount / MIB))
        for pattern, amount in zip(("read", "write"), traffic)
        if amount
    }
    words = [*FLAGS.split(), f"--iodepth={depth}", "--group_reporting", "--output-format=json"]
    for pattern, mib in sizes.items():
        name, length = ("fio.read", to_read) if pattern == "read" else (output.name, mib)
        words += [f"--name={pattern}", f"--rw={pattern}", f"--filename={name}"]
        words += [f"--size={length}M", f"--io_size={mib}M"]
    try:
        done = json.loads(run("fio", *words, cwd=output.parent, env=HUGE_PAGES))["jobs"][0]
    finally:
        output.unlink(missing_ok=True)
    moved = sum(done[pattern]["io_bytes"] for pattern in sizes)
    milliseconds = max(1, *(done[pattern]["runtime"] for pattern in sizes))
    return float(milliseconds / 1000 * sum(traffic) / moved)
