"""Reads a base and its diffs as one image, with no merge.

open_image.py BASE [DIFF...]
"""

import sys

import holecopy

base, *diffs = sys.argv[1:]
with holecopy.open_image(base, diffs) as image:
    print(f"{image.length} bytes, which begin with {image.pread(4, 0).hex()}")
    for offset, chunk in image.scan(1 << 20):
        print(f"{len(chunk)} bytes at {offset}")
