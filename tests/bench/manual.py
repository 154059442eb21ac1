"""Puts the results into the manual: its tables, and its chart."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from html import escape
from pathlib import Path

from .results import Result
from .rows import COPY_ROWS, SNAPSHOT_ROWS
from .shell import Failure
from .tables import for_manual

LABELS, PLOT, MARGIN, TOP, LINE = 350, 400, 150, 56, 20
WON, LOST, INK, GRID = "#2b7bba", "#c8553d", "#222", "#ddd"


def write(page: Path, results: Mapping[str, Result]) -> None:
    """Replaces what stands between `<!-- bench:PART -->` and `<!-- /bench:PART -->`."""
    text, parts, replaced = page.read_text(), for_manual(COPY_ROWS, results), 0
    if parts:
        page.with_suffix(".svg").write_text(chart(results))
    parts.update(
        {f"snapshot-{it}": part for it, part in for_manual(SNAPSHOT_ROWS, results).items()}
    )
    for part, figures in parts.items():
        start, end = f"<!-- bench:{part} -->", f"<!-- /bench:{part} -->"
        found = re.search(f"{start}.*?{end}", text, re.DOTALL)
        if found:
            text = text.replace(found[0], f"{start}\n\n{figures}\n\n{end}")
            replaced += 1
    if not replaced:
        raise Failure(
            f"{page} has no <!-- bench:PART --> and <!-- /bench:PART -->, "
            f"where PART is one of {', '.join(parts)}"
        )
    page.write_text(text)


def chart(results: Mapping[str, Result]) -> str:
    """A bar for each row that has a peer, from 1x, on a logarithmic axis."""
    bars = [
        (row, peer.name, peer.median / results[row.name].ours.median)
        for row in COPY_ROWS
        if row.name in results and (peer := results[row.name].fastest_peer())
    ]
    powers = [math.log2(ratio) for _, _, ratio in bars]
    low, high = math.floor(min([-1, *powers])), math.ceil(max([2, *powers]))
    width, bottom = LABELS + PLOT + MARGIN, TOP + LINE * len(bars)

    def x(ratio: float) -> float:
        return round(LABELS + PLOT * (math.log2(ratio) - low) / (high - low), 1)

    def text(at: float, y: float, words: str, anchor: str = "start") -> str:
        return f'<text x="{at}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'

    def upright(at: float, top: float, end: float, colour: str) -> str:
        return f'<path d="M{at} {top}V{end}" stroke="{colour}"/>'

    shapes = [text(12, 22, "Times as fast as the fastest peer. A black mark is the row's floor.")]
    for power in range(low, high + 1):
        at = x(2**power)
        shapes.append(upright(at, TOP - 4, bottom, GRID if power else INK))
        shapes.append(text(at, TOP - 10, f"{2**power:g}x", "middle"))
    for index, (row, name, ratio) in enumerate(bars):
        y, (left, right) = TOP + LINE * index, sorted((x(1), x(ratio)))
        shapes += [
            text(LABELS - 12, y + 14, row.title, "end"),
            f'<path d="M{left} {y + 4}H{right}v12H{left}z" fill="{WON if ratio >= 1 else LOST}"/>',
            *(upright(x(f.ratio), y + 1, y + 19, "black") for f in row.floors if f.ratio),
            text(LABELS + PLOT + 12, y + 14, f"{ratio:.2f}x {name}"),
        ]
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + 12}" '
        f'font-family="sans-serif" font-size="12" fill="{INK}">'
    )
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"])
