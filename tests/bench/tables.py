"""Results as text: the cells of a table, and the tables for the terminal."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .results import WRONG_SHARE, Result, Series
from .rows import Row
from .units import duration, size

FACTS: dict[str, Callable[[Any], str]] = {
    "strategy": str,
    "extents": "{:,} extents".format,
    "requests": "{:,} requests".format,
    "allocated": lambda count: f"{size(count)} allocated",
    "fetched": lambda count: f"{size(count)} fetched",
    "size": lambda count: f"an archive of {size(count)}",
    "new_space": lambda count: f"{size(count)} new",
    "extra_space": lambda count: f"{size(count)} of holes filled",
    "page_cache": lambda count: f"{size(count)} left in the page cache",
    "cold_read": lambda seconds: f"a cold read in {duration(seconds)}",
    "later_clone": lambda seconds: f"a clone in {duration(seconds)}",
}
LOSSES = {"keeps_holes": "fills holes", "keeps_metadata": "keeps less metadata"}
HEADINGS = ["", "Median", "Spread", "Runs", "Ratio", "Share", "CPU", "Memory", "Notes"]


def notes(row: Row, series: Series) -> str:
    found = {fact: series.values(fact) for fact in row.shows}
    shown = [FACTS[fact](statistics.median_high(each)) for fact, each in found.items() if each]
    return ", ".join(
        shown + [text for fact, text in LOSSES.items() if False in series.values(fact)]
    )


def cells(row: Row, result: Result, series: Series) -> list[str]:
    times = [sample.seconds for sample in series.samples]
    ratio, share = result.ratio(series), result.share(series)
    return [
        series.name,
        duration(series.median),
        f"{(max(times) - min(times)) / series.median:.0%}" if len(times) > 1 else "",
        str(len(times)),
        f"{ratio:.2f}x" if ratio else "",
        f"{share:.0%}" if share else "",
        "" if series.cpu is None else duration(series.cpu),
        size(series.memory) if series.memory else "",
        notes(row, series),
    ]


def ceiling(result: Result) -> str:
    need = result.ceiling
    return f"{need.name} {duration(need.median)}" if need else ""


def state(result: Result) -> str:
    if (result.share(result.ours) or 0) > WRONG_SHARE:
        return "wrong ceiling"
    return "done" if result.is_done else ""


def verdicts(row: Row, results: Mapping[str, Result]) -> list[tuple[str, str]]:
    """For each floor: "met", "MISSED" or "not measured", and the floor with its figure."""
    judged = ((floor, floor.judge(results[row.name], results)) for floor in row.floors)
    return [
        ("met" if verdict[0] else "MISSED", f"{floor.wanted}: {verdict[1]}")
        if verdict
        else ("not measured", floor.wanted)
        for floor, verdict in judged
    ]


def aligned(lines: list[list[str]]) -> str:
    """The first and last columns are text, and those between are figures."""
    widths = [max(map(len, column)) for column in zip(*lines)]
    return "\n".join(
        "  ".join(
            ["", line[0].ljust(widths[0]), *map(str.rjust, line[1:-1], widths[1:]), line[-1]]
        ).rstrip()
        for line in lines
    )


def for_terminal(row: Row, results: Mapping[str, Result]) -> str:
    result = results[row.name]
    lines = [aligned([HEADINGS, *(cells(row, result, series) for series in result.series)])]
    lines += [f"  left out: {who}: {why}" for who, why in result.left_out.items()]
    lines += [f"  {it.name}: {duration(it.median)}  {it.command}" for it in result.needs]
    lines += [f"  {word}: {floor}" for word, floor in verdicts(row, results)]
    return "\n".join(lines)


def summary(rows: Iterable[Row], results: Mapping[str, Result]) -> str:
    lines = [["Row", "Median", "Ratio", "Share", "State", "Floors"]]
    for row in rows:
        result, judged = results[row.name], verdicts(row, results)
        _, median, _, _, ratio, share, *_ = cells(row, result, result.ours)
        short = [f"{word}: {floor}" for word, floor in judged if word != "met"]
        floors = "; ".join(short) or "met" * bool(judged)
        lines.append([row.name, median, ratio, share, state(result), floors])
    return aligned(lines)
