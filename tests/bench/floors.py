"""What a row must reach. Each floor says what it wants, and judges a result."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Optional

from .results import Result
from .units import duration, size
from .workloads import MIB

# Whether the floor is met and the figure found, or None if what it needs was not measured.
Verdict = Optional[tuple[bool, str]]


@dataclass(frozen=True)
class Floor:
    wanted: str
    judge: Callable[[Result, Mapping[str, Result]], Verdict]
    # The peers that it names.
    peers: tuple[str, ...] = ()


def faster(times: float, *than: str) -> Floor:
    def judge(result: Result, _: Mapping[str, Result]) -> Verdict:
        peer = result.fastest_peer(*than)
        if not peer:
            return None
        ratio = peer.median / result.ours.median
        if ratio < times and result.is_at_ceiling:
            return True, f"{ratio:.2f}x, at its ceiling"
        return ratio >= times, f"{ratio:.2f}x"

    against = " and ".join(than) or "the fastest peer"
    return Floor(f"{times:.3g}x {against}", judge, than)


def level_with_cp() -> Floor:
    def judge(result: Result, _: Mapping[str, Result]) -> Verdict:
        cp = result.fastest_peer("cp")
        if not cp:
            return None
        lag = result.ours.median - cp.median
        figure = f"{duration(abs(lag))} {'slower' if lag > 0 else 'faster'}"
        return lag <= max(0.001, cp.median / 10), figure

    return Floor("within 1 ms or 10% of cp", judge)


def scales_from(row: str, times_the_work: float, unit: str) -> Floor:
    def judge(result: Result, others: Mapping[str, Result]) -> Verdict:
        if row not in others or others[row].scale != result.scale:
            return None
        ratio = result.ours.median / times_the_work / others[row].ours.median
        if ratio > 1.3 and result.is_at_ceiling:
            return True, f"{ratio:.2f}x, at its ceiling"
        return ratio <= 1.3, f"{ratio:.2f}x"

    return Floor(f"time per {unit} within 1.3x of {row}", judge)


def memory_under(mib: int, per_run: int = 0) -> Floor:
    def judge(result: Result, _: Mapping[str, Result]) -> Verdict:
        runs = max(result.ours.values("runs"), default=0)
        figure = size(result.ours.memory) + (f" at {runs:,} runs" if per_run else "")
        return result.ours.memory <= mib * MIB + per_run * runs, figure

    return Floor(f"memory under {mib} MiB{f' + {per_run} bytes a run' if per_run else ''}", judge)


def always(fact: str, value: object, wanted: str) -> Floor:
    def judge(result: Result, _: Mapping[str, Result]) -> Verdict:
        found = set(result.ours.values(fact))
        words = ({True: "yes", False: "no"}.get(each, each) for each in found)
        return found == {value}, ", ".join(sorted(words))

    return Floor(wanted, judge)


def at_most(
    fact: str, limit: float, wanted: str, show: Callable[[float], str], of: str | None = None
) -> Floor:
    """The fact is at most `limit`, or `limit` times the fact `of`."""

    def judge(result: Result, _: Mapping[str, Result]) -> Verdict:
        found = max(result.ours.values(fact))
        bound = limit * (min(result.ours.values(of)) if of else 1)
        return found <= bound, f"{show(found)} of {show(bound)}" if of else show(found)

    return Floor(wanted, judge)


def within_seconds(limit: float) -> Floor:
    def judge(result: Result, _: Mapping[str, Result]) -> Verdict:
        return result.ours.median < limit, duration(result.ours.median)

    return Floor(f"under {limit:g} s", judge)


def as_small_as_peer() -> Floor:
    def judge(result: Result, _: Mapping[str, Result]) -> Verdict:
        peer = result.fastest_peer()
        if not peer:
            return None
        excess = max(result.ours.values("size")) / min(peer.values("size")) - 1
        return excess <= 0.02, f"{excess:+.1%}"

    return Floor("at most 2% larger than its archive", judge)


def stays_compressed() -> Floor:
    def judge(result: Result, _: Mapping[str, Result]) -> Verdict:
        share = min(result.ours.values("compressed")) / max(result.ours.values("length"))
        return share >= 0.9, f"{share:.0%}"

    return Floor("90% of the file compressed", judge)


def adds_under(seconds: float, diffs: int) -> Floor:
    def judge(result: Result, _: Mapping[str, Result]) -> Verdict:
        peer = result.fastest_peer()
        if not peer:
            return None
        added = (result.ours.median - peer.median) / diffs
        return added < seconds, duration(added)

    return Floor(f"under {duration(seconds)} more a diff", judge)
