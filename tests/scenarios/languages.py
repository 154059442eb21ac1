"""Runs a scenario in one language, and gives its outcome in a form that all of them share.

A driver is called as `driver JOB NAME=VALUE...`, with the names of the Python API, and:

    diff=PATH        adds a diff, to which the `ranges` or `map_file` after it belong
    ranges=S:D:L,... source offset, destination offset and length
    bitmap=B,B,...   the bytes, in decimal
    open=true        `extents` gets an open file
    output=PATH      for `write_map`, a file that the driver makes and opens
    cancel=true      a token that is already tripped
    progress=true    prints progress=PHASE:DONE:TOTAL:FILES
    filter=PATH      leaves out that entry, and prints entry=PATH:KIND
    on_error=ACTION  answers so, and prints asked=ENTRY:KIND

It prints NAME=VALUE for each field of the report and of any error, and exits with 0.
"""

import json
import re
import subprocess

from tests.bench.shell import run

LANGUAGES = ("rust", "c", "python", "go", "command")
# For these, the command prints a map or a message, and nothing else.
WITHOUT_JSON_REPORT = ("extents", "write_map")
REPEATED = ("progress", "entry", "asked", "extent", "range")


def spelled(value):
    if isinstance(value, list):
        return ",".join(":".join(map(str, v)) if isinstance(v, tuple) else str(v) for v in value)
    return "true" if value is True else str(value)


def through_driver(driver, scenario, directory, env):
    words = []
    for name, value in scenario.arguments.items():
        pairs = [p for diff in value for p in diff.items()] if name == "diffs" else [(name, value)]
        words += [f"{name}={spelled(value)}" for name, value in pairs]
    outcome = {}
    for line in run(*driver, scenario.job, *words, cwd=directory, env=env).splitlines():
        name, _, text = line.partition("=")
        if name in REPEATED:
            outcome.setdefault(name, []).append(text)
        else:
            outcome[name] = int(text) if text.isdigit() else text
    if "progress" in outcome:
        # How often it is called depends on the clock. The phases and the last call do not.
        calls = outcome["progress"]
        outcome["phases"] = list(dict.fromkeys(call.split(":")[0] for call in calls))
        outcome["progress"] = calls[-1]
    for unordered in {"entry", "asked"} & outcome.keys():
        outcome[unordered].sort()
    return outcome


def command_can(scenario):
    """The command has no open files, no token, and no ranges but those of a map file."""
    given = scenario.arguments
    return (
        scenario.job not in ("copy_fd", "copy_ranges", "ranges_from_bitmap")
        and not {"cancel", "open"} & given.keys()
        and given.get("diffs") != []
        and not any("ranges" in diff for diff in given.get("diffs", ()))
    )


def command_line(scenario):
    given = dict(scenario.arguments)
    given.pop("progress", None)
    if scenario.job == "extents":
        words = ["map", given.pop("file")]
    elif scenario.job == "write_map":
        words = ["map", "--json", given.pop("path")]
        del given["output"]
    elif scenario.job.startswith("copy"):
        words = ["copy", "--json", given.pop("source"), given.pop("destination")]
        words += ["-r"] * (scenario.job == "copy_tree")
    else:
        diffs = given.pop("diffs")
        words = ["merge", "--json", given.pop("base"), *(diff["diff"] for diff in diffs)]
        words += ["--in-place"] * (scenario.job == "merge_in_place")
        if any("map_file" in diff for diff in diffs):
            words += [f"--ranges={diff.get('map_file', 'auto')}" for diff in diffs]
    for name, value in given.items():
        flag = "--exclude" if name == "filter" else f"--{name.replace('_', '-')}"
        words.append(flag if value is True else f"{flag}={value:{'o' if name == 'mode' else ''}}")
    return words


def through_command(holecopy, scenario, directory):
    words = [holecopy, *command_line(scenario)]
    done = subprocess.run(words, cwd=directory, capture_output=True, text=True, check=False)
    said = f"{words}: {done.stderr}"
    if scenario.job == "write_map":
        (directory / scenario.arguments["output"]).write_text(done.stdout)
    if scenario.job in WITHOUT_JSON_REPORT:
        assert done.returncode == bool(scenario.error), said
        if scenario.error:
            return {"message": done.stderr.removeprefix("holecopy: ").strip()}
        if scenario.job == "write_map":
            return {"runs": sum(entry["data"] for entry in json.loads(done.stdout))}
        extents = re.findall(r"^\s*(\d+)\s+(\d+)$", done.stdout, re.MULTILINE)
        return {"extent": [":".join(extent) for extent in extents]}

    assert done.stdout, said
    outcome = json.loads(done.stdout)
    error = outcome.pop("error", None)
    if error:
        wrong_call = error["kind"] == "invalid_argument" and not error["path"]
        assert done.returncode == (2 if wrong_call else 1), said
        assert done.stderr == f"holecopy: {error['message']}\n"
        entry, _ = error.pop("entry"), error.pop("xattr")
        assert entry is None or scenario.job == "copy_tree", said
        return {**outcome, **error, "path": error["path"] or ""}
    assert done.returncode == bool(outcome.get("skipped")), said
    return outcome
