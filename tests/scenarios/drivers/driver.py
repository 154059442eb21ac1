"""Runs one scenario through the Python API. ../languages.py describes the protocol."""

import contextlib
import os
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
    callbacks["on_bytes"] = lambda name, data: print(f"bytes={name}:{data.decode()}")
    return callbacks.get(name, int(text) if text.isdigit() else text == "true" or text)


def ranged(path):
    file = os.open(path, os.O_RDONLY)
    return holecopy.Ranged(lambda at, length: os.pread(file, length, at), os.path.getsize(path))


def keywords(job_name, words, stack):
    kinds = {"diffs": "diffs"} if job_name == "open_image" else {}
    for job in (job for job in JOBS if job.name == job_name):
        kinds = {it.name: it.type.flag.lower() for it in job.options.fields}
        kinds.update({name: it.name for name, it in job.arguments.items()})
    diffs, given = [], {name: None for name, kind in kinds.items() if kind == "maybe"}
    for name, _, text in (word.partition("=") for word in words):
        owner, _, part = name.rpartition(".")
        if part == "stream":
            mode = "wb" if kinds.get(owner) == "destination" else "rb"
            name, value = owner, stack.enter_context(open(text, mode))  # noqa: SIM115
        elif part == "ranged":
            name, value = owner, ranged(text)
        elif part == "fd":
            name, value = owner, int(text)
        else:
            value = parse_ranges(text) if name.endswith("ranges") else convert(name, text)
        if part == "size" and owner:
            continue
        if part in ("is_archive", "member") and owner not in ("", "diff"):
            fields, owner = diffs[-1] if "." in owner else given, owner.removeprefix("diff.")
            it = fields[owner]
            fields[owner] = holecopy.Archive(*[it.source, text] if part == "member" else [it])
        elif name == "diff":
            diffs.append({"path": value})
        elif name == "diff.bytes":
            diffs.append({"path": "", "data": text.encode()})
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
        elif kind == "diff":
            given[name] = holecopy.Diff(**diffs[0])
    return given


def listed(extents):
    print(f"accuracy={extents.accuracy}\nfile_length={extents.file_length}")
    return [("extent", f"{extent.offset}:{extent.length}") for extent in extents]


def read_image(offset, length, **given):
    with holecopy.open_image(**given) as image:
        image.prefetch([(offset, length)])
        chunks = [("chunk", f"{at}:{len(data)}") for at, data in image.scan(1 << 20)]
        return [
            ("read", f"x{image.pread(length, offset).hex()}"),
            *listed(image.extents()),
            *chunks,
        ]


def run(name, words, stack):
    given = keywords(name, words, stack)
    if name == "open_image":
        return read_image(**given)
    result = getattr(holecopy, name)(**given)
    if name == "extents":
        return listed(result)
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
