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
