"""Every row of the benchmark, with its floors. Rows that share a volume stand together."""

from __future__ import annotations

from dataclasses import dataclass, replace

from . import machine
from .bench import Job, Limit
from .chains import Chain
from .clones import Clones
from .copies import CacheSettings, Copy, Instant, ServerCopy
from .devices import FromDevice, ToDevice
from .floors import (
    Floor,
    adds_under,
    always,
    as_small_as_peer,
    at_most,
    faster,
    level_with_cp,
    memory_under,
    scales_from,
    stays_compressed,
    within_seconds,
)
from .merges import LargeHost, Merge, Restore
from .peers import ZERO_FINDING_PEERS
from .restores import CachedPage, FromStore, LocalPages
from .seals import CheckPages, Fold, Seal
from .snapshots import (
    Checksum,
    Compare,
    Dig,
    MakeDiff,
    MergeArchive,
    Pack,
    PackDirty,
    SaveStream,
    Unpack,
)
from .trees import GoCall, PythonCall, Tree
from .units import size
from .volumes import Volume
from .workloads import GIB, MIB, Workload


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    volume: Volume
    job: Job
    floors: tuple[Floor, ...] = ()
    # Facts to print beside the times.
    shows: tuple[str, ...] = ()
    # Times the number of runs: more for rows of milliseconds.
    runs: int = 1
    limit: Limit = machine.unlimited


EXT4 = Volume("ext4", "ext4", 16, native=True)
XFS = Volume("xfs", "xfs", 15)
BTRFS = Volume("btrfs", "btrfs", 14)
ZSTD = Volume("zstd", "btrfs", 7, "compress-force=zstd")
LARGE_ZSTD = Volume("large-zstd", "btrfs", 24, "compress-force=zstd:3", spare_gib=32)
RAM_EXT4 = Volume("ram-ext4", "ext4", 9, native=True)
LARGE_RAM_EXT4 = Volume("large-ram-ext4", "ext4", 29, native=True)
FRESH_EXT4 = Volume("fresh", "ext4", 7, "noinit_itable")
FRESH_XFS = Volume("fresh-xfs", "xfs", 7)
REAL_TREE_EXT4 = Volume("real-tree", "ext4", 14, "noinit_itable")
LARGE_EXT4 = Volume("large-ext4", "ext4", 23, native=True)
LARGE_FRESH_EXT4 = Volume("large-fresh", "ext4", 28, "noinit_itable")
LARGE_XFS = Volume("large-xfs", "xfs", 25)

IMAGE, DENSE, COMB, BUSY = map(Workload, ("image", "dense", "comb", "diff-busy"))
TREE, FLAT = Workload("tree"), Workload("tree-flat")
GRANULES = ("--strategy=granules",)
COUNT = "{:,.0f}".format
SMALL_MEMORY = memory_under(128)
LIKE_A_MAP = replace(faster(1 / 1.5), wanted="at most 1.5x their time")


def copies() -> list[Row]:
    def row(name: str, title: str, job: Job, *floors: Floor) -> Row:
        return Row(name, title, EXT4, job, (*floors, SMALL_MEMORY))

    def durable(source: Workload) -> Row:
        job, title = Copy(source, cold=True, durable=True), f"{source.name}, ext4, cold and durable"
        return row(f"{source.name}-durable", title, job, faster(1.5))

    cow = Copy(Workload("cow"), cold=True, peers=ZERO_FINDING_PEERS, from_fuse=True)
    cow_floors = (faster(1.6), SMALL_MEMORY)
    cold = Copy(IMAGE, cold=True, peers=("cp", "xcp"))
    return [
        row("image-cold", "image, ext4, cold", Copy(IMAGE, cold=True), faster(1.1)),
        row("image-warm", "image, ext4, warm", Copy(IMAGE), faster(1.7)),
        durable(IMAGE),
        durable(DENSE),
        Row("cow-fuse", "cow, FUSE to ext4, cold", EXT4, cow, cow_floors, ("allocated",)),
        row("comb-warm", "comb, ext4, warm", Copy(COMB), faster(1.2)),
        instant("small", "one file of 4 KiB, ext4", EXT4, Workload("small"), runs=10),
        replace(
            row("cgroup-image", "image, ext4, cold, with one core's quota", cold, faster(1)),
            limit=machine.one_core_quota,
        ),
    ]


def instant(name: str, title: str, volume: Volume, source: Workload, runs: int) -> Row:
    return Row(name, title, volume, Instant(source), (level_with_cp(),), runs=runs)


def servers() -> list[Row]:
    few_requests = at_most("requests", 200, "at most 200 seek and copy requests", COUNT)
    one_call = at_most("extra_space", 16 * MIB, "at most one call (16 MiB) of holes filled", size)
    return [
        Row(
            f"server-{does}",
            f"comb, on a server 1 ms away that {does} holes",
            EXT4,
            ServerCopy(COMB, mode),
            floors,
            ("requests", "extra_space"),
        )
        for does, mode, floors in (
            ("keeps", "keep-holes", (few_requests, always("keeps_holes", True, "holes kept"))),
            ("fills", "fill-holes", (faster(4), one_call)),
        )
    ]


def merge(name: str, title: str, volume: Volume, job: Merge, *floors: Floor) -> Row:
    shows = ("strategy", "extents") if job.in_place else ("strategy", "extents", "new_space")
    return Row(name, title, volume, job, floors, shows)


def real_ram(volume: Volume, label: str, floor: float) -> Row:
    job = Merge(Workload("ram", layer=1), (Workload("diff-ram", layer=2),))
    title = f"diff-ram, {label}, to a new file"
    return merge(f"ram-{volume.kind}", title, volume, job, faster(floor))


def ext4_merges() -> list[Row]:
    busy = Merge(DENSE, (BUSY,))
    in_place = replace(busy, in_place=True, shows_granules=True)
    unsynced = Merge(IMAGE, (Workload("diff-quiet", 2),), is_unsynced=True)
    layers = Merge(DENSE, tuple(replace(BUSY, layer=layer) for layer in range(5)))
    return [
        merge("busy-in-place", "diff-busy, ext4, in place", EXT4, in_place, faster(1.8)),
        merge("busy-ext4", "diff-busy, ext4, to a new file", EXT4, busy, faster(2)),
        merge("layers", "five layers of diff-busy, ext4, to a new file", EXT4, layers, faster(2.5)),
        real_ram(EXT4, "ext4", 2),
        merge(
            "unsynced", "diff-quiet over image, ext4, warm, no sync", EXT4, unsynced, faster(1.5)
        ),
    ]


def on_reflinks(volume: Volume, label: str, floor: float) -> list[Row]:
    few_extents = at_most("extents", 1 / MIB, "at most an extent per MiB", COUNT, of="length")
    little_space = at_most(
        "new_space", 1.1, "new space within 1.1x the diff", size, of="diff_bytes"
    )
    kind = volume.kind
    return [
        merge(
            f"busy-{kind}",
            f"diff-busy, {label}, to a new file in granules",
            volume,
            Merge(DENSE, (BUSY,), GRANULES),
            faster(floor),
            few_extents,
        ),
        merge(
            f"quiet-{kind}",
            f"diff-quiet, {label}, to a new file",
            volume,
            Merge(DENSE, (Workload("diff-quiet"),)),
            faster(1),
            always("strategy", "runs", "run by run"),
            little_space,
        ),
        real_ram(volume, label, floor),
        Row(f"clones-{kind}", f"compare two clones, {label}", volume, Clones(DENSE), (faster(20),)),
        Row(
            f"clones-diff-{kind}",
            f"a durable diff of two clones, {label}",
            volume,
            Clones(DENSE, makes_diff=True),
            (at_most("bytes_compared", 0.01, "a hundredth of it read", size, of="length"),),
        ),
    ]


def compressed() -> Row:
    job = Merge(replace(DENSE, compressible=True), (replace(BUSY, compressible=True),))
    title = "diff-busy, btrfs with zstd, to a new file"
    return merge("busy-zstd", title, ZSTD, job, faster(1), stays_compressed())


def large_host() -> Row:
    base, diff = (replace(it, times=8, compressible=True) for it in (DENSE, BUSY))
    job, title = LargeHost(base, (diff,)), "diff-busy at 16 GiB, btrfs with zstd"
    floors = (always("rule", "rules_met", "granules, by the rules"), faster(1.4))
    shows = ("extents", "new_space", "cold_read", "later_clone")
    return Row("large-host", title, LARGE_ZSTD, job, floors, shows)


def other_trees() -> list[Row]:
    real = Workload("tree-real")
    return [
        Row(name, title, volume, job, (faster(1),))
        for name, title, volume, job in (
            ("xfs-tree-cold", "tree, XFS, cold", FRESH_XFS, Tree(TREE, cold=True)),
            ("xfs-tree-warm", "tree, XFS, warm", FRESH_XFS, Tree(TREE)),
            ("real-tree-cold", "tree-real, ext4, cold", REAL_TREE_EXT4, Tree(real, cold=True)),
        )
    ]


def trees() -> list[Row]:
    return [
        Row(name, title, FRESH_EXT4, job, (faster(floor),))
        for name, title, job, floor in (
            ("tree-cold", "tree, ext4, cold", Tree(TREE, cold=True), 1.7),
            ("tree-warm", "tree, ext4, warm", Tree(TREE), 1),
            ("tree-durable", "tree, ext4, warm and durable", Tree(TREE, durable=True), 1),
            ("flat-warm", "tree-flat, ext4, warm", Tree(FLAT), 0.85),
        )
    ]


def calls() -> list[Row]:
    floors = (faster(0.8),)
    return [
        Row("call-go", "a call from Go for 4 KiB", FRESH_EXT4, GoCall(), floors),
        Row("call-python", "a call from Python for 4 KiB", FRESH_EXT4, PythonCall(), floors),
    ]


def large() -> list[Row]:
    # 2.4 million runs, one in every 8 KiB, take 18,750 MiB.
    base, diff = Workload("empty", 18_750 / 10_240), Workload("diff-comb", 18_750 / 2048)
    return [
        Row(
            "scale-tree",
            "tree at 500,000 files, ext4, cold",
            LARGE_FRESH_EXT4,
            Tree(replace(TREE, times=10), cold=True, peers=()),
            (scales_from("tree-cold", 10, "file"), memory_under(64)),
        ),
        merge(
            "scale-runs",
            "diff-comb at 2.4 million runs, XFS, in place on an empty base",
            LARGE_XFS,
            Merge(base, (diff,), in_place=True, has_peer=False),
            memory_under(128, 32),
        ),
        Row(
            "seal-runs",
            "seal diff-comb at 2.4 million runs, XFS",
            LARGE_XFS,
            Seal(diff),
            (LIKE_A_MAP, memory_under(128, 32)),
        ),
        Row(
            "page-cache",
            "dense at 10 GiB, ext4, cold, with each cache setting",
            LARGE_EXT4,
            CacheSettings(replace(DENSE, times=5), cold=True),
            (SMALL_MEMORY, at_most("page_cache", 2 * GIB, "under 2 GiB left in the cache", size)),
            ("page_cache",),
        ),
    ]


def snapshots() -> list[Row]:
    def row(name: str, title: str, job: Job, *floors: Floor) -> Row:
        return Row(name, title, RAM_EXT4, job, floors, ("size", "allocated"))

    ram, stream_memory = Workload("ram", layer=2), memory_under(192, 32)
    sum_of_parts = replace(faster(1 / 1.2), wanted="at most 1.2x their time")
    within_a_tenth = replace(faster(1 / 1.1), wanted="at most 1.1x its time")
    tib = Workload("empty", 102.4)
    return [
        row("compare", "compare two equal ram", Compare(ram), faster(2), SMALL_MEMORY),
        row("digest", "digest of ram", Checksum(ram), faster(1.2), SMALL_MEMORY),
        row("digest-sha256", "digest of ram by SHA-256", Checksum(ram, True, "sha256"), faster(3)),
        row("digest-hole", "digest of 1 TiB of hole", Checksum(tib, False), within_seconds(1)),
        row("dig", "dig the holes of ram", Dig(ram), faster(1.3), SMALL_MEMORY),
        row("diff", "a durable diff of two ram", MakeDiff(ram), sum_of_parts, SMALL_MEMORY),
        row("pack", "pack ram", Pack(ram), faster(1.15), as_small_as_peer(), stream_memory),
        row("pack-dirty", "pack one page in 16 of ram", PackDirty(ram), within_a_tenth),
        row("unpack", "unpack ram from a file", Unpack(ram), faster(1.5), stream_memory),
        row("unpack-pipe", "unpack ram from a pipe", Unpack(ram, from_pipe=True), faster(1.5)),
        row("merge-archive", "a durable merge from an archive", MergeArchive(ram), faster(2)),
        row("write", "save ram from a pipe", SaveStream(ram), faster(1.3), stream_memory),
    ]


def chains() -> list[Row]:
    def row(name: str, title: str, job: Job, *floors: Floor, runs: int = 1) -> Row:
        return Row(name, title, RAM_EXT4, job, floors, ("fetched", "requests"), runs)

    chain, memory = Chain(), memory_under(192, 32)
    first, pages = FromStore(chain, pages=1), FromStore(chain, pages=200, has_peer=False)
    few_bytes = at_most("fetched", 10 * MIB, "under 10 MiB fetched", size)
    twice = replace(faster(1 / 2), wanted="at most twice its time")
    many = FromStore(Chain(diffs=100), has_peer=False)
    return [
        row("check-warm", "check a chain, warm", CheckPages(chain), adds_under(0.01, 20), runs=2),
        row("check-cold", "check a chain, cold", CheckPages(chain, cold=True), runs=2),
        row("fold", "fold a chain, durably", Fold(chain), SMALL_MEMORY),
        row(
            "first-page",
            "a chain's first page from a store",
            first,
            faster(30),
            within_seconds(0.1),
        ),
        row("random-pages", "200 random pages of it, one by one", pages, few_bytes, memory),
        row("restore", "a durable restore of it", FromStore(chain), faster(3), memory),
        row("restore-100", "a durable restore of 100 diffs from a store", many, memory),
        row("cached-page", "a cached page of a chain, from C", CachedPage(chain), twice),
        row("local-pages", "20,000 pages of a local archive", LocalPages(chain), faster(1), memory),
    ]


def devices() -> list[Row]:
    # The whole device is filled before each run, which takes minutes in all at 4 GiB.
    image = replace(IMAGE, times=1 / 4)
    return [
        Row(name, title, EXT4, job, (faster(1.3), SMALL_MEMORY), ("allocated",))
        for name, title, job in (
            ("to-device", "image at 1 GiB, to a loop device with old data", ToDevice(image)),
            ("from-device", "image at 1 GiB, from a loop device", FromDevice(image)),
        )
    ]


ROWS = [
    *copies(),
    *ext4_merges(),
    *servers(),
    Row("seal", "seal diff-busy, ext4", EXT4, Seal(BUSY), (LIKE_A_MAP,), runs=3),
    *devices(),
    *on_reflinks(XFS, "XFS", 2.4),
    instant("reflink-xfs", "image, a reflink on XFS", XFS, IMAGE, runs=3),
    Row(
        "read-xfs",
        "a cold read of diff-busy's result, XFS",
        XFS,
        Restore(DENSE, BUSY),
        (),
        ("extents",),
    ),
    *on_reflinks(BTRFS, "btrfs", 2.5),
    compressed(),
    *trees(),
    *calls(),
    *other_trees(),
    large_host(),
    *large(),
    *snapshots(),
    *chains(),
    Row(
        "restore-10",
        "a durable restore of a chain at 10 GiB from a store",
        LARGE_RAM_EXT4,
        FromStore(Chain(times=10), has_peer=False),
        (scales_from("restore", 10, "GiB"), memory_under(192, 32)),
        ("fetched", "requests"),
    ),
]

# These run if no row is named, and the manual must have them.
MAIN_ROWS = [
    *("image-cold", "ram-ext4", "unsynced", "seal", "to-device", "from-device"),
    *("ram-xfs", "clones-xfs", "tree-cold", "tree-warm", "compare", "diff", "pack", "pack-dirty"),
    *("unpack", "first-page", "random-pages", "restore", "cached-page"),
]
