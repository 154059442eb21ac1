"""A real guest's memory as a base and many diffs, each in an archive too."""

from __future__ import annotations

import contextlib
import os
import random
import shutil
from dataclasses import dataclass
from pathlib import Path

from tests.kernels.ram import saved_ram

from .bench import Bench
from .check import Digest
from .shell import run
from .workloads import MIB, PAGE, Workload, ram_parts

# The changes within this much go to one diff.
STRETCH = 128 << 10


@dataclass(frozen=True)
class Chain:
    """The guest was saved three times. The changes between two of those are dealt out at random to
    half of the diffs each."""

    diffs: int = 20
    times: float = 1

    def base(self, bench: Bench) -> Path:
        return bench.input(Workload("ram", self.times))

    def folder(self, bench: Bench, form: str) -> Path:
        return bench.volume.path / f"chain-{self.diffs}-x{self.times:g}-{form}"

    def bare(self, bench: Bench) -> list[Path]:
        folder, length = self.folder(bench, "bare"), self.base(bench).stat().st_size
        paths = [folder / f"{number:03}" for number in range(self.diffs)]
        if folder.exists():
            return paths
        folder.mkdir()
        rng, images, half = random.Random(1), saved_ram(), self.diffs // 2
        with contextlib.ExitStack() as stack:
            files = [stack.enter_context(open(path, "xb", buffering=0)) for path in paths]
            for file in files:
                file.truncate(length)
            for step, own in enumerate((files[:half], files[half:])):
                pairs = zip(*(ram_parts(image, length) for image in images[step : step + 2]))
                for part, (old, new) in enumerate(pairs):
                    for at in range(0, MIB if old != new else 0, PAGE):
                        file = rng.choice(own) if at % STRETCH == 0 else file
                        if old[at : at + PAGE] != new[at : at + PAGE]:
                            os.pwrite(file.fileno(), new[at : at + PAGE], part * MIB + at)
        return paths

    def sealed(self, bench: Bench) -> list[Path]:
        folder, bare = self.folder(bench, "sealed"), self.bare(bench)
        paths = [folder / path.name for path in bare]
        if not folder.exists():
            folder.mkdir()
            run(bench.tools.holecopy, "copy", "--sparse=exact", *bare, folder)
            run(bench.tools.holecopy, "seal", "--parent", self.base(bench), *paths)
        return paths

    def archives(self, bench: Bench) -> list[Path]:
        """The base's comes first. A release before 0.2 knows no seals, and packs the bare diffs."""
        folder, holecopy = self.folder(bench, bench.tools.release), bench.tools.holecopy
        diffs = self.bare(bench) if bench.tools.release.startswith("0.1") else self.sealed(bench)
        paths = [folder / f"{name}.tar.zst" for name in ("base", *(it.name for it in diffs))]
        if not folder.exists():
            folder.mkdir()
            try:
                run(holecopy, "pack", "--image", self.base(bench), "-o", paths[0])
                for diff, path in zip(diffs, paths[1:]):
                    run(holecopy, "pack", "--diff", diff, "-o", path)
            except BaseException:
                shutil.rmtree(folder)
                raise
        return paths

    def expected(self, bench: Bench) -> Digest:
        name = self.folder(bench, "merged").name
        return bench.expected(name, self.base(bench), *self.bare(bench))

    def merged(self, bench: Bench) -> Path:
        """It is made by another program, so that reads can be held against it."""
        path = self.folder(bench, "merged")
        if not path.exists():
            run(bench.tools.cp, "--sparse=always", self.base(bench), path)
            for diff in self.bare(bench):
                run(bench.tools.helper("rebase"), path, diff)
        return path
