import asyncio
import gzip
import io
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import content, layout, make

import holecopy
import holecopy.aio
from holecopy import Diff, Member


def packed():
    stream = io.BytesIO()
    holecopy.pack([Member("diff", make("diff", ".b0."))], stream)
    return stream.getvalue()


class Halting(io.RawIOBase):
    """Takes and gives seven bytes at a time."""

    def __init__(self, data=b""):
        self.inner = io.BytesIO(data)

    def readinto(self, buffer):
        return self.inner.readinto(memoryview(buffer)[:7])

    def write(self, data):
        return self.inner.write(data[:7])


def test_layers_such_as_gzip_are_gone_through():
    with gzip.open("disk.gz", "wb") as file:
        file.write(Path(make("disk", "x0.y")).read_bytes())
    with gzip.open("disk.gz") as file:
        holecopy.copy_stream(file, "copy")
    assert layout("copy") == "x..y"


def test_a_buffered_file_is_read_from_where_its_reader_is_and_is_flushed():
    with open("archive", "wb") as file:
        file.write(b"header\n")
        holecopy.pack([Member("diff", make("diff", ".b0."))], file)
        with open("archive", "rb") as again:
            again.readline()
            holecopy.merge(make("mem", "aaaa"), [Diff(again, is_archive=True)], "new")
    assert content("new") == "ab0a"


def test_short_reads_and_writes_and_a_writer_that_gives_no_count():
    class Collector(list):
        write = list.append

    members, halting, collector = [Member("diff", make("diff", ".b0."))], Halting(), Collector()
    holecopy.pack(members, halting)
    holecopy.pack(members, collector)
    assert halting.inner.getvalue() == b"".join(collector)
    os.mkdir("out")
    holecopy.unpack(Halting(b"".join(collector)), "out")
    holecopy.merge(make("mem", "aaaa"), ["out/diff"], "new")
    assert (content("new"), list(holecopy.extents("out/diff"))) == ("ab0a", [(4096, 8192)])


WRITING_JOBS = {
    "pack": lambda output: holecopy.pack([Member("diff", make("diff", ".b0."))], output),
    "write_map": lambda output: holecopy.write_map(make("diff", ".b0."), output),
}


@pytest.mark.parametrize("job", WRITING_JOBS.values(), ids=WRITING_JOBS)
@pytest.mark.parametrize(
    ("answer", "standard", "text"),
    [
        (True, TypeError, "count of bytes that it took, or None, not bool"),
        (False, TypeError, "not bool"),
        ("7", TypeError, "not str"),
        (1.0, TypeError, "not float"),
        (0, ValueError, "returned 0 for"),
        (-1, ValueError, "returned -1 for"),
        (1 << 40, ValueError, "returned 1099511627776 for"),
    ],
)
def test_a_write_that_returns_no_true_count_fails_at_once(job, answer, standard, text):
    calls = []
    with pytest.raises(standard, match=text):
        job(SimpleNamespace(write=lambda data: calls.append(data) or answer))
    assert len(calls) == 1


@pytest.mark.parametrize("job", WRITING_JOBS.values(), ids=WRITING_JOBS)
def test_none_from_a_raw_file_behind_a_wrapper_is_not_taken_for_success(job):
    class Full(io.RawIOBase):
        def write(self, _):
            return None

    def answering(*answers):
        rest = iter(answers)
        return SimpleNamespace(write=lambda _: next(rest, answers[-1]))

    for output in (SimpleNamespace(write=Full().write), answering(1, None), answering(None, 1)):
        with pytest.raises(BlockingIOError):
            job(output)


@pytest.mark.parametrize(
    ("read", "standard", "text"),
    [
        (lambda size: bytes(size + 1), ValueError, "more than was asked for"),
        (lambda _: "", TypeError, "must be bytes, not str"),
        (lambda _: False, TypeError, "must be bytes, not bool"),
        (lambda _: 0, TypeError, "must be bytes, not int"),
    ],
)
def test_a_read_that_gives_something_else_is_not_the_end(read, standard, text):
    with pytest.raises(standard, match=text):
        holecopy.copy_stream(SimpleNamespace(read=read), "new")
    assert os.listdir() == []


def test_a_raw_stream_that_would_block_loses_no_bytes():
    reader, writer = os.pipe2(os.O_NONBLOCK)
    Path("noise").write_bytes(os.urandom(1 << 20))
    with open(reader, "rb", buffering=0) as source, open(writer, "wb", buffering=0) as sink:
        for stream in (source, SimpleNamespace(read=source.read)):
            with pytest.raises(BlockingIOError, match=r"read .* non-blocking .* make it") as raised:
                holecopy.copy_stream(stream, "new")
            assert isinstance(raised.value, TypeError)
        with pytest.raises(BlockingIOError, match=r"write .* non-blocking .* make it"):
            holecopy.pack([Member("image", "noise")], sink)
    assert not os.path.exists("new")


def test_the_exception_of_a_stream_reaches_the_caller_as_it_was():
    raised = ZeroDivisionError()

    class Broken:
        def read(self, _):
            raise raised

        write = read

    members, base = [Member("image", make("mem", "aaaa"))], "mem"
    for job in (
        lambda: holecopy.pack(members, Broken()),
        lambda: holecopy.unpack(Broken(), "."),
        lambda: holecopy.copy_stream(Broken(), "new"),
        lambda: holecopy.merge(base, [Diff(Broken(), is_archive=True)], "new"),
    ):
        with pytest.raises(ZeroDivisionError) as caught:
            job()
        assert caught.value is raised
    assert os.listdir() == ["mem"]


def test_what_is_no_stream_or_no_member_is_named():
    with pytest.raises(TypeError, match="must be bytes, not str"):
        holecopy.copy_stream(io.StringIO("text"), "new")
    with pytest.raises(TypeError, match="binary file object, not list"):
        holecopy.unpack([], ".")
    with pytest.raises(TypeError, match="says its kind"):
        holecopy.pack([make("mem", "a")], "archive")
    with pytest.raises(ValueError, match="kind must be one of"):
        holecopy.pack([Member("disk", "mem")], "archive")


def test_cancelling_a_task_ends_its_wait_for_a_silent_descriptor():
    async def wait(descriptor):
        await asyncio.wait_for(holecopy.aio.unpack(descriptor, "."), 0.1)

    reader, writer = os.pipe()
    os.write(writer, packed()[:100])
    with open(reader), open(writer), pytest.raises(asyncio.TimeoutError):
        asyncio.run(wait(reader))
