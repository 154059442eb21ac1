"""The plain values that jobs take, and that they pass to callbacks."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from typing import IO, Any, NamedTuple, Union

from holecopy import _enums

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
class Diff:
    """One layer of a merge: a file, by its path or open, and which of its bytes count.

    With neither `ranges` nor `map_file`, the file's own map says which: a hole means "unchanged",
    and written zeros mean "now zero". With one of them, the file may be dense or packed end to
    end. `map_file` is what `holecopy map --json` saved. An empty `ranges` changes nothing.
    """

    path: AnyPath | int | IO[bytes]
    ranges: Iterable[tuple[int, int, int]] | None = field(default=None, repr=False)
    map_file: AnyPath | None = None

    def __post_init__(self) -> None:
        # A generator would be spent by a dry run, and the merge after it would change nothing.
        # `tuple` alone would see no Ctrl-C until it had them all.
        if self.ranges is not None and type(self.ranges) is not tuple:
            object.__setattr__(self, "ranges", tuple(each for each in self.ranges))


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
