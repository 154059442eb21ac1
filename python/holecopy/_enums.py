# Code generated from core/api by `make generate`. DO NOT EDIT.

"""The values that each choice has."""

from typing import Literal

Reflink = Literal["auto", "always", "never"]
Sparse = Literal["auto", "always", "exact", "never", "keep"]
Holes = Literal["check", "trust", "ignore"]
SyncMode = Literal["none", "end", "each"]
Cache = Literal["auto", "keep", "bypass"]
Strategy = Literal["auto", "runs", "granules"]
ErrorAction = Literal["stop", "skip"]
ErrorKind = Literal[
    "io",
    "not_found",
    "exists",
    "permission_denied",
    "no_space",
    "invalid_argument",
    "wrong_type",
    "same_file",
    "source_changed",
    "length_mismatch",
    "inexact_map",
    "invalid_map",
    "unsupported",
    "cancelled",
    "not_durable",
    "loop",
    "internal",
    "busy",
    "digest_mismatch",
    "invalid_archive",
    "wrong_base",
]
Fallback = Literal[
    "none",
    "clone_disabled",
    "clone_unsupported",
    "cross_filesystem",
    "clone_refused",
    "offload_failed",
    "no_map",
    "map_doubted",
]
Rule = Literal["undecided", "requested", "faster", "min_runs", "max_padding", "room", "rules_met"]
Phase = Literal["map", "clone", "copy", "sync", "done"]
EntryKind = Literal["file", "directory", "symlink", "fifo", "socket", "char_device", "block_device"]
Accuracy = Literal["exact", "approximate", "unknown"]
Algorithm = Literal["blake3", "sha256"]
Compression = Literal["zstd", "none", "auto"]
MemberKind = Literal["image", "diff", "foreign"]
