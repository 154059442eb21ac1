"""Clone a disk image, showing progress: copy_file.py SOURCE DESTINATION"""

import sys

import holecopy


def show(progress: holecopy.Progress) -> None:
    print(f"{progress.phase}: {progress.done} of {progress.total} bytes")


source, destination = sys.argv[1:]
try:
    report = holecopy.copy_file(source, destination, sparse="always", progress=show)
except holecopy.Error as error:
    sys.exit(f"{error} ({error.kind})")
print(f"cloned {report.bytes_cloned} bytes and wrote {report.bytes_written}")
