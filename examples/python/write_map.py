"""Print the map by which a diff can be merged after it has lost its holes: write_map.py DIFF"""

import sys

import holecopy

holecopy.write_map(sys.argv[1], sys.stdout.buffer)
