"""The options and report fields that several jobs share."""

from .. import enums
from .. import model as m
from ..model import Field

# Options, alone and in the groups that jobs take together. A group lies within several C structs,
# so it cannot grow: a new option goes at the end of each struct that takes it.

PROGRESS = Field(
    "progress",
    m.callback("ProgressFn", "(&Progress)", "[Progress], object", "(Progress)"),
    "Is told how far the job has come. It is called on the calling thread: when the phase changes, "
    "about 20 times a second in between, and last with `phase=done` on success.",
)
CANCEL = Field("cancel", m.TOKEN, "Stops the job when any thread trips it.")
CONTROL = [PROGRESS, CANCEL]
CACHE = Field("cache", enums.CACHE.option, "Whether data goes through the page cache.")
WORKERS = Field(
    "workers", m.THREADS, "The most threads to work with. 1 starts none. Unset, the job chooses."
)
RATE_LIMIT = Field(
    "rate_limit", m.SIZE, "The most bytes to move in a second. Holes and clones are free."
)
READING = [CACHE, WORKERS, RATE_LIMIT, *CONTROL]

REFLINK = Field(
    "reflink", enums.REFLINK.option, "Whether the result may share blocks with its inputs."
)
OVERWRITE = Field(
    "overwrite",
    m.SWITCH,
    "Replace a file or symlink at the destination, atomically. "
    "A block device is written only with this.",
)
SYNC = Field(
    "sync",
    enums.SYNC_MODE.option,
    "What is durable on return. The default is `sync=end` for a merge, for a diff and for a single "
    "file that replaces another, and otherwise `sync=none`.",
)
PRESERVE = Field(
    "preserve",
    m.METADATA,
    "The metadata that must be kept. It is none, all, or any of mode, owner, times, xattrs, acls "
    "and hardlinks. With if_possible among them, what cannot be kept is only counted. Unset, that "
    "is so too, and a file keeps its mode and a tree everything.",
)
MODE = Field(
    "mode",
    m.PERMISSIONS,
    "Permission bits for the new file. Unset, it has those that all inputs have.",
)
NEW_FILE = [OVERWRITE, PRESERVE, MODE, SYNC]
ONLY_FOR_NEW_FILES = ("overwrite", "preserve", "mode")

HOLES = Field(
    "holes",
    enums.HOLES.option,
    "How far to believe where the filesystem says that holes are. `holes=ignore` reads everything.",
)

DIGEST = Field("digest", m.SWITCH, "Put the result's digest into the report.")
EXPECT_DIGEST = Field(
    "expect_digest",
    m.DIGEST,
    "Fail unless the result has this digest. No file is then made or changed.",
)
ALGORITHM = Field("algorithm", enums.ALGORITHM.option, "The hash for digests. Unset, it is BLAKE3.")
DIGESTING = [DIGEST, EXPECT_DIGEST, ALGORITHM]

SOURCE_ROOT = Field(
    "source_root",
    m.DIRECTORY,
    "Confines the files that are only read. Their paths are relative to this directory, and one "
    "that leads out, also by a symlink, is an error.",
)
DESTINATION_ROOT = Field(
    "destination_root",
    m.DIRECTORY,
    "Confines the files that are made or changed. Their paths are relative to this directory, and "
    "one that leads out, also by a symlink, is an error.",
)
ROOTS = [SOURCE_ROOT, DESTINATION_ROOT]

MEMORY_LENGTH = Field(
    "length",
    m.SIZE,
    "The length of the memory that the diffs are of. Unset, the diffs tell it. Those that are "
    "packed end to end cannot.",
)
ALLOW_IN_USE = Field(
    "allow_in_use", m.SWITCH, "Change the file in place though it is open or mapped elsewhere."
)

BARE = Field(
    "bare", m.SWITCH, "Leave the seal off a diff, for other programs that read it by its holes."
)
PARENT = Field(
    "parent",
    m.INPUT,
    "The image or the diff that this diff lies directly on. Its check pages come from there.",
)
REQUESTS = Field(
    "requests", m.THREADS, "The most reads of ranged sources at once. Unset, it is 16."
)
ALLOW_OTHER_BASE = Field(
    "allow_other_base", m.SWITCH, "Do not check that each diff lies on what it was made for."
)

DRY_RUN = Field("dry_run", m.SWITCH, "Change nothing, and report what would be done.")

ALLOW_DENSE_DIFF = Field(
    "allow_dense_diff",
    m.SWITCH,
    "Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks "
    "no dirty pages. Every page of it then counts.",
)
DIFF_MAPS = [
    Field(
        "trust_diff_map",
        m.SWITCH,
        "Believe a diff's holes, though they may not be exact. That is so if its filesystem is not "
        "known to show them exactly, or it is marked as an image.",
    ),
    ALLOW_DENSE_DIFF,
]

# The fields of reports.

BYTES_CLONED = Field(
    "bytes_cloned",
    m.COUNT,
    "Bytes that now share their blocks with an input. A whole-file clone counts the file's length, "
    "less what a merge then writes over.",
)
BYTES_WRITTEN = Field("bytes_written", m.COUNT, "Bytes that this process wrote.")
ZERO_BYTES_SKIPPED = Field(
    "zero_bytes_skipped", m.COUNT, "Bytes that were read, found to be zero, and left as holes."
)
METADATA_SKIPPED = Field(
    "metadata_skipped",
    m.COUNT,
    "Owners, modes, times, xattrs and hard links that could not be kept.",
)
SKIPPED_BY_KIND = [
    Field(f"{kind}_skipped", m.COUNT, f"The part of `metadata_skipped` that is {what}.")
    for kind, what in {
        "mode": "modes", "owner": "owners", "times": "times", "xattrs": "xattrs and ACLs"
    }.items()
]  # fmt: skip
RUNS = Field(
    "runs", m.COUNT, "Unbroken stretches of changed bytes, with all diffs laid over one another."
)
DIGEST_OF_RESULT = Field("digest", m.DIGEST_IF_MADE, "The result's digest, if one was asked for.")
THREADS = Field("workers", m.SMALL_COUNT, "The most threads that worked at once.")
ELAPSED = Field("elapsed", m.TIME, "How long the call took.")
FALLBACK = Field("fallback", enums.FALLBACK.field, "Why a faster path was not taken.")
# Core counts these for every job, and a report takes those that mean something for it.
COUNTED = [
    BYTES_CLONED,
    Field(
        "bytes_offloaded",
        m.COUNT,
        "Bytes that the kernel or the server copied, with the small holes among them.",
    ),
    BYTES_WRITTEN,
    Field(
        "hole_bytes",
        m.COUNT,
        "Bytes that the source's map showed as holes, and that are holes in the result.",
    ),
    ZERO_BYTES_SKIPPED,
    METADATA_SKIPPED,
    THREADS,
    ELAPSED,
    FALLBACK,
]
