"""The Go package's enums, structs and functions, and their conversions for cgo."""

from __future__ import annotations

import re
from pathlib import Path

from .enums import ENUMS
from .model import Enum, Field, Job, Struct, in_go
from .table import JOBS, OPTIONS, REPORTS
from .table.copies import COPY_REPORT
from .text import comment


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

        func (v {name}) String() string {{\nreturn name(v, "{names}")\n}}\n\n"""


def field(it: Field) -> str:
    name = in_go(it.name)
    if it.type.has_flag:
        rule = (
            "It counts only with" if it.type.rust.startswith("Option") else "It is refused without"
        )
        doc = spelled(f"{it.doc} {rule} Has{name}.", 4)
        return f"{doc}{name} {it.type.go}\nHas{name} bool\n"
    tag = ' `json:",omitempty"`' * (it.type.rust == "Option<Digest>")
    return f"{spelled(it.doc, 4)}{name} {it.type.go}{tag}\n"


def struct(it: Struct, verb: str) -> str:
    embeds = it.extends and it is not COPY_REPORT
    fields = [each for each in it.fields if each.type.go and not each.not_in_go]
    own = [each for each in fields if not (embeds and each in COPY_REPORT.fields)]
    body = "CopyReport\n" * bool(embeds) + "".join(map(field, own))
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


def json_methods() -> str:
    doc = "// JSON gives it as the command prints it with --json.\n"
    reports = (
        f"{doc}func (r {it.name}) JSON() []byte {{\n"
        f'return reportJSON(r, "{" ".join(each.name for each in it.fields)}")\n}}\n\n'
        for it in REPORTS
    )
    enums = (
        f"{doc}func (v {it.go or it.name}) JSON() []byte {{ return valueJSON(v) }}\n\n"
        for it in ENUMS
    )
    return "".join([*reports, *enums])


def command_version() -> str:
    manifest = (Path(__file__).parents[2] / "Cargo.toml").read_text()
    version = re.findall(r"^version = (.*)", manifest, re.MULTILINE)[0]
    return f"// The version of the command that runs jobs without cgo.\nconst commandVersion = {version}\n"


def options_to_c(it: Struct) -> str:
    lines = ""
    for each in (each for each in it.fields if not each.not_in_go):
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
    types = [each for it in job.arguments.values() for each in it.c]
    slots = "".join(f"({each})c->slots[{index}], " for index, each in enumerate(types))
    call = f"holecopy_{job.c or job.name}({slots}c->options, c->report, &c->error)"
    return f"    case {number}:\n        {call};\n        break;\n"


def files() -> dict[str, str]:
    return {
        "ffi/go/generated.go": 'package holecopy\n\nimport ("context"; "io"; "io/fs"; "os"; "time")\n\n'
        + "".join(function(*each) for each in enumerate(JOBS))
        + "".join(struct(it, "are ") for it in OPTIONS)
        + "".join(struct(it, "says ") for it in REPORTS)
        + "".join([*map(enum, ENUMS), json_methods(), command_version()]),
        "ffi/go/generated_linux.go": 'package holecopy\n\n// #include "call_linux.h"\nimport "C"\n\n'
        + 'import ("time"; "unsafe")\n\n'
        + "".join([*map(options_to_c, OPTIONS), *map(report_from_c, REPORTS)]),
        "ffi/go/generated_linux.c": '#include "call_linux.h"\n\n'
        + "void hcgo_run(hcgo_call *c) {\n    switch (c->job) {\n"
        + "".join(c_case(*each) for each in enumerate(JOBS))
        + "    }\n}\n",
    }
