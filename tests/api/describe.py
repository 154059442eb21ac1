"""Describes each interface as a set of lines. A line is one fact that a program may rely on.

    python3 -m tests.api.describe HOLECOPY

adds what is new to the golden files beside this one. C has its own, in ffi/tests.
"""

from __future__ import annotations

import dataclasses
import html
import importlib
import inspect
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from tests.bench.shell import ROOT, Failure, run

HERE = Path(__file__).parent
# Those that the compiler adds for its own use come and go with its version.
UNSTABLE_TRAITS = re.compile(r"impl(<.*?>)? !?(Freeze|UnsafeUnpin|StructuralPartialEq|!\w+) for")


def rust(root: Path = ROOT) -> Iterator[str]:
    """Every declaration and `impl` on rustdoc's pages, but for blanket ones."""
    run("cargo", "doc", "--locked", "--no-deps", "-p", "holecopy", cwd=root)
    pages = root / os.environ.get("CARGO_TARGET_DIR", "target") / "doc/holecopy"
    for name in re.findall(r'href="(\w+\.\w+\.html)"', (pages / "all.html").read_text()):
        page = (pages / name).read_text().partition('id="blanket-implementations"')[0]
        item = name.split(".")[1]
        declared = re.findall(r'<pre class="rust item-decl">(.*?)</pre>', page, re.DOTALL)[0]
        yield f"{item}: " + plain(declared).partition(" {")[0]
        own = re.split(r'id="(?:trait-implementations|aliased-type)"', page)[0]
        members = re.findall(r'<h[34] class="code-header">(.*?)</h[34]>', own, re.DOTALL)
        members += re.findall(r'class="structfield section-header">.*?<code>(.*?)</code>', own)
        traits = re.findall(r'<h3 class="code-header">(impl.*?)</h3>', page, re.DOTALL)
        for line in map(plain, members + traits):
            if not UNSTABLE_TRAITS.match(line) and "!" not in line:
                yield f"{item}: {line}"


def plain(markup: str) -> str:
    text = html.unescape(re.sub(r"<[^>]*>", "", markup.replace("</div>", " ")))
    return " ".join(text.split()).replace("( ", "(").replace(", )", ")").replace(" ⓘ", "")


def python() -> Iterator[str]:
    for name in ("holecopy", "holecopy.aio", "holecopy.shutil"):
        module = importlib.import_module(name)
        for public in module.__all__:
            value = getattr(module, public)
            # The rest of holecopy.shutil is whatever this Python's own module has.
            if not name.endswith("shutil") or getattr(value, "__module__", "") == name:
                yield from python_item(f"{name}.{public}", value)


def python_item(name: str, value: object) -> Iterator[str]:
    yield name
    if inspect.isclass(value):
        own = [base for base in value.__mro__ if base.__module__.startswith("holecopy")]
        yield from (f"{name} is a {base.__name__}" for base in value.__mro__[1:-1])
        members = {member for base in own for member in vars(base) if member[0] != "_"}
        yield from (f"{name}.{member}" for member in members)
        if not dataclasses.is_dataclass(value) and not issubclass(value, tuple):
            return
    if callable(value):
        for index, each in enumerate(inspect.signature(value).parameters.values()):
            place = "keyword" if each.kind == each.KEYWORD_ONLY else f"argument {index}"
            default = "" if each.default is each.empty else f" = {each.default!r}"
            yield f"{name} {place}: {each.name}{re.sub(r' at 0x[0-9a-f]+', '', default)}"


def go(root: Path = ROOT) -> Iterator[str]:
    yield from run("go", "run", HERE / "describe.go", root / "ffi/go").splitlines()


def command(holecopy: Path) -> Iterator[str]:
    listed = run(holecopy, "--help").partition("Commands:")[2].partition("\n\n")[0]
    for job in re.findall(r"^  (\w+)", listed, re.MULTILINE):
        text = "" if job == "help" else run(holecopy, job, "--help")
        for entry in re.split(r"^(?=  (?:-\w,|   ) --)", text, flags=re.MULTILINE)[1:]:
            short, flag, value = re.findall(r"(?:(-\w), )?(--[\w-]+)(\[?[ =]<)?", entry)[0]
            yield f"{job} {flag}{' VALUE' * bool(value)}"
            yield from (f"{job} {short} is {flag}" for _ in short[:1])
            for kind, words in re.findall(
                r"\[(possible|alias)[a-z ]*: ([^]]*)", " ".join(entry.split())
            ):
                link = "takes" if kind == "possible" else "is also"
                yield from (f"{job} {flag} {link} {word}" for word in words.split(", "))
    with tempfile.TemporaryDirectory(dir="/dev/shm") as directory:
        Path(directory, "tree").mkdir()
        Path(directory, "file").write_text("data")
        for call in (HERE / "json-calls.txt").read_text().splitlines():
            script = f'"$0" {call} --json 2>/dev/null; echo $?'
            *printed, status = run("sh", "-c", script, holecopy, cwd=Path(directory)).splitlines()
            yield f"{call}: exits with {status}"
            yield from (f"{call}: {field}" for field in json_fields(json.loads("".join(printed))))


def json_fields(value: object, path: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, member in value.items():
            yield from json_fields(member, f"{path}.{name}")
    elif isinstance(value, list):
        for member in value:
            yield from json_fields(member, f"{path}[]")
    else:
        yield f"{path} is {type(value).__name__}"


def interfaces(holecopy: Path) -> dict[str, Callable[[], Iterator[str]]]:
    return {"rust": rust, "python": python, "go": go, "command": lambda: command(holecopy)}


def golden(name: str) -> set[str]:
    return set((HERE / f"{name}.txt").read_text().splitlines())


def record(holecopy: Path) -> None:
    for name, describe in interfaces(holecopy).items():
        found = set(describe())
        if broken := golden(name) - found:
            raise Failure("\n".join([f"{name}: these have changed or gone:", *sorted(broken)]))
        (HERE / f"{name}.txt").write_text("".join(f"{line}\n" for line in sorted(found)))


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
