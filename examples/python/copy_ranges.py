"""Pack a diff's pages end to end, and print where they belong: copy_ranges.py DIFF PACKED"""

import json
import sys

import holecopy

with open(sys.argv[1], "rb") as diff:
    extents = holecopy.extents(diff)
    if extents.accuracy != "exact":
        sys.exit(f"the map of {diff.name} is {extents.accuracy}: {extents.reason}")
    ranges, end = [], 0
    for offset, length in extents:
        ranges.append(holecopy.Range(offset, end, length))
        end += length
    if end == extents.file_length:
        sys.exit(f"{diff.name} has no holes: they may have been filled on its way here")
    with open(sys.argv[2], "xb") as packed:
        holecopy.copy_ranges(diff, packed, ranges)

# The way back, as holecopy.Diff(PACKED, ranges) takes it.
print(json.dumps([(to, origin, length) for origin, to, length in ranges]))
