"""What keeps the interpreter responsive while the extension converts a long list."""

from __future__ import annotations

import threading

_FREED_AT_ONCE = 50_000


def let_threads_run() -> None:
    """Entering any Python function hands the GIL to a thread that has asked for it."""


def discard(items: list[object]) -> None:
    """Free an unfinished list in the background, since millions of items would hold up Ctrl-C."""

    def empty() -> None:
        while items:
            del items[-_FREED_AT_ONCE:]

    if len(items) > _FREED_AT_ONCE:
        threading.Thread(target=empty, daemon=True).start()
