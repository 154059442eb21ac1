"""Each scenario gives what the table expects, and the same in every language."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from core.api.table import JOBS
from tests.bench.machine import cached_bytes
from tests.bench.shell import Unavailable
from tests.scenarios import places
from tests.scenarios.languages import (
    LANGUAGES,
    WITHOUT_JSON_REPORT,
    command_can,
    is_same_message,
    through_command,
    through_driver,
)
from tests.scenarios.tables import SCENARIOS

# A tmpfs, which every user has, and whose maps and reports are the same on every machine.
MEMORY = Path("/dev/shm")
# What only a callback, or the stream of extents, can tell.
UNSEEN_BY_COMMAND = {"progress", "phases", "synced", "entry", "asked", "accuracy", "file_length"}
REPORT_FIELDS = {job.name: {it.name for it in job.report.fields} for job in JOBS}


def below(found, root):
    return {p[len(root) :]: entry for p, entry in found.items() if f"{p}/".startswith(f"{root}/")}


def check_files(scenario, before, after):
    def others(found):
        return {p: e for p, e in found.items() if not any(below({p: e}, m) for m in scenario.made)}

    assert others(after) == others(before), "something else was changed or left behind"
    assert not [path for path in after if ".holecopy-" in path]
    for path, wanted in scenario.made.items():
        assert (path in after) != ("absent" in wanted), path
        if "like" in wanted:
            assert below(after, path) == below(after, wanted["like"])
        if "runs" in wanted:
            entries = json.loads(after[path].content)
            assert [(e["start"], e["length"]) for e in entries if e["data"]] == wanted["runs"]
        for name, content in wanted.get("members", {}).items():
            restore = ["bsdtar", "-xOf", "-", name]
            is_right = subprocess.check_output(restore, input=after[path].content) == bytes(content)
            assert is_right, f"{name} in {path}"
        for name in wanted.keys() - {"like", "absent", "cached", "runs", "members"}:
            is_right = getattr(after[path], name) == wanted[name]
            assert is_right, f"{path} has the wrong {name}: {after[path]}"


def play(scenario, language, request):
    """The outcome and the files, once they are seen to be what the table expects."""
    fixture = request.getfixturevalue
    with places.fresh(fixture("xfs") if scenario.on_xfs else MEMORY, scenario.prepare) as directory:
        before = places.snapshot(directory)
        if language == "command":
            outcome = through_command(fixture("built")["holecopy"], scenario, directory)
        else:
            outcome = through_driver(
                fixture("drivers")[language], scenario, directory, fixture("staged")
            )
        for path, wanted in scenario.made.items():
            if "cached" in wanted:
                assert bool(cached_bytes(directory / path)) == wanted["cached"], path
        after = places.snapshot(directory)

    if "phases" in outcome:
        outcome["synced"] = "sync" in outcome["phases"]
    expected = {"kind": scenario.error or None, **scenario.outcome}
    if language == "command":
        unseen = UNSEEN_BY_COMMAND | ({"kind"} if scenario.job in WITHOUT_JSON_REPORT else set())
        expected = {name: value for name, value in expected.items() if name not in unseen}
    assert {name: outcome.get(name) for name in expected} == expected, outcome
    if "elapsed" in outcome:
        elapsed = float(outcome.pop("elapsed"))
        assert scenario.error or scenario.least_seconds < elapsed < 600
    if scenario.arguments.get("workers") != 1:
        outcome.pop("workers", None)
    check_files(scenario, before, after)
    return outcome, after


@pytest.mark.parametrize("name", SCENARIOS)
def test_every_language_agrees(name, request):
    scenario = SCENARIOS[name]
    able = {"command": command_can(scenario), **dict.fromkeys(scenario.not_in, False)}
    try:
        rust_outcome, rust_files = play(scenario, "rust", request)
    except Unavailable as reason:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(reason))
    for way in (way for way in LANGUAGES[1:] if able.get(way.split()[0], True)):
        print(f"In {way}:")
        language = way.split()[0]
        outcome, files = play(scenario, way, request)
        expected = dict(rust_outcome)
        fields = REPORT_FIELDS.get(scenario.job, set())
        if scenario.error and language != "python" and not fields & expected.keys():
            # The error has no report, and these languages then give an empty one.
            outcome = {name: value for name, value in outcome.items() if name not in fields}
        if language == "go" and scenario.error == "cancelled":
            expected = {**expected, "message": f"{expected['message']}: context canceled"}
            if scenario.job == "extents":
                # Go sees an ended context before it calls the library, and has its own words.
                assert outcome["message"].endswith(": context canceled")
                expected.update(message=outcome["message"], operation="map")
        if language == "command":
            seen = (
                outcome
                if scenario.job in WITHOUT_JSON_REPORT
                else expected.keys() - UNSEEN_BY_COMMAND
            )
            expected = {name: expected[name] for name in seen}
        if is_same_message(outcome.get("message", ""), expected.get("message", ""), language):
            outcome.pop("message", None), expected.pop("message", None)
        assert outcome == expected
        assert files == rust_files
