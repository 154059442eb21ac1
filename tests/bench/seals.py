"""What sealing a diff costs, and what its check pages do."""

from __future__ import annotations

import os
from dataclasses import dataclass

from . import ceilings, machine
from .bench import THEN, Bench, Contender, Job, Way, note_traffic
from .chains import Chain
from .check import Digest
from .results import Sample
from .shell import Failure, Word, run
from .workloads import Workload


@dataclass(frozen=True)
class Seal(Job):
    """The diff's pages are on the disk already. The peer saves its map beside it, durably."""

    diff: Workload

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        diff = bench.input(self.diff)
        save: list[Word] = ["sh", "-c", '"$0" map --json "$1" > "$2"', bench.tools.holecopy, diff]
        peer = Contender("map+sync", [*save, bench.output, THEN, "sync", bench.output])
        return [bench.holecopy("seal", diff), peer][: 1 + peers]

    def run(self, bench: Bench, contender: Contender) -> Sample:
        diff, length = bench.input(self.diff), self.diff.length(bench.scale)
        bench.settle()
        try:
            sample = bench.time(contender, 0)
            if contender.ours:
                self.check(bench)
        finally:
            os.truncate(diff, length)
            bench.output.unlink(missing_ok=True)
        return sample

    def check(self, bench: Bench) -> None:
        """The seal has the map that the holes show without it."""
        diff, length = bench.input(self.diff), self.diff.length(bench.scale)
        map_sum: list[Word] = [
            "sh",
            "-c",
            '"$0" map --json "$1" | cksum',
            bench.tools.holecopy,
            diff,
        ]
        is_sealed, found = diff.stat().st_size > length, run(*map_sum)
        os.truncate(diff, length)
        if not is_sealed or found != run(*map_sum):
            raise Failure("the seal does not have the diff's map")

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        return []


@dataclass(frozen=True)
class CheckPages(Job):
    """A dry run does all that a merge does before it writes. The peer is one without the checks."""

    chain: Chain
    cold: bool = False

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        files = [self.chain.base(bench), *self.chain.sealed(bench)]
        ours = bench.holecopy("merge", "--dry-run", *files, "-o", bench.output)
        return [ours, Contender("unchecked", [*ours.command, "--allow-other-base"])][: 1 + peers]

    def run(self, bench: Bench, contender: Contender) -> Sample:
        bench.settle()
        for path in (self.chain.base(bench), *self.chain.sealed(bench)):
            machine.evict(path) if self.cold else machine.load(path)
        return bench.time(contender, 0)

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        return []


@dataclass(frozen=True)
class Fold(Job):
    """It is durable, and its bare diffs are cached."""

    chain: Chain

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        return [bench.holecopy("fold", *self.chain.bare(bench), "-o", bench.output)]

    def run(self, bench: Bench, contender: Contender) -> Sample:
        bench.settle()
        for path in self.chain.bare(bench):
            machine.load(path)
        sample, base = bench.time(contender, 1 << 30), self.chain.base(bench)
        os.truncate(bench.output, base.stat().st_size)
        if Digest.of(bench.tools, base, bench.output).content != self.chain.expected(bench).content:
            raise Failure(f"{contender} made a diff that does not give the image")
        bench.output.unlink()
        note_traffic(sample, cold=False, durable=True)
        return sample

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        return ceilings.on_disk(bench, ours)
