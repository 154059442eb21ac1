"""Archives and streams."""

from dataclasses import replace

from .. import enums
from .. import model as m
from ..model import Field, Job, Struct
from . import common as c

SPARSE = Field(
    "sparse", enums.SPARSE.option, "Where the result has holes. `sparse=never` allocates all of it."
)

PACK_OPTIONS = Struct(
    "PackOptions",
    "The options of `pack`. Only an archive that is a path takes `overwrite` and `mode`.",
    [
        Field("compression", enums.COMPRESSION.option, "How the archive is compressed."),
        Field(
            "level",
            m.NUMBER,
            "The level of zstd, from 1 to 19. Unset, it is 1.",
        ),
        c.ALGORITHM,
        c.HOLES,
        *c.DIFF_MAPS,
        c.OVERWRITE,
        c.MODE,
        c.SYNC,
        *c.ROOTS,
        *c.READING,
        c.MEMORY_LENGTH,
        c.REQUESTS,
    ],
)
UNPACK_OPTIONS = Struct(
    "UnpackOptions",
    "The options of `unpack`. With `list` or `verify` it refuses `overwrite` and `sync`.",
    [
        Field("members", m.NAMES, "Take only the members with these names."),
        Field("list", m.SWITCH, "Write nothing, and read only as far as the list of members."),
        Field("verify", m.SWITCH, "Write nothing, and check the whole archive."),
        Field(
            "allow_foreign",
            m.SWITCH,
            "Also take a tar archive that another tool made. It cannot be verified.",
        ),
        Field(
            "max_bytes",
            m.SIZE_OR_ZERO,
            "Refuse the archive if the lengths of the files to take, holes included, add up to "
            "more.",
        ),
        Field(
            "on_member",
            m.callback("OnMemberFn", "(&MemberInfo)", "[MemberInfo], object", "(MemberInfo)"),
            "Called on the calling thread for each member that is taken, before it is verified.",
        ),
        c.OVERWRITE,
        c.SYNC,
        *c.ROOTS,
        *c.READING,
        c.BARE,
        SPARSE,
        Field(
            "in_memory", m.NAMES, "Give these members to `on_bytes`, and write no file for them."
        ),
        Field(
            "on_bytes",
            m.callback(
                "OnBytesFn",
                "(&MemberBytes<'_>)",
                "[str, bytes], object",
                "(name string, bytes []byte)",
            ),
            "Is given the name and the bytes of each member of `in_memory`. It is called on the "
            "calling thread, once the whole archive has checked out.",
        ),
    ],
)
STREAM_OPTIONS = Struct(
    "StreamOptions",
    "The options of `copy_stream`.",
    [
        Field("length", m.SIZE_OR_ZERO, "Fail unless the stream has exactly this many bytes."),
        c.OVERWRITE,
        replace(c.MODE, doc="Permission bits for the new file, instead of 666 less the umask."),
        c.SYNC,
        *c.DIGESTING,
        *c.ROOTS,
        c.CACHE,
        c.RATE_LIMIT,
        *c.CONTROL,
        SPARSE,
    ],
)

LENGTHS = Field("length", m.COUNT, "The lengths of those files, added up.")
PACK_REPORT = Struct(
    "PackReport",
    "What `pack` did. Its `bytes_written` is the size of the archive.",
    [
        Field("files", m.COUNT, "Files that were packed."),
        LENGTHS,
        Field("data_bytes", m.COUNT, "The bytes of them that are stored, before compression."),
        c.BYTES_WRITTEN,
        c.THREADS,
        c.ELAPSED,
    ],
)
UNPACK_REPORT = Struct(
    "UnpackReport",
    "What `unpack` did.",
    [
        Field("files", m.COUNT, "Members that were taken, listed or verified."),
        LENGTHS,
        Field("verified", m.FACT, "Whether the whole archive was checked against its digests."),
        c.BYTES_WRITTEN,
        c.ZERO_BYTES_SKIPPED,
        c.METADATA_SKIPPED,
        c.THREADS,
        c.ELAPSED,
    ],
)
STREAM_REPORT = Struct(
    "StreamReport",
    "What `copy_stream` did.",
    [
        Field("length", m.COUNT, "The bytes that the stream gave."),
        c.BYTES_WRITTEN,
        c.ZERO_BYTES_SKIPPED,
        c.ELAPSED,
        c.DIGEST_OF_RESULT,
    ],
)

JOBS = [
    Job(
        "copy_stream",
        {"source": m.SOURCE, "destination": m.PATH},
        STREAM_OPTIONS,
        STREAM_REPORT,
        """Saves any stream of bytes as a new file, and leaves its pages of zeros as holes.

        The file gets its name last. A stream that was cut looks like one that has ended, so give
        its `length` or `expect_digest` if you know them.""",
    ),
    Job(
        "pack",
        {"members": m.MEMBERS, "archive": m.DESTINATION},
        PACK_OPTIONS,
        PACK_REPORT,
        """Writes images and diffs into one archive: a .tar.zst that stock tools restore too.

        A diff whose map is not exact is refused before any write. A path gets its name last. After
        a failure, what an open file or a stream was given is cut short, and no job accepts it.""",
    ),
    Job(
        "unpack",
        {"archive": m.SOURCE, "directory": m.PATH_IF_USED},
        UNPACK_OPTIONS,
        UNPACK_REPORT,
        """Restores the files of an archive into a directory that exists, or lists or verifies them.

        No file gets its name before the whole archive has checked out. A diff comes back sealed,
        and an image's zeros become holes. With `list` or `verify`, the
        directory is not used.""",
    ),
]
