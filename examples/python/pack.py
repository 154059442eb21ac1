"""Packs a disk and a memory diff into one archive, and restores that into a directory.

pack.py DISK DIFF ARCHIVE DIRECTORY
"""

import sys

import holecopy

disk, diff, archive, directory = sys.argv[1:]
holecopy.pack([holecopy.Member("image", disk), holecopy.Member("diff", diff)], archive)
holecopy.unpack(archive, directory, on_member=lambda it: print(f"{it.name}: {it.kind}"))
