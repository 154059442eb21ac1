"""Core's enums, options and reports, and their conversions for the command."""

from __future__ import annotations

import json

from .enums import ENUMS
from .model import Enum, Field, Job, Struct, camel
from .table import ALL_OPTIONS, JOBS, REPORTS
from .table.common import COUNTED, SKIPPED_BY_KIND
from .text import comment

COUNTED_NAMES = {it.name for it in [*COUNTED, *SKIPPED_BY_KIND]}
# The options that the engine itself acts on.
COMMON = (
    "reflink",
    "cache",
    "workers",
    "rate_limit",
    "requests",
    "source_root",
    "destination_root",
)


def core_enum(enum: Enum) -> str:
    values = "".join(
        comment(doc, "///", 8)
        + "        #[default]\n" * (name == enum.default)
        + f'        {camel(name)} = "{name}",\n'
        for name, doc in enum.values.items()
    )
    head = comment(enum.doc, "///", 4) + "    #[derive(Default)]\n" * bool(enum.default)
    return f"named_enum! {{\n{head}    pub enum {enum.name} {{\n{values}    }}\n}}\n\n"


def block(name: str, fields: list[Field], form: str = "{0.rust}") -> str:
    lines = (
        f"{comment(it.doc, '///', 8)}        {it.name}: {form.format(it.type)},\n" for it in fields
    )
    return f"    {name} {{\n{''.join(lines)}    }}\n"


def core_options(options: Struct) -> str:
    values = [it for it in options.fields if not it.type.call]
    return (
        f"options! {{\n{comment(options.doc, '///', 4)}    {options.name}\n"
        + block("plain", [it for it in values if not it.is_optional])
        + block("optional", [it for it in values if it.is_optional])
        + block("callbacks", [it for it in options.fields if it.type.call], "{0.rust} = {0.call}")
        + f"    common {{ {' '.join(it.name for it in values if it.name in COMMON)} }}\n}}\n\n"
    )


def core_report(report: Struct) -> str:
    counted = "".join(f"        {it.name}\n" for it in report.fields if it.name in COUNTED_NAMES)
    head = f"report! {{\n{comment(report.doc, '///', 4)}"
    return f"{head}{block(report.name, report.fields)}    counted {{\n{counted}    }}\n}}\n\n"


def default(field: Field) -> str:
    return f" [default: {field.type.default[1:-1]}]" if field.type.default.startswith("'") else ""


def command_options(options: Struct) -> str:
    fields = [it for it in options.fields if it.type.flag]
    flags = "".join(
        f"    {it.name}: Value::{it.type.flag}, {json.dumps(it.doc + default(it))};\n"
        for it in fields
    )
    callbacks = " ".join(it.name for it in options.fields if it.type.call)
    return f"flags! {{\n    {options.name} [{callbacks}]\n{flags}}}\n\n"


def call_of(job: Job, convert: str) -> tuple[str, str]:
    """Statements that convert the arguments by this template, and the call of core's function."""
    converted = "".join(convert.format(name, it.name) for name, it in job.arguments.items())
    passed = "".join(f"{it.rust.format(name)}, " for name, it in job.arguments.items())
    return converted, f"holecopy::{job.name}({passed}&options)"


def command_job(job: Job) -> str:
    converted, call = call_of(job, 'let {0} = request.{1}("{0}")?;')
    return f'"{job.name}" => {{ {converted} let options = request.options()?; request.finish({call}) }}\n'


def files() -> dict[str, str]:
    parsers = "".join(f'    {it.name} as "{it.what}",\n' for it in ENUMS)
    return {
        "core/src/values/generated.rs": "use super::named::named_enum;\n\n"
        + "".join(map(core_enum, ENUMS)),
        "core/src/options/generated.rs": "use super::define::*;\n\n"
        + "".join(map(core_options, ALL_OPTIONS))
        + f"parsed_by_name! {{\n{parsers}}}\n",
        "core/src/report/generated.rs": "use super::define::*;\n\n"
        + "".join(map(core_report, REPORTS)),
        "cli/src/generated.rs": "use holecopy::*;\n\n"
        + "use crate::flags::{Value, flags}; use crate::request::Request;\n\n"
        + "".join(map(command_options, ALL_OPTIONS))
        + "/// Runs the job of this name. Gives `false` if there is none.\n"
        + "pub fn run(job: &str, request: &Request<'_>) -> Result<bool> { match job {"
        + "".join(map(command_job, JOBS))
        + "_ => return Ok(false), }?; Ok(true) }\n",
    }
