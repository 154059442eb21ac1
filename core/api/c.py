"""The C interface's enums, structs and functions, in Rust. cbindgen makes the header of them."""

from __future__ import annotations

import re

from .enums import ENUMS
from .model import Enum, Field, Job, Struct
from .table import ALL_OPTIONS, JOBS, REPORTS
from .text import comment

# What the members that go with a field are for, by their names.
COMPANIONS = {
    "has_{0}": "1 if `{0}` has a value.",
    "{0}_data": "Passed to `{0}`.",
    "{0}_count": "How many elements `{0}` has.",
    "range_count": "How many elements `{0}` has.",
}
# The types that have 32 bits. All others begin at a multiple of 8 bytes.
NARROW = {"u32", "c_int", "holecopy_preserve", *(it.c_type for it in ENUMS)}


def spelled(doc: str, indent: int = 0) -> str:
    """A comment, with C's names for the jobs and values in backticks."""
    doc = re.sub(
        rf"`({'|'.join(job.name for job in JOBS)}|extents|open_image)`", r"holecopy_\1", doc
    )
    doc = doc.replace("`kind=", "`status=")
    doc = re.sub(r"`(\w+)=(\w+)`", lambda it: f"HOLECOPY_{it[1]}_{it[2]}".upper(), doc)
    return comment(doc, "///", indent)


def enum(it: Enum) -> str:
    zero = {"default": it.unset or f"As {it.default.upper()}."}
    if not it.is_given:
        zero = {"ok": "Success."} if it.c == "status" else {"default": "Not set."}
    values = "".join(
        f"{spelled(doc, 4)}pub const {name.upper()}: Self = Self({number});\n"
        for number, (name, doc) in enumerate({**zero, **it.values}.items())
    )
    last = list(it.values)[-1]
    return f"""{spelled(it.doc + " Later releases may add values.")}#[repr(transparent)]
        #[derive(Clone, Copy, Default, PartialEq, Eq)]
        pub struct {it.c_type}(pub u32);

        impl {it.c_type} {{ {values} }}

        numbered!({it.c_type} = {it.name}, "{next(iter(zero))}");

        /// The value's name, such as "{last}", as a static string; NULL for an unknown value.
        #[unsafe(no_mangle)]
        pub extern "C" fn {it.c_type}_name(value: {it.c_type}) -> *const c_char {{ value.name() }}

        """


def members(field: Field) -> list[tuple[str, str, str]]:
    """The name, the type and the description of each member that stands for a field."""
    doc = f"{field.doc} {field.type.c_note}"
    own = field.name
    return [
        (name.format(own), kind.format(own), COMPANIONS.get(name, doc).format(own))
        for name, kind in (it.split(": ") for it in field.type.c.split(", "))
    ]


def struct(it: Struct) -> str:
    """Its fields lie in the table's order. A `reserved` member fills each place that would pad."""
    laid = [("size", "u32", "sizeof this struct. The caller sets it.")]
    reserved: list[str] = []

    def align() -> None:
        if sum(kind in NARROW for _, kind, _ in laid) % 2:
            reserved.append(f"reserved{len(reserved) + 1 if reserved else ''}")
            laid.append((reserved[-1], "u32", "Always 0."))

    for member in (member for field in it.fields for member in members(field)):
        if member[1] not in NARROW:
            align()
        laid.append(member)
    align()
    body = "".join(f"{spelled(doc, 4)}pub {name}: {kind},\n" for name, kind, doc in laid)
    first_wide = next(name for name, kind, _ in laid if kind not in NARROW)
    return f"""{spelled(it.doc)}#[repr(C)]
        #[derive(Clone, Copy, Default)]
        pub struct {it.c_type} {{\n{body}}}

        growing!({", ".join([f"{it.c_type}.{first_wide}", *reserved])});\n\n"""


def options(it: Struct) -> str:
    # The token comes first, so that it can cut a long list short.
    fields = sorted(it.fields, key=lambda field: field.name != "cancel")
    sets = "".join(f"options.{f.name} = {f.type.from_c.format(f.name)};" for f in fields)
    return f"""{struct(it)}impl {it.c_type} {{
        /// Converts a caller's struct, of any size.
        ///
        /// # Safety
        /// `from` is null, or readable for as many bytes as its first four say. The pointers among
        /// those bytes are null, or valid during `'a`.
        pub unsafe fn read<'a>(from: *const Self) -> Result<{it.name}<'a>> {{
            let mut options = {it.name}::new();
            // SAFETY: the caller's promise.
            unsafe {{ let c = read_options(from)?; {sets} }}
            Ok(options)
        }} }}\n\n"""


def report(it: Struct) -> str:
    fields = "".join(f"{field.type.from_c.format(field.name)}," for field in it.fields)
    return f"""{struct(it)}impl Report for {it.c_type} {{
        type Core = {it.name};

        fn of(report: &{it.name}) -> Self {{ Self {{ {fields} ..Self::default() }} }} }}\n\n"""


def function(job: Job) -> str:
    arguments = job.arguments.items()
    notes = " ".join(it.c_note.format(name) for name, it in arguments if it.c_note)
    doc = "\n\n".join(filter(None, [job.doc, notes]))
    return f"""{spelled(doc)}#[unsafe(no_mangle)]
        pub unsafe extern "C" fn holecopy_{job.name}(
            {"".join(f"{it.c.format(name)}," for name, it in arguments)}
            options: *const {job.options.c_type},
            report: *mut {job.report.c_type},
            error: *mut *mut holecopy_error,
        ) -> holecopy_status {{
            // SAFETY: the header demands pointers and descriptors that are valid during the call.
            unsafe {{ run(report, error, || {{
                let options = {job.options.c_type}::read(options)?;
                {"".join(f"let {name} = {it.from_c.format(name)};" for name, it in arguments)}
                holecopy::{job.name}({"".join(f"{name}," for name in job.arguments)} &options)
            }}) }}
        }}\n\n"""


def files() -> dict[str, str]:
    return {
        "ffi/src/enums/generated.rs": "use super::numbered::*;\n\n" + "".join(map(enum, ENUMS)),
        "ffi/src/generated.rs": """use std::ffi::{c_char, c_int};

            use holecopy::*; use libc::size_t;

            use crate::argument::*; use crate::callback::{self, *};
            use crate::cancel::holecopy_cancel_token; use crate::enums::*;
            use crate::error::holecopy_error; use crate::file::*;
            use crate::member::holecopy_member; use crate::range::*;
            use crate::report::{Report, *}; use crate::sized::{growing, read_options};
            use crate::stream::*;\n\n"""
        + "".join([*map(function, JOBS), *map(options, ALL_OPTIONS), *map(report, REPORTS)]),
    }
