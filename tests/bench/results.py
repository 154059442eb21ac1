"""What was measured, and the file that keeps it from one run to the next."""

from __future__ import annotations

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any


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
    disqualified: dict[str, str]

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

    def disk_share(self, series: Series) -> float | None:
        """The time that the disk needs for holecopy's traffic, over the time taken."""
        needed = self.ours.values("disk_seconds")
        return statistics.median(needed) / series.median if needed else None


def load(path: Path) -> dict[str, Result]:
    def series(saved: dict[str, Any]) -> Series:
        return Series(**{**saved, "samples": [Sample(**sample) for sample in saved["samples"]]})

    def result(saved: dict[str, Any]) -> Result:
        return Result(**{**saved, "series": [series(s) for s in saved["series"]]})

    rows = json.loads(path.read_text()) if path.exists() else {}
    return {name: result(saved) for name, saved in rows.items()}


def save(path: Path, name: str, result: Result) -> None:
    """Replaces one row, and keeps the others."""
    rows = {name: asdict(result) for name, result in {**load(path), name: result}.items()}
    unfinished = path.with_suffix(".new")
    unfinished.write_text(json.dumps(rows, indent=1) + "\n")
    unfinished.replace(path)
