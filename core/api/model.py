"""What the rows of the table are, and how each type of value is written in each language."""

from __future__ import annotations

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Type:
    """A type of option or report field. In the templates, `{0}` is a name and `{1}` Go's for it."""

    rust: str
    python: str
    go: str
    # Its members in a C struct, as Rust declares them.
    c: str
    # Converts C's option in `c` to Rust's.
    from_c: str = ""
    # Converts Go's option in `o` to C's, or C's report field in `c` to Go's.
    cgo: str = ""
    # The command's parser, as a `Value` in cli/src/flags.rs. Without one there is no flag.
    flag: str = ""
    # Python's default. With "None", the Rust field is an `Option`.
    default: str = "None"
    # Zero is a real value, so C and Go have a flag that says whether it is set.
    has_flag: bool = False
    # For a callback: its argument and its answer in Rust.
    call: str = ""
    # What the C header adds to the description.
    c_note: str = ""
    # What the manual says of an option's values.
    values: str = ""


SWITCH = Type(
    "bool", "bool", "bool", "{0}: u32", 'flag(c.{0}, "{0}")?', "flag(o.{1})", "Switch", "False",
    values="off, on",
)  # fmt: skip
SIZE = Type(
    "u64", "int", "int64", "{0}: u64", "unless_zero(c.{0})", 'a.count("{1}", o.{1})', "Size",
    values="bytes",
)  # fmt: skip
NUMBER = replace(SIZE, flag="Number", values="number")
SIZE_OR_ZERO = replace(
    SIZE, c="has_{0}: u32, {0}: u64", from_c='flagged(c.{0}, c.has_{0}, "{0}")?', has_flag=True
)
NUMBER_OR_ZERO = replace(SIZE_OR_ZERO, flag="Number", values="number")
THREADS = Type(
    "usize", "int", "int", "{0}: u32", "unless_zero(c.{0} as usize)", 'a.threads("{1}", o.{1})',
    "Number", values="number",
)  # fmt: skip
PERMISSIONS = replace(
    SIZE_OR_ZERO, rust="u32", go="fs.FileMode", c="has_{0}: u32, {0}: u32", cgo="unixMode(o.{1})",
    flag="Octal", values="bits",
)  # fmt: skip
METADATA = Type(
    "Preserve", "str | Iterable[str]", "Preserve", "{0}: holecopy_preserve", "c.{0}.read()?",
    "C.holecopy_{0}(o.{1})", "Metadata", values="names",
)  # fmt: skip
NAMES = Type(
    "Vec<OsString>", "Iterable[str | bytes]", "[]string",
    "{0}: *const *const c_char, {0}_count: size_t", 'names(c.{0}, c.{0}_count, "{0}")?',
    'a.names("{1}", o.{1}, &c.{0}_count)', "Names", values="names",
)  # fmt: skip
DIGEST = Type(
    "Digest", "str", "string", "{0}: *const c_char", "digest_if_any(c.{0})?",
    'a.textIfAny("{1}", o.{1})', "Digest", values="digest",
)  # fmt: skip
OPTIONAL_PATH = Type(
    "PathBuf", "AnyPath", "string", DIGEST.c, "path_if_any(c.{0})", DIGEST.cgo, "Path",
    values="path",
)  # fmt: skip
RANGE_LIST = Type(
    "Vec<Range>", "Iterable[tuple[int, int, int]]", "[]Range",
    "has_{0}: u32, {0}: *const holecopy_range, range_count: size_t",
    "holecopy_range::if_given(c.{0}, c.range_count, c.has_{0}, options.cancel.as_ref())?",
    "a.rangesIfGiven(o.{1}, o.Has{1}, &c.range_count)", "Ranges", has_flag=True, values="list",
)  # fmt: skip
DIRECTORY = Type(
    "BorrowedFd<'a>", "int", "*os.File", "has_{0}: u32, {0}: c_int",
    'directory(c.{0}, c.has_{0}, "{0}")?', 'a.directory("{1}", o.{1}, &c.{0}, &c.has_{0})',
    "Directory", c_note="It is a descriptor.", values="open directory",
)  # fmt: skip
INPUT = Type(
    "Input", "_Input", "Input", "{0}: *const holecopy_file",
    'holecopy_file::input_if_any(c.{0}, "{0}")?',
    'a.inputIfAny("{1}", o.{1})', "Input", values="file",
)  # fmt: skip
TOKEN = Type(
    "CancelToken", "CancelToken", "", "{0}: *const holecopy_cancel_token", "token(c.{0})",
    "a.cancelToken()", values="token",
)  # fmt: skip


def callback(rust: str, call: str, python: str, go: str) -> Type:
    return Type(
        rust, f"Callable[{python}]", f"func{go}", "{0}: holecopy_{0}_fn, {0}_data: usize",
        "callback::{0}(c.{0}, c.{0}_data)", "a.with{1}(o.{1}, &c.{0}_data)", call=call,
        values="callback",
    )  # fmt: skip


# These are for reports.
COUNT = Type("u64", "int", "int64", "{0}: u64", "{0}: report.{0}", "int64(c.{0})", default="")
SMALL_COUNT = replace(COUNT, go="int", cgo="int(c.{0})")
COUNT_IF_KNOWN = replace(
    COUNT,
    rust="Option<u64>",
    c=SIZE_OR_ZERO.c,
    from_c="{0}: report.{0}.unwrap_or(0), has_{0}: report.{0}.is_some().into()",
    default="None",
    has_flag=True,
)
FACT = Type("bool", "bool", "bool", "{0}: u32", "{0}: report.{0}.into()", "c.{0} != 0", default="")
DIGEST_IF_MADE = Type(
    "Option<Digest>", "str", "string", "{0}: holecopy_digest_text", "{0}: report.{0}.into()",
    "C.GoString(&c.{0}[0])", c_note="Without one, it is empty.",
)  # fmt: skip
TIME = Type(
    "Duration", "float", "time.Duration", "{0}_ns: u64", "{0}_ns: nanoseconds(report.{0})",
    "time.Duration(c.{0}_ns)", default="", c_note="It is in nanoseconds.",
)  # fmt: skip


@dataclass(frozen=True)
class Enum:
    """Values are only ever added at the end: their positions are their numbers in C and Go."""

    name: str
    # What an error calls it.
    what: str
    doc: str
    values: dict[str, str]
    default: str = ""
    # For one that a caller gives: what 0 means in C and Go, if that is not `default`.
    unset: str = ""
    is_given: bool = False
    # Where they differ from `name`: C's type after "holecopy_", Go's type, and its values' prefix.
    c: str = ""
    go: str = ""
    go_prefix: str = ""

    @property
    def c_type(self) -> str:
        return f"holecopy_{self.c or snake(self.name)}"

    @property
    def option(self) -> Type:
        return Type(
            self.name,
            f"_enums.{self.name}",
            self.go or self.name,
            f"{{0}}: {self.c_type}",
            'c.{0}.read("{0}")?' + ".unwrap_or_default()" * bool(self.default),
            f"C.{self.c_type}(o.{{1}})",
            f"one_of({self.name}::ALL)",
            repr(self.default or None),
            values=", ".join(
                f"`{it}`" for it in sorted(self.values, key=lambda it: it != self.default)
            ),
        )

    @property
    def field(self) -> Type:
        from_c, cgo = "{0}: Numbered::of(report.{0})", f"{self.go or self.name}(c.{{0}})"
        return replace(self.option, from_c=from_c, cgo=cgo, default="")


@dataclass(frozen=True)
class Field:
    """An option, or a field of a report."""

    name: str
    type: Type
    doc: str

    @property
    def is_optional(self) -> bool:
        return self.type.default == "None" and not self.type.rust.startswith("Vec<OsString")


@dataclass(frozen=True)
class Struct:
    """The options or the report of one or more jobs.

    The order of its fields is that of the C struct, so a new one goes at the end.
    """

    name: str
    doc: str
    fields: list[Field]
    # For a report: the class that it extends in Python.
    extends: str = ""

    @property
    def c_type(self) -> str:
        return f"holecopy_{snake(self.name)}"


@dataclass(frozen=True)
class Argument:
    """A type of positional argument. Each binding has a converter that is called `name`."""

    name: str
    python: str
    go: str
    # Its parameters in C, as Rust declares them, and what turns them into core's argument.
    c: str
    from_c: str
    # Passes the value that Python or the command has converted to core.
    rust: str = "{0}"
    # What the C header says of it.
    c_note: str = ""


def growing_array(item: str) -> Argument:
    """A list of structs that may grow, so that C passes the size of one too."""
    return Argument(
        f"{item}s",
        f"Iterable[{item.title()}]",
        f"[]{item.title()}",
        f"{{0}}: *const holecopy_{item}, {item}_count: size_t, {item}_stride: size_t",
        f"&holecopy_{item}::read({{0}}, {item}_count, {item}_stride, options.cancel.as_ref())?",
        "&{0}",
        f"`{item}_stride` is sizeof(holecopy_{item}).",
    )


PATH = Argument("path", "AnyPath", "string", "{0}: *const c_char", 'path({0}, "{0}")?')
PATH_IF_USED = replace(
    PATH, from_c="path_if_any({0}).unwrap_or_default()", c_note="An unused `{0}` may be NULL."
)
OPEN_FILE = Argument("descriptor", "_File", "*os.File", "{0}: c_int", 'descriptor({0}, "{0}")?')
RANGES = Argument(
    "ranges", "Iterable[tuple[int, int, int]]", "[]Range",
    "{0}: *const holecopy_range, range_count: size_t",
    "&holecopy_range::read({0}, range_count, options.cancel.as_ref())?", "&{0}",
)  # fmt: skip
DIFFS = replace(growing_array("diff"), python="Iterable[_Input | Diff]")
DIFF = Argument(
    "diff", "AnyPath | _File | Diff", "Diff", "{0}: *const holecopy_diff, diff_size: size_t",
    "holecopy_diff::read_one({0}, diff_size, options.cancel.as_ref())?",
    c_note="`diff_size` is sizeof(holecopy_diff).",
)  # fmt: skip
MEMBERS = growing_array("member")
FILE = Argument(
    "file", "AnyPath | _File", "File", "{0}: *const holecopy_file",
    'holecopy_file::read({0}, "{0}")?', "holecopy::FileRef::from(&{0})",
)  # fmt: skip
BASE = Argument(
    "input", INPUT.python, INPUT.go, FILE.c, 'holecopy_file::input({0}, "{0}", Needed::ForCall)?'
)  # fmt: skip
FILE_IF_ANY = Argument(
    "maybe", "AnyPath | _File | None", "File", FILE.c, 'holecopy_file::if_any({0}, "{0}")?',
    "{0}.as_ref().map(Into::into)", "`{0}` may be NULL.",
)  # fmt: skip
SOURCE = Argument(
    "source", "AnyPath | int | _Reader", "Source", "{0}: *const holecopy_source",
    '&mut holecopy_source::read({0}, "{0}")?', "&mut {{ {0} }}",
)  # fmt: skip
DESTINATION = Argument(
    "destination", "AnyPath | int | _Writer", "Destination", "{0}: *const holecopy_destination",
    '&mut holecopy_destination::read({0}, "{0}")?', SOURCE.rust,
)  # fmt: skip


@dataclass(frozen=True)
class Job:
    name: str
    arguments: dict[str, Argument]
    options: Struct
    report: Struct
    # It begins with a verb that ends in "s", and may go on with further paragraphs.
    doc: str
    # The options of its struct that it refuses.
    refuses: tuple[str, ...] = ()

    def accepted(self) -> list[Field]:
        return [it for it in self.options.fields if it.name not in self.refuses]


def snake(name: str) -> str:
    return "".join(f"_{it.lower()}" if it.isupper() else it for it in name).lstrip("_")


def camel(name: str, capitals: tuple[str, ...] = ()) -> str:
    return "".join(it.upper() if it in capitals else it.title() for it in name.split("_"))


def in_go(name: str) -> str:
    return camel(name, ("fd", "io", "fifo", "sha256", "blake3")).replace("Fifos", "FIFOs")
