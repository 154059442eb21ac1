"""What the rows of the table are, and how each type of value is written in each language."""

from __future__ import annotations

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Type:
    """A type of option or report field. In the templates, `{0}` is a name and `{1}` Go's for it."""

    rust: str
    python: str
    go: str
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


SWITCH = Type("bool", "bool", "bool", 'flag(c.{0}, "{0}")?', "flag(o.{1})", "Switch", "False")
SIZE = Type("u64", "int", "int64", "unless_zero(c.{0})", 'a.count("{1}", o.{1})', "Size")
SIZE_OR_ZERO = replace(SIZE, from_c='flagged(c.{0}, c.has_{0}, "{0}")?', has_flag=True)
NUMBER_OR_ZERO = replace(SIZE_OR_ZERO, flag="Number")
THREADS = Type("usize", "int", "int", "unless_zero(c.{0} as usize)", "a.workers(o.{1})", "Number")
PERMISSIONS = replace(
    SIZE_OR_ZERO, rust="u32", go="fs.FileMode", cgo="unixMode(o.{1})", flag="Octal"
)
METADATA = Type(
    "Preserve",
    "str | Iterable[str]",
    "Preserve",
    "c.{0}.read()?",
    "C.holecopy_{0}(o.{1})",
    "Metadata",
)
NAMES = Type(
    "Vec<OsString>",
    "Iterable[str | bytes]",
    "[]string",
    'names(c.{0}, c.{0}_count, "{0}")?',
    'a.names("{1}", o.{1}, &c.{0}_count)',
    "Names",
)
DIGEST = Type(
    "Digest", "str", "string", "digest_if_any(c.{0})?", 'a.textIfAny("{1}", o.{1})', "Digest"
)
OPTIONAL_PATH = Type("PathBuf", "AnyPath", "string", "path_if_any(c.{0})", DIGEST.cgo, "Path")
RANGE_LIST = Type(
    "Vec<Range>",
    "Iterable[tuple[int, int, int]]",
    "[]Range",
    "holecopy_range::if_given(c.{0}, c.range_count, c.has_{0}, options.cancel.as_ref())?",
    "a.rangesIfGiven(o.{1}, o.Has{1}, &c.range_count)",
    "Ranges",
    has_flag=True,
)
DIRECTORY = Type(
    "BorrowedFd<'a>",
    "int",
    "*os.File",
    'directory(c.{0}, c.has_{0}, "{0}")?',
    'a.directory("{1}", o.{1}, &c.{0}, &c.has_{0})',
    "Directory",
)
TOKEN = Type("CancelToken", "CancelToken", "", "token(c.{0})", "a.cancelToken()")


def callback(rust: str, call: str, python: str, go: str) -> Type:
    from_c, cgo = "callback::{0}(c.{0}, c.{0}_data)", "a.with{1}(o.{1}, &c.{0}_data)"
    return Type(rust, f"Callable[{python}]", f"func{go}", from_c, cgo, call=call)


# These are for reports.
COUNT = Type("u64", "int", "int64", "{0}: report.{0}", "int64(c.{0})", default="")
SMALL_COUNT = replace(COUNT, go="int", cgo="int(c.{0})")
COUNT_IF_KNOWN = replace(
    COUNT,
    rust="Option<u64>",
    from_c="{0}: report.{0}.unwrap_or(0), has_{0}: report.{0}.is_some().into()",
    default="None",
    has_flag=True,
)
FACT = Type("bool", "bool", "bool", "{0}: report.{0}.into()", "c.{0} != 0", default="")
DIGEST_IF_MADE = Type(
    "Option<Digest>", "str", "string", "{0}: report.{0}.into()", "C.GoString(&c.{0}[0])"
)
TIME = Type(
    "Duration", "float", "time.Duration", "{0}_ns: nanoseconds(report.{0})",
    "time.Duration(c.{0}_ns)", default="",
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
            'c.{0}.read("{0}")?' + ".unwrap_or_default()" * bool(self.default),
            f"C.{self.c_type}(o.{{1}})",
            f"one_of({self.name}::ALL)",
            repr(self.default or None),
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
    not_in_go: bool = False

    @property
    def is_optional(self) -> bool:
        return self.type.default == "None" and not self.type.rust.startswith("Vec<OsString")


@dataclass(frozen=True)
class Struct:
    """The options or the report of one or more jobs."""

    name: str
    doc: str
    fields: list[Field]
    # For a report: the class that it extends in Python. In Go it then embeds `CopyReport`.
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
    # The C parameters that it takes.
    c: tuple[str, ...] = ("void *",)
    # Passes the converted value to core.
    rust: str = "{0}"


PATH = Argument("path", "AnyPath", "string")
OPEN_FILE = Argument("descriptor", "_File", "*os.File", ("int",))
RANGES = Argument(
    "ranges", "Iterable[tuple[int, int, int]]", "[]Range", ("void *", "size_t"), "&{0}"
)
DIFFS = Argument(
    "diffs", "Iterable[AnyPath | _File | Diff]", "[]Diff", ("void *", "size_t", "size_t"), "&{0}"
)
FILE = Argument("file", "AnyPath | _File", "File", rust="&{0}")
PATH_OR_FILE = replace(FILE, rust="holecopy::FileRef::from(&{0})")
FILE_IF_ANY = Argument(
    "maybe", "AnyPath | _File | None", "File", rust="{0}.as_ref().map(Into::into)"
)
SOURCE = Argument("source", "AnyPath | int | _Reader", "Source", rust="&mut {{ {0} }}")
DESTINATION = Argument("destination", "AnyPath | int | _Writer", "Destination", rust=SOURCE.rust)
MEMBERS = Argument("members", "Iterable[Member]", "[]Member", DIFFS.c, "&{0}")
OUTPUT = Argument("output", "_Writer", "io.Writer", ("holecopy_write_fn", "uintptr_t"))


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
    # The C function that Go calls, after "holecopy_", if that is not `name`.
    c: str = ""


def snake(name: str) -> str:
    return "".join(f"_{it.lower()}" if it.isupper() else it for it in name).lstrip("_")


def camel(name: str, capitals: tuple[str, ...] = ()) -> str:
    return "".join(it.upper() if it in capitals else it.title() for it in name.split("_"))


def in_go(name: str) -> str:
    return camel(name, ("fd", "io", "fifo", "sha256", "blake3")).replace("Fifos", "FIFOs")
