"""An HTTP response gives its whole body, or the job fails."""

import contextlib
import gzip
import http.client
import io
import socket
import types
import urllib.error
import urllib.response
from pathlib import Path

import pytest
from support import fails, listing

import holecopy

BODY = b"x" * 1000


def response(headers, body, method="GET"):
    """What `urlopen` gives when a server sends this and hangs up."""
    client, server = socket.socketpair()
    with client, server:
        server.sendall(b"HTTP/1.1 200 OK\r\n" + headers + b"\r\n\r\n" + body)
        answer = http.client.HTTPResponse(client, method=method)
    answer.begin()
    return answer


class Proxy:
    def __init__(self, inner):
        self.read, self.close = inner.read, inner.close


WRAPPERS = {
    "bare": lambda it: it,
    "addinfourl": lambda it: urllib.response.addinfourl(it, it.headers, "url"),
    "HTTPError": lambda it: urllib.error.HTTPError("url", 404, "gone", it.headers, it),
    "buffered": io.BufferedReader,
    "proxy": Proxy,
    "nested": lambda it: Proxy(io.BufferedReader(it)),
}


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_a_body_must_have_the_length_that_was_announced(wrap):
    cut = wrap(response(b"Content-Length: 4000", BODY))
    with contextlib.closing(cut), fails("io", match="3000 bytes too early"):
        holecopy.copy_stream(cut, "new")
    assert listing() == []
    with contextlib.closing(wrap(response(b"Content-Length: 1000", BODY))) as whole:
        holecopy.copy_stream(whole, "new")
    assert Path("new").read_bytes() == BODY


@pytest.mark.parametrize("members", [0, 1])
def test_a_cut_between_the_members_of_a_gzip_file_is_seen(members):
    with (
        response(b"Content-Length: 4000", gzip.compress(BODY) * members) as cut,
        fails("io", match="too early"),
    ):
        holecopy.copy_stream(gzip.GzipFile(fileobj=cut), "new")


def test_an_archive_job_blames_the_download_and_not_the_archive():
    Path("disk").write_bytes(BODY)
    holecopy.pack([holecopy.Member("image", "disk")], "archive")
    half = Path("archive").read_bytes()[:100]
    with response(b"Content-Length: 4000", half) as cut, fails("io", match="download"):
        holecopy.unpack(cut, "", verify=True)


def test_a_chunked_body_that_is_cut_anywhere_fails():
    chunks = b"3\r\nabc\r\n10\r\n0123456789abcdef\r\n0"
    for end in range(len(chunks)):
        with (
            response(b"Transfer-Encoding: chunked", chunks[:end]) as cut,
            pytest.raises(http.client.IncompleteRead),
        ):
            holecopy.copy_stream(cut, "new")
    with response(b"Transfer-Encoding: chunked", chunks + b"\r\n\r\n") as whole:
        assert holecopy.copy_stream(whole, "new").length == 19


@pytest.mark.parametrize(
    "headers", [b"Content-Length: 1000", b"Transfer-Encoding: chunked", b"Server: old"]
)
def test_a_closed_response_is_not_an_empty_one(headers):
    closed = response(headers, BODY)
    closed.close()
    with fails("io", match="was closed"):
        holecopy.copy_stream(closed, "new")
    assert listing() == []


def test_a_response_of_urllib3_says_itself_what_is_missing():
    def like_urllib3(missing):
        return types.SimpleNamespace(read=lambda _: b"", length_remaining=missing)

    with fails("io", match="7 bytes too early"):
        holecopy.copy_stream(like_urllib3(7), "new")
    for missing in (0, None):
        holecopy.copy_stream(like_urllib3(missing), "new", overwrite=True)


def test_a_body_that_is_empty_has_no_length_or_is_partly_read_is_whole():
    with contextlib.ExitStack() as stack:
        head = stack.enter_context(response(b"Content-Length: 4000", b"", "HEAD"))
        unknown = stack.enter_context(response(b"Server: old", BODY))
        rest = stack.enter_context(response(b"Content-Length: 1000", BODY))
        rest.read(10)
        reports = [holecopy.copy_stream(it, "new", overwrite=True) for it in (head, unknown, rest)]
    assert [report.length for report in reports] == [0, 1000, 990]
