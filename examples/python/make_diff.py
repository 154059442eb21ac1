"""Saves the dirty pages of a paused guest as a diff, without those that did not change.

make_diff.py OLD MEMORY BITMAP OUTPUT
"""

import sys
from pathlib import Path

import holecopy

old, memory, bitmap, output = map(Path, sys.argv[1:])
# This guest has one memory slot.
slot = holecopy.MemorySlot(bitmap.read_bytes(), 0, memory.stat().st_size)
report = holecopy.make_diff(old, memory, output, ranges=holecopy.ranges_from_slots([slot], 4096))
print(f"{report.runs} runs, {report.diff_bytes} bytes")
