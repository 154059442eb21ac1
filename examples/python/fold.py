"""Folds diffs, oldest first, into one.

fold.py OUTPUT DIFF...
"""

import sys

import holecopy

output, *diffs = sys.argv[1:]
report = holecopy.fold(diffs, output)
print(f"{report.runs} runs, {report.diff_bytes} bytes")
