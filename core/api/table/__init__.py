"""Every job, with its options and its report. After a change here, run `make generate`.

In a description, backticks hold the name of a job, an option or a field, or `option=value`. Each
language gets those in its own spelling.
"""

from . import archives, copies, snapshots

JOBS = [*copies.JOBS, *snapshots.JOBS, *archives.JOBS]

# These give a list and not a report, so each language has them by hand.
LISTING_JOBS = ["extents", "ranges_from_bitmap", "ranges_from_slots"]

OPTIONS = list({job.options.name: job.options for job in JOBS}.values())
ALL_OPTIONS = [*OPTIONS, copies.EXTENTS_OPTIONS]
REPORTS = list({job.report.name: job.report for job in JOBS}.values())
