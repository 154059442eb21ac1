"""Seals the diff that a VMM has just written, so that any tool can move it.

seal.py DIFF PARENT. PARENT is the image or the diff that DIFF lies directly on.
"""

import sys

import holecopy

diff, parent = sys.argv[1:]
report = holecopy.seal(diff, parent=parent)
print(f"{report.runs} runs, {report.diff_bytes} bytes, {report.check_pages} check pages")
