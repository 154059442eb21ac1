"""Figures as text."""

from .workloads import GIB, KIB, MIB


def duration(seconds: float) -> str:
    if abs(seconds) < 0.00001:
        return f"{seconds * 1e6:.2f} µs"
    if seconds < 0.001:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1e3:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


def size(count: float) -> str:
    if count < MIB:
        return f"{count / KIB:.0f} KiB"
    return f"{count / MIB:.1f} MiB" if count < GIB else f"{count / GIB:.2f} GiB"
