"""No option, report field or enum value of core is missing from a language or from the manual."""

import dataclasses
import inspect
import re

import pytest
from tests.bench.shell import ROOT, run
from tests.scenarios.table import SCENARIOS

import holecopy
import holecopy.aio

JOBS = {
    "CopyOptions": ("copy_file", "copy_fd", "copy_ranges"),
    "MergeOptions": ("merge", "merge_in_place"),
    "TreeOptions": ("copy_tree",),
    "MapOptions": ("write_map",),
    "ExtentsOptions": ("extents",),
}
IN_PLACE, ONLY_FOR_NEW_FILES = (
    ("copy_fd", "copy_ranges", "merge_in_place"),
    {"overwrite", "mode", "preserve"},
)
# The enums that are an option's values, with that option.
OPTION_OF = {
    "Reflink": "reflink",
    "Sparse": "sparse",
    "Holes": "holes",
    "SyncMode": "sync",
    "Cache": "cache",
    "Strategy": "strategy",
    "Preserve": "preserve",
    "ErrorAction": "on_error",
}


def text_of(pattern):
    return "\n".join(path.read_text() for path in sorted(ROOT.glob(pattern)))


def snake_case(name):
    return re.sub(r"(?<=[a-z])([A-Z])", r"_\1", name).lower()


@pytest.fixture(scope="module")
def structs(built):
    """The fields of core's options and reports, as the compiler knows them."""
    found = {
        line.split()[0]: set(re.findall(r"(\w+): ", line))
        for line in run(built["scenario-driver"]).splitlines()
    }
    assert "dry_run" in found["MergeOptions"] and "files" in found["TreeReport"]
    return found


@pytest.fixture(scope="module")
def enums():
    """The names of the values of each of core's public enums."""
    core = text_of("core/src/**/*.rs")
    bodies = re.findall(r'pub enum (\w+) as "[^"]*" \{(.*?)\}\s*\}', core, re.DOTALL)
    found = {name: set(re.findall(r'\w+ = "(\w+)",', body)) for name, body in bodies}
    preserve = re.search(r"^impl Preserve \{.*?^\}", core, re.DOTALL | re.MULTILINE)[0]
    found["Preserve"] = {name.lower() for name in re.findall(r"pub const (\w+): Self", preserve)}
    assert all(found.values()) and found.keys() > {*OPTION_OF, "ErrorKind", "Accuracy", "Rule"}
    return found


def missing(wanted, offered):
    """For each key of `wanted`, the names that `offered(key)` lacks."""
    return {key: lacking for key, names in wanted.items() if (lacking := names - set(offered(key)))}


def test_c(structs, enums):
    header = re.sub(r"/\*.*?\*/", "", text_of("include/holecopy.h"), flags=re.DOTALL)

    def fields(struct):
        body = re.search(rf"struct holecopy_{snake_case(struct)} \{{(.*?)\}}", header, re.DOTALL)[1]
        return re.findall(r"(\w+?)(?:_ns)?;", body)

    def values(enum):
        prefix = {"ErrorKind": "status", "SyncMode": "sync"}.get(enum, snake_case(enum))
        return re.findall(rf"#define holecopy_{prefix}_(\w+)", header.lower())

    assert missing(structs, fields) == {}
    assert missing(enums, values) == {}


def test_go(structs, enums):
    source = re.sub(r"//.*", "", run("go", "doc", "-all", cwd=ROOT / "ffi/go"))

    def fields(struct):
        body = re.search(rf"^type {struct} struct \{{(.*?)^\}}", source, re.DOTALL | re.MULTILINE)[
            1
        ]
        names = [snake_case(name) for name in re.findall(r"^\t(\w+)", body, re.MULTILINE)]
        # A context stands for the token.
        return [*names, "cancel", *(fields("CopyReport") if "copy_report" in names else ())]

    def values(enum):
        prefixes = {
            "ErrorKind": "Kind",
            "SyncMode": "Sync",
            "EntryKind": "Entry",
            "ErrorAction": "Action",
        }
        names = re.findall(rf"^\t{prefixes.get(enum, enum)}(\w+)", source, re.MULTILINE)
        return [name.lower() if name.isupper() else snake_case(name) for name in names]

    # Extents takes only a context.
    assert missing({k: v for k, v in structs.items() if k != "ExtentsOptions"}, fields) == {}
    assert missing(enums, values) == {}


def test_python(structs, enums):
    keywords = {
        job: structs[options] - (ONLY_FOR_NEW_FILES if job in IN_PLACE else set())
        for options, jobs in JOBS.items()
        for job in jobs
    }
    assert missing(keywords, lambda job: inspect.signature(getattr(holecopy, job)).parameters) == {}
    assert [job for job in keywords if not hasattr(holecopy.aio, job)] == []

    reports = {name: fields for name, fields in structs.items() if name.endswith("Report")}
    assert (
        missing(reports, lambda name: [f.name for f in dataclasses.fields(getattr(holecopy, name))])
        == {}
    )

    # Core itself reads and spells the values, so only the type annotations can fall behind.
    annotations = re.findall(r"Literal\[(.*?)\]", text_of("python/holecopy/*.py*"), re.DOTALL)
    literals = [set(re.findall(r'"(\w+)"', each)) for each in annotations]
    assert [name for name, values in enums.items() if values not in literals] == ["Preserve"]


def test_command(structs, enums, built):
    """Its reports are core's own list of fields, which every scenario compares."""

    def flags(subcommand):
        parts = re.split(
            r"^ +(?:-\w, )?--", run(built["holecopy"], subcommand, "--help"), flags=re.MULTILINE
        )
        return {re.match(r"[\w-]+", part)[0].replace("-", "_"): part for part in parts[1:]}

    copy, merge = flags("copy"), flags("merge")
    # It has a progress bar and signals in place of two options, and globs in place of a filter.
    wanted = {
        options: {"exclude" if name == "filter" else name for name in structs[options]}
        - {"progress", "cancel"}
        for options in JOBS
    }
    offered = {"MergeOptions": merge, "MapOptions": flags("map")}
    assert missing(wanted, lambda options: offered.get(options, copy)) == {}
    values = {option: enums[enum] for enum, option in OPTION_OF.items()}
    assert missing(values, lambda option: re.findall(r"\w+", {**copy, **merge}[option])) == {}


def quoted(text):
    """The names that stand alone in backticks."""
    return [span for span in re.findall(r"`([^`]+)`", text) if re.fullmatch(r"\w+", span)]


def rows_of(manual, heading):
    """For each name in the first column of the table with that first heading, its other cells."""
    table = re.search(rf"^\| {heading} \|.*\n\|[-|]+\n((?:\|.*\n)+)", manual, re.MULTILINE)[1]
    rows = [line.strip("|").split("|") for line in table.splitlines()]
    return {name: cells for first, *cells in rows for name in quoted(first)}


def undocumented(manual, structs, enums):
    options, fields, kinds = (rows_of(manual, first) for first in ("Option", "Field", "Kind"))

    def paragraphs_with(words):
        return " ".join(part for part in manual.split("\n\n") if words in part and part[0] != "|")

    def about(option):
        """Its row, and its section if it has one."""
        section = re.search(rf"^### {option}\n(.*?)^#", manual, re.DOTALL | re.MULTILINE)
        return " ".join(options.get(option, ())) + (section[1] if section else "")

    homes = {enum: quoted(about(option)) for enum, option in OPTION_OF.items()}
    homes["ErrorKind"] = kinds
    homes["Fallback"] = quoted(" ".join(fields.get("fallback", ())))
    homes["Rule"] = quoted(" ".join(fields.get("rule", ())))
    # These belong to a callback or a call, which a paragraph explains.
    homes["ErrorAction"] += quoted(paragraphs_with("`on_error` answers"))
    homes["EntryKind"] = quoted(paragraphs_with("`filter` is told"))
    homes["Phase"] = quoted(paragraphs_with("The phases are"))
    homes["Accuracy"] = quoted(paragraphs_with("`extents` lists"))
    homes.update({name: options if name in JOBS else fields for name in structs})
    return missing({**structs, **enums}, homes.get)


def test_manual(structs, enums):
    assert undocumented(text_of("docs/options.md"), structs, enums) == {}


@pytest.mark.parametrize(
    ("entry", "lacking"),
    [
        ("| `dry_run` |", {"MergeOptions": {"dry_run"}}),
        ("| `runs` | merge", {"MergeReport": {"runs"}}),
        ("| `inexact_map` |", {"ErrorKind": {"inexact_map"}}),
        ("`granules` | merge", {"Strategy": {"granules"}}),
    ],
)
def test_a_mention_elsewhere_in_the_manual_is_no_entry(structs, enums, entry, lacking):
    manual = text_of("docs/options.md").replace(entry, entry.replace("`", ""))
    assert undocumented(f"{manual}\nSee {entry}\n", structs, enums) == lacking


def test_scenarios_use_every_option(structs):
    def used(options):
        return [name for s in SCENARIOS.values() if s.job in JOBS[options] for name in s.arguments]

    assert missing({options: structs[options] for options in JOBS}, used) == {}
