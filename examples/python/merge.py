"""Make a full snapshot from a base and its diffs: merge.py BASE DIFF... OUTPUT"""

import sys

import holecopy

base, *diffs, output = sys.argv[1:]
report = holecopy.merge(base, diffs, output, cache="keep")
print(f"{report.runs} runs, {report.diff_bytes} bytes, by {report.strategy} ({report.rule})")
