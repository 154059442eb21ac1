"""Two clones of one file, of which one has since been written in 1,000 places. Both are cold."""

from __future__ import annotations

import os
import random
from dataclasses import dataclass
from pathlib import Path

from . import ceilings, machine
from .bench import Bench, Contender, Job, Way
from .check import Digest
from .results import Sample
from .shell import Failure, Word, run
from .workloads import PAGE, Workload


@dataclass(frozen=True)
class Clones(Job):
    """For `compare` those places got their old bytes again, or it would stop at the first."""

    image: Workload
    makes_diff: bool = False

    def pair(self, bench: Bench) -> list[Path]:
        old = bench.input(self.image)
        new = old.with_name(f"{old.name}-{'changed' if self.makes_diff else 'rewritten'}")
        if not new.exists():
            run(bench.tools.cp, "--reflink=always", old, new)
            rng, pages = random.Random(1), old.stat().st_size // PAGE
            with open(new, "r+b", buffering=0) as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_RANDOM)
                for page in rng.sample(range(pages), max(1, int(1000 * bench.scale))):
                    same = os.pread(file.fileno(), PAGE, page * PAGE)
                    os.pwrite(file.fileno(), same[::-1] if self.makes_diff else same, page * PAGE)
        return [old, new]

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        pair = self.pair(bench)
        if self.makes_diff:
            return [bench.holecopy("diff", *pair, "-o", bench.output)]
        qemu: list[Word] = [bench.tools.peer("qemu-img"), "compare", "-f", "raw", "-F", "raw"]
        others = [
            Contender("cmp", [bench.tools.peer("cmp"), *pair]),
            *(Contender("qemu-img", [*qemu, "-T", it, *pair]) for it in ("writeback", "none")),
        ]
        return [bench.holecopy("compare", *pair), *others * peers]

    def run(self, bench: Bench, contender: Contender) -> Sample:
        """Each program that compares fails if it finds a difference."""
        old, new = self.pair(bench)
        bench.settle()
        machine.evict(old, new)
        sample = bench.time(contender, 0 if contender.ours else 2 * old.stat().st_size)
        if self.makes_diff:
            os.truncate(bench.output, old.stat().st_size)
            found = Digest.of(bench.tools, old, bench.output)
            if found.content != bench.expected(new.name, new).content:
                raise Failure(f"{contender} made a diff that does not give the image")
            bench.output.unlink()
        return sample

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        pair = self.pair(bench)
        return [Way("listing extents", "filefrag", lambda: ceilings.clocked("filefrag", *pair))]
