"""The jobs around a merge: making, folding, comparing, checking and shrinking snapshots."""

from dataclasses import replace

from .. import model as m
from ..model import Field, Job, Struct
from . import common as c

NEW_DIFF = [c.REFLINK, c.OVERWRITE, c.MODE, c.SYNC, *c.ROOTS, *c.READING]

MAKE_DIFF_OPTIONS = Struct(
    "MakeDiffOptions",
    "The options of `make_diff`.",
    [
        Field(
            "ranges",
            m.RANGE_LIST,
            "The dirty ranges, in whole pages of 4 KiB. No other byte can get into the diff.",
        ),
        Field(
            "map_file",
            m.OPTIONAL_PATH,
            "A file that lists the dirty ranges, as `write_map` saves them.",
        ),
        Field(
            "allow_resize",
            m.SWITCH,
            "Accept a new image that is longer than the old one. The merge then needs "
            "`allow_resize` too.",
        ),
        c.HOLES,
        *NEW_DIFF,
        c.BARE,
        c.PARENT,
        c.REQUESTS,
    ],
)
FOLD_OPTIONS = Struct(
    "FoldOptions",
    "The options of `fold`.",
    [
        c.MEMORY_LENGTH,
        Field(
            "allow_resize",
            m.SWITCH,
            "Accept diffs of different lengths. The result is as long as the longest.",
        ),
        *c.DIFF_MAPS,
        *NEW_DIFF,
        c.BARE,
        c.ALLOW_OTHER_BASE,
        c.REQUESTS,
    ],
)
SEAL_OPTIONS = Struct(
    "SealOptions",
    "The options of `seal`.",
    [c.PARENT, *c.DIFF_MAPS, c.SYNC, c.REQUESTS, *c.ROOTS, *c.CONTROL],
)
COMPARE_OPTIONS = Struct(
    "CompareOptions", "The options of `compare`.", [c.HOLES, c.SOURCE_ROOT, *c.READING]
)
DIGEST_OPTIONS = Struct(
    "DigestOptions",
    "The options of `digest`.",
    [
        c.ALGORITHM,
        replace(c.EXPECT_DIGEST, doc="Fail unless the file has this digest."),
        c.HOLES,
        c.SOURCE_ROOT,
        *c.READING,
    ],
)
DIG_OPTIONS = Struct(
    "DigOptions",
    "The options of `dig_holes`.",
    [
        c.DRY_RUN,
        c.DESTINATION_ROOT,
        *c.READING,
        c.ALLOW_IN_USE,
    ],
)
USAGE_OPTIONS = Struct("UsageOptions", "The options of `usage`.", [c.SOURCE_ROOT, *c.CONTROL])

LENGTH = Field("length", m.COUNT, "The file's length, with its holes.")
BYTES_READ = Field("bytes_read", m.COUNT, "Bytes that were read. Holes are not.")
DIFF_BYTES = Field("diff_bytes", m.COUNT, "The bytes in those runs.")
CHECK_PAGES = Field("check_pages", m.COUNT, "The check pages in its seal.")

DIFF_REPORT = Struct(
    "DiffReport",
    "What `make_diff` has made.",
    [
        LENGTH,
        c.RUNS,
        DIFF_BYTES,
        Field("bytes_compared", m.COUNT, "Bytes of the new image that were held against the old."),
        c.BYTES_CLONED,
        c.BYTES_WRITTEN,
        c.THREADS,
        c.ELAPSED,
        c.FALLBACK,
        CHECK_PAGES,
    ],
)
FOLD_REPORT = Struct(
    "FoldReport",
    "What `fold` has made.",
    [it for it in DIFF_REPORT.fields if it.name != "bytes_compared"],
)
SEAL_REPORT = Struct(
    "SealReport",
    "What `seal` did.",
    [
        LENGTH,
        c.RUNS,
        DIFF_BYTES,
        CHECK_PAGES,
        Field("left_alone", m.FACT, "The diff was sealed already, and is as it was."),
        c.ELAPSED,
    ],
)
COMPARE_REPORT = Struct(
    "CompareReport",
    "What `compare` has found.",
    [
        Field("equal", m.FACT, "The files have the same length and the same bytes."),
        Field(
            "first_difference",
            m.COUNT_IF_KNOWN,
            "The offset of the first byte that differs, or that only one of the files has.",
        ),
        replace(BYTES_READ, doc="Bytes that were read. That is of each file, less common holes."),
        c.THREADS,
        c.ELAPSED,
    ],
)
DIGEST_REPORT = Struct(
    "DigestReport",
    "What `digest` has found.",
    [
        Field("digest", m.DIGEST_IF_MADE, "The file's digest. It is always there on success."),
        LENGTH,
        BYTES_READ,
        c.THREADS,
        c.ELAPSED,
    ],
)
DIG_REPORT = Struct(
    "DigReport",
    "What `dig_holes` did or, in a dry run, would do.",
    [
        Field("zero_bytes", m.COUNT, "Bytes that were stored as zeros, in whole pages."),
        Field(
            "bytes_freed",
            m.COUNT_IF_KNOWN,
            "The space that its filesystem has got back. Only ext4, XFS and tmpfs tell.",
        ),
        BYTES_READ,
        c.THREADS,
        c.ELAPSED,
    ],
)
USAGE_REPORT = Struct(
    "UsageReport",
    "What a file costs. The fields that its filesystem cannot tell are left out.",
    [
        LENGTH,
        Field("allocated", m.COUNT, "The space that it takes, as du counts it."),
        Field("shared", m.COUNT_IF_KNOWN, "Bytes whose blocks a clone or a snapshot has too."),
        Field(
            "exclusive",
            m.COUNT_IF_KNOWN,
            "The space that deleting the file gives back. btrfs does not tell.",
        ),
        Field("extents", m.COUNT_IF_KNOWN, "The number of pieces in which it lies on the disk."),
    ],
)

JOBS = [
    Job(
        "make_diff",
        {"old": m.FILE_IF_ANY, "new": m.FILE, "output": m.PATH},
        MAKE_DIFF_OPTIONS,
        DIFF_REPORT,
        """Makes a diff that, merged over the old image, gives the new one.

        With an old image, the diff holds the pages that differ. With `ranges` and no old image, it
        holds every byte of them, zeros too. With both, it holds the dirty pages that differ. A
        guest whose memory is read must be paused. The diff is sealed unless it is to be `bare`,
        and gets its name last.""",
    ),
    Job(
        "fold",
        {"diffs": m.DIFFS, "output": m.PATH},
        FOLD_OPTIONS,
        FOLD_REPORT,
        """Folds diffs, oldest first, into one diff that a merge takes in place of them all.

        Its map is exactly the union of theirs. It is sealed unless it is to be `bare`, and gets its
        name last.""",
    ),
    Job(
        "seal",
        {"diff": m.DIFF},
        SEAL_OPTIONS,
        SEAL_REPORT,
        """Seals the diff that a VMM has just written, in place, so that any tool can move it.

        The seal follows the diff's pages, and holds its map. With a `parent` it also holds check
        pages, by which a merge knows a wrong base. It costs the map and not the data. A second run
        changes nothing, or completes one that was killed. An open file must be open for reading
        and writing.""",
    ),
    Job(
        "compare",
        {"first": m.FILE, "second": m.FILE},
        COMPARE_OPTIONS,
        COMPARE_REPORT,
        """Compares the bytes and the lengths of two files, and stops at the first difference.

        A difference is no error: the report tells of it. A hole equals written zeros.""",
    ),
    Job(
        "digest",
        {"file": m.FILE},
        DIGEST_OPTIONS,
        DIGEST_REPORT,
        """Gives a checksum of a file's bytes and length, without reading its holes.

        A hole and written zeros give the same digest, so a digest does not identify a diff.""",
    ),
    Job(
        "dig_holes",
        {"file": m.FILE},
        DIG_OPTIONS,
        DIG_REPORT,
        """Turns a file's pages of zeros into holes, in place. An open file must be open for
        reading and writing.

        No byte and no length changes, even if the process is killed. While the file is open for
        writing elsewhere, it waits 2 s, and then fails with `kind=busy` before any change.""",
    ),
    Job(
        "usage",
        {"file": m.FILE},
        USAGE_OPTIONS,
        USAGE_REPORT,
        """Says how much space a file takes, how much of that it shares, and in how many pieces.""",
    ),
]
