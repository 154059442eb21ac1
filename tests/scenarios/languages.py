"""Runs a scenario in one language, and gives its outcome in a form that all of them share.

A driver is called as `driver JOB NAME=VALUE...`, with the names of the table in core/api, and:

    NAME.fd=N        an open file, which the driver inherits
    NAME.stream=PATH a stream, on a file that the driver opens or makes
    NAME.ranged=PATH a ranged source, on a file that the driver opens; NAME.size=N follows
    NAME.is_archive=true, NAME.member=NAME
                     the input lies in an archive
    diff.bytes=TEXT  adds a member that is in memory
    diff=PATH        adds a diff or a member, to which each `diff.FIELD` after it belongs
    ranges=S:D:L,... source offset, destination offset and length
    bitmap=B,B,...   the bytes, in decimal
    slot=O,L,B,...   adds a memory slot: its offset, its length, and the bytes of its bitmap
    cancel=true      a token that is already tripped
    progress=true    prints progress=PHASE:DONE:TOTAL:FILES
    filter=PATH      leaves out that entry, and prints entry=PATH:KIND
    on_member=true   prints member=NAME:KIND:LENGTH
    on_bytes=true    prints bytes=NAME:TEXT
    on_error=ACTION  answers so, and prints asked=ENTRY:KIND

`open_image` prefetches and reads `length` bytes at `offset`. It prints them in hex after `read=x`,
and then the image's `file_length`, each `extent`, and each `chunk` of 1 MiB.

A list of names is one word for each. The driver prints NAME=VALUE for each field of the report that
has a value, and for each of any error, and exits with 0.
"""

import contextlib
import json
import os
import re
import subprocess

from core.api.model import camel
from core.api.table import OPTIONS
from tests.scenarios.scenario import Archive, Open, Ranged, Stream
from tests.scenarios.tables import COMMANDS

LANGUAGES = ("rust", "c", "python", "go", "go without cgo", "command")
# For these, the command prints a map or a message, and nothing else.
WITHOUT_JSON_REPORT = ("extents", "write_map")
REPEATED = ("progress", "entry", "asked", "extent", "range", "member", "bytes", "chunk")
OPTION_NAMES = {
    "map_file",
    "member",
    "page_size",
    *(it.name for options in OPTIONS for it in options.fields),
}


def spelled(value):
    if isinstance(value, list):
        return ",".join(":".join(map(str, v)) if isinstance(v, tuple) else str(v) for v in value)
    return "true" if value is True else str(value)


def pairs(arguments):
    """The name and the value of each word."""
    for name, value in arguments.items():
        if name == "diffs" or (name == "members" and all(isinstance(it, dict) for it in value)):
            for diff in value:
                yield from pairs({n if n == "diff" else f"diff.{n}": v for n, v in diff.items()})
        elif isinstance(value, Archive):
            yield from ((name, value.source), (f"{name}.is_archive", True))
            yield from [(f"{name}.member", value.member)] * bool(value.member)
        elif isinstance(value, list) and value and isinstance(value[0], (str, list, Open)):
            yield from ((name, each) for each in value)
        else:
            yield name, value


def run_driver(driver, scenario, directory, env):
    words, descriptors = [*driver, scenario.job], []
    with contextlib.ExitStack() as stack:
        for name, value in pairs(scenario.arguments):
            if isinstance(value, Open):
                flags = os.O_RDWR if value.is_written else os.O_RDONLY
                descriptors.append(os.open(directory / value.path, flags))
                stack.callback(os.close, descriptors[-1])
                words.append(f"{name}.fd={descriptors[-1]}")
            elif isinstance(value, Stream):
                words.append(f"{name}.stream={value.path}")
            elif isinstance(value, Ranged):
                size = (directory / value.path).stat().st_size
                words += [f"{name}.ranged={value.path}", f"{name}.size={size}"]
            else:
                words.append(f"{name}={spelled(value)}")
        env = {**os.environ, **env}
        return subprocess.check_output(
            words, cwd=directory, env=env, pass_fds=descriptors, text=True, timeout=600
        )


def through_driver(driver, scenario, directory, env):
    outcome = {}
    for line in run_driver(driver, scenario, directory, env).splitlines():
        name, _, text = line.partition("=")
        if name in REPEATED:
            outcome.setdefault(name, []).append(text)
        else:
            outcome[name] = json.loads(text) if re.fullmatch(r"\d+|true|false", text) else text
    if "progress" in outcome:
        # How often it is called depends on the clock. The phases and the last call do not.
        calls = outcome["progress"]
        outcome["phases"] = list(dict.fromkeys(call.split(":")[0] for call in calls))
        outcome["progress"] = calls[-1]
    for unordered in {"entry", "asked"} & outcome.keys():
        outcome[unordered].sort()
    return outcome


def is_same_message(message, in_rust, language):
    """Whether it is Rust's message, with each option's name as this language spells it."""

    def pattern(word):
        if word.partition("=")[0] not in OPTION_NAMES or language in ("c", "python"):
            return re.escape(word)
        flag = "--ranges" if word == "map_file" else f"--{word.replace('_', '-')}"
        own = flag if language == "command" else camel(word.replace("=", "_"))
        # A name such as "mode" may also be a plain word.
        return f"(?:{own}|{word})" if word.isalpha() else own

    words = re.split(r"([a-z_]+(?:=[a-z0-9]+)?)", in_rust)
    return bool(re.fullmatch("".join(map(pattern, words)), message))


def command_can(scenario):
    """The command has no open files, no functions, no token, and no ranges but a map file's."""
    return (
        scenario.job in COMMANDS
        and [] not in (scenario.arguments.get("diffs"), scenario.arguments.get("members"))
        and not any(
            name in ("cancel", "ranges", "diff.ranges", "diff.bytes", "on_bytes", "requests")
            or (isinstance(value, (Open, Ranged, Stream)) and not name.endswith("_root"))
            for name, value in pairs(scenario.arguments)
        )
    )


def command_line(scenario):
    given, command = dict(scenario.arguments), COMMANDS[scenario.job]
    given.pop("progress", None), given.pop("on_member", None)
    flags = []
    for name, value in given.items():
        if isinstance(value, Archive):
            given[name] = value.source
            flags.append(f"--{name}-from-archive" + f"={value.member}" * bool(value.member))
    words = [*command.words.split(), *command.arguments(given), *flags]
    words += ["--json"] * (scenario.job != "extents")
    for name, value in pairs(given):
        flag = {"filter": "--exclude", "map_file": "--ranges"}.get(name, f"--{name}")
        text = f"{value:o}" if name == "mode" else value.path if isinstance(value, Open) else value
        words.append(flag.replace("_", "-") + ("" if value is True else f"={text}"))
    return words


def through_command(holecopy, scenario, directory):
    words = [holecopy, *command_line(scenario)]
    with open(
        directory / scenario.arguments["source"] if "write" in words else os.devnull
    ) as stdin:
        done = subprocess.run(
            words, cwd=directory, stdin=stdin, capture_output=True, text=True, check=False
        )
    said = f"{words}: {done.stderr}"
    if scenario.job in WITHOUT_JSON_REPORT:
        assert done.returncode == bool(scenario.error), said
        if scenario.error:
            return {"message": done.stderr.removeprefix("holecopy: ").strip()}
        if scenario.job == "write_map":
            saved = json.loads((directory / scenario.arguments["output"]).read_text())
            return {"runs": sum(entry["data"] for entry in saved)}
        extents = re.findall(r"^\s*(\d+)\s+(\d+)$", done.stdout, re.MULTILINE)
        return {"extent": [":".join(extent) for extent in extents]}

    assert done.stdout, said
    outcome = json.loads(done.stdout)
    error = outcome.pop("error", None)
    # A command that takes several files says which one this is about.
    assert outcome.pop("path", None) == scenario.arguments.get(
        "file", scenario.arguments.get("diff")
    ), said
    members = [f"{it['name']}:{it['kind']}:{it['length']}" for it in outcome.pop("members", ())]
    if members and "on_member" in scenario.arguments:
        outcome["member"] = members
    if error:
        assert re.sub("holecopy: hint: .*\n", "", done.stderr) == f"holecopy: {error['message']}\n"
        entry, _ = error.pop("entry"), error.pop("xattr")
        assert entry is None or scenario.job in ("copy_tree", "unpack", "merge"), said
        outcome.update(error, path=error["path"] or "")
    assert done.returncode == COMMANDS[scenario.job].status(outcome), said
    return outcome
