"""What an output holds, and how it lies on the disk."""

from __future__ import annotations

import fcntl
import struct
from dataclasses import dataclass
from pathlib import Path

from .shell import run
from .tools import Tools

FS_IOC_FIEMAP = 0xC020660B
FIEMAP_FLAG_SYNC = 1
EXTENT_ENCODED, EXTENT_SHARED = 0x8, 0x2000
HEADER, EXTENT = struct.Struct("=QQIII4x"), struct.Struct("=Q8xQ16xI12x")
BATCH = 4096


@dataclass(frozen=True)
class Digest:
    content: str
    metadata: str
    allocated: int

    @classmethod
    def of(cls, tools: Tools, *layers: Path) -> Digest:
        """Of a tree, a file, or a base with diffs laid over it."""
        content, metadata, allocated = run(tools.helper("digest"), *layers).split()
        return cls(content, metadata, int(allocated))


def layout(path: Path) -> dict[str, float]:
    """A file's extents, and its bytes that no other file shares and that are compressed."""
    extents = unshared = compressed = at = 0
    with open(path, "rb") as file:
        while True:
            request = bytearray(HEADER.size + BATCH * EXTENT.size)
            HEADER.pack_into(request, 0, at, (1 << 63) - 1 - at, FIEMAP_FLAG_SYNC, 0, BATCH)
            fcntl.ioctl(file, FS_IOC_FIEMAP, request)
            found = HEADER.unpack_from(request)[3]
            if not found:
                return {"extents": extents, "new_space": unshared, "compressed": compressed}
            for start, length, flags in EXTENT.iter_unpack(
                request[HEADER.size :][: found * EXTENT.size]
            ):
                extents += 1
                unshared += 0 if flags & EXTENT_SHARED else length
                compressed += length if flags & EXTENT_ENCODED else 0
                at = start + length
