"""The scenarios of archives and streams."""

import subprocess

from tests.samples import DIFF, DIFF2, DISK, MEMORY, MIB, PAGE, digest_of
from tests.scenarios import places
from tests.scenarios.places import FULL_DIFF, LONG_AGO
from tests.scenarios.scenario import Command, Open, Scenario, Stream, call, in_order

import holecopy

CHANGED = tuple(sorted(DIFF.pages))
NOT_ZERO = tuple(page for page, data in sorted(DISK.pages.items()) if any(data))
ALL_OF_DISK = tuple(range(DISK.length // PAGE))
DIRTY = [(page * PAGE, page * PAGE, PAGE) for page in CHANGED]
REGULAR = 0o100000
ROOTS = {"source_root": Open("."), "destination_root": Open(".")}
BOTH = [{"diff": "disk.raw", "kind": "image"}, {"diff": "mem.diff", "kind": "diff"}]


def with_archives(_, directory):
    image, first, second = (
        holecopy.Member(kind, directory / name)
        for kind, name in [("image", "disk.raw"), ("diff", "mem.diff"), ("diff", "mem.diff2")]
    )
    for name, members in {
        "both": [image, first],
        "diffs": [first, second],
        "image": [image],
        "folders": [
            holecopy.Member("image", directory / "disk.raw", "vm/disks/root"),
            holecopy.Member.from_bytes("vm/config", b"cpus 2"),
        ],
    }.items():
        holecopy.pack(members, directory / f"{name}.tzst")
    (directory / "cut.tzst").write_bytes((directory / "both.tzst").read_bytes()[:-1])
    subprocess.run(["tar", "-Scf", "foreign.tar", "disk.raw"], cwd=directory, check=True)
    (directory / "out").mkdir()


def pack(members=BOTH, archive="new", **options):
    name = getattr(archive, "path", archive)
    scenario = call("pack", members=members, archive=archive, **options)
    return scenario.makes(name, members={"disk.raw": DISK, "mem.diff": DIFF})


def pack_diff(path, options=None, holds=DIFF, **fields):
    member = {"diff": path, "kind": "diff", "name": "it", **fields}
    return pack([member], **options or {}).makes("new", members={"it": holds})


def read(archive="both.tzst", directory="out", **options):
    return call("unpack", archive=archive, directory=directory, **options).where(with_archives)


def unpack(*arguments, **options):
    return (
        read(*arguments, **options)
        .makes("out/disk.raw", DISK, pages=NOT_ZERO, mode=REGULAR | 0o640, mtime=LONG_AGO)
        .makes("out/mem.diff", DIFF, pages=CHANGED, is_sealed="bare" not in options)
    )


def archived(path, **fields):
    return {"diff": path, "is_archive": True, **fields}


def merge(*diffs, **options):
    scenario = call("merge", base="mem", diffs=list(diffs), output="new", **options)
    return scenario.where(with_archives).makes("new", MEMORY + DIFF)


def in_place(*diffs):
    scenario = call("merge_in_place", base="mem", diffs=list(diffs))
    return scenario.where(with_archives).makes("mem", MEMORY + DIFF)


def save(source="disk.raw", destination="new", **options):
    scenario = Scenario("copy_stream", {"source": source, "destination": destination, **options})
    return scenario.makes(destination, DISK, pages=NOT_ZERO)


PACKS = {
    "pack": pack().gives(files=2, length=6 * MIB, data_bytes=(len(DISK.pages) + 5) * PAGE),
    "pack with workers": pack(workers=3, level=3, algorithm="sha256", cache="bypass"),
    "pack to a stream": pack(archive=Stream("new"), progress=True),
    "pack to an open file": pack(archive=Open("empty", is_written=True)).where(
        lambda _, directory: (directory / "empty").touch()
    ),
    "pack compression=none": pack(compression="none", holes="ignore").gives(
        data_bytes=4 * MIB + 5 * PAGE
    ),
    "pack compression=auto": pack(archive="new.tar", compression="auto"),
    "pack to the name of another format": pack(archive="new.tar.gz").fails("invalid_argument"),
    "pack of dirty memory": pack_diff(Open("mem.later"), ranges=DIRTY).gives(data_bytes=5 * PAGE),
    # With no file beside it, the member would take its time from the clock.
    "pack of bytes": pack(
        [BOTH[0], {"bytes": "cpus 2", "kind": "image", "name": "vm/config"}]
    ).makes("new", members={"disk.raw": DISK, "vm/config": b"cpus 2"}),
    "pack a name that leads out": pack_diff("mem.diff", name="../it").fails("invalid_argument"),
    "pack length": pack_diff("packed.diff", {"length": 2 * MIB}, ranges=places.PACKED_RANGES),
    "pack map_file": pack_diff("filled.diff", map_file="mem.map").gives(data_bytes=5 * PAGE),
    "pack allow_dense_diff": pack_diff("filled.diff", {"allow_dense_diff": True}),
    "pack trust_diff_map": pack_diff("ram/full.diff", {"trust_diff_map": True}, FULL_DIFF).where(
        places.no_holes
    ),
    "pack overwrite": pack(archive="old", overwrite=True, mode=0o600, sync="end").makes(
        "old", mode=REGULAR | 0o600
    ),
    "pack beneath roots": pack(**ROOTS, rate_limit=100 * PAGE).where(least_seconds=0.1),
    "pack of a dense diff": pack_diff("filled.diff").fails("inexact_map", path="filled.diff"),
    "pack of one name twice": pack([BOTH[0], BOTH[0]]).fails("invalid_argument"),
    "pack over its input": pack(archive="mem.diff", overwrite=True).fails("same_file"),
    "pack is cancelled": pack(cancel=True).fails("cancelled"),
}

UNPACKS = {
    "unpack": unpack().gives(files=2, verified=True, zero_bytes_skipped=4 * PAGE),
    "unpack a stream": unpack(Stream("both.tzst"), workers=3, progress=True),
    "unpack an open file": unpack(Open("both.tzst"), cache="keep", sync="end"),
    "unpack beneath roots": unpack(**ROOTS, rate_limit=100 * PAGE, max_bytes=6 * MIB),
    "unpack members": read(members=["mem.diff"]).makes("out/mem.diff", DIFF).gives(files=1),
    "unpack overwrite": read("image.tzst", ".", overwrite=True).makes(
        "disk.raw", DISK, pages=NOT_ZERO
    ),
    "unpack bare": unpack(bare=True),
    "unpack sparse=never": read("image.tzst", sparse="never").makes(
        "out/disk.raw", DISK, pages=ALL_OF_DISK
    ),
    "unpack folders": read("folders.tzst")
    .makes("out/vm")
    .makes("out/vm/disks/root", DISK, pages=NOT_ZERO)
    .makes("out/vm/config", b"cpus 2"),
    "unpack in_memory": read("folders.tzst", in_memory=["vm/config"], on_bytes=True)
    .makes("out/vm")
    .makes("out/vm/config", absent=True)
    .gives(bytes=["vm/config:cpus 2"]),
    "unpack list": read(list=True, on_member=True).gives(
        member=[f"disk.raw:image:{4 * MIB}", f"mem.diff:diff:{2 * MIB}"], verified=False
    ),
    "unpack verify": read(verify=True).gives(verified=True, bytes_written=0),
    "unpack allow_foreign": read("foreign.tar", allow_foreign=True)
    .makes("out/disk.raw", DISK)
    .gives(verified=False),
    "archive is foreign": read("foreign.tar").fails("invalid_archive", path="foreign.tar"),
    "archive is cut": read("cut.tzst").fails("invalid_archive", path="cut.tzst"),
    "archive is over max_bytes": read(max_bytes=5 * MIB).fails("invalid_archive"),
    "archive lacks a member": read(members=["other"]).fails("not_found"),
    "member exists": read(directory=".").fails("exists"),
    "unpack is cancelled": read(cancel=True).fails("cancelled"),
}

MERGES = {
    "merge from an archive": merge(archived("both.tzst")).gives(runs=4),
    "merge from a stream and a file": merge(archived(Stream("both.tzst")), {"diff": "mem.diff2"})
    .makes("new", MEMORY + DIFF + DIFF2)
    .gives(runs=5),
    "merge from two streams": merge(
        archived(Stream("diffs.tzst"), member="mem.diff2"), archived(Stream("both.tzst"))
    ).makes("new", MEMORY + DIFF2 + DIFF),
    "merge a member": merge(archived("diffs.tzst", member="mem.diff")),
    "merge in place from an archive": in_place(archived("both.tzst")),
    "merge in place from a stream": in_place(archived(Stream("both.tzst"))).fails(
        "invalid_argument"
    ),
    "merge in place from a cut archive": in_place(archived("cut.tzst")).fails("invalid_archive"),
    "merge from a cut archive": merge(archived("cut.tzst")).fails("invalid_archive"),
    "merge needs a member": merge(archived("diffs.tzst")).fails("invalid_argument"),
    "merge of an image": merge(archived("image.tzst")).fails("wrong_type", path="image.tzst"),
}

STREAMS = {
    "copy_stream": save().makes("new", mode=REGULAR | 0o640).gives(length=DISK.length),
    "copy_stream of a stream": save(Stream("disk.raw"), length=DISK.length, progress=True),
    "copy_stream digest": save(digest=True, algorithm="sha256", cache="bypass").gives(
        digest=digest_of(DISK)
    ),
    "copy_stream overwrite": save(destination="old", overwrite=True, mode=0o600, sync="end").makes(
        "old", mode=REGULAR | 0o600
    ),
    "copy_stream beneath roots": save(**ROOTS, rate_limit=16 * MIB).where(least_seconds=0.1),
    "copy_stream sparse=never": save(sparse="never").makes("new", pages=ALL_OF_DISK),
    "stream is cut": save(Stream("disk.raw"), length=DISK.length + 1).fails("length_mismatch"),
    "stream has another digest": save(expect_digest=digest_of(MEMORY)).fails("digest_mismatch"),
    "copy_stream is cancelled": save(cancel=True).fails("cancelled"),
}

SCENARIOS = {**PACKS, **UNPACKS, **MERGES, **STREAMS}


def pack_words(given):
    flags = {"name": "--name", "map_file": "--ranges", "parent": "--parent"}
    words = [f"--output={given.pop('archive')}"]
    for member in given.pop("members"):
        words.append(f"--{member['kind']}={member['diff']}")
        words += [f"{flag}={member[name]}" for name, flag in flags.items() if name in member]
    return words


COMMANDS = {
    "pack": Command("pack", pack_words),
    "unpack": Command("unpack", in_order("archive")),
    # The source is standard input.
    "copy_stream": Command("write", lambda given: in_order("source", "destination")(given)[1:]),
}
