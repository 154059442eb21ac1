"""What was measured, and the file that keeps it from one run to the next."""

from __future__ import annotations

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

# A figure in the manual is the median of so many runs: fewer, if each takes over so many seconds.
RUNS, LONG_RUNS, LONG_RUN = 5, 3, 20
# A row is done at this ratio to the fastest peer, or at this share of its ceiling.
DONE_RATIO, DONE_SHARE = 2, 0.9
# No program can have a larger share, so the ceiling must be wrong.
WRONG_SHARE = 1.05


@dataclass
class Sample:
    """One run. Its `facts` are holecopy's report, and what was found in the output."""

    seconds: float
    cpu: float | None = None
    memory: int | None = None
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass
class Series:
    """The runs of one contender in one row."""

    name: str
    ours: bool
    command: str
    samples: list[Sample] = field(default_factory=list)

    @property
    def median(self) -> float:
        return statistics.median(sample.seconds for sample in self.samples)

    @property
    def has_enough_runs(self) -> bool:
        return len(self.samples) >= (LONG_RUNS if self.median > LONG_RUN else RUNS)

    def values(self, fact: str) -> list[Any]:
        return [sample.facts[fact] for sample in self.samples if fact in sample.facts]

    @property
    def cpu(self) -> float | None:
        times = [sample.cpu for sample in self.samples if sample.cpu is not None]
        return statistics.median(times) if times else None

    @property
    def memory(self) -> int:
        return max(sample.memory or 0 for sample in self.samples)


@dataclass
class Result:
    """One row, with all that it takes to read it alone."""

    scale: float
    machine: str
    versions: dict[str, str]
    series: list[Series]
    # The peers that have no figure, and why.
    left_out: dict[str, str]
    # The times of what any program must do.
    needs: list[Series]

    @property
    def ours(self) -> Series:
        """The series that floors apply to. Others of ours are shown beside it."""
        return next(series for series in self.series if series.ours)

    def fastest_peer(self, *among: str) -> Series | None:
        peers = [s for s in self.series if not s.ours and (not among or s.name in among)]
        return min(peers, key=lambda series: series.median, default=None)

    def ratio(self, series: Series) -> float | None:
        peer = self.fastest_peer()
        return peer.median / series.median if peer else None

    @property
    def ceiling(self) -> Series | None:
        return max(self.needs, key=lambda series: series.median, default=None)

    def share(self, series: Series) -> float | None:
        """The ceiling's time over the time taken."""
        return self.ceiling.median / series.median if self.ceiling else None

    @property
    def is_at_ceiling(self) -> bool:
        return DONE_SHARE <= (self.share(self.ours) or 0) <= WRONG_SHARE

    @property
    def is_done(self) -> bool:
        return self.is_at_ceiling or (self.ratio(self.ours) or 0) >= DONE_RATIO


def load(path: Path) -> dict[str, Result]:
    def series(saved: dict[str, Any]) -> Series:
        return Series(**{**saved, "samples": [Sample(**sample) for sample in saved["samples"]]})

    def result(saved: dict[str, Any]) -> Result:
        lists = {name: [series(it) for it in saved[name]] for name in ("series", "needs")}
        return Result(**{**saved, **lists})

    rows = json.loads(path.read_text()) if path.exists() else {}
    return {name: result(saved) for name, saved in rows.items()}


def save(path: Path, name: str, result: Result) -> None:
    """Replaces one row, and keeps the others."""
    rows = {name: asdict(result) for name, result in {**load(path), name: result}.items()}
    unfinished = path.with_suffix(".new")
    unfinished.write_text(json.dumps(rows, indent=1) + "\n")
    unfinished.replace(path)
