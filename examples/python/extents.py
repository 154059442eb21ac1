"""List where a file's data lies: extents.py FILE"""

import sys

import holecopy

with holecopy.extents(sys.argv[1]) as extents:
    for offset, length in extents:
        print(offset, length)
    print(f"the map is {extents.accuracy}")
