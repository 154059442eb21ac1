"""The Python package's functions, stubs, reports and lists of names."""

from __future__ import annotations

import json
from pathlib import Path

from .enums import ENUMS
from .model import DIFFS, Field, Job, Struct
from .rust import call_of
from .table import JOBS, LISTING_JOBS, OPTIONS, REPORTS
from .table.common import COUNTED
from .table.copies import IMAGE_OPTIONS
from .text import comment

PACKAGE = "python/holecopy"
BY_HAND = Path(__file__).parents[2] / "python/by_hand.pyi"
JOB_NAMES = [job.name for job in JOBS]
REPORT_NAMES = ["Report", *(report.name for report in REPORTS)]
NATIVE = sorted(["CancelToken", "Extents", "__version__", "open_image", *JOB_NAMES, *LISTING_JOBS])
VALUES = ["Archive", "Diff", "Entry", "Extent", "Member", "MemberInfo", "MemorySlot", "Progress"]
VALUES += ["Range", "Ranged"]
ZEROS = {"int": 0, "float": 0.0, "bool": False}


def annotation(field: Field) -> str:
    if field.type.default == "None":
        return f"{field.name}: {field.type.python} | None = None"
    return f"{field.name}: {field.type.python}" + f" = {field.type.default}" * bool(
        field.type.default
    )


def docstring(doc: str) -> str:
    return '    """' + comment(doc, "", 3).strip() + '"""\n'


def stub(job: Job) -> str:
    arguments = [f"{name}: {it.python}" for name, it in job.arguments.items()]
    listed = ", ".join([*arguments, "*", *map(annotation, job.accepted())])
    return f"def {job.name}({listed}) -> _reports.{job.report.name}: ...\n"


def report_class(report: Struct) -> str:
    fields = [it for it in report.fields if not (report.extends and it in COUNTED)]
    head = f"@dataclass(frozen=True)\nclass {report.name}({report.extends or 'Fields'}):\n"
    body, has_default = "", False
    for it in fields:
        # A dataclass takes no field without a default after one that has it.
        zero = f" = {ZEROS[it.type.python]}" if has_default and not it.type.default else ""
        body += f"    {annotation(it)}{zero}\n{docstring(it.doc)}"
        has_default |= bool(it.type.default)
    return f"{head}{docstring(report.doc)}\n{body}"


def function(job: Job) -> str:
    names = ", ".join(job.arguments)
    defaults = ", ".join(f"{it.name}={it.type.default}" for it in job.accepted())
    converted, call = call_of(job, 'let {0} = call.{1}("{0}", {0})?;')
    return f"""{comment(job.doc, "///")}#[pyfunction]
        #[pyo3(signature = ({names}, **keywords))]
        #[pyo3(text_signature = "({names}, *, {defaults})")]
        fn {job.name}<'py>(py: Python<'py>, {"".join(f"{it}: &Object<'py>," for it in job.arguments)}
            keywords: Option<&Keywords<'py>>) -> PyResult<Object<'py>> {{
            let call = Call::new(keywords)?; {converted}
            let options = Options::read("{job.name}", &call, keywords)?;
            call.run(py, || {call})
        }}\n\n"""


def open_image() -> tuple[str, str]:
    """Its function and its stub. It is no job of the table, since it gives no report."""
    defaults = ", ".join(f"{it.name}={it.type.default}" for it in IMAGE_OPTIONS.fields)
    doc = """Opens the bytes that a merge would give as an `Image`, with nothing written.

    It refuses what a merge would refuse, and an archive that is a stream or has format 1. `cancel`
    holds for the image's whole life, and `progress` only while it is opened."""
    listed = ", ".join(map(annotation, IMAGE_OPTIONS.fields))
    return (
        f"""{comment(doc, "///")}#[pyfunction]
        #[pyo3(signature = (base, diffs=None, **keywords))]
        #[pyo3(text_signature = "(base, diffs=(), *, {defaults})")]
        fn open_image<'py>(base: &Object<'py>, diffs: Option<&Object<'py>>,
            keywords: Option<&Keywords<'py>>) -> PyResult<Object<'py>> {{
            crate::image::open(base, diffs, keywords)
        }}\n\n""",
        f"def open_image(base: _Input, diffs: {DIFFS.python} = (), *, {listed}) -> Image: ...\n",
    )


def reader(options: Struct) -> str:
    own = [it for it in options.fields if it.name not in ("progress", "cancel")]
    values = "".join(f"    {it.name}\n" for it in own if not it.type.call)
    callbacks = " ".join(it.name for it in own if it.type.call)
    return f"keywords! {{\n    {options.name} [{callbacks}]\n{values}}}\n\n"


def files() -> dict[str, str]:
    common = Struct("Report", "The fields that every copy and merge reports.", COUNTED)
    errors = ["Error", "InvalidArgumentError"]
    functions, (image_function, image_stub) = [*JOB_NAMES, "open_image"], open_image()
    added = "".join(f"module.add_function(wrap_pyfunction!({it}, module)?)?;" for it in functions)
    return {
        "python/src/generated.rs": "use pyo3::prelude::*;\n\n"
        + "use crate::arguments::Object; use crate::call::Call;"
        + "use crate::options::{Options, keywords}; use crate::values::Keywords;\n\n"
        + "".join([*map(reader, [*OPTIONS, IMAGE_OPTIONS]), *map(function, JOBS), image_function])
        + f"pub fn add_jobs(module: &Bound<'_, PyModule>) -> PyResult<()> {{ {added} Ok(()) }}",
        f"{PACKAGE}/_native.pyi": BY_HAND.read_text()
        + "".join([*map(stub, JOBS), image_stub])
        + f"\n__all__ = {sorted([*NATIVE, 'Chain', 'Chunks', 'command'])}\n",
        f"{PACKAGE}/_enums.py": '"""The values that each choice has."""\n\nfrom typing import Literal\n\n'
        + "".join(f"{it.name} = Literal{json.dumps(list(it.values))}\n" for it in ENUMS),
        f"{PACKAGE}/_reports.py": '"""What a job did."""\n\nfrom __future__ import annotations\n\n'
        + "from dataclasses import dataclass\n\n"
        + "from holecopy import _enums\nfrom holecopy._values import Fields\n"
        + "".join(map(report_class, [common, *REPORTS])),
        f"{PACKAGE}/__init__.py": f'''"""Copy large sparse files and trees, and merge VM memory diffs, on Linux.

    report = holecopy.copy_file("disk.raw", "clone.raw", sparse="always")
    report = holecopy.merge("mem", ["mem.diff", "mem.diff2"], "mem.new")

Every job releases the GIL, answers Ctrl-C, and returns a report or raises an `Error`.
`holecopy.shutil` stands in for the standard module, and `holecopy.aio` serves asyncio.
"""

# The extension calls these two. By then the process may no longer be able to read them.
from holecopy import _files, _lists  # noqa: F401
from holecopy._errors import {", ".join(errors)}
from holecopy._image import Image
from holecopy._native import {", ".join(NATIVE)}
from holecopy._reports import {", ".join(sorted(REPORT_NAMES, key=str.lower))}
from holecopy._values import {", ".join(VALUES)}

__all__ = {sorted(["Image", *errors, *NATIVE, *REPORT_NAMES, *VALUES])}
''',
        f"{PACKAGE}/aio.py": f'''"""The jobs of `holecopy` for asyncio, with the same arguments.

Each runs on a thread of the loop's default executor. Cancelling the task stops the work, and the
`CancelledError` comes once the job has cleaned up. `progress` is called on the event loop. All else
that a job calls, such as `filter` or a stream's `read`, is called on the job's thread.
"""

import holecopy
from holecopy._aio import Extents, asynchronous, extents
from holecopy._aio_image import Image, opener

__all__ = {sorted(["Extents", "Image", "extents", *functions])}

open_image = opener(holecopy.open_image)
'''
        + "".join(f"{name} = asynchronous(holecopy.{name})\n" for name in JOB_NAMES),
    }
