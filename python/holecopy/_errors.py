"""The exceptions. Each is an `Error`, and also the standard class for its errno."""

from __future__ import annotations

from typing import Any

from holecopy import _enums


class Error(OSError):
    """Why a job failed. Its text names the operation, the path, the cause and any way out.

    Where Python has a class for the errno, such as `FileNotFoundError`, this is one of those too.
    """

    __module__ = "holecopy"

    kind: _enums.ErrorKind = "io"
    """What a caller can act on; `errno` has the detail."""
    operation: str = ""
    """The stable name of the step that failed, such as "open" or "set_xattr"."""
    report: Any = None
    """What the job had done when it failed: the report that it would have returned, or None."""
    entry: Any = None
    """In a tree, the path below both roots. It is empty for the roots themselves."""
    xattr: str | None = None
    """The extended attribute that could not be read or set."""

    def __str__(self) -> str:
        return self.strerror or super().__str__()

    def __reduce__(self) -> tuple[Any, ...]:
        # Most classes are made on demand, so pickle cannot find them by name.
        if self.errno is None:
            return type(self), self.args, vars(self)
        return new_error, (self.kind, self.errno, self.strerror, self.filename), vars(self)


class InvalidArgumentError(Error, ValueError):
    """An option, a range or a descriptor cannot be used, or two options contradict each other."""

    __module__ = "holecopy"


_classes: dict[type, type[Error]] = {OSError: Error}


def _also(standard: type) -> type[Error]:
    if standard not in _classes:
        made = type(standard.__name__, (Error, standard), {"__module__": "holecopy"})
        _classes.setdefault(standard, made)
    return _classes[standard]


def new_error(kind: Any, errno: int, message: str, filename: str | bytes | None) -> Error:
    """An exception of the class that fits. The extension sets the other attributes."""
    standard = type(OSError(errno, message))
    fitting = InvalidArgumentError if kind == "invalid_argument" else _also(standard)
    error = fitting(errno, message)
    error.kind = kind
    error.filename = filename
    return error


def add_note(exception: BaseException, note: str) -> None:
    """Add a note once. Python has no method for that before 3.11, and prints none until then."""
    notes = vars(exception).setdefault("__notes__", [])
    if note not in notes:
        notes.append(note)
