"""The tables of docs/options.md. The rest of that page is written by hand."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

from .enums import ERROR_KIND
from .model import Field, Job
from .table import EXPLAINED_IN, JOBS

PAGE = "docs/options.md"
# What the page calls the jobs that are often named together.
GROUPS = {
    "copy": ["copy_file", "copy_fd", "copy_ranges"],
    "merge": ["merge", "merge_in_place"],
    "diff": ["make_diff", "fold"],
    "tree": ["copy_tree"],
}


def listed(names: list[str]) -> str:
    groups = [group for group, jobs in GROUPS.items() if set(jobs) <= set(names)]
    grouped = {job for group in groups for job in GROUPS[group]}
    return ", ".join([*groups, *(f"`{it}`" for it in names if it not in grouped)])


def for_jobs(names: list[str]) -> str:
    others = [job.name for job in JOBS if job.name not in names]
    if not others:
        return "all"
    return min(listed(names), f"all but {listed(others)}", key=lambda it: len(it.split()))


def first_sentence(field: Field) -> str:
    return re.split(r"(?<=\.) ", field.doc)[0]


def rows_of(
    fields: Callable[[Job], list[Field]], key: Callable[[Field], object]
) -> list[tuple[Field, str]]:
    """The first field with each key, and the jobs that have one with that key."""
    rows: dict[object, tuple[Field, list[str]]] = {}
    for job in JOBS:
        for it in fields(job):
            rows.setdefault(key(it), (it, []))[1].append(job.name)
    return [(it, for_jobs(jobs)) for it, jobs in rows.values()]


def option_rows(page: str) -> list[str]:
    """An option that is explained elsewhere has one short row, with a link there."""
    links = {it: f"#{it}" for it in re.findall(r"^### (\w+)$", page, re.MULTILINE)} | EXPLAINED_IN
    rows = rows_of(Job.accepted, lambda it: it.name if it.name in links else it)
    return ["Option | Values | For | Meaning"] + [
        f"[`{it.name}`]({links[it.name]}) | {it.type.values} | {jobs} | {first_sentence(it)}"
        if it.name in links
        else f"`{it.name}` | {it.type.values} | {jobs} | {it.doc}"
        for it, jobs in sorted(rows, key=lambda row: row[0].name)
    ]


def field_rows() -> list[str]:
    rows = rows_of(lambda job: job.report.fields, lambda it: (it.name, first_sentence(it)))
    return ["Field | For | Meaning"] + [
        f"`{it.name}` | {jobs} | {first_sentence(it)}"
        + f" One of {it.type.values}." * ("`" in it.type.values)
        for it, jobs in rows
    ]


def files() -> dict[str, str]:
    page = (Path(__file__).parents[2] / PAGE).read_text()
    kinds = ["Kind | Meaning", *(f"`{name}` | {doc}" for name, doc in ERROR_KIND.values.items())]
    for head, *rows in (option_rows(page), field_rows(), kinds):
        # A table is found by its head.
        before, after = re.split(rf"(?m)^\| {re.escape(head)} \|\n(?:\|.*\n)*", page)
        rule = "|---" * (head.count("|") + 1)
        body = "".join(f"| {it} |\n" for it in rows)
        page = f"{before}| {head} |\n{rule}|\n{body}{after}"
    return {PAGE: page}
