"""The Go package's enums, structs and functions, and their conversions for cgo."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from .enums import ENUMS
from .model import BASE, DIFFS, Enum, Field, Job, Struct, in_go
from .table import JOBS, OPTIONS, REPORTS
from .table.copies import IMAGE_OPTIONS
from .text import comment

# `OpenImage` is written by hand, and has a context for `cancel`. It reaches C as a job does, with
# the image in place of a report.
IMAGE = replace(
    IMAGE_OPTIONS, doc="The options of `open_image`. `progress` is only of the opening."
)
OPEN_IMAGE = Job("open_image", {"base": BASE, "diffs": DIFFS}, IMAGE, Struct("", "", []), "")


def spelled(doc: str, indent: int = 0) -> str:
    """A comment, with Go's names for those in backticks."""
    return comment(re.sub(r"`(.*?)`", lambda it: in_go(it[1].replace("=", "_")), doc), "//", indent)


def named(name: str, verb: str, doc: str) -> str:
    return spelled(f"{name} {verb}{doc[0].lower()}{doc[1:]}")


def enum(it: Enum) -> str:
    name = it.go or it.name
    prefix = it.go_prefix or name
    zero = {"default": it.unset or f"As `{prefix}={it.default}`."} if it.is_given else {}
    values = "".join(
        f"{spelled(doc, 4)}{prefix}{in_go(value)} {name} = {number}\n"
        for number, (value, doc) in enumerate({**zero, **it.values}.items(), not it.is_given)
    )
    names = " ".join(["ok" if it.c == "status" else "default", *it.values])
    return f"""{named(name, "says ", it.doc)}type {name} uint32

        const (\n{values})

        func (v {name}) String() string {{\nreturn name(v, "{names}")\n}}

        // MarshalText gives the value's name, which JSON then has in place of its number.
        func (v {name}) MarshalText() ([]byte, error) {{ return []byte(v.String()), nil }}

        // UnmarshalText takes the name of a value.
        func (v *{name}) UnmarshalText(text []byte) error {{\nreturn setByName(v, text, "{names}")\n}}\n\n"""


def field(it: Field) -> str:
    name = in_go(it.name)
    if it.type.has_flag:
        rule = (
            "It counts only with" if it.type.rust.startswith("Option") else "It is refused without"
        )
        doc = spelled(f"{it.doc} {rule} Has{name}.", 4)
        return f"{doc}{name} {it.type.go}\nHas{name} bool\n"
    return f"{spelled(it.doc, 4)}{name} {it.type.go}\n"


def struct(it: Struct, verb: str) -> str:
    body = "".join(field(each) for each in it.fields if each.type.go)
    return f"{named(it.name, verb, it.doc)}type {it.name} struct {{\n{body}}}\n\n"


def function(number: int, job: Job) -> str:
    name = in_go(job.name)
    parameters = "".join(f"{each} {it.go}, " for each, it in job.arguments.items())
    arguments = ", ".join(
        f'{it.name}Argument{{"{each}", {each}}}' for each, it in job.arguments.items()
    )
    return f"""{named(name, "", job.doc)}func {name}(ctx context.Context, {parameters}options *{job.options.name}) (report {job.report.name}, err error) {{
        err = run(ctx, job{{{number}, "{job.name}"}}, orDefault(options), &report, {arguments})
        return report, err\n}}\n\n"""


def marshal(it: Struct) -> str:
    return f"""// MarshalJSON gives the report as the command prints it with --json.
        func (r {it.name}) MarshalJSON() ([]byte, error) {{
        return reportJSON(r, "{" ".join(each.name for each in it.fields)}"), nil\n}}

        // UnmarshalJSON takes what MarshalJSON or the command gives.
        func (r *{it.name}) UnmarshalJSON(text []byte) error {{ return readReport(r, text) }}\n\n"""


def command_version() -> str:
    manifest = (Path(__file__).parents[2] / "Cargo.toml").read_text()
    version = re.findall(r"^version = (.*)", manifest, re.MULTILINE)[0]
    return f"// The version of the command that runs jobs without cgo.\nconst commandVersion = {version}\n"


def options_to_c(it: Struct) -> str:
    lines = ""
    for each in it.fields:
        lines += f"c.{each.name} = {each.type.cgo.format(each.name, in_go(each.name))}\n"
        lines += f"c.has_{each.name} = flag(o.Has{in_go(each.name)})\n" * each.type.has_flag
    return f"""func (o *{it.name}) toC(a *call) unsafe.Pointer {{
        c := allocateOne[C.{it.c_type}](&a.memory)
        c.size = C.sizeof_{it.c_type}\n{lines}return unsafe.Pointer(c)\n}}\n\n"""


def report_from_c(it: Struct) -> str:
    lines = ""
    for each in it.fields:
        lines += f"r.{in_go(each.name)} = {each.type.cgo.format(each.name)}\n"
        lines += f"r.Has{in_go(each.name)} = c.has_{each.name} != 0\n" * each.type.has_flag
    return f"""func (r *{it.name}) inC(a *call) (unsafe.Pointer, func()) {{
        c := allocateOne[C.{it.c_type}](&a.memory)
        c.size = C.sizeof_{it.c_type}
        return unsafe.Pointer(c), func() {{\n{lines}}}\n}}\n\n"""


def c_case(number: int, job: Job) -> str:
    declared = [each.split(": ")[1] for it in job.arguments.values() for each in it.c.split(", ")]
    types = ["void *" if "*" in each else each.removeprefix("c_") for each in declared]
    slots = "".join(f"({each})c->slots[{index}], " for index, each in enumerate(types))
    call = f"holecopy_{job.name}({slots}c->options, c->report, &c->error)"
    return f"    case {number}:\n        {call};\n        break;\n"


def files() -> dict[str, str]:
    return {
        "ffi/go/generated.go": 'package holecopy\n\nimport ("context"; "io/fs"; "os"; "time")\n\n'
        + "".join(function(*each) for each in enumerate(JOBS))
        + "".join(struct(it, "are ") for it in [*OPTIONS, IMAGE])
        + "".join(struct(it, "says ") + marshal(it) for it in REPORTS)
        + "".join([*map(enum, ENUMS), command_version()])
        + f'\nvar openImageJob = job{{{len(JOBS)}, "{OPEN_IMAGE.name}"}}\n',
        "ffi/go/generated_linux.go": 'package holecopy\n\n// #include "call_linux.h"\nimport "C"\n\n'
        + 'import ("time"; "unsafe")\n\n'
        + "".join([*map(options_to_c, [*OPTIONS, IMAGE]), *map(report_from_c, REPORTS)]),
        "ffi/go/generated_linux.c": '#include "call_linux.h"\n\n'
        + "void hcgo_run(hcgo_call *c) {\n    switch (c->job) {\n"
        + "".join(c_case(*each) for each in enumerate([*JOBS, OPEN_IMAGE]))
        + "    }\n}\n",
    }
