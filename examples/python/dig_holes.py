"""Turns the zeros of an image into holes, and says what it then costs.

dig_holes.py IMAGE
"""

import sys

import holecopy

(image,) = sys.argv[1:]
dug = holecopy.dig_holes(image)
print(f"{dug.zero_bytes} bytes of zeros, {holecopy.usage(image).allocated} allocated")
