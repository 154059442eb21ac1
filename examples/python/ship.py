"""Ships a guest's dirty pages over HTTP, and merges them as they arrive.

ship.py OLD NEW OUTPUT. NEW is the paused guest's memory. Both hosts are this process, and both have
OLD.
"""

import sys
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer

import holecopy

PAGE = 4096
old, new, output = sys.argv[1:]

# A VMM knows the dirty pages from KVM: see `ranges_from_bitmap`. Here they are found by comparing.
with open(old, "rb") as before, open(new, "rb") as after:
    pages = enumerate(iter(lambda: after.read(PAGE), b""))
    dirty = [(at * PAGE, at * PAGE, PAGE) for at, page in pages if page != before.read(PAGE)]


class Sender(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()
        # Of the guest's memory, only the dirty pages are read. The check pages come from OLD.
        diff = holecopy.Member("diff", new, name="mem.diff", ranges=dirty, parent=old)
        holecopy.pack([diff], self.wfile)


with HTTPServer(("127.0.0.1", 0), Sender) as server:
    threading.Thread(target=server.handle_request).start()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{server.server_port}/") as response:
        # The archive checks the diff, and its check pages catch a wrong base.
        report = holecopy.merge(old, [holecopy.Archive(response)], output)
if not holecopy.compare(new, output).equal:
    sys.exit("the result differs from the guest's memory")
print(f"merged {report.runs} runs, and checked the result")
