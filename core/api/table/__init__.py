"""Every job, with its options and its report. After a change here, run `make generate`.

In a description, backticks hold the name of a job, an option or a field, or `option=value`. Each
language gets those in its own spelling.
"""

from . import archives, copies, snapshots

JOBS = [*copies.JOBS, *snapshots.JOBS, *archives.JOBS]

# These give a list and not a report, so each language has them by hand.
LISTING_JOBS = ["extents", "ranges_from_bitmap", "ranges_from_slots"]

OPTIONS = list({job.options.name: job.options for job in JOBS}.values())
ALL_OPTIONS = [*OPTIONS, copies.EXTENTS_OPTIONS, copies.IMAGE_OPTIONS, copies.READ_OPTIONS]
REPORTS = list({job.report.name: job.report for job in JOBS}.values())

# Where the manual explains an option that has no section of its own in docs/options.md.
EXPLAINED_IN = {
    "allow_dense_diff": "merging.md#a-diff-with-no-holes",
    "allow_foreign": "archives.md#archives-from-other-tools",
    "allow_in_use": "merging.md#a-base-that-is-in-use",
    "bare": "seals.md",
    "digest": "snapshots.md#digests",
    "expect_digest": "snapshots.md#checking-a-copy-or-a-merge",
    "no_clobber": "trees.md#the-destination",
    "requests": "restoring.md#ranged-sources",
    "trust_diff_map": "merging.md#trusting-another-filesystem",
    "strategy": "merging.md#runs-or-granules",
    **dict.fromkeys(["parent", "allow_other_base"], "seals.md#what-a-diff-lies-on"),
    **dict.fromkeys(["in_memory", "on_bytes"], "archives.md#members-in-memory"),
    **dict.fromkeys(["min_runs", "max_padding"], "merging.md#how-auto-chooses"),
    **dict.fromkeys(["ranges", "map_file"], "snapshots.md#from-a-guests-memory"),
    **dict.fromkeys(["source_root", "destination_root"], "#confined-paths"),
    **dict.fromkeys(["filter", "on_error"], "trees.md#choosing-what-to-copy"),
}
