"""The manual's chart."""

from __future__ import annotations

import math
from collections.abc import Mapping
from html import escape

from .results import Result
from .rows import ROWS

LABELS, PLOT, MARGIN, TOP, LINE = 350, 340, 260, 56, 18
WON, LOST, INK, GRID = "#2b7bba", "#c8553d", "#222", "#ddd"


def chart(results: Mapping[str, Result]) -> str:
    """A bar for each row that has a peer, from 1x, on a logarithmic axis."""
    bars = [
        (row, peer.name, peer.median / results[row.name].ours.median)
        for row in ROWS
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

    shapes = [text(12, 22, "Times as fast as the fastest peer, and the share of the ceiling")]
    for power in range(low, high + 1):
        at = x(2**power)
        shapes.append(upright(at, TOP - 4, bottom, GRID if power else INK))
        shapes.append(text(at, TOP - 10, f"{2**power:g}x", "middle"))
    for index, (row, name, ratio) in enumerate(bars):
        y, (left, right) = TOP + LINE * index, sorted((x(1), x(ratio)))
        share = results[row.name].share(results[row.name].ours)
        shapes += [
            text(LABELS - 12, y + 14, row.title, "end"),
            f'<path d="M{left} {y + 4}H{right}v12H{left}z" fill="{WON if ratio >= 1 else LOST}"/>',
            text(
                LABELS + PLOT + 12,
                y + 14,
                f"{ratio:.2f}x {name}" + (f", {share:.0%}" if share else ""),
            ),
        ]
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + 12}" '
        f'font-family="sans-serif" font-size="12" fill="{INK}">'
    )
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"])
