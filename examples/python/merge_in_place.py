"""Write packed dirty pages into a base, by KVM's bitmap: merge_in_place.py BASE PAGES BITMAP"""

import sys
from pathlib import Path

import holecopy

base, pages, bitmap = map(Path, sys.argv[1:])
ranges = holecopy.ranges_from_bitmap(bitmap.read_bytes(), 4096, packed=True)
report = holecopy.merge_in_place(base, [holecopy.Diff(pages, ranges)])
print(f"changed {report.diff_bytes} bytes in {report.runs} runs")
