"""Saves standard input, of a known length, as a sparse file.

copy_stream.py LENGTH OUTPUT
"""

import sys

import holecopy

length, output = sys.argv[1:]
report = holecopy.copy_stream(sys.stdin.buffer, output, length=int(length))
print(f"{report.bytes_written} bytes written")
