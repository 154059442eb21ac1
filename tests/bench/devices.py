"""A sparse image to a block device and back, cold and durable. The device is a loop device."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from . import ceilings, machine
from .bench import THEN, Bench, Contender, Job, Way, note_traffic
from .results import Sample
from .shell import Word, run
from .volumes import need_root
from .workloads import Workload

# The device's path takes the place of this in a word.
DEVICE = "@DEVICE"


@contextlib.contextmanager
def attached(file: Path, contender: Contender) -> Iterator[Contender]:
    need_root("a loop device")
    device = run("losetup", "--find", "--show", "--direct-io=on", file).strip()
    try:
        yield replace(
            contender, command=[str(it).replace(DEVICE, device) for it in contender.command]
        )
    finally:
        run("losetup", "--detach", device)


def peers_between(bench: Bench, source: Word, target: Word, *, is_there: bool) -> list[Contender]:
    qemu: list[Word] = [bench.tools.peer("qemu-img"), "convert", "-f", "raw", "-O", "raw"]
    qemu += ["-W", "-m", "16", *["-n"] * is_there]
    dd: list[Word] = [bench.tools.cp.with_name("dd"), f"if={source}", f"of={target}"]
    nbdcopy: list[Word] = [bench.tools.peer("nbdcopy"), "--flush"]
    return [
        Contender("qemu-img", [*qemu, "-T", "none", "-t", "none", source, target]),
        Contender("qemu-img", [*qemu, source, target, THEN, "sync", target]),
        Contender("nbdcopy", [*nbdcopy, source, target]),
        Contender("nbdcopy", [*nbdcopy, "--request-size=2097152", source, target]),
        Contender("dd", [*dd, "bs=4M", "oflag=direct", "conv=fsync"]),
        Contender("dd", [*dd, "bs=4M", "iflag=direct", "oflag=direct", "conv=sparse,fsync"]),
    ]


@dataclass(frozen=True)
class ToDevice(Job):
    """The device is full of other data before each run, so a peer that skips holes is wrong."""

    image: Workload

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        image = bench.input(self.image)
        ours = bench.holecopy("copy", "--overwrite", image, DEVICE)
        return [ours, *(peers_between(bench, image, DEVICE, is_there=True) if peers else ())]

    def run(self, bench: Bench, contender: Contender) -> Sample:
        image, dense = bench.input(self.image), Workload("dense")
        expected = bench.expected(str(self.image), image)
        old = replace(dense, times=image.stat().st_size / dense.length(bench.scale))
        old.write(bench.output, bench.scale, direct=True)
        bench.settle()
        machine.evict(image)
        with attached(bench.output, contender) as on_device:
            sample = bench.time(on_device, 1 << 30)
        found = bench.verify(contender, bench.output, expected, expected.allocated)
        sample.facts["allocated"] = found.allocated
        bench.output.unlink()
        note_traffic(sample, cold=True, durable=True)
        return sample

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        return ceilings.on_disk(bench, ours)


@dataclass(frozen=True)
class FromDevice(Job):
    """The device lies on the image itself, so its zeros do not come from the disk."""

    image: Workload

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        ours = bench.holecopy("copy", "--sync=end", DEVICE, bench.output)
        return [
            ours,
            *(peers_between(bench, DEVICE, bench.output, is_there=False) if peers else ()),
        ]

    def run(self, bench: Bench, contender: Contender) -> Sample:
        image = bench.input(self.image)
        expected = bench.expected(str(self.image), image)
        bench.settle()
        machine.evict(image)
        with attached(image, contender) as on_device:
            sample = bench.time(on_device, 1 << 30)
        found = bench.verify(contender, bench.output, expected, expected.allocated)
        bench.output.unlink()
        moved = expected.allocated
        sample.facts.update(allocated=found.allocated, disk_read=moved, disk_written=moved)
        return sample

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        return ceilings.on_disk(bench, ours)
