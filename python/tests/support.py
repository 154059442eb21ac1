"""Files drawn a page per character: "." is a hole, "0" is written zeros, others fill a page."""

import contextlib
import errno
import os
import random
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import holecopy

PAGE = 4096

# With these, the file of `make_slow` takes 16 s.
SLOWLY = {"reflink": "never", "rate_limit": 256 << 10}


def make(name, pages):
    with open(name, "wb") as file:
        file.truncate(len(pages) * PAGE)
        for index, fill in enumerate(pages):
            if fill != ".":
                os.pwrite(file.fileno(), fill.replace("0", "\0").encode() * PAGE, index * PAGE)
    return name


def make_slow(name):
    Path(name).write_bytes(b"x" * (4 << 20))
    return name


def make_tree(*names):
    for name in map(Path, names):
        name.parent.mkdir(parents=True, exist_ok=True)
        name.write_text(name.name)


def content(name):
    """What reading gives, in the notation of `make`."""
    data = Path(name).read_bytes()
    fills = data[::PAGE]
    assert data == b"".join(bytes([fill]) * PAGE for fill in fills)
    return fills.decode().replace("\0", "0")


def layout(name):
    """As `content`, with the holes that the kernel shows."""

    def is_data(file, offset):
        try:
            return os.lseek(file.fileno(), offset, os.SEEK_DATA) == offset
        except OSError as error:
            assert error.errno == errno.ENXIO
            return False

    with open(name, "rb") as file:
        pages = enumerate(content(name))
        return "".join(fill if is_data(file, index * PAGE) else "." for index, fill in pages)


def listing(directory="."):
    return sorted(str(path.relative_to(directory)) for path in Path(directory).rglob("*"))


@contextlib.contextmanager
def fails(kind, standard=OSError, match=None):
    with pytest.raises(standard, match=match) as raised:
        yield raised
    assert isinstance(raised.value, holecopy.Error)
    assert raised.value.kind == kind


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def need(what, available):
    """Only outside CI may a test be skipped."""
    if not available:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"this test needs {what}")


def packed(kind, file, **fields):
    """The path of a new archive with this one member."""
    holecopy.pack([holecopy.Member(kind, file, **fields)], f"{file}.tar.zst")
    return f"{file}.tar.zst"


class Store:
    """An object in memory, whose reads are noted, and can be made to wait or to go wrong."""

    def __init__(self, path):
        self.data = Path(path).read_bytes()
        self.calls = []
        self.answer = lambda data: data
        self.entered, self.released = threading.Event(), threading.Event()
        self.released.set()

    def read_at(self, offset, length):
        self.calls.append((offset, length))
        self.entered.set()
        assert self.released.wait(60)
        return self.answer(self.data[offset : offset + length])

    def block(self):
        self.entered.clear()
        self.released.clear()

    def ranged(self):
        return holecopy.Ranged(self.read_at, len(self.data))

    def archive(self):
        return holecopy.Archive(self.ranged())


def noisy_store(length=1 << 20):
    """The bytes of the file "noise", and a store with its archive, which no one request covers."""
    Path("noise").write_bytes(noise := random.Random(1).randbytes(length))
    return noise, Store(packed("image", "noise"))
