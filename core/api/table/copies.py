"""Copies, merges and maps."""

from .. import enums
from .. import model as m
from ..model import Field, Job, Struct
from . import common as c

COPYING = [
    c.REFLINK,
    Field(
        "sparse",
        enums.SPARSE.option,
        "Where the copy has holes. `sparse=always` also turns written zeros into holes, "
        "`sparse=keep` adds none, and `sparse=exact` reproduces the map of a diff or fails.",
    ),
    c.HOLES,
    Field("allow_changes", m.SWITCH, "Accept a source that is written meanwhile."),
]

ALLOW_RESIZE = Field(
    "allow_resize",
    m.SWITCH,
    "Accept inputs of different lengths. Data past the end extends the base, a trailing "
    "hole does not, and a longer base keeps its tail.",
)
NO_CLOBBER = Field(
    "no_clobber",
    m.SWITCH,
    "Leave each file at the destination as it is, also one that appears meanwhile. A tree is "
    "copied into one that exists.",
)
WRITE_THROUGH = Field(
    "write_through",
    m.SWITCH,
    "With `overwrite`, write into a file that is a mount point or has other hard links, so that "
    "all its names show the copy. That is not atomic.",
)
FOR_PATHS = [
    NO_CLOBBER,
    Field("keep_symlink", m.SWITCH, "If the source is a symlink, copy it as a link."),
]
NOT_FOR_OPEN_FILES = (*c.ONLY_FOR_NEW_FILES, *(it.name for it in [*c.ROOTS, *FOR_PATHS]))

COPY_OPTIONS = Struct(
    "CopyOptions",
    "The options of `copy_file`, `copy_fd` and `copy_ranges`. The last two refuse `overwrite`, "
    "`mode` and `preserve`: their file exists and keeps its own.",
    [*COPYING, *c.NEW_FILE, *c.DIGESTING, *c.READING, *c.ROOTS, *FOR_PATHS],
)
TREE_OPTIONS = Struct(
    "TreeOptions",
    "The options of `copy_tree`. With `overwrite`, the entries of an existing tree are replaced "
    "singly, and nothing else in it is deleted.",
    [
        *COPYING,
        c.OVERWRITE,
        c.PRESERVE,
        c.SYNC,
        Field(
            "filter",
            m.callback("FilterFn", "(&Entry<'_>) -> bool", "[Entry], object", "(Entry) bool"),
            "Chooses the entries to copy. It is asked on the calling thread about each below the "
            "root, in no set order. False leaves out the entry and all below it.",
        ),
        Field(
            "on_error",
            m.callback(
                "OnErrorFn",
                "(&Error) -> ErrorAction",
                "[Error], _enums.ErrorAction",
                "(*Error) ErrorAction",
            ),
            "Chooses whether to go on after a failure. It is asked on the calling thread about "
            "each entry or piece of metadata that fails. Unset, the first failure stops the job.",
        ),
        Field("xattr_exclude", m.NAMES, "The full names of xattrs to leave out."),
        Field("one_file_system", m.SWITCH, "Copy a mount point as an empty directory."),
        Field(
            "follow_symlinks",
            m.SWITCH,
            "Copy what the source's links point to. A loop is an error.",
        ),
        *c.READING,
        *c.ROOTS,
        NO_CLOBBER,
        WRITE_THROUGH,
    ],
)
MERGE_OPTIONS = Struct(
    "MergeOptions",
    "The options of `merge` and `merge_in_place`. The latter refuses `overwrite`, `mode`, "
    "`preserve` and `reflink=always`, and the former `allow_in_use`.",
    [
        c.REFLINK,
        Field(
            "strategy",
            enums.STRATEGY.option,
            "Write each run by itself, or round the runs out to whole granules.",
        ),
        Field(
            "granule",
            m.SIZE,
            "The size of a granule in bytes: a multiple of 4 KiB, up to 1 GiB. Unset, it is 1 MiB.",
        ),
        Field(
            "min_runs",
            m.NUMBER_OR_ZERO,
            "The fewest runs for which `strategy=auto` spends space on granules. Unset, it is "
            "262,144.",
        ),
        Field(
            "max_padding",
            m.SIZE_OR_ZERO,
            "The most bytes per run that `strategy=auto` lets rounding add. Unset, it is 64 KiB.",
        ),
        ALLOW_RESIZE,
        *c.DIFF_MAPS,
        c.DRY_RUN,
        *c.NEW_FILE,
        *c.DIGESTING,
        *c.READING,
        *c.ROOTS,
        c.ALLOW_IN_USE,
        c.ALLOW_OTHER_BASE,
        c.REQUESTS,
    ],
)
MAP_OPTIONS = Struct(
    "MapOptions",
    "The options of `write_map`. Only an output that is a path takes `overwrite`.",
    [
        Field(
            "allow_inexact",
            m.SWITCH,
            "Write a map that a merge would refuse. It says so, and a merge refuses it as well.",
        ),
        c.ALLOW_DENSE_DIFF,
        c.OVERWRITE,
        *c.ROOTS,
        *c.CONTROL,
    ],
)
EXTENTS_OPTIONS = Struct(
    "ExtentsOptions",
    "The options of `extents`. They apply while the list is opened, and not as it is read.",
    [*c.CONTROL, c.SOURCE_ROOT],
)
IMAGE_OPTIONS = Struct(
    "ImageOptions",
    "The options of `open_image`. `cancel` holds for the image's whole life, and `progress` only "
    "while it is opened.",
    [
        ALLOW_RESIZE,
        *c.DIFF_MAPS,
        c.ALLOW_OTHER_BASE,
        Field(
            "cache_size",
            m.SIZE_OR_ZERO,
            "The most bytes of decoded frames that an image keeps. Unset, it is 64 MiB.",
        ),
        c.REQUESTS,
        c.SOURCE_ROOT,
        *c.CONTROL,
    ],
)
READ_OPTIONS = Struct("ReadOptions", "The options of one read of an image.", c.CONTROL)

COPY_REPORT = Struct(
    "CopyReport",
    "What `copy_file`, `copy_fd` or `copy_ranges` did.",
    [
        *c.COUNTED,
        c.DIGEST_OF_RESULT,
        *c.SKIPPED_BY_KIND,
        Field(
            "left_alone", m.FACT, "The destination was there, and `no_clobber` left it as it is."
        ),
    ],
    extends="Report",
)
MERGE_REPORT = Struct(
    "MergeReport",
    "What `merge` or `merge_in_place` did or, in a dry run, would do.",
    [
        *c.COUNTED,
        Field(
            "strategy",
            enums.STRATEGY.field,
            "The strategy that was taken, or `strategy=auto` if the merge failed before it chose.",
        ),
        Field("rule", enums.RULE.field, "What decided the strategy."),
        c.RUNS,
        Field(
            "diff_bytes",
            m.COUNT,
            "The bytes in those runs. `strategy=runs` lays them over the base.",
        ),
        Field(
            "rounded_bytes",
            m.COUNT,
            "The runs rounded out to granules. `strategy=granules` lays them over the base.",
        ),
        Field("writes", m.COUNT, "Writes and range clones made."),
        Field("base_reads", m.COUNT, "Reads of the base."),
        c.DIGEST_OF_RESULT,
    ],
    extends="Report",
)
TREE_REPORT = Struct(
    "TreeReport",
    "What `copy_tree` did.",
    [
        *c.COUNTED,
        Field("files", m.COUNT, "Regular files whose data was copied."),
        Field("directories", m.COUNT, "Directories, the root among them."),
        Field("symlinks", m.COUNT, "Symbolic links."),
        Field("hardlinks", m.COUNT, "Further names of an entry that was already copied."),
        Field("fifos", m.COUNT, "Named pipes."),
        Field("sockets", m.COUNT, "Unix sockets."),
        Field("devices", m.COUNT, "Block and character devices."),
        Field(
            "excluded",
            m.COUNT,
            "Entries that `filter` or `no_clobber` left out. A directory counts once.",
        ),
        Field(
            "skipped",
            m.COUNT,
            "Entries that failed, or could not be made. `on_error` skipped them, or they are "
            "special files that this user or filesystem cannot make, or they were removed "
            "meanwhile under `allow_changes` with no `on_error`.",
        ),
        *c.SKIPPED_BY_KIND,
        Field("hardlinks_skipped", m.COUNT, "The part of `metadata_skipped` that is hard links."),
    ],
    extends="Report",
)
MAP_REPORT = Struct(
    "MapReport",
    "What `write_map` has written.",
    [
        Field(
            "accuracy",
            enums.ACCURACY.field,
            "How far the map can be trusted. It is exact, unless `allow_inexact` is set.",
        ),
        c.RUNS,
        c.ELAPSED,
    ],
)

JOBS = [
    Job(
        "copy_file",
        {"source": m.FILE, "destination": m.PATH},
        COPY_OPTIONS,
        COPY_REPORT,
        """Copies a regular file to a new one, keeping its holes, and cloning it where it can.

        The copy gets its name last. After any failure but `kind=not_durable`, the destination is
        absent or is what it was. One that exists is an error, unless `overwrite` is set.""",
    ),
    Job(
        "copy_fd",
        {"source": m.OPEN_FILE, "destination": m.OPEN_FILE},
        COPY_OPTIONS,
        COPY_REPORT,
        """Makes one open regular file equal to another, in place, its length included.

        Both keep their offsets and flags. The destination must be writable and not in append mode.
        After a failure its content is unspecified.""",
        refuses=NOT_FOR_OPEN_FILES,
    ),
    Job(
        "copy_ranges",
        {"source": m.OPEN_FILE, "destination": m.OPEN_FILE, "ranges": m.RANGES},
        COPY_OPTIONS,
        COPY_REPORT,
        """Copies ranges between open regular files, and leaves all other bytes alone.

        The files are as for `copy_fd`, and may be the same. Destinations are sorted and disjoint. A
        range past the source's end, or one that reads what a range writes in the same file, is
        refused before any write.""",
        refuses=(*NOT_FOR_OPEN_FILES, *(option.name for option in c.DIGESTING)),
    ),
    Job(
        "copy_tree",
        {"source": m.PATH, "destination": m.PATH},
        TREE_OPTIONS,
        TREE_REPORT,
        """Copies a directory, with all that is in it and its metadata.

        The destination is the copy itself. It must be absent or an empty directory, unless
        `overwrite` is set, and is never followed if it is a symlink. After a failure the copy
        stays, partial, but holds only whole files.""",
    ),
    Job(
        "merge",
        {"base": m.BASE, "diffs": m.DIFFS, "output": m.PATH},
        MERGE_OPTIONS,
        MERGE_REPORT,
        """Lays diffs, oldest first, over a base, into a new file.

        The base is never written, so a running VM may map it. Before any write, a diff that was
        made for another base is refused with `kind=wrong_base`, and one with no seal and no exact
        map with `kind=inexact_map`. The output gets its name last,
        as in `copy_file`, and by default is durable on return.""",
        refuses=(c.ALLOW_IN_USE.name,),
    ),
    Job(
        "merge_in_place",
        {"base": m.FILE, "diffs": m.DIFFS},
        MERGE_OPTIONS,
        MERGE_REPORT,
        """Writes diffs, oldest first, into the base itself.

        While the base is open or mapped elsewhere, it waits 2 s, and then fails with `kind=busy`
        before any write. If you have it open yourself, pass that file, open for reading and
        writing. After a failure or a kill, the base may be partly merged. The same call again
        completes it.""",
        refuses=c.ONLY_FOR_NEW_FILES,
    ),
    Job(
        "write_map",
        {"file": m.FILE, "output": m.DESTINATION},
        MAP_OPTIONS,
        MAP_REPORT,
        """Saves a diff's map, so that its `map_file` can take it back after it has lost its holes.

        Unless `allow_inexact` is set, a map that a merge would refuse fails with
        `kind=inexact_map`, and nothing is written. A path gets its name last. After any other
        failure, what an open file or a stream was given is cut short, and no merge takes it.""",
    ),
]
