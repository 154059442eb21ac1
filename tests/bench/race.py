"""Runs one row's contenders against each other."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from .bench import Bench, Contender, Job, Way
from .results import LONG_RUN, LONG_RUNS, Sample, Series
from .shell import Failure
from .tools import Tools

# A peer that lost the first round by this factor, and by this much, will not be the fastest.
HOPELESS_FACTOR, HOPELESS_SECONDS = 1.6, 0.3

T = TypeVar("T")


@dataclass
class Race:
    """The first round tries every peer with each of its sets of flags, and every way of the
    ceiling. Only the best of each goes on."""

    job: Job
    bench: Bench
    # The peers that run in every round, however far behind they are.
    staying: Collection[str] = ()
    entries: list[tuple[Contender, Series]] = field(default_factory=list)
    ways: list[tuple[Way, Series]] = field(default_factory=list)
    # The peers that have no figure, and why.
    left_out: dict[str, str] = field(default_factory=dict)

    def enter(self, *, peers: bool, against: Path | None = None) -> None:
        """`against` is another build of the command, which runs beside ours."""
        contenders = self.job.contenders(self.bench, peers=peers)
        if against:
            other = replace(self.bench, tools=Tools(self.bench.tools.directory, against.resolve()))
            contenders.insert(1, replace(self.job.of_other_build(other), name="other build"))
        self.entries = [(it, Series(it.name, it.ours, str(it))) for it in contenders]

    def run(self, rounds: int, *, ceiling: bool) -> None:
        for number in range(rounds):
            running = [entry for entry in self.entries if wants_more(entry[1])]
            if not running:
                return
            self.job.start_round(self.bench)
            for contender, series in running[::-1] if number % 2 else running:
                self.run_one(contender, series)
                if ceiling and series is self.entries[0][1]:
                    self.time_ceiling(series.samples[-1])
            self.entries = best_of_each([entry for entry in self.entries if entry[1].samples])
            if number == 0 and rounds > 1:
                self.drop_hopeless()

    def run_one(self, contender: Contender, series: Series) -> None:
        try:
            series.samples.append(self.job.run(self.bench, contender))
        except Failure as failure:
            if contender.ours:
                raise
            self.left_out[series.command] = str(failure).splitlines()[-1]
            series.samples.clear()
            if self.bench.output.is_file():
                self.bench.output.unlink()

    def time_ceiling(self, ours: Sample) -> None:
        if not self.ways:
            ways = self.job.ceiling(self.bench, ours)
            self.ways = [(way, Series(way.need, False, way.how)) for way in ways]
        for way, series in self.ways:
            series.samples.append(Sample(way.measure()))
        self.ways = best_of_each(self.ways)

    def drop_hopeless(self) -> None:
        fastest = min((series.median for _, series in self.entries if not series.ours), default=0)
        hopeless = max(fastest * HOPELESS_FACTOR, fastest + HOPELESS_SECONDS)
        for contender, series in list(self.entries):
            if series.median > hopeless and not series.ours and series.name not in self.staying:
                self.left_out[series.command] = "far behind in the first round"
                self.entries.remove((contender, series))


def wants_more(series: Series) -> bool:
    return len(series.samples) < LONG_RUNS or series.median <= LONG_RUN


def best_of_each(entries: list[tuple[T, Series]]) -> list[tuple[T, Series]]:
    """Of those with one name, the fastest."""
    best: dict[str, tuple[T, Series]] = {}
    for entry in entries:
        name, median = entry[1].name, entry[1].median
        if name not in best or median < best[name][1].median:
            best[name] = entry
    return list(best.values())
