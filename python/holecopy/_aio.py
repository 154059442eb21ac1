"""Runs a job on a thread, for asyncio."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import functools
import inspect
import itertools
import threading
from collections import deque
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, TypeVar

import holecopy
from holecopy import CancelToken, Extent, Progress, _enums

if TYPE_CHECKING:
    from typing_extensions import ParamSpec, Self

    from holecopy._native import _File
    from holecopy._values import AnyPath

    _P = ParamSpec("_P")

_T = TypeVar("_T")
_BATCH = 4096


async def _in_thread(work: Callable[[], _T], stop: Callable[[], None] = lambda: None) -> _T:
    """Like `asyncio.to_thread`, but when this returns or raises, `work` is not running."""
    claim = threading.Lock()
    context = contextvars.copy_context()

    def start() -> Any:
        try:
            return context.run(work) if claim.acquire(blocking=False) else None
        except StopIteration as stop:
            # A future cannot hold this one, and would never be done.
            raise RuntimeError("a callback raised StopIteration") from stop

    future: asyncio.Future[_T] = asyncio.get_running_loop().run_in_executor(None, start)
    try:
        await asyncio.wait([future])
    except asyncio.CancelledError:
        # Work that still queues for a thread has nothing to clean up, and now never starts.
        if not claim.acquire(blocking=False):
            stop()
            while not future.done():
                with contextlib.suppress(asyncio.CancelledError):
                    await asyncio.wait([future])
            future.exception()  # Else asyncio logs that it was never retrieved.
        raise
    return future.result()


class _Relay:
    """Hands a job's progress to a callback on the event loop, without making the job wait."""

    def __init__(self, callback: Callable[[Progress], object], token: CancelToken) -> None:
        self.raised: Exception | None = None
        self._callback = callback
        self._token = token
        self._loop = asyncio.get_running_loop()

    def __call__(self, progress: Progress) -> None:
        self._loop.call_soon_threadsafe(self._deliver, progress)

    def _deliver(self, progress: Progress) -> None:
        if self.raised is None:
            try:
                self._callback(progress)
            except Exception as exception:
                self.raised = exception
                self._token.cancel()


def asynchronous(job: Callable[_P, _T]) -> Callable[_P, Coroutine[Any, Any, _T]]:
    @functools.wraps(job, assigned=("__name__", "__qualname__", "__doc__"))
    async def run(*arguments: Any, **options: Any) -> _T:
        for name, value in options.items():
            # Its coroutine would never run, and would count as true. The job refuses an odd name.
            if name.isidentifier() and inspect.iscoroutinefunction(value):
                raise TypeError(f"{name} must be a plain function, not a coroutine function")
        given = options.get("cancel")
        token = given.child() if isinstance(given, CancelToken) else CancelToken()
        # What has the wrong type is left for the job to refuse.
        if given is None or isinstance(given, CancelToken):
            options["cancel"] = token
        relay = None
        if callable(options.get("progress")):
            relay = options["progress"] = _Relay(options["progress"], token)
        try:
            report = await _in_thread(functools.partial(job, *arguments, **options), token.cancel)
        except holecopy.Error:
            if relay is None or relay.raised is None:
                raise
        if relay is not None and relay.raised is not None:
            raise relay.raised
        return report

    return run


_open_extents = asynchronous(holecopy.extents)


class Extents:
    """What `extents` returns: a `holecopy.Extents` for `async for`."""

    def __init__(self, extents: holecopy.Extents) -> None:
        self.accuracy: _enums.Accuracy = extents.accuracy
        self.reason = extents.reason
        self.file_length = extents.file_length
        self._extents = extents
        self._fetched: deque[Extent] = deque()

    def close(self) -> None:
        """Give up the descriptor now."""
        self._fetched.clear()
        self._extents.close()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Extent:
        if not self._fetched:
            # The thread stores the batch itself, so that a cancelled wait loses no extent.
            await _in_thread(lambda: self._fetched.extend(itertools.islice(self._extents, _BATCH)))
        if not self._fetched:
            raise StopAsyncIteration
        return self._fetched.popleft()


async def extents(
    file: AnyPath | _File,
    *,
    offset: int = 0,
    length: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
    source_root: int | None = None,
) -> Extents:
    """List a file's data as `holecopy.extents` does: `async for extent in await extents(file)`."""
    return Extents(
        await _open_extents(
            file,
            offset=offset,
            length=length,
            progress=progress,
            cancel=cancel,
            source_root=source_root,
        )
    )
