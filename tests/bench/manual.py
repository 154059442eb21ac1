"""Puts the results into the manual."""

from __future__ import annotations

import re
import statistics
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from .chart import chart
from .results import Result
from .rows import MAIN_ROWS, ROWS
from .shell import Failure
from .tables import HEADINGS, ceiling, cells
from .units import duration, size

PAGES = ("README.md", "docs/benchmarks.md", "docs/benchmark-results.md")

# The rows of the short table, in words that need no list of workloads.
HEADLINES = {
    "image-cold": "Copy a 4 GiB image with 1 GiB of data, ext4, cold",
    "tree-cold": "Copy 50,000 files of 10 KiB with all metadata, ext4, cold",
    "tree-warm": "The same, warm",
    "ram-ext4": "Merge a diff over a real guest's 1 GiB of RAM, ext4",
    "ram-xfs": "The same on XFS, which can clone",
    "compare": "Compare two copies of that guest's RAM",
    "pack": "Pack its RAM into an archive, with a digest",
    "unpack": "Unpack that archive, and check the digest",
    "first-page": "Get its first page through 20 diffs in an object store",
    "restore": "Restore all of it from there",
}


def write(root: Path, results: Mapping[str, Result]) -> None:
    """Replaces what stands between `<!-- bench:PART -->` and `<!-- /bench:PART -->`. Any row that
    has no result is left out, but the table for a large host then stays as it is."""
    if missing := [name for name in MAIN_ROWS if name not in results]:
        raise Failure(
            f"the manual needs the main rows, and these have no result: {' '.join(missing)}"
        )
    for name, result in results.items():
        if not all(series.has_enough_runs for series in result.series):
            raise Failure(f"{name} has too few runs for the manual")
    parts = {
        "headlines": headlines(results),
        "machine": machine(results.values()),
        **every_row(results),
    }
    if "large-host" in results:
        parts["large-host"] = large_host(results["large-host"])
    for page in (root / name for name in PAGES):
        pattern = re.compile(r"(<!-- bench:(\S+) -->).*?(<!-- /bench:\2 -->)", re.DOTALL)
        text, count = pattern.subn(
            lambda it: f"{it[1]}\n\n{parts[it[2]]}\n\n{it[3]}" if it[2] in parts else it[0],
            page.read_text(),
        )
        if not count:
            raise Failure(f"{page} has no <!-- bench:PART --> and <!-- /bench:PART -->")
        page.write_text(text)
    (root / "docs/benchmarks.svg").write_text(chart(results))


def markdown(headings: list[str], lines: Iterable[list[str]]) -> str:
    table = [headings, ["---"] * len(headings), *lines]
    return "\n".join(
        "| " + " | ".join(it.replace("|", "\\|") for it in line) + " |" for line in table
    )


def headlines(results: Mapping[str, Result]) -> str:
    lines = []
    for name, words in HEADLINES.items():
        result = results[name]
        ours, peer = result.ours, result.fastest_peer()
        if not peer:
            raise Failure(f"{name} has no peer")
        programs = " + ".join(f"`{it}`" for it in peer.name.split("+"))
        lines.append([words, duration(ours.median), programs, f"{peer.median / ours.median:.2f}"])
    return markdown(["Job", "Time", "Fastest peer", "Times as fast"], lines)


def large_host(result: Result) -> str:
    facts: dict[str, Callable[[float], str]] = {
        "extents": "{:,}".format,
        "new_space": size,
        "cold_read": duration,
        "later_clone": duration,
    }
    lines = [
        [
            "holecopy's granules"
            if series is result.ours
            else "holecopy's " * series.ours + series.name,
            duration(series.median),
            *(show(statistics.median_high(series.values(fact))) for fact, show in facts.items()),
        ]
        for series in result.series
    ]
    return markdown(["", "Merge", "Extents", "New space", "Cold read", "Later clone"], lines)


def machine(results: Collection[Result]) -> str:
    machines = {f"- {it.machine}, at scale {it.scale:g}." for it in results}
    versions = {version for it in results for version in it.versions.values()}
    return "\n".join([*sorted(machines), f"- {'; '.join(sorted(versions))}."])


def every_row(results: Mapping[str, Result]) -> dict[str, str]:
    races, alone, details = [], [], []
    for row in (row for row in ROWS if row.name in results):
        result = results[row.name]
        start, peer = [f"`{row.name}`", row.title], result.fastest_peer()
        for series in result.series:
            line, first = cells(row, result, series), series is result.ours
            who, median, _, _, ratio, share, _, memory, notes = line
            details.append([start[0] * first, *line, f"`{series.command}`" * (not series.ours)])
            limit = [ceiling(result) * first, share]
            if peer and first:
                rival = f"{peer.name} {duration(peer.median)}"
                races.append([*start, median, rival, ratio, *limit])
            elif not peer:
                name = [cell * first for cell in start]
                alone.append([*name, who, median, *limit, memory, notes])
    limit = ["Ceiling", "Share"]
    return {
        "peers": markdown(["Row", "Job", "holecopy", "Fastest peer", "Ratio", *limit], races),
        "alone": markdown(["Row", "Job", "", "Median", *limit, "Memory", "Notes"], alone),
        "details": markdown(["Row", *HEADINGS, "Command"], details),
    }
