"""The scenarios of making, folding, comparing, checking and shrinking snapshots."""

from tests.samples import DIFF, DIFF2, DISK, MEMORY, MIB, PAGE, File, digest_of
from tests.scenarios import places
from tests.scenarios.places import FULL_DIFF, PACKED_RANGES
from tests.scenarios.scenario import Command, Open, Scenario, call, diff_words, in_order, layers

LATER = MEMORY + DIFF
CHANGED = tuple(sorted(DIFF.pages))
BOTH = tuple(sorted((DIFF + DIFF2).pages))
NOT_ZERO = tuple(page for page, data in sorted(DISK.pages.items()) if any(data))
REGULAR = 0o100000
HERE = Open(".")


def with_later(_, directory):
    LATER.write(directory / "later")
    (directory / "later").chmod(0o640)
    File(3 * MIB, LATER.pages).write(directory / "longer")


def make_diff(old="mem", new="later", output="new", **options):
    images = {"old": old, "new": new} if old else {"new": new}
    scenario = call("make_diff", **images, output=output, **options).where(with_later)
    return scenario.makes(output, DIFF, pages=CHANGED, is_sealed="bare" not in options)


def fold(diffs=("mem.diff", "mem.diff2"), output="new", **options):
    scenario = call("fold", diffs=layers(diffs), output=output, **options)
    return scenario.makes(output, DIFF + DIFF2, pages=BOTH, is_sealed="bare" not in options)


def compare(first="mem.diff", second="filled.diff", **options):
    return call("compare", first=first, second=second, **options)


def digest(file="disk.raw", **options):
    return call("digest", file=file, **options)


def dig(file="disk.raw", **options):
    return call("dig_holes", file=file, **options)


def usage(file="disk.raw", **options):
    return Scenario("usage", {"file": file, **options})


def dirty(*pages):
    return [(page * PAGE, page * PAGE, PAGE) for page in pages]


def slots(*given):
    return Scenario("ranges_from_slots", {"slot": list(given), "page_size": PAGE})


NEW_DIFFS = {
    "make_diff": make_diff()
    .makes("new", mode=REGULAR | 0o640)
    .gives(runs=4, diff_bytes=5 * PAGE, length=2 * MIB, bytes_compared=2 * MIB),
    "make_diff of open files": make_diff(Open("mem"), Open("later")),
    "make_diff from ranges": make_diff(None, ranges=dirty(*CHANGED)).gives(bytes_compared=0),
    "make_diff from a map file": make_diff(None, map_file="mem.map"),
    "make_diff drops clean pages": make_diff(ranges=dirty(*sorted([*CHANGED, 50]))).gives(
        bytes_compared=6 * PAGE
    ),
    "make_diff of equal images": make_diff(new="mem").makes("new", bytes(2 * MIB), pages=()),
    "make_diff allow_resize": make_diff(new="longer", allow_resize=True).makes(
        "new", File(3 * MIB, DIFF.pages), pages=(*CHANGED, 3 * MIB // PAGE - 1)
    ),
    "make_diff clones": make_diff().where(with_later, on_xfs=True).gives(bytes_cloned=5 * PAGE),
    "make_diff reflink=never": make_diff(reflink="never", cache="bypass", holes="ignore", bare=True)
    .where(with_later, on_xfs=True)
    .gives(bytes_cloned=0, bytes_written=5 * PAGE),
    "make_diff overwrite": make_diff(output="old", overwrite=True, mode=0o604).makes(
        "old", mode=REGULAR | 0o604
    ),
    "make_diff bare": make_diff(bare=True).gives(check_pages=0),
    "make_diff is durable": make_diff(progress=True).gives(synced=True),
    "make_diff sync=none": make_diff(progress=True, sync="none").gives(synced=False),
    "make_diff rate_limit": make_diff(rate_limit=8 * MIB).where(with_later, least_seconds=0.1),
    "make_diff beneath roots": make_diff(source_root=HERE, destination_root=HERE),
    "make_diff of no file": make_diff(new="missing").fails("not_found", path="missing"),
    "make_diff of a directory": make_diff("rootfs").fails("wrong_type", path="rootfs"),
    "make_diff of another length": make_diff(new="longer").fails("length_mismatch"),
    "make_diff over its input": make_diff(output="mem", overwrite=True).fails("same_file"),
    "make_diff of nothing": make_diff(None).fails("invalid_argument"),
    "make_diff is cancelled": make_diff(cancel=True).fails("cancelled"),
    "fold": fold().gives(runs=5, diff_bytes=len(BOTH) * PAGE, length=2 * MIB),
    "fold of an open diff": fold([Open("mem.diff"), "mem.diff2"]),
    "fold map_file": fold([{"diff": "filled.diff", "map_file": "mem.map"}, "mem.diff2"]),
    "fold length": fold([{"diff": "packed.diff", "ranges": PACKED_RANGES}], length=2 * MIB).makes(
        "new", DIFF, pages=CHANGED
    ),
    "fold allow_resize": fold(["mem.diff", "longer.diff"], allow_resize=True).makes(
        "new",
        File(3 * MIB, (DIFF + places.LONGER_DIFF).pages),
        pages=tuple(sorted([*CHANGED, 5, 600])),
    ),
    "fold allow_dense_diff": fold(["filled.diff"], allow_dense_diff=True).makes(
        "new", DIFF, pages=tuple(range(512))
    ),
    "fold trust_diff_map": fold(["ram/full.diff"], trust_diff_map=True)
    .where(places.no_holes)
    .makes("new", FULL_DIFF, pages=tuple(range(512))),
    "fold reflink=never": fold(reflink="never", cache="keep", rate_limit=MIB)
    .where(on_xfs=True)
    .gives(bytes_cloned=0),
    "fold overwrite": fold(output="old", overwrite=True, mode=0o600, sync="none", progress=True)
    .makes("old", mode=REGULAR | 0o600)
    .gives(synced=False),
    "fold bare": fold(bare=True),
    "fold beneath roots": fold(source_root=HERE, destination_root=HERE),
    "fold of a dense diff": fold(["filled.diff"]).fails("inexact_map", path="filled.diff"),
    "fold of another length": fold(["mem.diff", "longer.diff"]).fails("length_mismatch"),
    "fold is cancelled": fold(cancel=True).fails("cancelled"),
}

READS = {
    "compare": compare().gives(equal=True, first_difference=None),
    "compare finds a difference": compare("mem", "later")
    .where(with_later)
    .gives(equal=False, first_difference=PAGE),
    "compare of two lengths": compare(Open("later"), Open("longer"))
    .where(with_later)
    .gives(equal=False, first_difference=2 * MIB),
    "compare leaves out holes": compare(second="mem.diff").gives(equal=True),
    "compare holes=ignore": compare(holes="ignore", cache="bypass", progress=True).gives(
        bytes_read=2 * MIB
    ),
    "compare rate_limit": compare(rate_limit=8 * MIB, source_root=HERE).where(least_seconds=0.1),
    "compare of no file": compare(second="missing").fails("not_found", path="missing"),
    "compare is cancelled": compare(cancel=True).fails("cancelled"),
    "digest": digest(algorithm="sha256").gives(
        digest=digest_of(DISK), length=DISK.length, bytes_read=len(DISK.pages) * PAGE
    ),
    "digest by BLAKE3": digest(Open("disk.raw"), cache="keep", progress=True),
    "digest holes=ignore": digest(holes="ignore", expect_digest=digest_of(DISK)).gives(
        bytes_read=DISK.length
    ),
    "digest rate_limit": digest("mem", rate_limit=8 * MIB, source_root=HERE).where(
        least_seconds=0.1
    ),
    "digest is another": digest(expect_digest=digest_of(MEMORY)).fails("digest_mismatch"),
    "digest of a FIFO": digest("fifo").fails("wrong_type", path="fifo"),
    "digest is cancelled": digest(cancel=True).fails("cancelled"),
}

SPACE = {
    "dig_holes": dig()
    .makes("disk.raw", DISK, pages=NOT_ZERO)
    .gives(zero_bytes=4 * PAGE, bytes_freed=4 * PAGE),
    "dig_holes of an open file": dig(Open("disk.raw", is_written=True), cache="bypass").makes(
        "disk.raw", DISK, pages=NOT_ZERO
    ),
    "dig_holes dry_run": dig(dry_run=True, progress=True).gives(zero_bytes=4 * PAGE, bytes_freed=0),
    "dig_holes rate_limit": dig("mem", rate_limit=8 * MIB, destination_root=HERE).where(
        least_seconds=0.1
    ),
    "dig_holes allow_in_use": dig(allow_in_use=True)
    .where(places.held_open)
    .makes("disk.raw", DISK, pages=NOT_ZERO),
    "dig_holes under a writer": dig().where(places.held_open).fails("busy", path="disk.raw"),
    "dig_holes of a directory": dig("rootfs").fails("wrong_type", path="rootfs"),
    "dig_holes is cancelled": dig(cancel=True).fails("cancelled"),
    "usage": usage(progress=True).gives(length=DISK.length, allocated=len(DISK.pages) * PAGE),
    "usage on XFS": usage("mem", source_root=HERE)
    .where(on_xfs=True)
    .gives(shared=0, exclusive=2 * MIB),
    "usage of no file": usage("missing").fails("not_found", path="missing"),
    "usage is cancelled": usage(cancel=True).fails("cancelled"),
}

SLOTS = {
    "slots": slots([0, 2 * PAGE, 0b10], [2 * PAGE, 9 * PAGE, 1, 1]).gives(
        range=[f"{PAGE}:{PAGE}:{2 * PAGE}", f"{10 * PAGE}:{10 * PAGE}:{PAGE}"]
    ),
    "bitmap is longer than its slot": slots([0, 2 * PAGE, 0b100]).fails("invalid_argument"),
}

SCENARIOS = {**NEW_DIFFS, **READS, **SPACE, **SLOTS}


COMMANDS = {
    "make_diff": Command(
        "diff", lambda given: [given.pop(it) for it in ("old", "new") if it in given]
    ),
    "fold": Command("fold", diff_words),
    "compare": Command(
        "compare",
        in_order("first", "second"),
        lambda outcome: 2 if "kind" in outcome else int(not outcome["equal"]),
    ),
    "digest": Command("digest", in_order("file")),
    "dig_holes": Command("dig", in_order("file")),
    "usage": Command("usage", in_order("file")),
}
