"""What every job needs: a filesystem with inputs on it, the tools, and a way to time a command."""

from __future__ import annotations

import json
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path

from . import machine
from .check import Digest
from .results import Sample
from .shell import Failure, Word, run
from .tools import Tools
from .volumes import Mounted
from .workloads import MIB, Workload

# Between two commands that are timed as one.
THEN = ";"

Limit = Callable[[], AbstractContextManager[list[Word]]]


@dataclass(frozen=True)
class Contender:
    """One way to do a job. Several with one name are that program with different flags."""

    name: str
    command: Sequence[Word]
    ours: bool = False

    def __str__(self) -> str:
        # A path loses its directories, also as the value in a word such as dd's of=/path.
        short = [re.sub(r"^([\w-]+=)?/(.*/)?", r"\1", str(word)) for word in self.command]
        return shlex.join(short).replace(shlex.quote(THEN), "&&")


@dataclass(frozen=True)
class Way:
    """One way to time what any program must do. Of those for one need, the best counts."""

    need: str
    how: str
    measure: Callable[[], float]


@dataclass
class Bench:
    tools: Tools
    volume: Mounted
    scale: float
    extra_flags: Sequence[str]
    limit: Limit

    @property
    def output(self) -> Path:
        return self.volume.path / "output"

    def input(self, workload: Workload) -> Path:
        path = self.volume.path / str(workload)
        if not path.exists():
            unfinished = self.volume.path / "unfinished"
            unfinished.unlink(missing_ok=True)
            workload.write(unfinished, self.scale, direct=True)
            unfinished.rename(path)
        return path

    def expected(self, name: str, *layers: Path) -> Digest:
        """The digest of these layers, which is kept beside the inputs."""
        path = self.volume.path / f"{name}.digest"
        if not path.exists():
            path.write_text(json.dumps(asdict(Digest.of(self.tools, *layers))))
        return Digest(**json.loads(path.read_text()))

    def holecopy(self, *words: Word, name: str = "holecopy") -> Contender:
        command = [self.tools.holecopy, *words, *self.extra_flags, "--json"]
        return Contender(name, command, ours=True)

    def settle(self) -> None:
        """Lets the deletion of the last output, and all else, reach the disk."""
        run("sync", "-f", self.volume.path, self.volume.path.parent)
        if self.volume.image and self.volume.volume.kind == "xfs":
            # XFS frees a deleted file's blocks in the background, and only a freeze waits for that.
            run("sh", "-c", 'fsfreeze --freeze "$0"; fsfreeze --unfreeze "$0"', self.volume.path)

    def time(self, contender: Contender, memory_needed: int) -> Sample:
        stopwatch, figures = self.tools.helper("stopwatch"), self.tools.directory / "stopwatch.out"
        with self.limit() as prefix, machine.touched_memory(memory_needed):
            printed = run(*prefix, stopwatch, figures, *contender.command)
        seconds, cpu, memory = figures.read_text().split()
        report = json.loads(printed) if "--json" in contender.command else {}
        return Sample(float(seconds), float(cpu), int(memory), report)

    def verify(self, contender: Contender, output: Path, expected: Digest, room: int) -> Digest:
        """Wrong bytes fail anyone. To take more than `room` fails only us; a peer's is shown."""
        found = Digest.of(self.tools, output)
        if found.content != expected.content:
            raise Failure(f"{contender} made the wrong bytes")
        if contender.ours and not fits(found.allocated, room):
            raise Failure(f"{contender} allocated {found.allocated} bytes, not {room}")
        return found


def fits(allocated: float, data: float) -> bool:
    """Allows for the blocks that hold a file's map."""
    return allocated <= data * 1.02 + MIB


def note_traffic(sample: Sample, *, cold: bool, durable: bool) -> None:
    """What a job moved came from the disk only if cold, and reached it only if durable."""
    moved = sample.facts.get("bytes_written", 0) + sample.facts.get("bytes_offloaded", 0)
    read = moved + sample.facts.get("zero_bytes_skipped", 0)
    sample.facts.update(disk_read=read * cold, disk_written=moved * durable)


class Job(ABC):
    """What a row does."""

    @abstractmethod
    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        """Ours first."""

    def of_other_build(self, other: Bench) -> Contender:
        """How another build of the command does it."""
        return self.contenders(other, peers=False)[0]

    def start_round(self, bench: Bench) -> None:
        """Called before the contenders take their turns."""
        bench.output.unlink(missing_ok=True)

    @abstractmethod
    def run(self, bench: Bench, contender: Contender) -> Sample:
        """Prepares, times and checks one run."""

    @abstractmethod
    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        """The row's needs. The one that takes longest is its ceiling."""
