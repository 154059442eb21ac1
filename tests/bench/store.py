"""Runs the object store of store.c."""

from __future__ import annotations

import contextlib
import fcntl
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field

from .tools import Tools


@dataclass
class Store:
    port: int
    # The bytes of each answer. It is filled once the store has ended.
    sent: list[int] = field(default_factory=list)


@contextlib.contextmanager
def serving(tools: Tools) -> Iterator[Store]:
    """Its pipe has room for the lines of 100,000 answers."""
    with subprocess.Popen([tools.helper("store")], stdout=subprocess.PIPE) as process:
        assert process.stdout
        try:
            fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, 1 << 20)
            store = Store(int(process.stdout.readline()))
            yield store
        finally:
            process.kill()
        store.sent += map(int, process.stdout)
