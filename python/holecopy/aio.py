# Code generated from core/api by `make generate`. DO NOT EDIT.

"""The jobs of `holecopy` for asyncio, with the same arguments.

Each runs on a thread of the loop's default executor. Cancelling the task stops the work, and the
`CancelledError` comes once the job has cleaned up. `progress` is called on the event loop. All else
that a job calls, such as `filter` or a stream's `read`, is called on the job's thread.
"""

import holecopy
from holecopy._aio import Extents, asynchronous, extents
from holecopy._aio_image import Image, opener

__all__ = [
    "Extents",
    "Image",
    "compare",
    "copy_fd",
    "copy_file",
    "copy_ranges",
    "copy_stream",
    "copy_tree",
    "dig_holes",
    "digest",
    "extents",
    "fold",
    "make_diff",
    "merge",
    "merge_in_place",
    "open_image",
    "pack",
    "seal",
    "unpack",
    "usage",
    "write_map",
]

open_image = opener(holecopy.open_image)
copy_file = asynchronous(holecopy.copy_file)
copy_fd = asynchronous(holecopy.copy_fd)
copy_ranges = asynchronous(holecopy.copy_ranges)
copy_tree = asynchronous(holecopy.copy_tree)
merge = asynchronous(holecopy.merge)
merge_in_place = asynchronous(holecopy.merge_in_place)
write_map = asynchronous(holecopy.write_map)
make_diff = asynchronous(holecopy.make_diff)
fold = asynchronous(holecopy.fold)
seal = asynchronous(holecopy.seal)
compare = asynchronous(holecopy.compare)
digest = asynchronous(holecopy.digest)
dig_holes = asynchronous(holecopy.dig_holes)
usage = asynchronous(holecopy.usage)
copy_stream = asynchronous(holecopy.copy_stream)
pack = asynchronous(holecopy.pack)
unpack = asynchronous(holecopy.unpack)
