"""Ships the changes between two memory images over HTTP, and merges them as they arrive.

ship.py OLD NEW OUTPUT. Both hosts are this process, and both have OLD.
"""

import sys
import tempfile
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import holecopy

old, new, output = map(Path, sys.argv[1:])


class Sender(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        with tempfile.TemporaryDirectory(dir=output.parent) as directory:
            diff = Path(directory, "mem.diff")
            holecopy.make_diff(old, new, diff, sync="none")
            self.send_response(200)
            self.send_header("Result-Digest", str(holecopy.digest(new).digest))
            self.end_headers()
            holecopy.pack([holecopy.Member("diff", diff)], self.wfile)


with HTTPServer(("127.0.0.1", 0), Sender) as server:
    threading.Thread(target=server.handle_request).start()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{server.server_port}/") as response:
        # The archive checks the diff. The digest also catches a wrong base.
        diffs = [holecopy.Diff(response, is_archive=True)]
        report = holecopy.merge(old, diffs, output, expect_digest=response.headers["Result-Digest"])
print(f"merged {report.runs} runs, and checked the result")
