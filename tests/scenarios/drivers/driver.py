"""Runs one scenario through the Python API. ../languages.py describes the protocol."""

import contextlib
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
    callbacks["on_member"] = lambda it: print(f"member={it.name}:{it.kind}:{it.length}")
    return callbacks.get(name, int(text) if text.isdigit() else text == "true" or text)


def keywords(job, words, stack):
    """`job` is the row of the table, or None for a job that gives a list."""
    kinds = {it.name: it.type.flag.lower() for it in job.options.fields} if job else {}
    kinds.update({name: it.name for name, it in job.arguments.items()} if job else {})
    diffs, given = [], {name: None for name, kind in kinds.items() if kind == "maybe"}
    for name, _, text in (word.partition("=") for word in words):
        name, is_stream = name.removesuffix(".fd").removesuffix(".stream"), ".stream" in name
        if is_stream:
            mode = "wb" if kinds.get(name) == "destination" else "rb"
            value = stack.enter_context(open(text, mode))  # noqa: SIM115
        else:
            value = parse_ranges(text) if name.endswith("ranges") else convert(name, text)
        if name == "diff":
            diffs.append({"path": value})
        elif name.startswith("diff."):
            diffs[-1][name.removeprefix("diff.")] = value
        elif name == "slot":
            offset, length, *bitmap = map(int, text.split(","))
            given.setdefault("slots", []).append(holecopy.MemorySlot(bytes(bitmap), offset, length))
        elif kinds.get(name) == "names":
            given.setdefault(name, []).append(text)
        else:
            given[name] = value
    for name, kind in kinds.items():
        if made := {"diffs": holecopy.Diff, "members": holecopy.Member}.get(kind):
            given[name] = [made(**fields) for fields in diffs]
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
