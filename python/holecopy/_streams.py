"""What the extension needs to know about streams that do not say what went wrong."""

from __future__ import annotations

import errno
import io
import sys

# Each wrapper of the standard library, by module and name, and the attribute with what it reads.
_WRAPPERS = (
    ("io", "BufferedReader", "raw"),
    ("gzip", "GzipFile", "fileobj"),
)
_MOST_LAYERS = 16


class WouldBlockError(BlockingIOError, TypeError):
    """The second class is what any other answer of the wrong type raises."""


def would_block(method: str) -> WouldBlockError:
    """The error for a `read` or a `write` that has returned None."""
    return WouldBlockError(
        errno.EAGAIN,
        f"a stream's {method} returned None, as that of a non-blocking stream does when it is not "
        "ready; make it blocking, with os.set_blocking or a socket's setblocking, and start again",
    )


def why_cut(stream: object) -> str | None:
    """For a stream whose `read` has given no more, why that was not its real end.

    `HTTPResponse.read(size)` ends in the same way whether or not it has given the whole body.
    """
    # A program that has not imported it has no response. Nor has it urllib3, which imports it.
    if (client := sys.modules.get("http.client")) is None:
        return None
    for _ in range(_MOST_LAYERS):
        if isinstance(stream, client.HTTPResponse):
            if stream.closed and stream.length != 0:
                return "the response was closed before its end; keep it open during the job"
            return _lacks(stream.length)
        if hasattr(stream, "length_remaining"):  # urllib3, which checks only since version 2
            return _lacks(stream.length_remaining)
        if (stream := _below(stream)) is None:
            break
    return None


def _lacks(count: object) -> str | None:
    if isinstance(count, int) and count > 0:
        return f"the download ended {count} bytes too early; fetch it again"
    return None


def _below(stream: object) -> object | None:
    for module, name, attribute in _WRAPPERS:
        if isinstance(stream, getattr(sys.modules.get(module), name, ())):
            return getattr(stream, attribute, None)
    owner = _owner(stream, "read")
    return None if owner is stream else owner


def _owner(stream: object, name: str) -> object | None:
    """Whose method this is. A proxy, such as those of urllib and tempfile, hands out another's."""
    method = getattr(stream, name, None)
    for _ in range(_MOST_LAYERS):
        if hasattr(method, "__self__") or not hasattr(method, "__wrapped__"):
            break
        method = getattr(method, "__wrapped__", None)
    return getattr(method, "__self__", None)


def is_raw(stream: object) -> bool:
    """Whether None from its `write` means that nothing was taken. Many others give no count."""
    return isinstance(stream, io.RawIOBase) or isinstance(_owner(stream, "write"), io.RawIOBase)
