"""The standard `shutil`, with copies that keep holes and reflinks, and a parallel `copytree`.

`copyfile`, `copy`, `copy2`, `copytree` and `move` have the standard signatures, results and
exceptions. Every other name is the standard module's own, so one import line switches a program:

    from holecopy import shutil

Like the originals, these write through an existing destination and sync nothing. For a copy that
is atomic, use `holecopy.copy_file`.
"""

from __future__ import annotations

import os
import shutil as _standard
import stat
import sys
from collections.abc import Callable, Iterable
from shutil import __all__ as __all__  # type: ignore[attr-defined,unused-ignore]
from typing import TYPE_CHECKING, Any, TypeVar

import holecopy
from holecopy._copytree import TreeCopy

if TYPE_CHECKING:
    # At run time, `__getattr__` gives these.
    from shutil import (  # noqa: F401
        Error,
        ExecError,
        SameFileError,
        SpecialFileError,
        chown,
        copyfileobj,
        copymode,
        copystat,
        disk_usage,
        get_archive_formats,
        get_terminal_size,
        get_unpack_formats,
        ignore_patterns,
        make_archive,
        register_archive_format,
        register_unpack_format,
        rmtree,
        unpack_archive,
        unregister_archive_format,
        unregister_unpack_format,
        which,
    )

    from holecopy._values import AnyPath

# Taken now, because a program may go on to put this module's functions in their place.
_ORIGINAL: dict[str, Callable[..., Any]] = {
    name: getattr(_standard, name) for name in ("copyfile", "copy", "copy2", "copytree", "move")
}

_Path = TypeVar("_Path", bound="AnyPath")


def __getattr__(name: str) -> Any:
    if name.startswith("_") or not hasattr(_standard, name):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_standard, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def copyfile(src: AnyPath, dst: _Path, *, follow_symlinks: bool = True) -> _Path:
    """Copy the contents of `src` to `dst`, and return `dst`.

    If `follow_symlinks` is false and `src` is a symbolic link, `dst` becomes a link too.
    """
    # Links, devices and every mistake go to the original, which has nothing to be slow at there.
    if not _are_distinct_files(src, dst, follow_symlinks):
        _ORIGINAL["copyfile"](src, dst, follow_symlinks=follow_symlinks)
        return dst
    sys.audit("shutil.copyfile", src, dst)
    source = os.open(src, os.O_RDONLY)
    try:
        destination = os.open(dst, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
        try:
            holecopy.copy_fd(source, destination, sparse="keep", allow_changes=True, sync="none")
        except holecopy.Error as error:
            _add_names(error, src, dst)
            raise
        finally:
            os.close(destination)
    finally:
        os.close(source)
    return dst


def _add_names(error: OSError, src: AnyPath, dst: AnyPath) -> None:
    """An error about descriptors has no paths of its own."""
    error.filename, error.filename2 = os.fspath(src), os.fspath(dst)
    error.strerror = f"{error.strerror}: {error.filename!r} -> {error.filename2!r}"


def _are_distinct_files(src: AnyPath, dst: AnyPath, follow_symlinks: bool) -> bool:
    """Whether `src` is a regular file, and `dst` is another one or can name a new one."""
    try:
        source = os.stat(src, follow_symlinks=follow_symlinks)
        if not stat.S_ISREG(source.st_mode):
            return False
        try:
            destination = os.stat(dst)
        except FileNotFoundError:
            return os.fspath(dst)[-1:] not in ("/", b"/")
    except OSError:
        return False
    return stat.S_ISREG(destination.st_mode) and not os.path.samestat(source, destination)


def _copy_to(src: Any, dst: Any, follow_symlinks: bool, metadata: Callable[..., None]) -> Any:
    target = os.path.join(dst, os.path.basename(src)) if os.path.isdir(dst) else dst
    copyfile(src, target, follow_symlinks=follow_symlinks)
    metadata(src, target, follow_symlinks=follow_symlinks)
    return target


def copy(src: AnyPath, dst: AnyPath, *, follow_symlinks: bool = True) -> Any:
    """Copy a file and its mode to `dst`, which may be a directory, and return the copy's path."""
    return _copy_to(src, dst, follow_symlinks, _standard.copymode)


def copy2(src: AnyPath, dst: AnyPath, *, follow_symlinks: bool = True) -> Any:
    """As `copy`, and also keep the times and the extended attributes."""
    return _copy_to(src, dst, follow_symlinks, _standard.copystat)


def _ours(copy_function: Callable[..., object]) -> Callable[..., object]:
    for function in (copy2, copy, copyfile):
        if copy_function is _ORIGINAL[function.__name__]:
            return function
    return copy_function


def copytree(
    src: AnyPath,
    dst: _Path,
    symlinks: bool = False,
    ignore: Callable[[Any, list[Any]], Iterable[Any]] | None = None,
    copy_function: Callable[[Any, Any], object] = copy2,
    ignore_dangling_symlinks: bool = False,
    dirs_exist_ok: bool = False,
) -> _Path:
    """Copy the tree `src` to `dst`, and return `dst`.

    Entries that fail are collected, and raised at the end in one `Error`. The parallel engine does
    the work, unless `copy_function` is not `copy2`, or `dst` already has entries or lies in `src`.
    """
    function = _ours(copy_function)
    if function is copy2 and _suits_engine(src, dst):
        sys.audit("shutil.copytree", src, dst)
        TreeCopy(src, dst, symlinks, ignore, copy2, ignore_dangling_symlinks).run(dirs_exist_ok)
        return dst

    # The original looks for a relative link's target in the working directory, and so it also
    # drops links that are sound.
    def ignore_dangling_too(directory: Any, names: list[Any]) -> set[Any]:
        ignored = set(ignore(directory, names)) if ignore else set()
        paths = {name: os.path.join(directory, name) for name in names}
        return ignored | {
            name for name, it in paths.items() if os.path.islink(it) and not os.path.exists(it)
        }

    skip = ignore_dangling_too if ignore_dangling_symlinks and not symlinks else ignore
    walk: Callable[..., _Path] = _ORIGINAL["copytree"]
    return walk(src, dst, symlinks, skip, function, dirs_exist_ok=dirs_exist_ok)


def _suits_engine(src: AnyPath, dst: AnyPath) -> bool:
    """The engine never writes through what is at `dst`, and refuses to copy a tree into itself."""
    source, destination = (os.path.realpath(os.fsencode(path)) for path in (src, dst))
    if os.path.commonpath([source, destination]) == source:
        return False
    try:
        with os.scandir(destination) as entries:
            return next(entries, None) is None
    except OSError as error:
        return isinstance(error, FileNotFoundError)


def move(src: AnyPath, dst: AnyPath, copy_function: Callable[[Any, Any], object] = copy2) -> Any:
    """Move a file or tree as the original does. Across filesystems, files keep their holes."""
    return _ORIGINAL["move"](src, dst, _ours(copy_function))
