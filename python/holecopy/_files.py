"""Tells whether the bytes of a file object are those of its descriptor.

`gzip.open(path).fileno()` is the compressed file's, and nothing in the protocol of files says so.
So only the layers that are known to pass bytes on as they are, are accepted.
"""

from __future__ import annotations

import io
import tempfile
from typing import Any

_METHODS = ("read", "read1", "readall", "readinto", "write")

# Each with the attribute that holds the layer below it, if that could be any object.
_PLAIN_LAYERS: dict[type, str | None] = {
    io.FileIO: None,
    io.BufferedReader: "raw",
    io.BufferedWriter: "raw",
    io.BufferedRandom: "raw",
    io.TextIOWrapper: "buffer",
    tempfile.SpooledTemporaryFile: None,
}


class NotItsDescriptorError(TypeError, io.UnsupportedOperation):
    """The second class is what `fileno()` raises in a file that has no descriptor at all."""


def check_file(what: str, file: object) -> None:
    """Raise a `TypeError`, unless `file.fileno()` can stand for `file`."""
    if not hasattr(file, "fileno"):
        found = type(file).__name__
        raise TypeError(f"{what} must be a file descriptor or have a fileno() method, not {found}")
    if (layer := _foreign_layer(file)) is not None:
        raise NotItsDescriptorError(
            f"{what} must be a plain file, but the bytes of a {type(layer).__name__} may not be "
            "those of its descriptor; use shutil.copyfileobj, or pass fileno() if they are"
        )


def settle(file: Any) -> bool:
    """If `file` is plain and seekable, bring its descriptor to its position, and answer True."""
    try:
        check_file("", file)
        position = file.tell()
        # A seek within what is buffered would not move the descriptor.
        file.seek(0, io.SEEK_END)
        file.seek(position)
        file.fileno()
    except (TypeError, AttributeError, OSError):
        return False
    return True


def _foreign_layer(file: object) -> object | None:
    """The layer of `file` that reads or writes in a way of its own, if there is one."""
    for plain, below in _PLAIN_LAYERS.items():
        if issubclass(type(file), plain):
            if any(
                getattr(type(file), it, None) is not getattr(plain, it, None) for it in _METHODS
            ):
                return file
            return _foreign_layer(getattr(file, below)) if below else None

    # A proxy, such as `NamedTemporaryFile`, hands out the methods of another object.
    for name in _METHODS:
        if (method := getattr(file, name, None)) is not None:
            method = getattr(method, "__wrapped__", method)
            owner = getattr(method, "__self__", file)
            if owner is file or getattr(owner, name, None) != method:
                return file
            if (layer := _foreign_layer(owner)) is not None:
                return layer
    return None
