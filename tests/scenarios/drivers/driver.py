"""Runs one scenario through the Python API. ../languages.py describes the protocol."""

import contextlib
import dataclasses
import sys

from core.api.table import JOBS

import holecopy


def parse_ranges(text):
    return [holecopy.Range(*map(int, each.split(":"))) for each in text.split(",") if each]


def show_progress(progress):
    total = "none" if progress.total is None else progress.total
    print(f"progress={progress.phase}:{progress.done}:{total}:{progress.files}")


def convert(name, text):
    def keep(entry):
        print(f"entry={entry.path}:{entry.kind}")
        return entry.path != text

    def answer(error):
        print(f"asked={error.entry}:{error.kind}")
        return text

    if name == "cancel":
        token = holecopy.CancelToken()
        token.cancel()
        return token
    if name == "bitmap":
        return bytes(map(int, text.split(",")))
    callbacks = {"progress": show_progress, "filter": keep, "on_error": answer}
    return callbacks.get(name, int(text) if text.isdigit() else text == "true" or text)


def keywords(job, words, stack):
    """`job` is the row of the table, or None for a job that gives a list."""
    kinds = {it.name: it.type.flag.lower() for it in job.options.fields} if job else {}
    kinds.update({name: it.name for name, it in job.arguments.items()} if job else {})
    diffs = []
    given = {name: diffs for name, kind in kinds.items() if kind == "diffs"}
    given.update({name: None for name, kind in kinds.items() if kind == "maybe"})
    for name, _, text in (word.partition("=") for word in words):
        name = name.removesuffix(".fd")
        if name == "diff":
            diffs.append(holecopy.Diff(convert(name, text)))
        elif name == "diff.ranges":
            diffs[-1] = dataclasses.replace(diffs[-1], ranges=parse_ranges(text))
        elif name == "diff.map_file":
            diffs[-1] = dataclasses.replace(diffs[-1], map_file=text)
        elif name == "slot":
            offset, length, *bitmap = map(int, text.split(","))
            given.setdefault("slots", []).append(holecopy.MemorySlot(bytes(bitmap), offset, length))
        elif kinds.get(name) == "ranges":
            given[name] = parse_ranges(text)
        elif kinds.get(name) == "names":
            given.setdefault(name, []).append(text)
        elif mode := {"input": "rb", "output": "wb"}.get(kinds.get(name)):
            given[name] = stack.enter_context(open(text, mode))  # noqa: SIM115
        else:
            given[name] = convert(name, text)
    return given


def run(name, words, stack):
    job = next((job for job in JOBS if job.name == name), None)
    result = getattr(holecopy, name)(**keywords(job, words, stack))
    if name == "extents":
        print(f"accuracy={result.accuracy}\nfile_length={result.file_length}")
        return [("extent", f"{extent.offset}:{extent.length}") for extent in result]
    if name.startswith("ranges_from_"):
        return [("range", ":".join(map(str, each))) for each in result]
    return result


with contextlib.ExitStack() as files:
    try:
        lines = run(sys.argv[1], sys.argv[2:], files)
    except holecopy.Error as error:
        print(f"kind={error.kind}\nerrno={error.errno}\noperation={error.operation}")
        print(f"path={error.filename or ''}\nmessage={error}")
        lines = error.report or ()
    for name, value in lines:
        print(f"{name}={str(value).lower() if isinstance(value, bool) else value}")
