"""Which file objects may stand for their descriptors."""

# Each test closes the file that it is given.
# ruff: noqa: SIM115

import bz2
import codecs
import contextlib
import gzip
import io
import lzma
import socket
import ssl
import tarfile
import tempfile
import zipfile
from pathlib import Path

import pytest

import holecopy


class OnlyFileno:
    def __init__(self, file):
        self._file = file

    def fileno(self):
        return self._file.fileno()

    def close(self):
        self._file.close()


class Proxy(OnlyFileno):
    def __getattr__(self, name):
        return getattr(self._file, name)


class Shouting(Proxy):
    def read(self, size=-1):
        return self._file.read(size).upper()


class ShoutingFile(io.FileIO):
    def readall(self):
        return super().readall().upper()


def tar_member(stack):
    with tarfile.open("a.tar", "w") as archive:
        archive.add("a")
    return stack.enter_context(tarfile.open("a.tar")).extractfile("a")


def zip_member(stack):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write("a")
    return stack.enter_context(zipfile.ZipFile("a.zip")).open("a")


def tls(_):
    """It is never connected."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    return context.wrap_socket(socket.socket())


LAYERED = {
    "gzip": lambda _: gzip.open("a"),
    "gzip text": lambda _: gzip.open("a", "rt"),
    "bz2": lambda _: bz2.open("a"),
    "lzma": lambda _: lzma.open("a"),
    "tar": tar_member,
    "zip": zip_member,
    "tls": tls,
    "codecs": lambda _: codecs.getreader("utf-16")(open("a", "rb")),
    "recoder": lambda _: codecs.EncodedFile(open("a", "rb"), "utf-8", "utf-16"),
    "buffered gzip": lambda _: io.BufferedReader(gzip.open("a")),
    "proxy of gzip": lambda _: Proxy(gzip.open("a")),
    "own read": lambda _: Shouting(open("a", "rb")),
    "subclass": lambda _: io.BufferedReader(ShoutingFile("a")),
    "memory": lambda _: io.BytesIO(),
}

PLAIN = {
    "raw": lambda: open("a", "w+b", buffering=0),
    "buffered": lambda: open("a", "w+b"),
    "text": lambda: open("a", "w+"),
    "temporary": tempfile.TemporaryFile,
    "named": tempfile.NamedTemporaryFile,
    "named text": lambda: tempfile.NamedTemporaryFile("w+"),
    "spooled": tempfile.SpooledTemporaryFile,
    "proxy": lambda: Proxy(tempfile.NamedTemporaryFile()),
    "only fileno": lambda: OnlyFileno(open("a", "w+b")),
}


@pytest.mark.parametrize("kind", LAYERED)
def test_a_layer_over_a_descriptor_is_refused(kind):
    Path("a").write_bytes(b"text")
    with contextlib.ExitStack() as stack, open("b", "w+b") as plain:
        file = stack.enter_context(contextlib.closing(LAYERED[kind](stack)))
        for call in (
            lambda: holecopy.copy_fd(file, plain),
            lambda: holecopy.copy_fd(plain, file),
            lambda: holecopy.copy_ranges(file, plain, [(0, 0, 1)]),
            lambda: holecopy.copy_ranges(plain, file, []),
            lambda: holecopy.extents(file),
        ):
            with pytest.raises(TypeError, match="those of its descriptor"):
                call()
    assert (Path("a").read_bytes(), Path("b").read_bytes()) == (b"text", b"")


@pytest.mark.parametrize("kind", PLAIN)
def test_a_plain_file_is_taken(kind):
    Path("source").write_bytes(b"text")
    with contextlib.closing(PLAIN[kind]()) as file:
        with open("source", "rb") as source, open("copy", "wb") as copy:
            holecopy.copy_fd(source, file)
            holecopy.copy_fd(file, copy)
        assert holecopy.extents(file).file_length == 4
    assert Path("copy").read_bytes() == b"text"
