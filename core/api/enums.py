"""The enums, whose values have one name in every language."""

from .model import Enum

REFLINK = Enum(
    "Reflink",
    "reflink",
    "Whether the result may share blocks with its inputs.",
    {
        "auto": "Clone where the filesystem can, and copy elsewhere.",
        "always": "Fail rather than copy. In a merge this applies to the base.",
        "never": "Share no blocks. This also rules out server-side copies, which may share them.",
    },
    default="auto",
    is_given=True,
)

SPARSE = Enum(
    "Sparse",
    "sparse",
    "Where the copy has holes. A clone satisfies all but `sparse=never`.",
    {
        "auto": "Keep the holes that the source shows. Where it shows none, find them by reading.",
        "always": "Also turn written zeros into holes.",
        "exact": "Reproduce an exact map and check the result, or fail. This is the mode for a "
        "diff. In `copy_ranges`, every byte of each range becomes data.",
        "never": "Allocate everything.",
        "keep": "Keep the source's holes, and add none. This suits kernels and swap files.",
    },
    default="auto",
    is_given=True,
)

HOLES = Enum(
    "Holes",
    "holes",
    "How far a copy believes the source's map.",
    {
        "check": "Believe local filesystems that are known to be right. Elsewhere, read a "
        "sample of the holes, and read everything on any doubt.",
        "trust": "Believe the filesystem. Where it has no map, a file with no blocks is all hole.",
        "ignore": "Read everything.",
    },
    default="check",
    is_given=True,
)

SYNC_MODE = Enum(
    "SyncMode",
    "sync",
    "What has reached the disk when a call returns.",
    {
        "none": "Leave it to the kernel.",
        "end": "Everything, names included. A tree costs one syncfs.",
        "each": "As `sync=end`, by one fsync for each file and directory.",
    },
    unset="`sync=end` for a merge and for a single file that replaces another, else `sync=none`.",
    is_given=True,
    c="sync",
    go="Sync",
)

CACHE = Enum(
    "Cache",
    "cache",
    "Whether data goes through the page cache.",
    {
        "auto": "Whichever is faster.",
        "keep": "Always. This suits a file that is read next.",
        "bypass": "As little as can be, so that nothing else is evicted.",
    },
    default="auto",
    is_given=True,
)

STRATEGY = Enum(
    "Strategy",
    "strategy",
    "How a merge writes the diff.",
    {
        "auto": "Choose by the rules. The report's `rule` says which decided.",
        "runs": "Write or clone each run by itself.",
        "granules": "Round the runs out to granules, and write those whole.",
    },
    default="auto",
    is_given=True,
)

ERROR_ACTION = Enum(
    "ErrorAction",
    "the answer of on_error",
    "The answer of an `on_error` callback.",
    {
        "stop": "Fail the job with this error.",
        "skip": "Leave out the entry, or the piece of metadata, count it, and go on.",
    },
    unset="As for an unknown value, the job stops.",
    is_given=True,
    go_prefix="Action",
)

ERROR_KIND = Enum(
    "ErrorKind",
    "an error kind",
    "What a caller can act on. The error's errno has the detail.",
    {
        "io": "A system call failed, and no other kind fits.",
        "not_found": "A path does not exist.",
        "exists": "The destination exists, and `overwrite` is off.",
        "permission_denied": "The caller may not do this.",
        "no_space": "The filesystem or the quota is full.",
        "invalid_argument": "An option, a range or a descriptor cannot be used, or two options "
        "contradict each other.",
        "wrong_type": "A directory, FIFO or device stands where a file is expected, or the "
        "reverse.",
        "same_file": "The destination is an input under another name, or lies inside the source "
        "tree.",
        "source_changed": "An input was written, cut or extended during the job.",
        "length_mismatch": "A diff, its ranges or its map file do not fit the base. Or an image "
        "or a stream has the wrong length, or is an archive.",
        "inexact_map": "The job needs a diff's exact map, and none can be had or kept.",
        "invalid_map": "A map file is malformed, or a seal is damaged, cut or of a later format.",
        "unsupported": "The filesystem cannot do what an option demands, such as `reflink=always`.",
        "cancelled": "The job was cancelled.",
        "not_durable": "The result is complete and has its name, but may not survive a power cut.",
        "loop": "Symbolic links lead in a circle.",
        "internal": "A bug in this library, caught before it reached the caller.",
        "busy": "Another job is changing this file in place, or another program is using it.",
        "digest_mismatch": "The bytes do not have the digest that they should have.",
        "invalid_archive": "An archive is cut short, damaged, past a limit, or of another kind.",
        "wrong_base": "A diff does not lie on what it was made for: the base is another guest's, "
        "or a diff is missing or out of order.",
    },
    c="status",
    go_prefix="Kind",
)

FALLBACK = Enum(
    "Fallback",
    "a fallback",
    "Why a faster path was not taken. Of several reasons, a report has the one listed last.",
    {
        "none": "The fastest path was taken.",
        "clone_disabled": "The options rule out a clone.",
        "clone_unsupported": "The filesystem cannot clone.",
        "cross_filesystem": "The two files are on different filesystems.",
        "clone_refused": "The filesystem can clone, but would not clone this file or range.",
        "offload_failed": "A server-side copy failed or made no progress.",
        "no_map": "The source's filesystem shows no holes, so all of it was read.",
        "map_doubted": "The source's map was malformed or hid data, so all of it was read.",
    },
    default="none",
)

RULE = Enum(
    "Rule",
    "a rule",
    "What decided a merge's strategy.",
    {
        "undecided": "The merge failed before it chose.",
        "requested": "The caller named the strategy.",
        "faster": "Granules cost no space here, so the faster strategy was taken.",
        "min_runs": "Run by run: there are fewer runs than `min_runs`.",
        "max_padding": "Run by run: rounding would add more than `max_padding` per run.",
        "room": "Run by run: the free space is unknown, too small, or claimed by another merge.",
        "rules_met": "Granules: all three rules hold.",
    },
    default="undecided",
)

PHASE = Enum(
    "Phase",
    "a phase",
    "What a job is doing.",
    {
        "map": "Finding and checking runs: those of the diffs, or those where two images differ.",
        "clone": "Cloning a whole file. This is one system call, and cannot be cancelled.",
        "copy": "Reading or writing data.",
        "sync": "Waiting for the disk. This cannot be cancelled.",
        "done": "The job has succeeded.",
    },
)

ENTRY_KIND = Enum(
    "EntryKind",
    "an entry kind",
    "What an entry of a tree is.",
    {
        "file": "A regular file.",
        "directory": "A directory.",
        "symlink": "A symbolic link.",
        "fifo": "A named pipe.",
        "socket": "A Unix socket.",
        "char_device": "A character device, or an overlayfs whiteout.",
        "block_device": "A block device.",
    },
    go_prefix="Entry",
)

ACCURACY = Enum(
    "Accuracy",
    "an accuracy",
    "How far a map can be trusted.",
    {
        "exact": "The runs are the pages that were written, to 4 KiB. If one run is the whole "
        "file, a merge still refuses it for a page of zeros: its holes have probably "
        "been filled.",
        "approximate": "The runs may include pages that were never written, or lack pages of "
        "zeros.",
        "unknown": "The filesystem shows no holes that can be used, so the whole file is one run.",
    },
    default="unknown",
)

ALGORITHM = Enum(
    "Algorithm",
    "algorithm",
    "The hash that a digest is made with.",
    {"blake3": "BLAKE3, which is the faster.", "sha256": "SHA-256."},
    unset="That of `expect_digest` if there is one, and otherwise `algorithm=blake3`.",
    is_given=True,
)

COMPRESSION = Enum(
    "Compression",
    "compression",
    "How an archive is compressed.",
    {
        "zstd": "In frames of zstd, which make a .tar.zst.",
        "none": "Not at all, which makes a .tar.",
        "auto": "With zstd, unless the archive is a path that ends in .tar. A name of another "
        "format, such as .tar.gz, is refused.",
    },
    default="auto",
    is_given=True,
)

MEMBER_KIND = Enum(
    "MemberKind",
    "kind",
    "What a file in an archive is.",
    {
        "image": "A file whose zeros and holes mean the same, such as a disk or a full snapshot.",
        "diff": "A file whose holes mean unchanged, and whose written zeros count.",
        "foreign": "A file in a tar archive that another tool made. It cannot be packed as this.",
    },
    unset="Refused, since a diff that is packed as an image loses its written zeros.",
    is_given=True,
    go_prefix="Member",
)

ENUMS = [value for value in list(vars().values()) if isinstance(value, Enum)]
