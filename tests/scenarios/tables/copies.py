"""The scenarios of copies, merges, trees and maps."""

from dataclasses import replace

from tests.samples import DIFF, DIFF2, DISK, HOSTNAME, MEMORY, MIB, PAGE, File, digest_of
from tests.scenarios import places
from tests.scenarios.places import FULL_DIFF, LONG_AGO, LONGER_DIFF, OLD, PACKED_RANGES
from tests.scenarios.scenario import (
    Command,
    Open,
    Scenario,
    Stream,
    call,
    diff_words,
    in_order,
    layers,
)


def copy(source="disk.raw", destination="new", **options):
    return call("copy_file", source=source, destination=destination, **options).makes(
        destination, DISK
    )


def onto_old(job, **options):
    return call(job, source=Open("disk.raw"), destination=Open("old", is_written=True), **options)


def tree(source="rootfs", destination="new", **options):
    return call("copy_tree", source=source, destination=destination, **options).makes(destination)


def merge(diffs=("mem.diff",), base="mem", output="new", **options):
    scenario = call("merge", base=base, diffs=layers(diffs), output=output, **options)
    return scenario.makes(output, MEMORY + DIFF)


def in_place(diffs=("mem.diff",), **options):
    return call("merge_in_place", base="mem", diffs=layers(diffs), **options).makes(
        "mem", MEMORY + DIFF
    )


def write_map(file="mem.diff", **options):
    return Scenario("write_map", {"file": file, "output": "new", **options})


WRITTEN = tuple(sorted(DISK.pages))
NOT_ZERO = tuple(page for page in WRITTEN if any(DISK.pages[page]))
DATA, ZEROS = len(WRITTEN) * PAGE, (len(WRITTEN) - len(NOT_ZERO)) * PAGE
ALL_OF_DIFF = tuple(range(DIFF.length // PAGE))
REGULAR = 0o100000
MOVED = File(OLD.length, {**OLD.pages, 1: DISK.pages[0], 30: bytes(PAGE), 40: DISK.pages[512]})
MOVES = [(0, PAGE, PAGE), (MIB, 30 * PAGE, PAGE), (512 * PAGE, 40 * PAGE, PAGE)]
# With this, a copy of disk.raw takes a quarter of a second, less any first burst.
SLOW = 4 * DATA
ROOTFS = ["etc/hostname:file", "etc/name:symlink", "etc:directory", "tmp:directory"]

COPIES = {
    "copy": copy()
    .makes("new", pages=WRITTEN, mode=REGULAR | 0o640)
    .gives(bytes_written=DATA, hole_bytes=DISK.length - DATA, fallback="clone_unsupported"),
    "copy with no options": Scenario("copy_file", {"source": "mem", "destination": "new"}).makes(
        "new", MEMORY
    ),
    "copy of an open file": copy(source=Open("disk.raw")),
    "copy no_clobber": Scenario(
        "copy_file", {"source": "mem", "destination": "old", "no_clobber": True}
    ).gives(left_alone=True),
    "copy keep_symlink": call(
        "copy_file", source="rootfs/etc/name", destination="new", keep_symlink=True
    )
    .makes("new")
    .gives(bytes_written=0),
    "copy preserve if_possible": copy(preserve="mode,acls,if_possible")
    .makes("new", mode=REGULAR | 0o640)
    .gives(mode_skipped=0),
    "copy with workers": copy(workers=3),
    "copy sparse=always": copy(sparse="always")
    .makes("new", pages=NOT_ZERO)
    .gives(zero_bytes_skipped=ZEROS),
    "copy sparse=exact": copy(sparse="exact").makes("new", pages=WRITTEN),
    "copy of a dense file": copy("filled.diff").makes("new", DIFF, pages=(1, 2, 7, 100)),
    "copy sparse=keep": copy(sparse="keep").makes("new", pages=WRITTEN),
    "copy sparse=keep of a dense file": copy("filled.diff", sparse="keep").makes(
        "new", DIFF, pages=ALL_OF_DIFF
    ),
    "copy sparse=never": copy(sparse="never").makes("new", allocated=DISK.length),
    "copy holes=ignore": copy(holes="ignore").gives(hole_bytes=0),
    "copy holes=trust": copy(holes="trust").gives(hole_bytes=DISK.length - DATA),
    "copy without a map": copy("ram/disk.raw")
    .where(places.no_holes)
    .makes("new", pages=NOT_ZERO)
    .gives(fallback="no_map"),
    "copy reflink=always": copy(reflink="always")
    .where(on_xfs=True)
    .gives(bytes_cloned=DISK.length),
    "copy reflink=never": copy(reflink="never")
    .where(on_xfs=True)
    .gives(bytes_cloned=0, fallback="clone_disabled"),
    "copy cache=keep": copy(cache="keep", reflink="never")
    .where(on_xfs=True)
    .makes("new", cached=True),
    "copy cache=bypass": copy(cache="bypass", reflink="never")
    .where(on_xfs=True)
    .makes("new", cached=False),
    "copy overwrite": copy(destination="old", overwrite=True),
    "copy mode": copy(mode=0o604).makes("new", mode=REGULAR | 0o604),
    "copy preserve=none": copy(preserve="none").makes("new", mode=REGULAR | 0o644),
    "copy preserve=times": copy(preserve="mode,owner,times").makes("new", mtime=LONG_AGO),
    "copy sync=none": copy(sync="none", progress=True).gives(
        progress=f"done:{DISK.length}:{DISK.length}:1", synced=False
    ),
    "copy sync=end": copy(sync="end", progress=True).gives(synced=True),
    "copy rate_limit": copy(rate_limit=SLOW).where(least_seconds=0.1),
    "copy allow_changes": copy(rate_limit=SLOW, allow_changes=True).where(places.touched_meanwhile),
    "copy digest": copy(digest=True, algorithm="sha256").gives(digest=digest_of(DISK)),
    "copy expect_digest": copy(expect_digest=digest_of(DISK)),
    "copy beneath roots": copy(source_root=Open("."), destination_root=Open(".")),
    "copy_fd": onto_old("copy_fd").makes("old", DISK, pages=WRITTEN),
    "copy_fd sparse=always": onto_old("copy_fd", sparse="always").makes(
        "old", DISK, pages=NOT_ZERO
    ),
    "copy_ranges": onto_old("copy_ranges", ranges=MOVES).makes("old", MOVED),
    "copy_ranges sparse=exact": onto_old("copy_ranges", ranges=MOVES, sparse="exact").makes(
        "old", MOVED, pages=tuple(sorted(MOVED.pages))
    ),
    "copy_ranges of none": onto_old("copy_ranges", ranges=[]).gives(bytes_written=0),
}

BAD_COPIES = {
    "missing source": copy("missing").fails("not_found", errno=2, path="missing", operation="open"),
    "missing directory": copy(destination="missing/new").fails("not_found"),
    "source is a directory": copy("rootfs").fails("wrong_type", path="rootfs"),
    "source is a FIFO": copy("fifo").fails("wrong_type", path="fifo"),
    "destination exists": copy(destination="old").fails("exists", errno=17, path="old"),
    "destination is a FIFO": copy(destination="fifo", overwrite=True).fails("wrong_type"),
    "destination is the source": copy(destination="disk.raw", overwrite=True).fails("same_file"),
    "disk is full": copy(destination="small/new")
    .where(places.full_disk)
    .fails("no_space", errno=28),
    "source changes": copy(rate_limit=SLOW).where(places.touched_meanwhile).fails("source_changed"),
    "copy has another digest": copy(expect_digest=digest_of(OLD)).fails("digest_mismatch"),
    "source leaves its root": copy("../disk.raw", source_root=Open("rootfs")).fails(
        "permission_denied"
    ),
    "no reflinks": copy(reflink="always").fails("unsupported"),
    "no exact map": copy("ram/disk.raw", sparse="exact")
    .where(places.no_holes)
    .fails("inexact_map"),
    "copy is cancelled": copy(cancel=True).fails("cancelled"),
    "reflink contradicts sparse": copy(reflink="always", sparse="never").fails("invalid_argument"),
    "sparse contradicts holes": copy(sparse="exact", holes="ignore").fails("invalid_argument"),
    "mode contradicts preserve": copy(mode=0, preserve="mode").fails("invalid_argument"),
    # In Python the function has no such keyword.
    "copy_fd with a mode": onto_old("copy_fd", mode=0o600)
    .where(not_in=("python",))
    .fails("invalid_argument"),
    "range is past the end": onto_old("copy_ranges", ranges=[(DISK.length, 0, 1)]).fails(
        "invalid_argument"
    ),
    "ranges are unsorted": onto_old("copy_ranges", ranges=MOVES[::-1]).fails("invalid_argument"),
}

MERGES = {
    "merge over an open base": merge(base=Open("mem")),
    "merge": merge().gives(runs=4, diff_bytes=5 * PAGE, rounded_bytes=MIB),
    "merge layers": merge(["mem.diff", "mem.diff2"])
    .makes("new", MEMORY + DIFF + DIFF2)
    .gives(runs=5),
    "merge strategy=runs": merge(strategy="runs").gives(strategy="runs", rule="requested"),
    "merge granule": merge(strategy="granules", granule=16 * PAGE).gives(
        strategy="granules", rounded_bytes=32 * PAGE
    ),
    "merge with few runs": merge().where(on_xfs=True).gives(rule="min_runs", bytes_offloaded=0),
    "merge min_runs": merge(min_runs=0).where(on_xfs=True).gives(rule="max_padding"),
    "merge max_padding": merge(min_runs=4, max_padding=MIB)
    .where(on_xfs=True)
    .gives(rule="rules_met", strategy="granules"),
    "merge max_padding=0": merge(min_runs=0, granule=2 * PAGE, max_padding=0)
    .where(on_xfs=True)
    .gives(rule="max_padding"),
    "merge reflink=never": merge(reflink="never").where(on_xfs=True).gives(bytes_cloned=0),
    "merge cache=bypass": merge(reflink="never", cache="bypass")
    .where(on_xfs=True)
    .makes("new", cached=False),
    "merge of an open diff": merge([Open("mem.diff")]),
    "merge digest": merge(digest=True, algorithm="sha256").gives(digest=digest_of(MEMORY + DIFF)),
    "merge expect_digest": merge(expect_digest=digest_of(MEMORY + DIFF)),
    "merge ranges": merge([{"diff": "packed.diff", "ranges": PACKED_RANGES}]),
    "merge no ranges": merge([{"diff": "mem.diff", "ranges": []}])
    .makes("new", MEMORY)
    .gives(runs=0),
    "merge map_file": merge([{"diff": "filled.diff", "map_file": "mem.map"}, "mem.diff2"]).makes(
        "new", MEMORY + DIFF + DIFF2
    ),
    "merge trust_diff_map": merge(["ram/full.diff"], trust_diff_map=True)
    .where(places.no_holes)
    .makes("new", FULL_DIFF),
    "merge allow_dense_diff": merge(["filled.diff"], allow_dense_diff=True).makes("new", DIFF),
    "merge in place allow_dense_diff": in_place(["filled.diff"], allow_dense_diff=True).makes(
        "mem", DIFF
    ),
    "merge allow_resize": merge(["longer.diff"], allow_resize=True).makes(
        "new", MEMORY + LONGER_DIFF
    ),
    "merge dry_run": replace(merge(dry_run=True), made={}).gives(runs=4, bytes_written=0),
    "merge overwrite": merge(output="old", overwrite=True),
    "merge mode": merge(mode=0o600).makes("new", mode=REGULAR | 0o600),
    "merge preserve": merge(preserve="all").makes("new", mtime=LONG_AGO),
    "merge is durable": merge(progress=True).gives(synced=True),
    "merge sync=none": merge(sync="none", progress=True).gives(synced=False),
    "merge rate_limit": merge(rate_limit=8 * MIB).where(least_seconds=0.1),
    "merge beneath roots": merge(source_root=Open("."), destination_root=Open(".")),
    "merge in place": in_place(strategy="runs").gives(bytes_written=5 * PAGE, base_reads=0),
    "merge in place into an open base": call(
        "merge_in_place", base=Open("mem", is_written=True), diffs=layers(["mem.diff"])
    ).makes("mem", MEMORY + DIFF),
    "merge in place allow_in_use": in_place(allow_in_use=True).where(places.held_open),
    "merge in place in granules": in_place(strategy="granules").gives(bytes_written=MIB),
}

BAD_MERGES = {
    "missing base": merge(base="missing").fails("not_found", path="missing"),
    "missing diff": in_place(["mem.diff", "missing"]).fails("not_found", path="missing"),
    "base is a directory": merge(base="rootfs").fails("wrong_type", path="rootfs"),
    "diff is a FIFO": merge(["fifo"]).fails("wrong_type", path="fifo"),
    "output exists": merge(output="old").fails("exists", path="old"),
    "output is the base": merge(output="mem", overwrite=True).fails("same_file"),
    "no room to merge": merge(output="small/new").where(places.full_disk).fails("no_space"),
    "diff has the wrong length": merge(["longer.diff"]).fails(
        "length_mismatch", path="longer.diff"
    ),
    "second diff has the wrong length": in_place(["mem.diff", "longer.diff"]).fails(
        "length_mismatch"
    ),
    "ranges do not fit": merge([{"diff": "mem.diff", "ranges": [(0, 2 * MIB, PAGE)]}]).fails(
        "length_mismatch"
    ),
    "diff has no exact map": in_place(["ram/mem.diff"]).where(places.no_holes).fails("inexact_map"),
    "diff is dense": in_place(["filled.diff"]).fails("inexact_map", path="filled.diff"),
    "base is in use": in_place().where(places.base_in_use).fails("busy", errno=16, path="mem"),
    "base is open elsewhere": in_place().where(places.held_open).fails("busy", path="mem"),
    "map is cut short": merge([{"diff": "filled.diff", "map_file": "cut.map"}]).fails(
        "invalid_map"
    ),
    "merge is cancelled": merge(cancel=True).fails("cancelled"),
    "granule is unaligned": merge(granule=1000).fails("invalid_argument"),
    "strategy contradicts min_runs": merge(strategy="runs", min_runs=0).fails("invalid_argument"),
    "reflink contradicts in place": in_place(reflink="always").fails("invalid_argument"),
}

TREES = {
    "tree": tree()
    .makes("new", like="rootfs")
    .makes("new/etc/hostname", mtime=LONG_AGO)
    .gives(files=3, directories=5, symlinks=1),
    "tree of every kind": tree("kinds")
    .makes("new", like="kinds")
    .gives(directories=1, files=2, hardlinks=3, symlinks=4, fifos=5, sockets=6, devices=0),
    "tree preserve=mode": tree("kinds", preserve="mode").makes("new/link0", links=1).gives(files=5),
    "tree preserve=hardlinks": tree("kinds", preserve="hardlinks").makes("new/link0", links=4),
    "tree sparse=always": tree(sparse="always").makes("new/var/disk.raw", DISK, pages=NOT_ZERO),
    "tree sparse=keep": tree(sparse="keep")
    .where(places.dense_file_in_tree)
    .makes("new/filled.diff", DIFF, pages=ALL_OF_DIFF),
    "tree holes=ignore": tree(holes="ignore").gives(hole_bytes=0),
    "tree reflink=always": tree(reflink="always").where(on_xfs=True).gives(bytes_written=0),
    "tree cache=bypass": tree(reflink="never", cache="bypass")
    .where(on_xfs=True)
    .makes("new/var/disk.raw", cached=False),
    "tree filter": tree(filter="var")
    .makes("new/var", absent=True)
    .gives(excluded=1, entry=[*ROOTFS, "var:directory"]),
    "tree follow_symlinks": tree(follow_symlinks=True)
    .makes("new/etc/name", HOSTNAME)
    .gives(symlinks=0),
    "tree one_file_system": tree(one_file_system=True)
    .where(places.mount_in_tree)
    .makes("new/mnt/inside", absent=True)
    .gives(directories=6),
    "tree xattr_exclude": tree(xattr_exclude="user.secret")
    .where(places.with_xattrs, on_xfs=True)
    .makes("new/etc/hostname", xattrs=("user.kept",)),
    "tree on_error=skip": tree(destination="clash", overwrite=True, on_error="skip")
    .makes("clash/var", like="rootfs/var")
    .gives(skipped=1, asked=["etc/hostname:wrong_type"]),
    "tree no_clobber": tree(destination="clash", no_clobber=True)
    .where(lambda _, directory: (directory / "clash/etc/name").write_text("mine"))
    .makes("clash/etc/name", b"mine")
    .makes("clash")
    .gives(excluded=2),
    "tree write_through without overwrite": call(
        "copy_tree", source="rootfs", destination="new", write_through=True
    ).fails("invalid_argument"),
    "tree sync=end": tree(sync="end", progress=True).gives(synced=True),
    "tree beneath roots": tree("etc", source_root=Open("rootfs"), destination_root=Open(".")).makes(
        "new", like="rootfs/etc"
    ),
    "tree sync=each": tree(sync="each").makes("new", like="rootfs"),
    "tree allow_changes": tree(rate_limit=SLOW, allow_changes=True).where(
        places.touched_meanwhile, least_seconds=0.1
    ),
}

BAD_TREES = {
    "missing tree": tree("missing").fails("not_found", path="missing"),
    "tree exists": tree(destination="clash").fails("exists", path="clash"),
    "tree into itself": tree(destination="rootfs/tmp/new").fails("same_file"),
    "tree is cancelled": tree(cancel=True).fails("cancelled"),
    "xattr_exclude contradicts preserve": tree(xattr_exclude="user.a", preserve="mode").fails(
        "invalid_argument"
    ),
    # A tree that fails stays partial.
    "tree on_error=stop": tree(destination="clash", overwrite=True, on_error="stop")
    .fails("wrong_type", path="clash/etc/hostname")
    .makes("clash"),
    "links lead in a circle": tree("circle", follow_symlinks=True).fails("loop").makes("new"),
}

DISK_EXTENTS = [f"0:{20 * PAGE}", f"{2 * MIB}:{8 * PAGE}"]
DIFF_RUNS = [(PAGE, 2 * PAGE), (7 * PAGE, PAGE), (9 * PAGE, PAGE), (100 * PAGE, PAGE)]
BITMAP = {"bitmap": [0b1000_0110, 1], "page_size": PAGE}

MAPS = {
    "extents": Scenario("extents", {"file": "disk.raw"}).gives(
        extent=DISK_EXTENTS, accuracy="exact", file_length=DISK.length
    ),
    "extents of an open file": Scenario("extents", {"file": Open("disk.raw")}).gives(
        extent=DISK_EXTENTS
    ),
    "extents in a window": Scenario(
        "extents", {"file": "disk.raw", "offset": PAGE, "length": 2 * MIB}
    ).gives(extent=[f"{PAGE}:{19 * PAGE}", f"{2 * MIB}:{PAGE}"]),
    "extents without a map": Scenario("extents", {"file": "ram/disk.raw"})
    .where(places.no_holes)
    .gives(accuracy="unknown", extent=[f"0:{DISK.length}"]),
    "extents of a FIFO": Scenario("extents", {"file": "fifo"}).fails("wrong_type"),
    # In Go, Extents has no options.
    "extents progress": Scenario("extents", {"file": "disk.raw", "progress": True})
    .where(not_in=("go",))
    .gives(extent=DISK_EXTENTS, phases=["map", "done"]),
    "extents beneath a root": Scenario("extents", {"file": "disk.raw", "source_root": Open(".")})
    .where(not_in=("go",))
    .gives(extent=DISK_EXTENTS),
    "extents is cancelled": Scenario("extents", {"file": "disk.raw", "cancel": True}).fails(
        "cancelled"
    ),
    "write_map": write_map().makes("new", runs=DIFF_RUNS).gives(accuracy="exact", runs=4),
    "write_map progress": write_map(progress=True)
    .makes("new", runs=DIFF_RUNS)
    .gives(phases=["map", "done"]),
    "write_map allow_inexact": write_map("ram/mem.diff", allow_inexact=True)
    .where(places.no_holes)
    .makes("new", runs=[(0, DIFF.length)])
    .gives(accuracy="unknown", runs=1),
    "write_map allow_dense_diff": write_map("filled.diff", allow_dense_diff=True)
    .makes("new", runs=[(0, DIFF.length)])
    .gives(accuracy="exact", runs=1),
    "write_map beneath roots": write_map(source_root=Open("."), destination_root=Open(".")).makes(
        "new", runs=DIFF_RUNS
    ),
    "write_map to a stream": write_map(output=Stream("new")).makes("new", runs=DIFF_RUNS),
    "write_map to an open file": write_map(output=Open("old", is_written=True)).makes("old"),
    "write_map of an open file": write_map(Open("mem.diff")).makes("new", runs=DIFF_RUNS),
    "write_map over a file": write_map(output="mem").fails("exists"),
    "write_map overwrite": write_map(output="mem", overwrite=True).makes("mem", runs=DIFF_RUNS),
    "write_map over its own diff": write_map(output="mem.diff", overwrite=True).fails("same_file"),
    "write_map of a dense diff": write_map("filled.diff").fails("inexact_map"),
    "write_map of no file": write_map("missing").fails("not_found"),
    "write_map is cancelled": write_map(cancel=True).fails("cancelled"),
    "bitmap": Scenario("ranges_from_bitmap", BITMAP).gives(
        range=["4096:4096:8192", "28672:28672:8192"]
    ),
    "bitmap packed": Scenario("ranges_from_bitmap", {**BITMAP, "packed": True}).gives(
        range=["0:4096:8192", "8192:28672:8192"]
    ),
    "page size is odd": Scenario("ranges_from_bitmap", {**BITMAP, "page_size": 3000}).fails(
        "invalid_argument"
    ),
}

SCENARIOS = {**COPIES, **BAD_COPIES, **MERGES, **BAD_MERGES, **TREES, **BAD_TREES, **MAPS}


def merge_words(given):
    return [given.pop("base"), *diff_words(given)]


COMMANDS = {
    "copy_file": Command("copy -T", in_order("source", "destination")),
    "copy_tree": Command("copy -r", in_order("source", "destination")),
    "merge": Command("merge", merge_words),
    "merge_in_place": Command("merge --in-place", merge_words),
    "extents": Command("map", in_order("file")),
    "write_map": Command("map", in_order("file")),
}
