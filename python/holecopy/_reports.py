"""What a job did. The extension fills the fields by position, in the Rust library's order."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Literal


@dataclass(frozen=True)
class Report:
    """The fields that every job reports. `dict(report)` gives them all by name."""

    bytes_cloned: int
    """Bytes that now share their blocks with an input."""
    bytes_offloaded: int
    """Bytes that the kernel or the server copied."""
    bytes_written: int
    """Bytes that this process wrote."""
    hole_bytes: int
    """Bytes that the source's map showed as holes, and that were never read."""
    zero_bytes_skipped: int
    """Bytes that were read, found to be zero, and left as holes."""
    metadata_skipped: int
    """Owners, modes, times, xattrs and hard links that could not be kept."""
    workers: int
    """The most threads that worked at once."""
    elapsed: float
    """How long the call took, in seconds."""
    fallback: Literal[
        "none",
        "clone_disabled",
        "clone_unsupported",
        "cross_filesystem",
        "clone_refused",
        "offload_failed",
        "no_map",
        "map_doubted",
    ]
    """Why a faster path was not taken."""

    def __iter__(self) -> Iterator[tuple[str, int | float | str]]:
        return ((field.name, getattr(self, field.name)) for field in fields(self))

    def to_dict(self) -> dict[str, int | float | str]:
        """The fields by name, as the command prints them with `--json`."""
        return dict(self)


@dataclass(frozen=True)
class CopyReport(Report):
    """What `copy_file`, `copy_fd` or `copy_ranges` did."""


@dataclass(frozen=True)
class MergeReport(Report):
    """What `merge` or `merge_in_place` did or, in a dry run, would do."""

    strategy: Literal["auto", "runs", "granules"]
    """The strategy that was taken; "auto" if the merge failed before it chose."""
    rule: Literal[
        "undecided", "requested", "faster", "min_runs", "max_padding", "room", "rules_met"
    ]
    """What decided the strategy."""
    runs: int
    """Unbroken stretches of changed bytes, with all diffs laid over one another."""
    diff_bytes: int
    """The bytes in those runs."""
    rounded_bytes: int
    """The runs rounded out to granules."""
    writes: int
    """Writes and range clones made."""
    base_reads: int
    """Reads of the base."""


@dataclass(frozen=True)
class TreeReport(Report):
    """What `copy_tree` did."""

    files: int
    """Regular files whose data was copied."""
    directories: int
    """Directories, the root among them."""
    symlinks: int
    hardlinks: int
    """Further names of an entry that was already copied."""
    fifos: int
    sockets: int
    devices: int
    excluded: int
    """Entries that `filter` left out. A directory counts once."""
    skipped: int
    """Entries that `on_error` skipped, and special files that could not be made."""


@dataclass(frozen=True)
class MapSummary:
    """What `write_map` has written."""

    accuracy: Literal["exact", "approximate", "unknown"]
    """It is exact, unless `allow_inexact` let another map through."""
    runs: int
    """The entries with data."""
