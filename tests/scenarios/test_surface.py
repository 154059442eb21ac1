"""No job, option, field or enum value is missing from a language, the tests or the manual."""

import inspect
import re

import pytest
from core.api.enums import ENUMS
from core.api.model import in_go
from core.api.table import ALL_OPTIONS, JOBS, LISTING_JOBS
from tests.bench.shell import ROOT, run
from tests.scenarios.tables import COMMANDS, SCENARIOS

import holecopy
import holecopy.aio

JOB_NAMES = [*(job.name for job in JOBS), *LISTING_JOBS, "open_image"]
# These take what a command line cannot give: open files, and bytes in memory.
NOT_IN_COMMAND = {"copy_fd", "copy_ranges", "ranges_from_bitmap", "ranges_from_slots"}
FIELDS = {it.name: {field.name for field in it.fields} for it in ALL_OPTIONS}
VALUES = {enum.name: set(enum.values) for enum in ENUMS}
VALUES["Preserve"] = {"none", "mode", "owner", "times", "xattrs", "hardlinks", "all"}
VALUES["Preserve"] |= {"acls", "if_possible"}


def text_of(pattern):
    return "\n".join(path.read_text() for path in sorted(ROOT.glob(pattern)))


def missing(wanted, offered):
    """For each key of `wanted`, the names that `offered(key)` lacks."""
    return {key: lacking for key, names in wanted.items() if (lacking := names - set(offered(key)))}


def not_called(pattern, spell):
    """The jobs that none of these files calls. `spell` gives a regex for a job's name."""
    text = text_of(pattern)
    return [name for name in JOB_NAMES if not re.search(rf"\b{spell(name)}\(", text)]


def test_the_listing_jobs_are_in_every_language():
    """The other jobs are generated, and `make lint` checks that they are up to date."""
    assert not_called("include/holecopy.h", "holecopy_{}".format) == []
    assert not_called("ffi/go/*.go", lambda name: f"func {in_go(name)}") == []
    assert [name for name in LISTING_JOBS if not hasattr(holecopy, name)] == []
    for extents in (holecopy.extents, holecopy.aio.extents):
        assert FIELDS["ExtentsOptions"] <= set(inspect.signature(extents).parameters)


def test_c_has_every_name_of_preserve():
    names = re.findall(r"#define holecopy_preserve_(\w+)", text_of("include/holecopy.h").lower())
    assert VALUES["Preserve"] <= set(names)


@pytest.mark.parametrize(
    "job", [job for job in JOBS if job.name not in NOT_IN_COMMAND], ids=lambda job: job.name
)
def test_command(job, built):
    """Its reports are core's own list of fields, which every scenario compares."""
    assert job.name in COMMANDS, "no table of scenarios says how the command runs this job"
    text = run(built["holecopy"], COMMANDS[job.name].words.split()[0], "--help")
    parts = re.split(r"^ +(?:-\w, )?--", text, flags=re.MULTILINE)
    flags = {re.match(r"[\w-]+", part)[0].replace("-", "_"): part for part in parts[1:]}
    # It has a bar, signals and what it prints in place of callbacks, and no ranged sources.
    absent = ("progress", "cancel", "on_member", "on_bytes", "requests")
    own = {"filter": "exclude", "map_file": "ranges", "in_memory": "to_stdout"}
    for option in (it for it in job.options.fields if it.name not in absent):
        described = flags[own.get(option.name, option.name)]
        assert VALUES.get(option.type.rust, set()) <= set(re.findall(r"\w+", described))


@pytest.mark.parametrize(
    ("files", "spell"),
    [
        ("examples/c/*.c", "holecopy_{}".format),
        ("examples/go/*/*.go", lambda name: rf"holecopy\.{in_go(name)}"),
        ("examples/python/*.py", r"(holecopy|aio)\.{}".format),
        ("examples/rust/*.rs", lambda name: name.replace("open_image", "Image::open")),
    ],
    ids=["c", "go", "python", "rust"],
)
def test_every_job_has_an_example(files, spell):
    assert not_called(files, spell) == []


def test_every_job_is_in_the_fault_tests():
    write_nothing = {*LISTING_JOBS, "open_image"}
    assert set(not_called("tests/suites/faults/*.rs", str)) - write_nothing == set()


def test_every_job_has_a_scenario_that_succeeds_and_one_that_fails():
    for fails in (False, True):
        played = {it.job for it in SCENARIOS.values() if bool(it.error) == fails}
        assert [name for name in JOB_NAMES if name not in played] == []


def test_scenarios_use_every_option():
    options_of = {job.name: job.options.name for job in JOBS}
    options_of.update(extents="ExtentsOptions", open_image="ImageOptions")

    def used(options):
        scenarios = [it for it in SCENARIOS.values() if options_of.get(it.job) == options]
        return [name for it in scenarios for name in it.arguments]

    # Go has a context for one read, so each language tests those options by itself.
    assert missing(FIELDS, used).keys() == {"ReadOptions"}


def test_the_manual_names_every_job():
    manual = text_of("docs/*.md")
    assert [name for name in JOB_NAMES if not re.search(rf"`{name}[`(]", manual)] == []


@pytest.mark.parametrize(
    ("enum", "words"),
    [
        ("Preserve", "set `preserve` to"),
        ("ErrorAction", "`on_error` answers"),
        ("EntryKind", "`filter` is told"),
        ("MemberKind", "`on_member` is told"),
        ("Phase", "The phases are"),
    ],
)
def test_a_paragraph_has_the_values_that_no_generated_table_has(enum, words):
    paragraphs = [it for it in text_of("docs/*.md").split("\n\n") if words in it and it[0] != "|"]
    assert VALUES[enum] <= set(re.findall(r"`(\w+)`", " ".join(paragraphs)))
