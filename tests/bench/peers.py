"""How each peer is called. Where the best flags depend on the machine, several are offered."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from .bench import THEN, Contender
from .shell import Word
from .tools import Tools

FILE_PEERS = ("cp", "xcp", "cpz", "qemu-img", "nbdcopy", "shutil")
# The others would write every zero of a source that shows no holes.
ZERO_FINDING_PEERS = ("cp", "qemu-img", "nbdcopy")
TREE_PEERS = ("cp", "xcp", "cpz")

SHUTIL = "import shutil, sys; shutil.copyfile(*sys.argv[1:])"


def for_file(
    tools: Tools, name: str, *, cold: bool, durable: bool, find_zeros: bool
) -> list[list[Word]]:
    """Commands that take a source and a destination."""
    if name == "cp":
        return [[tools.cp, "--sparse=always" if find_zeros else "--sparse=auto"]]
    if name == "shutil":
        return [[tools.python, "-IS", "-c", SHUTIL]]
    flags = [""]
    if name == "xcp":
        flags = ["--no-progress", "--no-progress --driver=parblock --block-size=16MB"]
    elif name == "nbdcopy" and not find_zeros:
        flags = ["--sparse=0 --request-size=1048576"]
    elif name == "qemu-img":
        convert = "convert -f raw -O raw -W"
        direct = f"{convert} -m 16{' -T none' * cold}{' -t none' * durable}"
        flags = (
            [direct] if find_zeros else [convert, direct if cold or durable else f"{convert} -C"]
        )
    return [[tools.peer(name), *words.split()] for words in flags]


def for_tree(tools: Tools, name: str, *, cold: bool) -> list[list[Word]]:
    if name == "cp":
        return [[tools.cp, "-a"]]
    if name == "xcp":
        counts = (4, 16) if cold else (0, 4)  # 0 is one for each core.
        return [[tools.peer(name), "-r", "--no-progress", f"--workers={n}"] for n in counts]
    return [[tools.peer(name)]]


def for_merge(
    tools: Tools, base: Path, diffs: Sequence[Path], output: Path, *, syncs: bool = True
) -> Contender:
    """One sendfile for each run, after a copy of the base unless the merge is in place."""
    steps: list[Word] = []
    for diff in diffs:
        steps += [THEN, tools.helper("rebase"), output, diff, *["unsynced"] * (not syncs)]
    if output == base:
        return Contender("sendfile", steps[1:])
    steps += [THEN, "sync", output.parent] if syncs else []
    return Contender("cp+sendfile", [tools.cp, base, output, *steps])
