"""Copies a sparse disk image and merges a memory diff, beside plain code that does the same.

python3 -m examples.demo HOLECOPY DIRECTORY
"""

from __future__ import annotations

import filecmp
import json
import os
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tests.bench.shell import Failure, Word, run
from tests.bench.units import duration, size
from tests.bench.workloads import GIB, MIB, Bytes, Run, busy_guest, evenly, write_file

DISK, MEMORY = GIB, 256 * MIB


def plain_copy(source: Path, destination: Path) -> None:
    with source.open("rb") as reader, destination.open("xb") as writer:
        shutil.copyfileobj(reader, writer, MIB)


def plain_merge(base: Path, diff: Path, runs: list[Run], output: Path) -> None:
    plain_copy(base, output)
    with diff.open("rb") as reader, output.open("r+b") as writer:
        for at, length in runs:
            os.pwrite(writer.fileno(), os.pread(reader.fileno(), length, at), at)
        os.fsync(writer.fileno())


def compare(work: Path, ours: Callable[[Path], object], plain: Callable[[Path], object]) -> None:
    outputs = work / "holecopy", work / "plain copy"
    for make, output in zip((ours, plain), outputs):
        start = time.perf_counter()
        make(output)
        taken, space = time.perf_counter() - start, output.stat().st_blocks * 512
        print(f"  {output.name:12}{duration(taken):>10}{size(space):>12} on disk")
    if not filecmp.cmp(*outputs, shallow=False):
        raise Failure("the two results differ")
    print("  The bytes are the same.")
    for output in outputs:
        output.unlink()


def map_flags(holecopy: Path, diff: Path, runs: list[Run]) -> list[Word]:
    """Where the filesystem has no exact map of the diff, a merge must be told the ranges."""
    try:
        run(holecopy, "map", "--json", diff)
    except Failure:
        print("  This filesystem does not show holes exactly, so the ranges come from a map file.")
    else:
        return []
    edges = [0, *(edge for at, length in runs for edge in (at, at + length)), MEMORY]
    entries = [
        {"start": start, "length": end - start, "data": index % 2 == 1, "offset": start}
        for index, (start, end) in enumerate(zip(edges, edges[1:]))
        if end > start
    ]
    diff.with_suffix(".json").write_text(json.dumps(entries))
    return ["--ranges", diff.with_suffix(".json")]


def demonstrate(holecopy: Path, work: Path) -> None:
    rng = random.Random("demo")
    data, runs = Bytes(rng, compressible=False), list(busy_guest(MEMORY, rng))
    disk, base, diff = work / "disk.raw", work / "mem", work / "mem.diff"
    write_file(disk, evenly(DISK, 128 * MIB, 8 * MIB), data)
    write_file(base, evenly(MEMORY, 16 * MIB, 16 * MIB), data)
    write_file(diff, (MEMORY, runs), data, zero_every=20)

    print(f"\nCopying a disk image of {size(DISK)} that holds {size(DISK / 16)}")
    compare(work, lambda to: run(holecopy, "copy", disk, to), lambda to: plain_copy(disk, to))

    print(f"\nMerging a diff of {len(runs):,} runs over {size(MEMORY)} of memory, durably")
    flags = map_flags(holecopy, diff, runs)
    compare(
        work,
        lambda to: run(holecopy, "merge", base, diff, "--output", to, *flags),
        lambda to: plain_merge(base, diff, runs, to),
    )


def main() -> None:
    holecopy, directory = (Path(word).resolve() for word in sys.argv[1:])
    try:
        directory.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="demo-", dir=directory) as work:
            demonstrate(holecopy, Path(work))
    except (Failure, OSError) as problem:
        sys.exit(f"demo: {problem}")


if __name__ == "__main__":
    main()
