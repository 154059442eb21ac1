"""`shutil.copytree` into a new or empty directory, on the parallel engine."""

from __future__ import annotations

import errno
import os
import shutil
import stat
import sys
from collections import defaultdict
from collections.abc import Callable
from typing import Any, Literal

import holecopy

_ORDINARY = ("file", "directory", "symlink")

# For each operation, the errnos that this Python's `shutil.copystat` passes over in silence.
_NO_XATTRS = (errno.ENOTSUP, errno.ENODATA, errno.EINVAL)
_REFUSALS = (errno.EPERM, errno.EACCES) if sys.version_info >= (3, 12) else (errno.EPERM,)
_EXCUSED = {
    "list_xattrs": _NO_XATTRS,
    "get_xattr": _NO_XATTRS + _REFUSALS,
    "set_xattr": _NO_XATTRS + _REFUSALS,
    # It removes none, so it cannot fail at that.
    "remove_xattr": (*_NO_XATTRS, errno.EPERM, errno.EACCES),
}


class TreeCopy:
    """One call. Its entries are named by their paths below the roots."""

    def __init__(
        self,
        src: Any,
        dst: Any,
        symlinks: bool,
        ignore: Callable[[Any, list[Any]], Any] | None,
        copy_function: Callable[[Any, Any], object],
        ignore_dangling_symlinks: bool,
    ) -> None:
        self._source = os.fspath(src)
        self._destination = os.fspath(dst)
        self._symlinks = symlinks
        self._ignore = ignore
        self._copy_function = copy_function
        self._ignore_dangling = ignore_dangling_symlinks
        self._errors: list[tuple[Any, Any, str]] = []
        # Entries that `ignore` has let pass, and that the engine has yet to ask about. One that
        # appears after `ignore` saw its directory is not among them, and so is left out.
        self._wanted: set[Any] = set()
        self._special_by_directory: defaultdict[Any, list[Any]] = defaultdict(list)

    def run(self, dirs_exist_ok: bool) -> None:
        """Copy, and raise `shutil.Error` if any entry failed."""
        os.scandir(self._source).close()
        self._ask_ignore(self._source[:0])
        os.makedirs(self._destination, exist_ok=dirs_exist_ok)
        holecopy.copy_tree(
            self._source,
            os.path.realpath(self._destination),
            sparse="keep",
            preserve="mode,times,xattrs",
            follow_symlinks=not self._symlinks,
            allow_changes=True,
            filter=self._filter,
            on_error=self._on_error,
        )
        for directory, entries in self._special_by_directory.items():
            try:
                self._copy_special(directory, entries)
            except OSError as error:
                self._failed(directory, error)
        if self._errors:
            raise shutil.Error(self._errors)

    def _paths(self, entry: Any) -> tuple[Any, Any]:
        if not entry:
            return self._source, self._destination
        return os.path.join(self._source, entry), os.path.join(self._destination, entry)

    def _failed(self, entry: Any, error: OSError) -> None:
        self._errors.append((*self._paths(entry), str(error)))

    def _ask_ignore(self, directory: Any) -> None:
        if self._ignore is not None:
            path, _ = self._paths(directory)
            names = os.listdir(path)
            ignored = self._ignore(path, list(names))
            self._wanted.update(os.path.join(directory, n) for n in names if n not in ignored)

    def _filter(self, entry: holecopy.Entry) -> bool:
        if self._ignore is not None:
            if entry.path not in self._wanted:
                return False
            self._wanted.remove(entry.path)
        if entry.kind not in _ORDINARY:
            self._special_by_directory[os.path.dirname(entry.path)].append(entry.path)
            return False
        if entry.kind == "directory":
            try:
                self._ask_ignore(entry.path)
            except OSError as error:
                self._failed(entry.path, error)
                return False
        return True

    def _on_error(self, error: holecopy.Error) -> Literal["skip"]:
        entry = error.entry or self._source[:0]
        source, _ = self._paths(entry)
        excused = error.errno in _EXCUSED.get(error.operation, ())
        dangling = not self._symlinks and os.path.islink(source) and not os.path.exists(source)
        if not excused and not (dangling and self._ignore_dangling):
            self._failed(entry, error)
        return "skip"

    def _copy_special(self, directory: Any, entries: list[Any]) -> None:
        """Where the engine would recreate a node, `shutil` reads a device and refuses the rest."""
        _, copy = self._paths(directory)
        finished = os.stat(copy)
        os.chmod(copy, finished.st_mode | stat.S_IWUSR)
        try:
            for entry in entries:
                try:
                    self._copy_function(*self._paths(entry))
                except OSError as error:
                    self._failed(entry, error)
        finally:
            os.chmod(copy, finished.st_mode)
            os.utime(copy, ns=(finished.st_atime_ns, finished.st_mtime_ns))
