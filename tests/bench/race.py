"""Runs one row's contenders against each other."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from .bench import Bench, Contender, Job
from .results import Series
from .shell import Failure

# A peer that lost the first round by this factor, and by this much, will not be the fastest.
HOPELESS_FACTOR, HOPELESS_SECONDS = 1.6, 0.3

Entry = tuple[Contender, Series]


def race(
    job: Job, bench: Bench, rounds: int, *, peers: bool, against: Path | None = None
) -> tuple[list[Series], dict[str, str]]:
    """The series of each contender, and why each peer that has none was disqualified.

    The first round tries every peer with each of its sets of flags. Only the best set goes on.
    `against` is another build of the command, which runs beside ours.
    """
    contenders = job.contenders(bench, peers=peers)
    if against:
        words = [
            against.resolve() if it == bench.tools.holecopy else it for it in contenders[0].command
        ]
        contenders.insert(1, replace(contenders[0], name="other build", command=words))
    entries = [(c, Series(c.name, c.ours, str(c))) for c in contenders]
    disqualified: dict[str, str] = {}
    running = entries
    for number in range(rounds):
        job.start_round(bench)
        for contender, series in running[::-1] if number % 2 else running:
            try:
                series.samples.append(job.run(bench, contender))
                if series is entries[0][1]:
                    bench.time_disk(series.samples[-1])
            except Failure as failure:
                if contender.ours:
                    raise
                disqualified[series.command] = str(failure).splitlines()[-1]
                series.samples.clear()
                if bench.output.is_file():
                    bench.output.unlink()
        entries = best_flags([entry for entry in entries if entry[1].samples])
        running = still_in(entries)
    return [series for _, series in entries], disqualified


def best_flags(entries: list[Entry]) -> list[Entry]:
    best: dict[str, Entry] = {}
    for contender, series in entries:
        if contender.name not in best or series.median < best[contender.name][1].median:
            best[contender.name] = contender, series
    return list(best.values())


def still_in(entries: list[Entry]) -> list[Entry]:
    fastest = min((series.median for _, series in entries if not series.ours), default=0)
    hopeless = max(fastest * HOPELESS_FACTOR, fastest + HOPELESS_SECONDS)
    return [
        (contender, series)
        for contender, series in entries
        if not contender.once and (contender.ours or series.median <= hopeless)
    ]
