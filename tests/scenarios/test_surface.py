"""No job, option, field or enum value is missing from a language, the tests or the manual."""

import dataclasses
import inspect
import re

import pytest
from core.api.enums import ENUMS
from core.api.model import in_go, snake
from core.api.table import JOBS, LISTING_JOBS, OPTIONS, REPORTS
from core.api.table.copies import EXTENTS_OPTIONS
from tests.bench.shell import ROOT, run
from tests.scenarios.tables import COMMANDS, SCENARIOS

import holecopy
import holecopy.aio

JOB_NAMES = [*(job.name for job in JOBS), *LISTING_JOBS]
# These take what a command line cannot give: open files, and bytes in memory.
NOT_IN_COMMAND = {"copy_fd", "copy_ranges", "ranges_from_bitmap", "ranges_from_slots"}
ALL_OPTIONS = [*OPTIONS, EXTENTS_OPTIONS]
FIELDS = {it.name: {field.name for field in it.fields} for it in [*ALL_OPTIONS, *REPORTS]}
VALUES = {enum.name: set(enum.values) for enum in ENUMS}
VALUES["Preserve"] = {"none", "mode", "owner", "times", "xattrs", "hardlinks", "all"}


def options_of_type(name, structs=ALL_OPTIONS):
    return {field.name for it in structs for field in it.fields if field.type.rust == name}


def text_of(pattern):
    return "\n".join(path.read_text() for path in sorted(ROOT.glob(pattern)))


def missing(wanted, offered):
    """For each key of `wanted`, the names that `offered(key)` lacks."""
    return {key: lacking for key, names in wanted.items() if (lacking := names - set(offered(key)))}


def not_called(pattern, spell):
    """The jobs that none of these files calls. `spell` gives a regex for a job's name."""
    text = text_of(pattern)
    return [name for name in JOB_NAMES if not re.search(rf"\b{spell(name)}\(", text)]


def test_c():
    header = re.sub(r"/\*.*?\*/", "", text_of("include/holecopy.h"), flags=re.DOTALL)
    prefixes = {"Preserve": "holecopy_preserve", **{enum.name: enum.c_type for enum in ENUMS}}

    def fields(struct):
        body = re.search(rf"struct holecopy_{snake(struct)} \{{(.*?)\}}", header, re.DOTALL)[1]
        return re.findall(r"(\w+?)(?:_ns)?;", body)

    def values(enum):
        return re.findall(rf"#define {prefixes[enum]}_(\w+)", header.lower())

    assert not_called("include/holecopy.h", "holecopy_{}".format) == []
    assert missing(FIELDS, fields) == {}
    assert missing(VALUES, values) == {}


def test_go():
    """Its structs and enums are generated, and `make lint` checks that they are up to date."""
    assert not_called("ffi/go/*.go", lambda name: f"func {in_go(name)}") == []


def test_python():
    keywords = {job.name: FIELDS[job.options.name] - set(job.refuses) for job in JOBS}
    keywords["extents"] = FIELDS["ExtentsOptions"]

    def fields(report):
        return [field.name for field in dataclasses.fields(getattr(holecopy, report))]

    assert [name for name in JOB_NAMES if not hasattr(holecopy, name)] == []
    assert [name for name in keywords if not hasattr(holecopy.aio, name)] == []
    assert missing(keywords, lambda job: inspect.signature(getattr(holecopy, job)).parameters) == {}
    assert missing({it.name: FIELDS[it.name] for it in REPORTS}, fields) == {}


@pytest.mark.parametrize(
    "job", [job for job in JOBS if job.name not in NOT_IN_COMMAND], ids=lambda job: job.name
)
def test_command(job, built):
    """Its reports are core's own list of fields, which every scenario compares."""
    assert job.name in COMMANDS, "no table of scenarios says how the command runs this job"
    text = run(built["holecopy"], COMMANDS[job.name].words.split()[0], "--help")
    parts = re.split(r"^ +(?:-\w, )?--", text, flags=re.MULTILINE)
    flags = {re.match(r"[\w-]+", part)[0].replace("-", "_"): part for part in parts[1:]}
    # A bar, signals and a listing stand for three options, and its own flags for two more.
    for option in (
        it for it in job.options.fields if it.name not in ("progress", "cancel", "on_member")
    ):
        described = flags[{"filter": "exclude", "map_file": "ranges"}.get(option.name, option.name)]
        assert VALUES.get(option.type.rust, set()) <= set(re.findall(r"\w+", described))


@pytest.mark.parametrize(
    ("files", "spell"),
    [
        ("examples/c/*.c", r"holecopy_{}(_to|_with|_fd)?".format),
        ("examples/go/*/*.go", lambda name: rf"holecopy\.{in_go(name)}(FD)?"),
        ("examples/python/*.py", r"(holecopy|aio)\.{}".format),
        ("examples/rust/*.rs", str),
    ],
    ids=["c", "go", "python", "rust"],
)
def test_every_job_has_an_example(files, spell):
    assert not_called(files, spell) == []


def test_every_job_is_in_the_fault_tests():
    # The listing jobs write nothing.
    assert set(not_called("tests/suites/faults/*.rs", str)) - set(LISTING_JOBS) == set()


def test_every_job_has_a_scenario_that_succeeds_and_one_that_fails():
    for fails in (False, True):
        played = {it.job for it in SCENARIOS.values() if bool(it.error) == fails}
        assert [name for name in JOB_NAMES if name not in played] == []


def test_scenarios_use_every_option():
    options_of = {"extents": "ExtentsOptions", **{job.name: job.options.name for job in JOBS}}

    def used(options):
        scenarios = [it for it in SCENARIOS.values() if options_of.get(it.job) == options]
        return [name for it in scenarios for name in it.arguments]

    assert missing({it.name: FIELDS[it.name] for it in ALL_OPTIONS}, used) == {}


def quoted(text):
    """The names that stand alone in backticks."""
    return [span for span in re.findall(r"`([^`]+)`", text) if re.fullmatch(r"\w+", span)]


def rows_of(manual, heading):
    """For each name in the first column of the tables with that first heading, its other cells."""
    rows = {}
    for table in re.findall(rf"^\| {heading} \|.*\n\|[-|]+\n((?:\|.*\n)+)", manual, re.MULTILINE):
        for first, *cells in (line.strip("|").split("|") for line in table.splitlines()):
            for name in quoted(first):
                rows.setdefault(name, []).extend(cells)
    return rows


def undocumented(manual):
    options, fields, kinds = (rows_of(manual, first) for first in ("Option", "Field", "Kind"))

    def paragraphs_with(words):
        return " ".join(part for part in manual.split("\n\n") if words in part and part[0] != "|")

    def about(option):
        """Its row, and its section if it has one."""
        section = re.search(rf"^### {option}\n(.*?)^#", manual, re.DOTALL | re.MULTILINE)
        return " ".join(options.get(option, ())) + (section[1] if section else "")

    def home(enum):
        """The text about the options and fields that have this type."""
        cells = [cell for name in options_of_type(enum, REPORTS) for cell in fields.get(name, ())]
        return " ".join([*map(about, options_of_type(enum)), *cells])

    homes = {enum: quoted(home(enum)) for enum in VALUES}
    homes["ErrorKind"] = kinds
    # These belong to a callback or a call, which a paragraph explains.
    homes["ErrorAction"] = quoted(paragraphs_with("`on_error` answers"))
    homes["EntryKind"] = quoted(paragraphs_with("`filter` is told"))
    homes["MemberKind"] = quoted(paragraphs_with("`on_member` is told"))
    homes["Phase"] = quoted(paragraphs_with("The phases are"))
    homes["Accuracy"] = quoted(paragraphs_with("`extents` lists"))
    homes.update({it.name: options for it in ALL_OPTIONS})
    homes.update({it.name: fields for it in REPORTS})
    homes["MapSummary"] = quoted(paragraphs_with("`write_map` saves"))
    return missing({**FIELDS, **VALUES}, homes.get)


def test_manual():
    manual = text_of("docs/*.md")
    assert [name for name in JOB_NAMES if not re.search(rf"`{name}[`(]", manual)] == []
    assert undocumented(manual) == {}


@pytest.mark.parametrize(
    ("entry", "lacking"),
    [
        ("| `allow_inexact` |", {"MapOptions": {"allow_inexact"}}),
        ("| `writes`, `base_reads` |", {"MergeReport": {"writes", "base_reads"}}),
        ("| `inexact_map` |", {"ErrorKind": {"inexact_map"}}),
        ("`granules` | merge", {"Strategy": {"granules"}}),
    ],
)
def test_a_mention_elsewhere_in_the_manual_is_no_entry(entry, lacking):
    manual = text_of("docs/*.md").replace(entry, entry.replace("`", ""))
    assert missing(lacking, undocumented(f"{manual}\nSee {entry}\n").get) == {}
