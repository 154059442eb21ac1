"""The kinds of job: how each prepares its inputs, who competes, and what is checked."""

from __future__ import annotations

import contextlib
import re
from dataclasses import dataclass
from pathlib import Path

from . import machine, volumes
from .bench import THEN, Bench, Contender, Job, fits, note_traffic
from .check import Digest, layout
from .peers import FILE_PEERS, TREE_PEERS, for_file, for_merge, for_tree
from .results import Sample
from .shell import Failure, Word, run
from .workloads import Workload


def allocated(path: Path) -> int:
    return path.stat().st_blocks * 512


@dataclass(frozen=True)
class Copy(Job):
    source: Workload
    cold: bool = False
    durable: bool = False
    peers: tuple[str, ...] = FILE_PEERS
    # The source is read through bindfs, which shows no holes.
    from_fuse: bool = False

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        source = bench.input(self.source)
        paths = [self._mountpoint(bench) / source.name if self.from_fuse else source, bench.output]
        found = [bench.holecopy("copy", *paths, *["--sync=end"] * self.durable)]
        sync: list[Word] = [THEN, "sync", bench.output, bench.output.parent]
        for name in self.peers * peers:
            commands = for_file(
                bench.tools, name, cold=self.cold, durable=self.durable, find_zeros=self.from_fuse
            )
            found += [Contender(name, [*c, *paths, *sync * self.durable]) for c in commands]
        return found

    @staticmethod
    def _mountpoint(bench: Bench) -> Path:
        return bench.volume.path.parent / "bindfs"

    def run(self, bench: Bench, contender: Contender) -> Sample:
        source = bench.input(self.source)
        expected = bench.expected(source.name, source)
        bench.settle()
        (machine.evict if self.cold else machine.load)(source)
        cached = expected.allocated * (2 if self.cold else 1)
        with contextlib.ExitStack() as stack:
            if self.from_fuse:
                at = self._mountpoint(bench)
                flags = ["-f", "--multithreaded", "--no-allow-other"]
                stack.enter_context(volumes.fuse(at, "bindfs", *flags, source.parent, at))
                cached = 2 * source.stat().st_size
            sample = bench.time(contender, cached)
        if self.cold:
            sample.facts["page_cache"] = machine.cached_bytes(source, bench.output)
        found = bench.verify(contender, bench.output, expected, expected.allocated)
        sample.facts["allocated"] = found.allocated
        sample.facts["keeps_holes"] = fits(found.allocated, expected.allocated)
        note_traffic(sample, cold=self.cold, durable=self.durable)
        bench.output.unlink()
        if self.cold:
            machine.evict(source)
        return sample


@dataclass(frozen=True)
class CacheSettings(Copy):
    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        copy: list[Word] = ["copy", bench.input(self.source), bench.output]
        return [
            bench.holecopy(*copy, f"--cache={setting}", name=f"cache={setting}")
            for setting in ("auto", "keep", "bypass")
        ]


@dataclass(frozen=True)
class ServerCopy(Job):
    """Within one mount that copies on the server, and answers each request after 1 ms."""

    source: Workload
    server: str

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        paths = [self._mountpoint(bench) / name for name in (str(self.source), bench.output.name)]
        ours = [bench.holecopy("copy", *paths)]
        return [*ours, Contender("cp", [bench.tools.cp, *paths])] if peers else ours

    @staticmethod
    def _mountpoint(bench: Bench) -> Path:
        return bench.volume.path.parent / "server"

    def run(self, bench: Bench, contender: Contender) -> Sample:
        source, at = bench.input(self.source), self._mountpoint(bench)
        expected = bench.expected(source.name, source)
        bench.settle()
        machine.load(source)
        flags = ["--latency-ms=1", f"--copy={self.server}"]
        with volumes.fuse(at, bench.tools.testfs, source.parent, at, *flags) as requests:
            sample = bench.time(contender, expected.allocated)
        found = bench.verify(contender, bench.output, expected, source.stat().st_size)
        sample.facts.update(
            requests=requests["lseek"] + requests["copy_file_range"],
            extra_space=max(0, found.allocated - expected.allocated),
            keeps_holes=fits(found.allocated, expected.allocated),
        )
        bench.output.unlink()
        return sample


def check_merged(
    bench: Bench, contender: Contender, expected: Digest, length: int
) -> dict[str, float]:
    # XFS reserves blocks around each write to a shared one, and counts them for a few minutes.
    room = length * (2 if bench.volume.volume.kind == "xfs" else 1)
    found = bench.verify(contender, bench.output, expected, room)
    return {**layout(bench.output), "allocated": found.allocated, "length": length}


@dataclass(frozen=True)
class Merge(Job):
    """Always cold and durable."""

    base: Workload
    diffs: tuple[Workload, ...]
    flags: tuple[str, ...] = ()
    in_place: bool = False
    has_peer: bool = True
    # The default of min_runs is for the full size, so a smaller run scales it too.
    scale_min_runs: bool = False

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        base = bench.output if self.in_place else bench.input(self.base)
        diffs = [bench.input(diff) for diff in self.diffs]
        where: list[Word] = ["--in-place"] if self.in_place else ["--output", bench.output]
        if self.scale_min_runs and bench.scale < 1:
            where.append(f"--min-runs={self.base.length(bench.scale) // 8192}")
        found = [bench.holecopy("merge", base, *diffs, *where, *self.flags)]
        if peers and self.has_peer:
            found.append(for_merge(bench.tools, base, diffs, bench.output))
        return found

    def run(self, bench: Bench, contender: Contender) -> Sample:
        if self.in_place:
            self.base.write(bench.output, bench.scale, direct=True)
        base = bench.output if self.in_place else bench.input(self.base)
        diffs = [bench.input(diff) for diff in self.diffs]
        expected = bench.expected("+".join(map(str, (self.base, *self.diffs))), base, *diffs)
        bench.settle()
        machine.evict(base, *diffs)
        length = base.stat().st_size
        buffered = sum(map(allocated, diffs)) + length * (1 if self.in_place else 2)
        sample = bench.time(contender, min(buffered, 3 * Workload("dense").length(bench.scale)))
        sample.facts.update(check_merged(bench, contender, expected, length))
        note_traffic(sample, cold=True, durable=True)
        bench.output.unlink()
        machine.evict(*diffs)
        return sample


@dataclass(frozen=True)
class Restore(Job):
    """Reads a merged file from the disk, as a VM that is restored from it does."""

    base: Workload
    diff: Workload

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        read = ["dd", f"if={bench.output}", "of=/dev/null", "bs=1M", "status=none"]
        return [Contender(strategy, read, ours=True) for strategy in ("granules", "runs")]

    def run(self, bench: Bench, contender: Contender) -> Sample:
        layers = bench.input(self.base), bench.input(self.diff)
        expected = bench.expected(f"{self.base}+{self.diff}", *layers)
        strategy, length = f"--strategy={contender.name}", self.base.length(bench.scale)
        run(*bench.holecopy("merge", *layers, "--output", bench.output, strategy).command)
        bench.settle()
        machine.evict(bench.output, *layers)
        sample = bench.time(contender, length)
        sample.facts.update(check_merged(bench, contender, expected, length), disk_read=length)
        bench.output.unlink()
        return sample


@dataclass(frozen=True)
class Tree(Job):
    """Each round has a new filesystem, and nothing is deleted from it: ext4 is slow to reuse
    inodes that were freed a moment ago."""

    source: Workload
    cold: bool = False
    durable: bool = False
    peers: tuple[str, ...] = TREE_PEERS

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        paths = [bench.volume.path / "source", bench.output]
        found = [bench.holecopy("copy", "-r", *paths, *["--sync=end"] * self.durable)]
        if self.durable and peers:
            found += [
                bench.holecopy("copy", "-r", *paths, "--sync=each", name="sync=each", once=True)
            ]
        sync: list[Word] = [THEN, "sync", "-f", bench.output]
        for name in self.peers * peers:
            commands = for_tree(bench.tools, name, cold=self.cold)
            found += [Contender(name, [*c, *paths, *sync * self.durable]) for c in commands]
        return found

    def start_round(self, bench: Bench) -> None:
        bench.volume.remount(keep=False)
        source = bench.volume.path / "source"
        self.source.write(source, bench.scale)
        bench.expected(source.name, source)

    def run(self, bench: Bench, contender: Contender) -> Sample:
        expected = bench.expected("source")
        if bench.output.exists():
            bench.output.rename(f"{bench.output}-{bench.output.stat().st_ino}")
        bench.settle()
        if self.cold:
            bench.volume.remount(keep=True)
        sample = bench.time(contender, 3 * expected.allocated)
        found = bench.verify(contender, bench.output, expected, expected.allocated)
        sample.facts["keeps_metadata"] = found.metadata == expected.metadata
        if contender.ours and found.metadata != expected.metadata:
            raise Failure(f"{contender} lost a mode, an owner or a time")
        note_traffic(sample, cold=self.cold, durable=self.durable)
        return sample


class Calls(Job):
    def start_round(self, bench: Bench) -> None:
        """Each run makes a new filesystem for itself."""


class GoCall(Calls):
    """The benchmarks of the Go module, which check their own copies."""

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        def command(benchmark: str) -> list[Word]:
            flags = ["-test.run=^$", f"-test.benchtime={calls(bench)}x"]
            return [bench.tools.go_benchmarks, *flags, f"-test.bench=^{benchmark}$"]

        ours = Contender("holecopy", command("BenchmarkSmallFileCopyFile"), ours=True)
        return [ours, *[Contender("io.Copy", command("BenchmarkSmallFileIOCopy"))] * peers]

    def run(self, bench: Bench, contender: Contender) -> Sample:
        return time_calls(bench, contender, {})


class PythonCall(Calls):
    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        script: list[Word] = [bench.tools.python, "-m", "tests.bench.calls", str(calls(bench))]
        ours = Contender("holecopy", [*script, "holecopy", "copy_file"], ours=True)
        return [ours, *[Contender("shutil", [*script, "shutil", "copyfile"])] * peers]

    def run(self, bench: Bench, contender: Contender) -> Sample:
        return time_calls(bench, contender, {"PYTHONPATH": bench.tools.python_package})


def calls(bench: Bench) -> int:
    return max(100, int(5000 * bench.scale))


def time_calls(bench: Bench, contender: Contender, env: dict[str, Word]) -> Sample:
    bench.volume.remount(keep=False)
    printed = run(*contender.command, env={**env, "TMPDIR": bench.volume.path})
    figure = re.search(r"([\d.]+) ns/op", printed)
    if not figure:
        raise Failure(f"{contender} printed no time:\n{printed}")
    return Sample(float(figure[1]) / 1e9)
