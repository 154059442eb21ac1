"""Times a Python function that copies a file of 4 KiB: calls.py COUNT MODULE FUNCTION."""

import importlib
import os
import sys
import tempfile
import time
from pathlib import Path


def main() -> None:
    count, module, function = sys.argv[1:]
    copy = getattr(importlib.import_module(module), function)
    data = os.urandom(4096)
    with tempfile.TemporaryDirectory() as directory:
        source = f"{directory}/source"
        Path(source).write_bytes(data)
        destinations = [f"{directory}/{index}" for index in range(int(count))]
        start = time.perf_counter_ns()
        for destination in destinations:
            copy(source, destination)
        elapsed = time.perf_counter_ns() - start
        if any(Path(destination).read_bytes() != data for destination in destinations):
            sys.exit(f"{module}.{function} made the wrong bytes")
    print(f"{elapsed / len(destinations):.0f} ns/op")


if __name__ == "__main__":
    main()
