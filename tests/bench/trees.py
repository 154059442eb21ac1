"""Many small files: trees, and calls from Go and Python that copy one file each."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import partial

from . import ceilings
from .bench import THEN, Bench, Contender, Job, Way
from .check import Digest
from .peers import TREE_PEERS, for_tree
from .results import Sample
from .shell import Failure, Word, run
from .workloads import PAGE, Workload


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
            found.append(bench.holecopy("copy", "-r", *paths, "--sync=each", name="sync=each"))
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

    def _prepare(self, bench: Bench) -> None:
        if bench.output.exists():
            bench.output.rename(f"{bench.output}-{bench.output.stat().st_ino}")
        bench.settle()
        if self.cold:
            bench.volume.remount(keep=True)
        else:
            # A system may drop pages that have been idle, as they are while another contender runs.
            Digest.of(bench.tools, bench.volume.path / "source")

    def run(self, bench: Bench, contender: Contender) -> Sample:
        expected = bench.expected("source")
        self._prepare(bench)
        sample = bench.time(contender, 3 * expected.allocated)
        found = bench.verify(contender, bench.output, expected, expected.allocated)
        sample.facts["keeps_metadata"] = found.metadata == expected.metadata
        if contender.ours and found.metadata != expected.metadata:
            raise Failure(f"{contender} lost a mode, an owner or a time")
        return sample

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        """A cold tree must be read as well, and waiting for that takes more threads."""

        def measure(action: str, threads: int) -> float:
            self._prepare(bench)
            words: list[Word] = [action, str(threads), bench.volume.path / "source", bench.output]
            memory = 3 * bench.expected("source").allocated
            seconds = ceilings.least(bench, "least_tree", *words, memory=memory)
            return seconds + (ceilings.clocked("sync", "-f", bench.output) if self.durable else 0)

        ways = [("write", ceilings.CORES)]
        if self.cold:
            ways = [("copy-cold", threads) for threads in (4, 8)]
        ways += [("clone", ceilings.CORES)] * (ours.facts["bytes_cloned"] > 0)
        return [
            Way("making the files", f"least_tree {action} {n}", partial(measure, action, n))
            for action, n in ways
        ]


class Calls(Job):
    def start_round(self, bench: Bench) -> None:
        """Each run makes a new filesystem for itself."""

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        def measure() -> float:
            bench.volume.remount(keep=False)
            source = bench.volume.path / "source"
            source.mkdir()
            for number in range(calls(bench)):
                (source / str(number)).write_bytes(b"x" * PAGE)
            seconds = ceilings.least(bench, "least_tree", "copy", "1", source, bench.output)
            return seconds / calls(bench)

        return [Way("making the file", "least_tree copy 1", measure)]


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
