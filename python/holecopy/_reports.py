# Code generated from core/api by `make generate`. DO NOT EDIT.

"""What a job did."""

from __future__ import annotations

from dataclasses import dataclass

from holecopy import _enums
from holecopy._values import Fields


@dataclass(frozen=True)
class Report(Fields):
    """The fields that every copy and merge reports."""

    bytes_cloned: int
    """Bytes that now share their blocks with an input. A whole-file clone counts the file's length,
    less what a merge then writes over."""
    bytes_offloaded: int
    """Bytes that the kernel or the server copied, with the small holes among them."""
    bytes_written: int
    """Bytes that this process wrote."""
    hole_bytes: int
    """Bytes that the source's map showed as holes, and that are holes in the result."""
    zero_bytes_skipped: int
    """Bytes that were read, found to be zero, and left as holes."""
    metadata_skipped: int
    """Owners, modes, times, xattrs and hard links that could not be kept."""
    workers: int
    """The most threads that worked at once."""
    elapsed: float
    """How long the call took."""
    fallback: _enums.Fallback
    """Why a faster path was not taken."""


@dataclass(frozen=True)
class CopyReport(Report):
    """What `copy_file`, `copy_fd` or `copy_ranges` did."""

    digest: str | None = None
    """The result's digest, if one was asked for."""
    mode_skipped: int = 0
    """The part of `metadata_skipped` that is modes."""
    owner_skipped: int = 0
    """The part of `metadata_skipped` that is owners."""
    times_skipped: int = 0
    """The part of `metadata_skipped` that is times."""
    xattrs_skipped: int = 0
    """The part of `metadata_skipped` that is xattrs and ACLs."""
    left_alone: bool = False
    """The destination was there, and `no_clobber` left it as it is."""


@dataclass(frozen=True)
class TreeReport(Report):
    """What `copy_tree` did."""

    files: int
    """Regular files whose data was copied."""
    directories: int
    """Directories, the root among them."""
    symlinks: int
    """Symbolic links."""
    hardlinks: int
    """Further names of an entry that was already copied."""
    fifos: int
    """Named pipes."""
    sockets: int
    """Unix sockets."""
    devices: int
    """Block and character devices."""
    excluded: int
    """Entries that `filter` or `no_clobber` left out. A directory counts once."""
    skipped: int
    """Entries that failed, or could not be made. `on_error` skipped them, or they are special files
    that this user or filesystem cannot make, or they were removed meanwhile under `allow_changes`
    with no `on_error`."""
    mode_skipped: int
    """The part of `metadata_skipped` that is modes."""
    owner_skipped: int
    """The part of `metadata_skipped` that is owners."""
    times_skipped: int
    """The part of `metadata_skipped` that is times."""
    xattrs_skipped: int
    """The part of `metadata_skipped` that is xattrs and ACLs."""
    hardlinks_skipped: int
    """The part of `metadata_skipped` that is hard links."""


@dataclass(frozen=True)
class MergeReport(Report):
    """What `merge` or `merge_in_place` did or, in a dry run, would do."""

    strategy: _enums.Strategy
    """The strategy that was taken, or `strategy=auto` if the merge failed before it chose."""
    rule: _enums.Rule
    """What decided the strategy."""
    runs: int
    """Unbroken stretches of changed bytes, with all diffs laid over one another."""
    diff_bytes: int
    """The bytes in those runs. `strategy=runs` lays them over the base."""
    rounded_bytes: int
    """The runs rounded out to granules. `strategy=granules` lays them over the base."""
    writes: int
    """Writes and range clones made."""
    base_reads: int
    """Reads of the base."""
    digest: str | None = None
    """The result's digest, if one was asked for."""


@dataclass(frozen=True)
class MapReport(Fields):
    """What `write_map` has written."""

    accuracy: _enums.Accuracy
    """How far the map can be trusted. It is exact, unless `allow_inexact` is set."""
    runs: int
    """Unbroken stretches of changed bytes, with all diffs laid over one another."""
    elapsed: float
    """How long the call took."""


@dataclass(frozen=True)
class DiffReport(Fields):
    """What `make_diff` has made."""

    length: int
    """The file's length, with its holes."""
    runs: int
    """Unbroken stretches of changed bytes, with all diffs laid over one another."""
    diff_bytes: int
    """The bytes in those runs."""
    bytes_compared: int
    """Bytes of the new image that were held against the old."""
    bytes_cloned: int
    """Bytes that now share their blocks with an input. A whole-file clone counts the file's length,
    less what a merge then writes over."""
    bytes_written: int
    """Bytes that this process wrote."""
    workers: int
    """The most threads that worked at once."""
    elapsed: float
    """How long the call took."""
    fallback: _enums.Fallback
    """Why a faster path was not taken."""
    check_pages: int
    """The check pages in its seal."""


@dataclass(frozen=True)
class FoldReport(Fields):
    """What `fold` has made."""

    length: int
    """The file's length, with its holes."""
    runs: int
    """Unbroken stretches of changed bytes, with all diffs laid over one another."""
    diff_bytes: int
    """The bytes in those runs."""
    bytes_cloned: int
    """Bytes that now share their blocks with an input. A whole-file clone counts the file's length,
    less what a merge then writes over."""
    bytes_written: int
    """Bytes that this process wrote."""
    workers: int
    """The most threads that worked at once."""
    elapsed: float
    """How long the call took."""
    fallback: _enums.Fallback
    """Why a faster path was not taken."""
    check_pages: int
    """The check pages in its seal."""


@dataclass(frozen=True)
class SealReport(Fields):
    """What `seal` did."""

    length: int
    """The file's length, with its holes."""
    runs: int
    """Unbroken stretches of changed bytes, with all diffs laid over one another."""
    diff_bytes: int
    """The bytes in those runs."""
    check_pages: int
    """The check pages in its seal."""
    left_alone: bool
    """The diff was sealed already, and is as it was."""
    elapsed: float
    """How long the call took."""


@dataclass(frozen=True)
class CompareReport(Fields):
    """What `compare` has found."""

    equal: bool
    """The files have the same length and the same bytes."""
    first_difference: int | None = None
    """The offset of the first byte that differs, or that only one of the files has."""
    bytes_read: int = 0
    """Bytes that were read. That is of each file, less common holes."""
    workers: int = 0
    """The most threads that worked at once."""
    elapsed: float = 0.0
    """How long the call took."""


@dataclass(frozen=True)
class DigestReport(Fields):
    """What `digest` has found."""

    digest: str | None = None
    """The file's digest. It is always there on success."""
    length: int = 0
    """The file's length, with its holes."""
    bytes_read: int = 0
    """Bytes that were read. Holes are not."""
    workers: int = 0
    """The most threads that worked at once."""
    elapsed: float = 0.0
    """How long the call took."""


@dataclass(frozen=True)
class DigReport(Fields):
    """What `dig_holes` did or, in a dry run, would do."""

    zero_bytes: int
    """Bytes that were stored as zeros, in whole pages."""
    bytes_freed: int | None = None
    """The space that its filesystem has got back. Only ext4, XFS and tmpfs tell."""
    bytes_read: int = 0
    """Bytes that were read. Holes are not."""
    workers: int = 0
    """The most threads that worked at once."""
    elapsed: float = 0.0
    """How long the call took."""


@dataclass(frozen=True)
class UsageReport(Fields):
    """What a file costs. The fields that its filesystem cannot tell are left out."""

    length: int
    """The file's length, with its holes."""
    allocated: int
    """The space that it takes, as du counts it."""
    shared: int | None = None
    """Bytes whose blocks a clone or a snapshot has too."""
    exclusive: int | None = None
    """The space that deleting the file gives back. btrfs does not tell."""
    extents: int | None = None
    """The number of pieces in which it lies on the disk."""


@dataclass(frozen=True)
class StreamReport(Fields):
    """What `copy_stream` did."""

    length: int
    """The bytes that the stream gave."""
    bytes_written: int
    """Bytes that this process wrote."""
    zero_bytes_skipped: int
    """Bytes that were read, found to be zero, and left as holes."""
    elapsed: float
    """How long the call took."""
    digest: str | None = None
    """The result's digest, if one was asked for."""


@dataclass(frozen=True)
class PackReport(Fields):
    """What `pack` did. Its `bytes_written` is the size of the archive."""

    files: int
    """Files that were packed."""
    length: int
    """The lengths of those files, added up."""
    data_bytes: int
    """The bytes of them that are stored, before compression."""
    bytes_written: int
    """Bytes that this process wrote."""
    workers: int
    """The most threads that worked at once."""
    elapsed: float
    """How long the call took."""


@dataclass(frozen=True)
class UnpackReport(Fields):
    """What `unpack` did."""

    files: int
    """Members that were taken, listed or verified."""
    length: int
    """The lengths of those files, added up."""
    verified: bool
    """Whether the whole archive was checked against its digests."""
    bytes_written: int
    """Bytes that this process wrote."""
    zero_bytes_skipped: int
    """Bytes that were read, found to be zero, and left as holes."""
    metadata_skipped: int
    """Owners, modes, times, xattrs and hard links that could not be kept."""
    workers: int
    """The most threads that worked at once."""
    elapsed: float
    """How long the call took."""
