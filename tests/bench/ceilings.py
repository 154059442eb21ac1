"""The least that any program must do for a row, and the ways to time that."""

from __future__ import annotations

import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from . import disk, machine
from .bench import Bench, Way
from .results import Sample
from .shell import Failure, Word, run
from .workloads import Workload

CORES = len(os.sched_getaffinity(0))


def least(bench: Bench, helper: str, *words: Word, memory: int = 0) -> float:
    """The seconds that one of the C programs says it took, under the row's limit."""
    program = bench.tools.helper(helper)
    bench.settle()
    with bench.limit() as prefix, machine.touched_memory(memory):
        return float(run(*prefix, program, *words))


def on_disk(bench: Bench, sample: Sample, over: Workload | None = None) -> list[Way]:
    """fio moves the bytes that our run has moved, into a new file or `over` an old one."""
    read, written = (sample.facts.get(fact, 0) for fact in ("disk_read", "disk_written"))

    def measure(depth: int) -> float:
        if over:
            over.write(bench.output, bench.scale, direct=True)
        bench.settle()
        return disk.seconds(bench.output, (read, written), bench.scale, depth)

    # A shared disk's speed changes from run to run, so one round cannot tell which depth is best.
    way = Way("the disk", "fio --iodepth=4 or 32", lambda: min(measure(4), measure(32)))
    return [way] if read or written else []


def write_seconds(bench: Bench, runs_of: Path, action: str, threads: int) -> float:
    words: list[Word] = [action, str(threads), runs_of, "-", bench.output]
    try:
        return least(bench, "least_file", *words, memory=runs_of.stat().st_blocks * 512)
    finally:
        bench.output.unlink(missing_ok=True)


def writing(bench: Bench, runs_of: Path) -> list[Way]:
    """The runs of this file go from memory into the page cache of a new one."""
    return [
        Way(
            "writing", f"least_file {action} {n}", partial(write_seconds, bench, runs_of, action, n)
        )
        for action in ("write", "allocate-write")
        for n in sorted({1, min(CORES, 4)})
    ]


def read_seconds(bench: Bench, path: Path, action: str = "read", runs_of: Word = "-") -> float:
    """All cores read a file from the page cache."""
    machine.load(path)
    return least(bench, "least_file", action, str(CORES), runs_of, path, "-")


def cloning(bench: Bench, base: Path, diff: Path) -> list[Way]:
    def measure() -> float:
        machine.evict(base, diff)
        try:
            return least(bench, "least_file", "clone", "1", diff, base, bench.output)
        finally:
            bench.output.unlink(missing_ok=True)

    return [Way("cloning", "least_file clone 1", measure)]


def zstd_seconds(bench: Bench, data: Path, *flags: str) -> tuple[float, float]:
    """The times in which all cores compress these bytes in memory, and decompress them."""
    command: list[Word] = [bench.tools.newest("zstd", "zstd"), "-q", "-i1", *flags, data]
    with ThreadPoolExecutor(CORES) as pool:
        printed = list(pool.map(lambda _: run(*command, "--single-thread"), range(CORES)))
    rates = [re.findall(r"([\d.]+) MB/s", text) for text in printed]
    if any(len(pair) != 2 for pair in rates):
        raise Failure(f"zstd printed no speeds:\n{printed[0]}")
    compress, decompress = (sum(map(float, column)) * 1e6 for column in zip(*rates))
    return data.stat().st_size / compress, data.stat().st_size / decompress


def hash_seconds(bench: Bench, data: Path, algorithm: str) -> float:
    """The time in which all cores hash these bytes in memory."""
    if algorithm == "blake3":
        machine.load(data)
        b3sum = bench.tools.peer("b3sum")
        # Starting that program is no part of the hashing.
        start = min(clocked(b3sum, os.devnull) for _ in range(3))
        return max(0, clocked(b3sum, data) - start)
    flags = f"speed -multi {CORES} -seconds 1 -bytes 65536 -evp {algorithm}"
    last_line = run(bench.tools.peer("openssl"), *flags.split()).split()
    return data.stat().st_size / (float(last_line[-1].rstrip("k")) * 1000)


def clocked(*command: Word) -> float:
    started = time.monotonic()
    run(*command)
    return time.monotonic() - started
