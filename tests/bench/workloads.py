"""Write the reference workloads, the same bytes on every run.

    python3 -m tests.bench.workloads NAME PATH [--scale X]

`--scale` multiplies the size (the file count, for trees) and keeps the shape.
Data does not compress, unless `--compressible` makes about two thirds of it text-like.
"""

from __future__ import annotations

import argparse
import contextlib
import mmap
import os
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.kernels.ram import saved_ram

from .shell import run

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
PAGE = 4 * KIB

Run = tuple[int, int]  # offset, length
Shape = tuple[int, Iterable[Run]]  # file size, data runs


def evenly(size: int, stride: int, length: int) -> Shape:
    return size, ((at, min(length, size - at)) for at in range(0, size, stride))


def busy_guest(size: int, rng: random.Random) -> Iterator[Run]:
    """About 17,000 runs per GiB, half of them one page, in 87% of the guest."""
    for region in range(0, size, 8 * MIB):
        if rng.random() < 0.13:
            continue
        at, end = region, min(region + 8 * MIB, size)
        while True:
            at += PAGE * (1 + int(rng.expovariate(1 / 7.7)))
            pages = 1 if rng.random() < 0.5 else 2 + int(rng.expovariate(1 / 6))
            if at + pages * PAGE > end:
                break
            yield at, pages * PAGE
            at += pages * PAGE


def quiet_guest(size: int, rng: random.Random) -> Iterator[Run]:
    """About 5,000 runs per GiB, in a third of its 1 MiB granules."""
    for granule in range(0, size, MIB):
        if rng.random() < 0.34:
            for slot in sorted(rng.sample(range(32), 14)):
                yield granule + slot * 8 * PAGE, PAGE * rng.choice((1, 1, 1, 2, 6, 7))


# name: (size at scale 1, shape of a file of that size)
FILES: dict[str, tuple[int, Callable[[int, random.Random], Shape]]] = {
    "image": (4 * GIB, lambda n, _: evenly(n, 64 * MIB, 16 * MIB)),
    "dense": (2 * GIB, lambda n, _: evenly(n, 16 * MIB, 16 * MIB)),
    "cow": (10 * GIB, lambda n, _: evenly(n, 512 * MIB, 27 * MIB)),
    "empty": (10 * GIB, lambda n, _: (n, ())),
    "small": (PAGE, lambda n, _: evenly(n, n, n)),
    "comb": (1 * GIB, lambda n, _: evenly(n, 64 * KIB, 32 * KIB)),
    "diff-busy": (2 * GIB, lambda n, rng: (n, busy_guest(n, rng))),
    "diff-quiet": (2 * GIB, lambda n, rng: (n, quiet_guest(n, rng))),
    "diff-scattered": (2 * GIB, lambda n, _: evenly(n, MIB, PAGE)),
    "diff-comb": (2 * GIB, lambda n, _: evenly(n, 2 * PAGE, PAGE)),
}
TREES = {"tree": 500, "tree-flat": None}  # files per directory
RAM = ("ram", "diff-ram")


class Bytes:
    """Slices of one random pool, so that writing is bound by the disk."""

    def __init__(self, rng: random.Random, compressible: bool) -> None:
        pool = bytearray(rng.randbytes(64 * MIB))
        if compressible:
            filler = (b"0123456789abcdef" * 171)[:2730]
            for at in range(0, len(pool), PAGE):
                pool[at : at + len(filler)] = filler
        self.rng, self.pool = rng, memoryview(pool)

    def take(self, length: int) -> memoryview:
        at = self.rng.randrange(len(self.pool) - length)
        return self.pool[at : at + length]


def write_file(
    path: Path, shape: Shape, data: Bytes, zero_every: int = 0, direct: bool = False
) -> None:
    size, runs = shape
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(open(path, "xb", buffering=0))
        file.truncate(size)
        # Long runs go around the page cache, which makes large inputs at the disk's speed.
        aligned = memoryview(mmap.mmap(-1, 32 * MIB, flags=mmap.MAP_PRIVATE))
        uncached = os.open(path, os.O_WRONLY | (os.O_DIRECT if direct else 0))
        stack.callback(os.close, uncached)
        for count, (at, length) in enumerate(runs, 1):
            zeroed = zero_every and count % zero_every == 0
            block = memoryview(bytes(length)) if zeroed else data.take(length)
            if length >= MIB:
                aligned[:length] = block
                written = os.pwrite(uncached, aligned[:length], at)
            else:
                written = os.pwrite(file.fileno(), block, at)
            if written != length:
                raise OSError(f"short write to {path}")
        os.fsync(file.fileno())


def ram_parts(image: Path, length: int) -> Iterator[bytes]:
    """Each MiB. A shorter file takes evenly spaced parts, and a longer one repeats the image."""
    parts = length // MIB
    with open(image, "rb") as source:
        for part in range(parts):
            source.seek(part * max(parts, GIB // MIB) // parts * MIB % GIB)
            yield source.read(MIB)


def write_ram(path: Path, image: Path, length: int) -> None:
    """Stores it dense."""
    with open(path, "xb") as file:
        file.writelines(ram_parts(image, length))
        file.flush()
        os.fsync(file.fileno())


def write_ram_diff(path: Path, images: Sequence[Path], length: int) -> None:
    """The pages in which the second image differs from the first, as `write_ram` stores them."""
    with open(path, "xb", buffering=0) as file:
        file.truncate(length)
        for part, (old, new) in enumerate(zip(*(ram_parts(image, length) for image in images))):
            for at in range(0, MIB, PAGE):
                if old[at : at + PAGE] != new[at : at + PAGE]:
                    os.pwrite(file.fileno(), new[at : at + PAGE], part * MIB + at)
        os.fsync(file.fileno())


def write_real_tree(path: Path, scale: float) -> None:
    """Copies this machine's own files. Under a scale of 1, it takes that share of the entries."""
    for source in (Path("/usr/share"), Path("/usr/include")):
        entries = sorted(source.iterdir())[:: max(1, round(1 / scale))]
        (path / source.name).mkdir(parents=True)
        run("cp", "-a", "--sparse=never", *entries, path / source.name)


def write_tree(path: Path, files: int, per_directory: int | None, data: Bytes) -> None:
    path.mkdir()
    directory = path
    for index in range(files):
        if per_directory and index % per_directory == 0:
            directory = path / f"d{index // per_directory:04}"
            directory.mkdir()
        with open(f"{directory}/f{index:07}", "xb", buffering=0) as file:
            file.write(data.take(10 * KIB))


@dataclass(frozen=True)
class Workload:
    """One input. Another `layer` has the same shape, with other pages and other bytes.

    `ram` is the memory of a real guest, and its layers 0 to 2 were saved one after another.
    `diff-ram` holds what has changed since the layer before.
    """

    name: str
    times: float = 1
    layer: int = 0
    compressible: bool = False

    def __str__(self) -> str:
        return f"{self.name}-x{self.times:g}-{self.layer}{'-text' if self.compressible else ''}"

    def files(self, scale: float) -> int:
        return max(1, int(50_000 * self.times * scale))

    def length(self, scale: float) -> int:
        size = GIB if self.name in RAM else FILES[self.name][0]
        return size if size < MIB else max(MIB, int(size * self.times * scale) // MIB * MIB)

    def write(self, path: Path, scale: float, *, direct: bool = False) -> None:
        rng = random.Random(f"{self.name}{self.layer or ''}")
        data = Bytes(rng, self.compressible)
        if self.name in TREES:
            write_tree(path, self.files(scale), TREES[self.name], data)
        elif self.name == "tree-real":
            write_real_tree(path, scale)
        elif self.name == "diff-ram":
            write_ram_diff(path, saved_ram()[self.layer - 1 : self.layer + 1], self.length(scale))
        elif self.name == "ram":
            write_ram(path, saved_ram()[self.layer], self.length(scale))
        else:
            shape = FILES[self.name][1](self.length(scale), rng)
            # One run in 20 of a diff is written zeros: pages that the guest cleared.
            zero_every = 20 if self.name.startswith("diff") else 0
            # Direct writes would defeat a filesystem's compression.
            write_file(path, shape, data, zero_every, direct and not self.compressible)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=[*FILES, *TREES, "tree-real", "ram"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--compressible", action="store_true")
    args = parser.parse_args()
    Workload(args.name, compressible=args.compressible).write(args.path, args.scale)


if __name__ == "__main__":
    main()
