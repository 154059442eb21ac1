"""Runs one scenario through the Python API. ../languages.py describes the protocol."""

import contextlib
import dataclasses
import sys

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
    if name == "ranges":
        return parse_ranges(text)
    if name == "bitmap":
        return bytes(map(int, text.split(",")))
    special = {
        "progress": show_progress,
        "filter": keep,
        "on_error": answer,
        "xattr_exclude": [text],
    }
    return special.get(name, int(text) if text.isdigit() else text == "true" or text)


def run(job, words, stack):
    given = {"diffs": []} if job.startswith("merge") else {}
    for name, _, text in (word.partition("=") for word in words):
        if name == "diff":
            given["diffs"].append(holecopy.Diff(text))
        elif "diffs" in given and name in ("ranges", "map_file"):
            given["diffs"][-1] = dataclasses.replace(
                given["diffs"][-1], **{name: convert(name, text)}
            )
        else:
            given[name] = convert(name, text)

    files = {"source": "rb", "destination": "r+b"}
    modes = {"copy_fd": files, "copy_ranges": files, "write_map": {"output": "wb"}}.get(job, {})
    for name, mode in ({"file": "rb"} if given.pop("open", False) else modes).items():
        given[name] = stack.enter_context(open(given[name], mode))  # noqa: SIM115

    result = getattr(holecopy, job)(**given)
    if job == "extents":
        print(f"accuracy={result.accuracy}\nfile_length={result.file_length}")
        return [("extent", f"{extent.offset}:{extent.length}") for extent in result]
    if job == "write_map":
        return dataclasses.asdict(result).items()
    if job == "ranges_from_bitmap":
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
        print(f"{name}={value}")
