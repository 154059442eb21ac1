"""Reads a page of a chain of archives over HTTP, and then restores all of it, by range requests.

restore.py BASE_ARCHIVE [DIFF_ARCHIVE...] OUTPUT. A server on loopback stands for the object store.
"""

import os
import sys
import threading
import urllib.request
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import holecopy

*archives, output = sys.argv[1:]
objects = {f"/{number}": path for number, path in enumerate(archives)}
client = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def in_store(url: str) -> holecopy.Archive:
    def read_at(offset: int, length: int) -> bytes:
        wanted = {"Range": f"bytes={offset}-{offset + length - 1}"}
        with client.open(urllib.request.Request(url, headers=wanted), timeout=30) as response:
            # A server that ignores the range answers 200, with the whole object.
            if response.status != HTTPStatus.PARTIAL_CONTENT:
                raise OSError(f"{url} answered a range request with {response.status}")
            return bytes(response.read())

    with client.open(urllib.request.Request(url, method="HEAD"), timeout=30) as response:
        return holecopy.Archive(holecopy.Ranged(read_at, int(response.headers["Content-Length"])))


class Objects(BaseHTTPRequestHandler):
    def do_HEAD(self) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Length", str(os.path.getsize(objects[self.path])))
        self.end_headers()

    def do_GET(self) -> None:
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        with open(objects[self.path], "rb") as file:
            data = os.pread(file.fileno(), last + 1 - first, first)
        self.send_response(HTTPStatus.PARTIAL_CONTENT)
        self.send_header("Content-Range", f"bytes {first}-{last}/*")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_request(self, *_: object) -> None:
        """Prints nothing."""


class Store(ThreadingHTTPServer):
    # Many requests come at once. The default lets only five of them queue.
    request_queue_size = 512


with Store(("127.0.0.1", 0), Objects) as store:
    threading.Thread(target=store.serve_forever, daemon=True).start()
    base, *diffs = (in_store(f"http://127.0.0.1:{store.server_port}{key}") for key in objects)

    # A guest can start now: a read fetches only the frames that it needs.
    with holecopy.open_image(base, diffs) as image:
        print(f"read the first {len(image.pread(4096, 0))} of {image.length} bytes")

    report = holecopy.merge(base, diffs, output)
    print(f"restored the base and {len(diffs)} diffs, with {report.runs} runs")
    store.shutdown()
