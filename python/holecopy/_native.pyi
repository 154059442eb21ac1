from collections.abc import Callable, Iterable
from typing import Literal, Protocol, final

from _typeshed import ReadableBuffer
from typing_extensions import Self, TypeAlias

from holecopy._errors import Error
from holecopy._reports import CopyReport, MapSummary, MergeReport, TreeReport
from holecopy._values import AnyPath, Diff, Entry, Extent, Progress, Range

__all__ = [
    "CancelToken",
    "Extents",
    "__version__",
    "command",
    "copy_fd",
    "copy_file",
    "copy_ranges",
    "copy_tree",
    "extents",
    "merge",
    "merge_in_place",
    "ranges_from_bitmap",
    "write_map",
]

class _HasFileno(Protocol):
    def fileno(self) -> int: ...

class _Writer(Protocol):
    def write(self, data: bytes, /) -> int: ...

_File: TypeAlias = int | _HasFileno
_Reflink: TypeAlias = Literal["auto", "always", "never"]
_Sparse: TypeAlias = Literal["auto", "always", "exact", "never", "keep"]
_Holes: TypeAlias = Literal["check", "trust", "ignore"]
_Sync: TypeAlias = Literal["none", "end", "each"]
_Cache: TypeAlias = Literal["auto", "keep", "bypass"]
_Strategy: TypeAlias = Literal["auto", "runs", "granules"]
_Preserve: TypeAlias = str | Iterable[str]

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
    def accuracy(self) -> Literal["exact", "approximate", "unknown"]: ...
    @property
    def reason(self) -> str | None: ...
    @property
    def file_length(self) -> int: ...
    def close(self) -> None: ...
    def __iter__(self) -> Self: ...
    def __next__(self) -> Extent: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *_exception: object) -> None: ...

def copy_file(
    source: AnyPath,
    destination: AnyPath,
    *,
    reflink: _Reflink = "auto",
    sparse: _Sparse = "auto",
    holes: _Holes = "check",
    allow_changes: bool = False,
    overwrite: bool = False,
    preserve: _Preserve | None = None,
    mode: int | None = None,
    sync: _Sync | None = None,
    cache: _Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
) -> CopyReport: ...
def copy_fd(
    source: _File,
    destination: _File,
    *,
    reflink: _Reflink = "auto",
    sparse: _Sparse = "auto",
    holes: _Holes = "check",
    allow_changes: bool = False,
    sync: _Sync | None = None,
    cache: _Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
) -> CopyReport: ...
def copy_ranges(
    source: _File,
    destination: _File,
    ranges: Iterable[tuple[int, int, int]],
    *,
    reflink: _Reflink = "auto",
    sparse: _Sparse = "auto",
    holes: _Holes = "check",
    allow_changes: bool = False,
    sync: _Sync | None = None,
    cache: _Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
) -> CopyReport: ...
def copy_tree(
    source: AnyPath,
    destination: AnyPath,
    *,
    reflink: _Reflink = "auto",
    sparse: _Sparse = "auto",
    holes: _Holes = "check",
    allow_changes: bool = False,
    overwrite: bool = False,
    preserve: _Preserve | None = None,
    filter: Callable[[Entry], object] | None = None,
    on_error: Callable[[Error], Literal["stop", "skip"]] | None = None,
    xattr_exclude: Iterable[str | bytes] | None = None,
    one_file_system: bool = False,
    follow_symlinks: bool = False,
    sync: _Sync | None = None,
    cache: _Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
) -> TreeReport: ...
def merge(
    base: AnyPath,
    diffs: Iterable[AnyPath | Diff],
    output: AnyPath,
    *,
    reflink: _Reflink = "auto",
    strategy: _Strategy = "auto",
    granule: int | None = None,
    min_runs: int | None = None,
    max_padding: int | None = None,
    allow_resize: bool = False,
    trust_diff_map: bool = False,
    allow_dense_diff: bool = False,
    dry_run: bool = False,
    overwrite: bool = False,
    preserve: _Preserve | None = None,
    mode: int | None = None,
    sync: _Sync | None = None,
    cache: _Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
) -> MergeReport: ...
def merge_in_place(
    base: AnyPath,
    diffs: Iterable[AnyPath | Diff],
    *,
    reflink: _Reflink = "auto",
    strategy: _Strategy = "auto",
    granule: int | None = None,
    min_runs: int | None = None,
    max_padding: int | None = None,
    allow_resize: bool = False,
    trust_diff_map: bool = False,
    allow_dense_diff: bool = False,
    dry_run: bool = False,
    sync: _Sync | None = None,
    cache: _Cache = "auto",
    workers: int | None = None,
    rate_limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
) -> MergeReport: ...
def extents(
    file: AnyPath | _File,
    *,
    offset: int = 0,
    length: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
) -> Extents: ...
def write_map(
    path: AnyPath,
    output: _Writer,
    *,
    allow_inexact: bool = False,
    allow_dense_diff: bool = False,
    progress: Callable[[Progress], object] | None = None,
    cancel: CancelToken | None = None,
) -> MapSummary: ...
def ranges_from_bitmap(
    bitmap: ReadableBuffer, page_size: int, *, packed: bool = False
) -> list[Range]: ...
def command(arguments: list[bytes]) -> int: ...
