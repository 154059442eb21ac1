"""An open image, as a file object."""

from __future__ import annotations

import io
import operator
import os
import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer
    from typing_extensions import Self

    from holecopy._native import CancelToken, Chain, Chunks, Extents


class Image(io.RawIOBase):
    """What `open_image` gives: the bytes of a merge, as a seekable binary file.

    Any number of threads may read it at once. A read gives fewer bytes only at the end, and one
    that has failed may be tried again. A `cancel` token ends only the read that is given it.
    """

    __module__ = "holecopy"

    def __init__(self, chain: Chain) -> None:
        self._chain = chain
        self._position = 0
        self._position_lock = threading.RLock()

    @property
    def length(self) -> int:
        """How many bytes it has."""
        return self._chain.length

    def pread(self, length: int, offset: int, *, cancel: CancelToken | None = None) -> bytes:
        """Read at an offset, as `os.pread` does. The position stays where it is."""
        return self._chain.pread(length, offset, cancel)

    def extents(self, *, offset: int = 0, length: int | None = None) -> Extents:
        """List where it may have data, within a window. The rest is zeros."""
        return self._chain.extents(offset, length)

    def prefetch(
        self, ranges: Iterable[tuple[int, int]], *, cancel: CancelToken | None = None
    ) -> None:
        """Load each `(offset, length)` that is read soon, with few and parallel requests."""
        self._chain.prefetch(ranges, cancel)

    def scan(self, chunk_size: int) -> Scan:
        """Give `(offset, bytes)` for each chunk of this size that is not all zeros, in order."""
        return Scan(self._chain.scan(chunk_size))

    def close(self) -> None:
        """End the reads that wait, and wait for the calls of `read_at` that have begun."""
        self._chain.close()
        super().close()

    def readable(self) -> bool:
        return self._check_open()

    def seekable(self) -> bool:
        return self._check_open()

    def read(self, size: int | None = -1, /) -> bytes:
        with self._position_lock:
            data = self.pread(self.length if size is None or size < 0 else size, self._position)
            self._position += len(data)
        return data

    def readall(self) -> bytes:
        return self.read()

    def readinto(self, buffer: WriteableBuffer, /) -> int:
        with memoryview(buffer) as given, given.cast("B") as view:
            if view.readonly:
                raise TypeError(f"readinto needs a writable buffer, not {type(buffer).__name__}")
            data = self.read(len(view))
            view[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        self._check_open()
        with self._position_lock:
            starts = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self.length}
            if whence not in starts:
                raise ValueError(f"whence must be SEEK_SET, SEEK_CUR or SEEK_END, not {whence!r}")
            if (position := starts[whence] + operator.index(offset)) < 0:
                raise ValueError(f"cannot seek to {position}, which is before the start")
            self._position = position
        return position

    def write(self, _data: object, /) -> int:
        raise io.UnsupportedOperation("an image cannot be written")

    def _check_open(self) -> bool:
        if self.closed:
            raise ValueError("the image is closed")
        return True

    def __len__(self) -> int:
        return self.length

    def __bool__(self) -> bool:
        """As with any file, also an empty one is true."""
        return True

    def __repr__(self) -> str:
        return f"<holecopy.Image length={self.length}{' closed' * self.closed}>"


class Scan:
    """The chunks of an image. After an error, the next step tries the same chunk again."""

    def __init__(self, chunks: Chunks) -> None:
        self._chunks = chunks

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> tuple[int, bytes]:
        try:
            chunk = self._chunks.next(None)
        except StopIteration as stop:
            # It would pass a part of the image for all of it.
            raise RuntimeError("read_at raised StopIteration") from stop
        if chunk is None:
            raise StopIteration
        return chunk
