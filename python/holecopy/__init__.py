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
    compare,
    copy_fd,
    copy_file,
    copy_ranges,
    copy_stream,
    copy_tree,
    dig_holes,
    digest,
    extents,
    fold,
    make_diff,
    merge,
    merge_in_place,
    pack,
    ranges_from_bitmap,
    ranges_from_slots,
    seal,
    unpack,
    usage,
    write_map,
)
from holecopy._reports import (
    CompareReport,
    CopyReport,
    DiffReport,
    DigestReport,
    DigReport,
    FoldReport,
    MapReport,
    MergeReport,
    PackReport,
    Report,
    SealReport,
    StreamReport,
    TreeReport,
    UnpackReport,
    UsageReport,
)
from holecopy._values import Diff, Entry, Extent, Member, MemberInfo, MemorySlot, Progress, Range

__all__ = [
    "CancelToken",
    "CompareReport",
    "CopyReport",
    "Diff",
    "DiffReport",
    "DigReport",
    "DigestReport",
    "Entry",
    "Error",
    "Extent",
    "Extents",
    "FoldReport",
    "InvalidArgumentError",
    "MapReport",
    "Member",
    "MemberInfo",
    "MemorySlot",
    "MergeReport",
    "PackReport",
    "Progress",
    "Range",
    "Report",
    "SealReport",
    "StreamReport",
    "TreeReport",
    "UnpackReport",
    "UsageReport",
    "__version__",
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
    "pack",
    "ranges_from_bitmap",
    "ranges_from_slots",
    "seal",
    "unpack",
    "usage",
    "write_map",
]
