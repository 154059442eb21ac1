"""An object store on loopback, as slow as a real one."""

from __future__ import annotations

import contextlib
import os
import re
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer

LATENCY = 0.015
# For each connection, in bytes a second.
RATE = 90e6
STEP = 256 << 10


@dataclass
class Store:
    port: int = 0
    # The bytes of each answer.
    sent: list[int] = field(default_factory=list)


@contextlib.contextmanager
def serving(root: Path) -> Iterator[Store]:
    """Answers one GET on each connection, of a file or of a range of it."""
    store = Store()

    class Handler(StreamRequestHandler):
        def handle(self) -> None:
            started, head = time.monotonic(), b""
            while not head.endswith(b"\r\n\r\n") and (line := self.rfile.readline()):
                head += line
            with open(root / head.split()[1].decode().lstrip("/"), "rb") as file:
                asked = re.search(rb"Range: bytes=(\d+)-(\d+)", head)
                start = int(asked[1]) if asked else 0
                length = int(asked[2]) + 1 - start if asked else os.fstat(file.fileno()).st_size
                status = "206 Partial Content" if asked else "200 OK"
                self.wfile.write(f"HTTP/1.0 {status}\r\nContent-Length: {length}\r\n\r\n".encode())
                for done in range(0, length, STEP):
                    count = min(STEP, length - done)
                    due = started + LATENCY + (done + count) / RATE
                    time.sleep(max(0, due - time.monotonic()))
                    self.connection.sendfile(file, start + done, count)
                store.sent.append(length)

    class Server(ThreadingTCPServer):
        request_queue_size = 1024

    with Server(("127.0.0.1", 0), Handler) as server:
        store.port = server.server_address[1]
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield store
        finally:
            server.shutdown()
