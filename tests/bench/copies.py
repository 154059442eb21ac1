"""Copies of one file: how each prepares its inputs, who competes, and what is checked."""

from __future__ import annotations

import contextlib
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import ceilings, machine, volumes
from .bench import THEN, Bench, Contender, Job, Way, fits, note_traffic
from .peers import FILE_PEERS, for_file
from .results import Sample
from .shell import Word
from .workloads import Workload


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

    def _bindfs(self, bench: Bench) -> AbstractContextManager[object]:
        at, flags = self._mountpoint(bench), ["-f", "--multithreaded", "--no-allow-other"]
        return volumes.fuse(at, "bindfs", *flags, bench.volume.path, at)

    def run(self, bench: Bench, contender: Contender) -> Sample:
        source = bench.input(self.source)
        expected = bench.expected(source.name, source)
        bench.settle()
        (machine.evict if self.cold else machine.load)(source)
        cached = expected.allocated * (2 if self.cold else 1)
        with contextlib.ExitStack() as stack:
            if self.from_fuse:
                stack.enter_context(self._bindfs(bench))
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

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        source = bench.input(self.source)

        def read_mount(threads: int) -> float:
            with self._bindfs(bench):
                shown, memory = self._mountpoint(bench) / source.name, 2 * source.stat().st_size
                words: list[Word] = ["read-direct", str(threads), "-", shown, "-"]
                seconds = ceilings.least(bench, "least_file", *words, memory=memory)
            machine.evict(source)
            return seconds

        if self.from_fuse:
            return [
                Way("the mount", f"least_file read-direct {n}", partial(read_mount, n))
                for n in (ceilings.CORES, 8, 16)
            ]
        cached_writes = [] if self.durable else ceilings.writing(bench, source)
        return [*ceilings.on_disk(bench, ours), *cached_writes]


@dataclass(frozen=True)
class Instant(Copy):
    """A copy that takes little more than starting a program does."""

    peers: tuple[str, ...] = ("cp",)

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        source, clones = bench.input(self.source), ours.facts["bytes_cloned"] > 0
        words: list[Word] = ["clone", "1", "-", source] if clones else ["write", "1", source, "-"]
        least = Contender("", [bench.tools.helper("least_file"), *words, bench.output])

        def measure() -> float:
            bench.settle()
            seconds = bench.time(least, 0).seconds
            bench.output.unlink()
            return seconds

        return [Way("a program's start", f"least_file {words[0]} 1", measure)]


@dataclass(frozen=True)
class CacheSettings(Copy):
    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        copy: list[Word] = ["copy", bench.input(self.source), bench.output]
        return [
            bench.holecopy(*copy, f"--cache={setting}", name=f"cache={setting}")
            for setting in ("auto", "keep", "bypass")
        ]

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        """What the copy has not left in the cache, it has written to the disk."""
        written = ours.facts["bytes_written"] - ours.facts["page_cache"]
        facts = {**ours.facts, "disk_written": max(0, written)}
        return ceilings.on_disk(bench, Sample(ours.seconds, facts=facts))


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

    def _serve(self, bench: Bench) -> AbstractContextManager[dict[str, int]]:
        at, flags = self._mountpoint(bench), ["--latency-ms=1", f"--copy={self.server}"]
        return volumes.fuse(at, bench.tools.testfs, bench.volume.path, at, *flags)

    def run(self, bench: Bench, contender: Contender) -> Sample:
        source = bench.input(self.source)
        expected = bench.expected(source.name, source)
        bench.settle()
        machine.load(source)
        with self._serve(bench) as requests:
            sample = bench.time(contender, expected.allocated)
        found = bench.verify(contender, bench.output, expected, source.stat().st_size)
        sample.facts.update(
            requests=requests["lseek"] + requests["copy_file_range"],
            extra_space=max(0, found.allocated - expected.allocated),
            keeps_holes=fits(found.allocated, expected.allocated),
        )
        bench.output.unlink()
        return sample

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        """One request for the whole file, or where that fills its holes, one for each run."""
        source, at = bench.input(self.source), self._mountpoint(bench)
        runs_of: Word = "-" if self.server == "keep-holes" else source

        def measure() -> float:
            with self._serve(bench):
                paths = at / source.name, at / bench.output.name
                seconds = ceilings.least(bench, "least_file", "copy", "16", runs_of, *paths)
            bench.output.unlink()
            return seconds

        return [Way("the server", "least_file copy 16", measure)]
