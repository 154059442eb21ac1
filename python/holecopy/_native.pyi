# Code generated from core/api by `make generate`. DO NOT EDIT.

from collections.abc import Callable, Iterable
from typing import Protocol, final

from _typeshed import ReadableBuffer
from typing_extensions import Self, TypeAlias

from holecopy import _enums, _reports
from holecopy._errors import Error
from holecopy._image import Image
from holecopy._values import (
    AnyPath,
    Archive,
    Diff,
    Entry,
    Extent,
    Member,
    MemberInfo,
    Progress,
    Range,
    Ranged,
)

class _HasFileno(Protocol):
    def fileno(self) -> int: ...

class _Reader(Protocol):
    def read(self, size: int, /) -> bytes: ...

class _Writer(Protocol):
    def write(self, data: bytes, /) -> int | None: ...

_File: TypeAlias = int | _HasFileno
_Input: TypeAlias = AnyPath | _File | Ranged | Archive

__version__: str

@final
class CancelToken:
    def __new__(cls) -> Self: ...
    def cancel(self) -> None: ...
    def is_cancelled(self) -> bool: ...
    def child(self) -> CancelToken: ...

@final
class Extents:
    @property
    def accuracy(self) -> _enums.Accuracy: ...
    @property
    def reason(self) -> str | None: ...
    @property
    def file_length(self) -> int: ...
    def close(self) -> None: ...
    def __iter__(self) -> Self: ...
    def __next__(self) -> Extent: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *_exception: object) -> None: ...

@final
class Chain:
    @property
    def length(self) -> int: ...
    def pread(self, length: int, offset: int, cancel: CancelToken | None) -> bytes: ...
    def extents(self, offset: int, length: int | None) -> Extents: ...
    def prefetch(self, ranges: Iterable[tuple[int, int]], cancel: CancelToken | None) -> None: ...
    def scan(self, chunk_size: int) -> Chunks: ...
    def close(self) -> None: ...

@final
class Chunks:
    def next(self, cancel: CancelToken | None) -> tuple[int, bytes] | None: ...

def extents(
    file: AnyPath | _File,
    *,
    offset: int = 0,
    length: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
    source_root: int | None = None,
) -> Extents: ...
def ranges_from_bitmap(
    bitmap: ReadableBuffer, page_size: int, *, packed: bool = False
) -> list[Range]: ...
def ranges_from_slots(
    slots: Iterable[tuple[ReadableBuffer, int, int]], page_size: int
) -> list[Range]: ...
def command(arguments: list[bytes]) -> int: ...
def copy_file(
    source: AnyPath | _File,
    destination: AnyPath,
    *,
    reflink: _enums.Reflink = "auto",
    sparse: _enums.Sparse = "auto",
    holes: _enums.Holes = "check",
    allow_changes: bool = False,
    overwrite: bool = False,
    preserve: str | Iterable[str] | None = None,
    mode: int | None = None,
    sync: _enums.SyncMode | None = None,
    digest: bool = False,
    expect_digest: str | None = None,
    algorithm: _enums.Algorithm | None = None,
    cache: _enums.Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
    source_root: int | None = None,
    destination_root: int | None = None,
    no_clobber: bool = False,
    keep_symlink: bool = False,
) -> _reports.CopyReport: ...
def copy_fd(
    source: _File,
    destination: _File,
    *,
    reflink: _enums.Reflink = "auto",
    sparse: _enums.Sparse = "auto",
    holes: _enums.Holes = "check",
    allow_changes: bool = False,
    sync: _enums.SyncMode | None = None,
    digest: bool = False,
    expect_digest: str | None = None,
    algorithm: _enums.Algorithm | None = None,
    cache: _enums.Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
) -> _reports.CopyReport: ...
def copy_ranges(
    source: _File,
    destination: _File,
    ranges: Iterable[tuple[int, int, int]],
    *,
    reflink: _enums.Reflink = "auto",
    sparse: _enums.Sparse = "auto",
    holes: _enums.Holes = "check",
    allow_changes: bool = False,
    sync: _enums.SyncMode | None = None,
    cache: _enums.Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
) -> _reports.CopyReport: ...
def copy_tree(
    source: AnyPath,
    destination: AnyPath,
    *,
    reflink: _enums.Reflink = "auto",
    sparse: _enums.Sparse = "auto",
    holes: _enums.Holes = "check",
    allow_changes: bool = False,
    overwrite: bool = False,
    preserve: str | Iterable[str] | None = None,
    sync: _enums.SyncMode | None = None,
    filter: Callable[[Entry], object] | None = None,
    on_error: Callable[[Error], _enums.ErrorAction] | None = None,
    xattr_exclude: Iterable[str | bytes] | None = None,
    one_file_system: bool = False,
    follow_symlinks: bool = False,
    cache: _enums.Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
    source_root: int | None = None,
    destination_root: int | None = None,
    no_clobber: bool = False,
    write_through: bool = False,
) -> _reports.TreeReport: ...
def merge(
    base: _Input,
    diffs: Iterable[_Input | Diff],
    output: AnyPath,
    *,
    reflink: _enums.Reflink = "auto",
    strategy: _enums.Strategy = "auto",
    granule: int | None = None,
    min_runs: int | None = None,
    max_padding: int | None = None,
    allow_resize: bool = False,
    trust_diff_map: bool = False,
    allow_dense_diff: bool = False,
    dry_run: bool = False,
    overwrite: bool = False,
    preserve: str | Iterable[str] | None = None,
    mode: int | None = None,
    sync: _enums.SyncMode | None = None,
    digest: bool = False,
    expect_digest: str | None = None,
    algorithm: _enums.Algorithm | None = None,
    cache: _enums.Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
    source_root: int | None = None,
    destination_root: int | None = None,
    allow_other_base: bool = False,
    requests: int | None = None,
) -> _reports.MergeReport: ...
def merge_in_place(
    base: AnyPath | _File,
    diffs: Iterable[_Input | Diff],
    *,
    reflink: _enums.Reflink = "auto",
    strategy: _enums.Strategy = "auto",
    granule: int | None = None,
    min_runs: int | None = None,
    max_padding: int | None = None,
    allow_resize: bool = False,
    trust_diff_map: bool = False,
    allow_dense_diff: bool = False,
    dry_run: bool = False,
    sync: _enums.SyncMode | None = None,
    digest: bool = False,
    expect_digest: str | None = None,
    algorithm: _enums.Algorithm | None = None,
    cache: _enums.Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
    source_root: int | None = None,
    destination_root: int | None = None,
    allow_in_use: bool = False,
    allow_other_base: bool = False,
    requests: int | None = None,
) -> _reports.MergeReport: ...
def write_map(
    file: AnyPath | _File,
    output: AnyPath | int | _Writer,
    *,
    allow_inexact: bool = False,
    allow_dense_diff: bool = False,
    overwrite: bool = False,
    source_root: int | None = None,
    destination_root: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
) -> _reports.MapReport: ...
def make_diff(
    old: AnyPath | _File | None,
    new: AnyPath | _File,
    output: AnyPath,
    *,
    ranges: Iterable[tuple[int, int, int]] | None = None,
    map_file: AnyPath | None = None,
    allow_resize: bool = False,
    holes: _enums.Holes = "check",
    reflink: _enums.Reflink = "auto",
    overwrite: bool = False,
    mode: int | None = None,
    sync: _enums.SyncMode | None = None,
    source_root: int | None = None,
    destination_root: int | None = None,
    cache: _enums.Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
    bare: bool = False,
    parent: _Input | None = None,
    requests: int | None = None,
) -> _reports.DiffReport: ...
def fold(
    diffs: Iterable[_Input | Diff],
    output: AnyPath,
    *,
    length: int | None = None,
    allow_resize: bool = False,
    trust_diff_map: bool = False,
    allow_dense_diff: bool = False,
    reflink: _enums.Reflink = "auto",
    overwrite: bool = False,
    mode: int | None = None,
    sync: _enums.SyncMode | None = None,
    source_root: int | None = None,
    destination_root: int | None = None,
    cache: _enums.Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
    bare: bool = False,
    allow_other_base: bool = False,
    requests: int | None = None,
) -> _reports.FoldReport: ...
def seal(
    diff: AnyPath | _File | Diff,
    *,
    parent: _Input | None = None,
    trust_diff_map: bool = False,
    allow_dense_diff: bool = False,
    sync: _enums.SyncMode | None = None,
    requests: int | None = None,
    source_root: int | None = None,
    destination_root: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
) -> _reports.SealReport: ...
def compare(
    first: AnyPath | _File,
    second: AnyPath | _File,
    *,
    holes: _enums.Holes = "check",
    source_root: int | None = None,
    cache: _enums.Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
) -> _reports.CompareReport: ...
def digest(
    file: AnyPath | _File,
    *,
    algorithm: _enums.Algorithm | None = None,
    expect_digest: str | None = None,
    holes: _enums.Holes = "check",
    source_root: int | None = None,
    cache: _enums.Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
) -> _reports.DigestReport: ...
def dig_holes(
    file: AnyPath | _File,
    *,
    dry_run: bool = False,
    destination_root: int | None = None,
    cache: _enums.Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
    allow_in_use: bool = False,
) -> _reports.DigReport: ...
def usage(
    file: AnyPath | _File,
    *,
    source_root: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
) -> _reports.UsageReport: ...
def copy_stream(
    source: AnyPath | int | _Reader,
    destination: AnyPath,
    *,
    length: int | None = None,
    overwrite: bool = False,
    mode: int | None = None,
    sync: _enums.SyncMode | None = None,
    digest: bool = False,
    expect_digest: str | None = None,
    algorithm: _enums.Algorithm | None = None,
    source_root: int | None = None,
    destination_root: int | None = None,
    cache: _enums.Cache = "auto",
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
    sparse: _enums.Sparse = "auto",
) -> _reports.StreamReport: ...
def pack(
    members: Iterable[Member],
    archive: AnyPath | int | _Writer,
    *,
    compression: _enums.Compression = "auto",
    level: int | None = None,
    algorithm: _enums.Algorithm | None = None,
    holes: _enums.Holes = "check",
    trust_diff_map: bool = False,
    allow_dense_diff: bool = False,
    overwrite: bool = False,
    mode: int | None = None,
    sync: _enums.SyncMode | None = None,
    source_root: int | None = None,
    destination_root: int | None = None,
    cache: _enums.Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
    length: int | None = None,
    requests: int | None = None,
) -> _reports.PackReport: ...
def unpack(
    archive: AnyPath | int | _Reader,
    directory: AnyPath,
    *,
    members: Iterable[str | bytes] | None = None,
    list: bool = False,
    verify: bool = False,
    allow_foreign: bool = False,
    max_bytes: int | None = None,
    on_member: Callable[[MemberInfo], object] | None = None,
    overwrite: bool = False,
    sync: _enums.SyncMode | None = None,
    source_root: int | None = None,
    destination_root: int | None = None,
    cache: _enums.Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
    bare: bool = False,
    sparse: _enums.Sparse = "auto",
    in_memory: Iterable[str | bytes] | None = None,
    on_bytes: Callable[[str, bytes], object] | None = None,
) -> _reports.UnpackReport: ...
def open_image(
    base: _Input,
    diffs: Iterable[_Input | Diff] = (),
    *,
    allow_resize: bool = False,
    trust_diff_map: bool = False,
    allow_dense_diff: bool = False,
    allow_other_base: bool = False,
    cache_size: int | None = None,
    requests: int | None = None,
    source_root: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
) -> Image: ...

__all__ = [
    "CancelToken",
    "Chain",
    "Chunks",
    "Extents",
    "__version__",
    "command",
    "compare",
    "copy_fd",
    "copy_file",
    "copy_ranges",
    "copy_stream",
    "copy_tree",
    "dig_holes",
    "digest",
    "extents",
    "fold",
    "make_diff",
    "merge",
    "merge_in_place",
    "open_image",
    "pack",
    "ranges_from_bitmap",
    "ranges_from_slots",
    "seal",
    "unpack",
    "usage",
    "write_map",
]
