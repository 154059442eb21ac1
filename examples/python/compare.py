"""Prints a file's digest, and says whether another file is equal to it.

compare.py FIRST SECOND
"""

import sys

import holecopy

first, second = sys.argv[1:]
print(holecopy.digest(first, algorithm="sha256").digest)
report = holecopy.compare(first, second)
print("they are equal" if report.equal else f"they differ at {report.first_difference}")
