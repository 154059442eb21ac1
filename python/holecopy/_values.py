"""The plain values that jobs take, and that they pass to callbacks."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields
from io import BufferedIOBase
from typing import IO, TYPE_CHECKING, Any, Literal, NamedTuple, Union

from holecopy import _enums

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

AnyPath = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]


@dataclass(frozen=True)
class Fields:
    """What every report can do. `dict(report)` gives the fields that have a value, by name."""

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        values = ((each.name, getattr(self, each.name)) for each in fields(self))
        return ((name, value) for name, value in values if value is not None)

    def to_dict(self) -> dict[str, Any]:
        """The fields by name, as the command prints them with `--json`."""
        return dict(self)


class Range(NamedTuple):
    """Bytes to take from one place and put in another. A plain tuple of three will do as well."""

    source_offset: int
    destination_offset: int
    length: int


class MemorySlot(NamedTuple):
    """A region of a guest's memory with its own dirty-page bitmap, as KVM keeps one for each slot.

    `offset` is where it begins in the memory file. That need not be its address in the guest.
    """

    bitmap: bytes | bytearray | memoryview
    offset: int
    length: int


class Extent(NamedTuple):
    """A stretch of a file that holds data."""

    offset: int
    length: int


@dataclass(frozen=True)
class Ranged:
    """Bytes that you fetch, such as an object in a store. It is most often an `Archive`'s source.

    `read_at(offset, length)` gives exactly those bytes. It is called from several of the library's
    threads at once. Give it a timeout, since a job or a `close` waits for the calls that have
    begun. Its exception reaches you as it was, with a note that names the layer.
    """

    read_at: Callable[[int, int], ReadableBuffer]
    size: int

    def __post_init__(self) -> None:
        if inspect.iscoroutinefunction(self.read_at):
            raise TypeError("read_at must be a plain function, not a coroutine function")


@dataclass(frozen=True)
class Archive:
    """An image or a diff in an archive that `pack` made: a base, a diff or a parent.

    `member` names it if the archive has several of its kind. An open file is read from its position
    on. A merge or a fold also takes a stream, such as an HTTP response.
    """

    source: AnyPath | int | IO[bytes] | BufferedIOBase | Ranged
    member: str | bytes | None = None


@dataclass(frozen=True)
class Diff:
    """One layer of a merge: a file, by its path or open, and which of its bytes count.

    With neither `ranges` nor `map_file`, its seal says which. With no seal, a hole means
    "unchanged", and written zeros mean "now zero". With one of the two, the file may be dense or
    packed end to end. `map_file` is what `holecopy map --json` saved. An empty `ranges` changes
    nothing.

    With `is_archive`, the diff lies in an archive that `pack` made, and `path` may be any binary
    file object, such as an HTTP response. `member` names the diff if the archive has several.
    """

    path: AnyPath | int | IO[bytes] | BufferedIOBase | Ranged | Archive
    ranges: Iterable[tuple[int, int, int]] | None = field(default=None, repr=False)
    map_file: AnyPath | None = None
    is_archive: bool = False
    member: str | bytes | None = None

    def __post_init__(self) -> None:
        _keep_ranges(self)


@dataclass(frozen=True)
class Member:
    """A file for `pack`, by its path or open. A diff that is packed as an image loses its zeros.

    `name` is its name in the archive. Unset, it is the last part of its path. Only a diff may have
    `ranges` or a `map_file`, so that a guest's memory can be packed with no file in between. So
    it is with `parent`, the image or the diff that it lies directly on. `from_bytes` sets `data`.
    """

    kind: Literal["image", "diff"]
    path: AnyPath | int | IO[bytes]
    name: str | bytes | None = None
    ranges: Iterable[tuple[int, int, int]] | None = field(default=None, repr=False)
    map_file: AnyPath | None = None
    parent: AnyPath | int | IO[bytes] | Ranged | Archive | None = None
    data: ReadableBuffer | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        _keep_ranges(self)

    @classmethod
    def from_bytes(cls, name: str | bytes, data: ReadableBuffer) -> Member:
        """An image that exists only in memory. Its mode is 600."""
        return cls("image", "", name, data=data)


def _keep_ranges(value: Diff | Member) -> None:
    # A generator would be spent by a dry run, and the merge after it would change nothing.
    # `tuple` alone would see no Ctrl-C until it had them all.
    if value.ranges is not None and type(value.ranges) is not tuple:
        object.__setattr__(value, "ranges", tuple(each for each in value.ranges))


@dataclass(frozen=True)
class MemberInfo:
    """What an archive says of one of its files. `name` is bytes if the call's first path is."""

    name: Any
    kind: _enums.MemberKind
    length: int


@dataclass(frozen=True)
class Progress:
    """How far a job has come. `done` counts holes too; a tree has no `total` until it ends.

    `data_done` leaves out holes and clones, and `data_total` estimates what it will reach. They
    tell the time left, and take no part in comparisons.
    """

    phase: _enums.Phase
    done: int
    total: int | None
    files: int
    data_done: int = field(default=0, compare=False)
    data_total: int | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Entry:
    """What a tree's `filter` is asked about. `path` is below the root, and bytes if the root is."""

    path: Any
    kind: _enums.EntryKind
