"""Copy a root filesystem durably, without its logs: copy_tree.py SOURCE DESTINATION"""

import sys
from typing import Literal

import holecopy


def on_error(error: holecopy.Error) -> Literal["skip", "stop"]:
    print(error, file=sys.stderr)
    return "stop" if error.xattr is None else "skip"


source, destination = sys.argv[1:]
report = holecopy.copy_tree(
    source,
    destination,
    sync="end",
    filter=lambda entry: not entry.path.endswith(".log"),
    on_error=on_error,
)
print(f"{report.files} files in {report.directories} directories, {report.excluded} left out")
