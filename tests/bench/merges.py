"""Merges: how each prepares its inputs, who competes, and what is checked."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path

from . import ceilings, machine
from .bench import THEN, Bench, Contender, Job, Way, note_traffic
from .check import Digest, layout
from .peers import for_merge
from .results import Sample
from .shell import Word, run
from .snapshots import made_once
from .workloads import GIB, Workload


def allocated(path: Path) -> int:
    return path.stat().st_blocks * 512


def check_merged(
    bench: Bench, contender: Contender, expected: Digest, length: int
) -> dict[str, float]:
    # XFS reserves blocks around each write to a shared one, and counts them for a few minutes.
    room = length * (2 if bench.volume.volume.kind == "xfs" else 1)
    found = bench.verify(contender, bench.output, expected, room)
    return {**layout(bench.output), "allocated": found.allocated, "length": length}


@dataclass(frozen=True)
class Merge(Job):
    """Cold and durable, or else warm and with no sync."""

    base: Workload
    diffs: tuple[Workload, ...]
    flags: tuple[str, ...] = ()
    in_place: bool = False
    is_unsynced: bool = False
    has_peer: bool = True
    # It is also timed in granules.
    shows_granules: bool = False
    # The default of min_runs is for the full size, so a smaller run scales it too.
    scale_min_runs: bool = False
    # It also measures what the result costs later.
    follows_result: bool = False

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        base = bench.output if self.in_place else bench.input(self.base)
        diffs = [bench.input(diff) for diff in self.diffs]
        where: list[Word] = ["--in-place"] if self.in_place else ["--output", bench.output]
        if self.scale_min_runs and bench.scale < 1:
            where.append(f"--min-runs={int(262_144 * bench.scale / 2)}")
        where += ["--sync=none"] * self.is_unsynced
        words: list[Word] = ["merge", base, *diffs, *where]
        found = [bench.holecopy(*words, *self.flags)]
        if peers and self.shows_granules:
            found.append(bench.holecopy(*words, "--strategy=granules", name="granules"))
        if peers and self.has_peer:
            found.append(
                for_merge(bench.tools, base, diffs, bench.output, syncs=not self.is_unsynced)
            )
        return found

    def run(self, bench: Bench, contender: Contender) -> Sample:
        if self.in_place:
            self.base.write(bench.output, bench.scale, direct=True)
        base = bench.output if self.in_place else bench.input(self.base)
        diffs = [bench.input(diff) for diff in self.diffs]
        expected = bench.expected("+".join(map(str, (self.base, *self.diffs))), base, *diffs)
        bench.settle()
        for path in (base, *diffs):
            machine.load(path) if self.is_unsynced else machine.evict(path)
        length = base.stat().st_size
        copies = 1 if self.in_place or self.is_unsynced else 2
        buffered = sum(map(allocated, (base, *diffs))) * copies
        before = used_space(base)
        sample = bench.time(contender, min(buffered, 3 * Workload("dense").length(bench.scale)))
        sample.facts.update(check_merged(bench, contender, expected, length))
        note_traffic(sample, cold=not self.is_unsynced, durable=not self.is_unsynced)
        if self.follows_result:
            sample.facts.update(life_of_result(bench, before))
        bench.output.unlink()
        machine.evict(*diffs)
        return sample

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        written = ours.facts["bytes_written"]
        if not written:
            return ceilings.cloning(bench, bench.input(self.base), bench.input(self.diffs[0]))
        if self.is_unsynced:
            result = bench.volume.path / f"{self.base}-merged"
            layers = map(bench.input, (self.base, *self.diffs))
            made_once(result, bench.tools.holecopy, "merge", *layers, "--output", result)
            return ceilings.writing(bench, result)
        if not self.base.compressible:
            return ceilings.on_disk(bench, ours, self.base if self.in_place else None)
        # Of these bytes only a part reaches the disk. btrfs compresses each 128 KiB by itself.
        part = bench.input(replace(self.base, times=1 / 16))

        def measure() -> float:
            seconds, _ = ceilings.zstd_seconds(bench, part, "-b3", "-B128K")
            return float(seconds * written / part.stat().st_size)

        return [Way("compressing", "zstd -b3", measure)]


@dataclass(frozen=True)
class LargeHost(Merge):
    """Each way in which a large host may merge, and what it costs later."""

    scale_min_runs: bool = True
    follows_result: bool = True

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        (ours,), layers = super().contenders(bench, peers=False), (self.base, *self.diffs)
        (base, diff), output = map(bench.input, layers), bench.output
        by_runs: list[Word] = ["--output", output, "--strategy=runs"]
        cloned = bench.holecopy("merge", base, diff, *by_runs, name="cloned runs")

        def peer(name: str, mode: str) -> Contender:
            merge: list[Word] = [bench.tools.helper("rebase_threads"), mode, output, diff]
            copy: list[Word] = [bench.tools.cp, base, output]
            return Contender(name, [*copy, THEN, *merge, THEN, "sync", output.parent])

        others = [peer("written runs", "runs"), peer("buffered granules", "granules")]
        return [ours, cloned, *others * peers]


def used_space(path: Path) -> int:
    status = os.statvfs(path)
    return (status.f_blocks - status.f_bfree) * status.f_frsize


def reader(path: Path) -> list[Word]:
    return ["dd", f"if={path}", "of=/dev/null", "bs=1M", "status=none"]


def life_of_result(bench: Bench, space_before: int) -> dict[str, float]:
    """The space that it has really taken, and the times to read it and to clone it, both cold."""
    bench.settle()
    facts: dict[str, float] = {"new_space": max(0, used_space(bench.output) - space_before)}
    clone = bench.output.with_suffix(".clone")
    cloner: list[Word] = [bench.tools.cp, "--reflink=always", bench.output, clone]
    for fact, command in (("cold_read", reader(bench.output)), ("later_clone", cloner)):
        bench.volume.remount(keep=True)
        facts[fact] = bench.time(Contender(fact, command), GIB).seconds
    clone.unlink()
    return facts


@dataclass(frozen=True)
class Restore(Job):
    """Reads a merged file from the disk, as a VM that is restored from it does."""

    base: Workload
    diff: Workload

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        read = reader(bench.output)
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

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        return ceilings.on_disk(bench, ours)
