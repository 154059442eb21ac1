# Code generated from core/api by `make generate`. DO NOT EDIT.

"""Copy large sparse files and trees, and merge VM memory diffs, on Linux.

    report = holecopy.copy_file("disk.raw", "clone.raw", sparse="always")
    report = holecopy.merge("mem", ["mem.diff", "mem.diff2"], "mem.new")

Every job releases the GIL, answers Ctrl-C, and returns a report or raises an `Error`.
`holecopy.shutil` stands in for the standard module, and `holecopy.aio` serves asyncio.
"""

# The extension calls these two. By then the process may no longer be able to read them.
from holecopy import _files, _lists  # noqa: F401
from holecopy._errors import Error, InvalidArgumentError
from holecopy._native import (
    CancelToken,
    Extents,
    __version__,
    copy_fd,
    copy_file,
    copy_ranges,
    copy_tree,
    extents,
    merge,
    merge_in_place,
    ranges_from_bitmap,
    write_map,
)
from holecopy._reports import CopyReport, MapSummary, MergeReport, Report, TreeReport
from holecopy._values import Diff, Entry, Extent, Progress, Range

__all__ = [
    "CancelToken",
    "CopyReport",
    "Diff",
    "Entry",
    "Error",
    "Extent",
    "Extents",
    "InvalidArgumentError",
    "MapSummary",
    "MergeReport",
    "Progress",
    "Range",
    "Report",
    "TreeReport",
    "__version__",
    "copy_fd",
    "copy_file",
    "copy_ranges",
    "copy_tree",
    "extents",
    "merge",
    "merge_in_place",
    "ranges_from_bitmap",
    "write_map",
]
