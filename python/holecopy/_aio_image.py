"""An open image, for asyncio."""

from __future__ import annotations

import functools
from collections import deque
from collections.abc import Callable, Coroutine, Iterable
from typing import TYPE_CHECKING, Any

import holecopy
from holecopy import CancelToken
from holecopy._aio import Extents, _in_thread, asynchronous

if TYPE_CHECKING:
    from typing_extensions import ParamSpec, Self

    from holecopy._native import Chunks

    _P = ParamSpec("_P")


class Image:
    """What `open_image` gives. Cancelling a task ends its read, and leaves the image usable."""

    __module__ = "holecopy.aio"

    def __init__(self, image: holecopy.Image, token: CancelToken) -> None:
        self.length = image.length
        self._image = image
        self._token = token
        self._pread = asynchronous(image.pread)
        self._prefetch = asynchronous(image.prefetch)

    async def pread(self, length: int, offset: int) -> bytes:
        """Read at an offset, as `os.pread` does."""
        return await self._pread(length, offset)

    async def extents(self, *, offset: int = 0, length: int | None = None) -> Extents:
        """List where it may have data: `async for extent in await image.extents()`."""
        return Extents(await _in_thread(lambda: self._image.extents(offset=offset, length=length)))

    async def prefetch(self, ranges: Iterable[tuple[int, int]]) -> None:
        """Load each `(offset, length)` that is read soon, with few and parallel requests."""
        await self._prefetch(ranges)

    def scan(self, chunk_size: int) -> Scan:
        """Give each chunk that is not all zeros: `async for offset, data in image.scan(size)`."""
        return Scan(functools.partial(self._image._chain.scan, chunk_size))

    async def close(self) -> None:
        """End the reads that wait, and wait for the calls of `read_at` that have begun."""
        # First, since those reads may hold every thread of the executor.
        self._token.cancel()
        await _in_thread(self._image.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self.close()


class Scan:
    """The chunks of an image. After an error or a cancel, the next step goes on where it was."""

    def __init__(self, start: Callable[[], Chunks]) -> None:
        self._start = functools.cache(start)
        self._fetched: deque[tuple[int, bytes]] = deque()

    def _fetch(self, token: CancelToken) -> None:
        # The thread stores the chunk itself, so that a cancelled wait loses none.
        if (chunk := self._start().next(token)) is not None:
            self._fetched.append(chunk)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> tuple[int, bytes]:
        if not self._fetched:
            token = CancelToken()
            await _in_thread(lambda: self._fetch(token), token.cancel)
        if not self._fetched:
            raise StopAsyncIteration
        return self._fetched.popleft()


def opener(job: Callable[_P, holecopy.Image]) -> Callable[_P, Coroutine[Any, Any, Image]]:
    """Makes `aio.open_image`, with the arguments of `holecopy.open_image`."""

    @functools.wraps(job, assigned=("__name__", "__qualname__", "__doc__"))
    def open_with_token(*arguments: Any, **options: Any) -> Image:
        # `asynchronous` has given this call a token of its own, which lasts as the image does.
        return Image(job(*arguments, **options), options["cancel"])

    return asynchronous(open_with_token)
