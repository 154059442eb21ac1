"""The scenarios of seals, of what a diff lies on, and of a chain that is read with no merge."""

import os
from dataclasses import replace

from tests.samples import DIFF, DIFF2, MEMORY, MIB, PAGE, File
from tests.scenarios import places
from tests.scenarios.scenario import Archive, Command, Open, Ranged, Scenario, call, layers

import holecopy

CHANGED = tuple(sorted(DIFF.pages))
HERE = Open(".")
BASE = Archive(Ranged("base.tzst"))
ARCHIVES = [Archive(Ranged("first.tzst")), Archive(Ranged("second.tzst"))]


def with_chain(_, directory):
    """The diffs have lost their holes, as after many tools."""
    File.of("other guest", 2 * MIB, range(512)).write(directory / "other")
    parent = directory / "mem"
    holecopy.pack([holecopy.Member("image", parent)], directory / "base.tzst")
    for name, diff in {"first": DIFF, "second": DIFF2}.items():
        diff.write(path := directory / name)
        holecopy.seal(path, parent=parent)
        path.write_bytes(path.read_bytes())
        os.utime(path, ns=(places.LONG_AGO, places.LONG_AGO))
        holecopy.pack([holecopy.Member("diff", path)], directory / f"{name}.tzst")
        parent = path
    (directory / "cut").write_bytes(parent.read_bytes()[:-100])


def in_chain(scenario):
    return scenario.where(with_chain)


def seal(diff="mem.diff", **options):
    scenario = in_chain(Scenario("seal", {"diff": diff, **options}))
    return scenario.makes(getattr(diff, "path", diff), DIFF, is_sealed=True)


def merge(base="mem", diffs=("first", "second"), **options):
    scenario = call("merge", base=base, diffs=layers(diffs), output="new", **options)
    return in_chain(scenario).makes("new", MEMORY + DIFF + DIFF2, is_sealed=False)


def fold(diffs, **options):
    scenario = in_chain(call("fold", diffs=layers(diffs), output="new", **options))
    return scenario.makes("new", DIFF + DIFF2, is_sealed=True)


def image(base="mem", diffs=("first", "second"), holds=MEMORY + DIFF + DIFF2, **options):
    """It reads across the end of the first diff's page 1, into the second diff's page 2."""
    start, end = 2 * PAGE - 8, 2 * PAGE + 8
    given = {"base": base, "diffs": layers(diffs), "offset": start, "length": 16, **options}
    read = f"x{bytes(holds)[start:end].hex()}"
    return in_chain(Scenario("open_image", given)).gives(read=read, file_length=holds.length)


def refused(scenario, kind, **outcome):
    return replace(scenario, outcome={}).fails(kind, **outcome)


SEALS = {
    "seal": seal(progress=True)
    .makes("mem.diff", pages=CHANGED)
    .gives(runs=4, diff_bytes=5 * PAGE, length=2 * MIB, check_pages=0, synced=True),
    "seal an open file": seal(Open("mem.diff", is_written=True), parent=Open("mem")),
    "seal sync=none": seal(parent="mem", sync="none", progress=True).gives(synced=False),
    "seal on an archive": seal(parent=Archive("base.tzst", "mem")),
    "seal on a ranged archive": seal(parent=BASE, requests=1),
    "seal map_file": seal("filled.diff", **{"diff.map_file": "mem.map"}).gives(runs=4),
    "seal allow_dense_diff": seal("filled.diff", allow_dense_diff=True).gives(runs=1),
    "seal trust_diff_map": seal("ram/full.diff", trust_diff_map=True)
    .where(places.no_holes)
    .makes("ram/full.diff", places.FULL_DIFF),
    "seal beneath roots": seal(parent="mem", source_root=HERE, destination_root=HERE),
    "seal twice": seal("first").gives(left_alone=True, runs=4),
    "seal of a dense diff": seal("filled.diff").fails("inexact_map", path="filled.diff"),
    "seal on itself": seal(parent="mem.diff").fails("same_file"),
    "seal is cancelled": seal(cancel=True).fails("cancelled"),
    "make_diff parent": in_chain(
        call("make_diff", new="mem.later", output="new", map_file="mem.map", parent="mem")
    ).makes("new", DIFF, is_sealed=True),
    "make_diff on a ranged archive": in_chain(
        call(
            "make_diff", new="mem.later", output="new", map_file="mem.map", parent=BASE, requests=2
        )
    ).makes("new", DIFF, is_sealed=True),
    "pack parent": in_chain(
        call("pack", members=[{"diff": "mem.diff", "kind": "diff", "parent": "mem"}], archive="new")
    ).makes("new", members={"mem.diff": DIFF}),
    "pack on a ranged archive": in_chain(
        call(
            "pack",
            members=[{"diff": "mem.diff", "kind": "diff", "parent": BASE}],
            archive="new",
            requests=2,
        )
    ).makes("new", members={"mem.diff": DIFF}),
}

MERGES = {
    "merge of sealed diffs": merge().gives(runs=5),
    "merge of a cut seal": merge(diffs=["first", "cut"], allow_resize=True).fails(
        "invalid_map", path="cut"
    ),
    "merge on another base": merge("other").fails("wrong_base", path="first"),
    "merge lacks a diff": merge(diffs=["second"]).fails("wrong_base", path="second"),
    "merge allow_other_base": merge(diffs=["second"], allow_other_base=True).makes(
        "new", MEMORY + DIFF2
    ),
    "merge on an archive": merge(Archive("base.tzst")),
    "merge of an archive alone": merge(Archive(Open("base.tzst"), "mem"), []).makes("new", MEMORY),
    "merge of ranged archives": merge(BASE, ARCHIVES, requests=2),
    "fold of ranged archives": fold(ARCHIVES, requests=2),
    "fold in the wrong order": fold(["second", "first"]).fails("wrong_base"),
    "fold allow_other_base": fold(["second", "first"], allow_other_base=True).makes(
        "new", DIFF2 + DIFF
    ),
}

IMAGES = {
    "image": image(progress=True, source_root=HERE).gives(
        extent=[f"0:{2 * MIB}"], chunk=[f"0:{MIB}", f"{MIB}:{MIB}"]
    ),
    "image of open files": image(Open("mem"), [Open("mem.diff"), Open("mem.diff2")]),
    "image of ranged archives": image(BASE, ARCHIVES, requests=2, cache_size=MIB),
    "image of a ranged file": image(Ranged("mem"), [], MEMORY),
    "image allow_resize": image(
        diffs=["longer.diff"], holds=MEMORY + places.LONGER_DIFF, allow_resize=True
    ),
    "image allow_dense_diff": image(diffs=["filled.diff"], holds=DIFF, allow_dense_diff=True),
    "image trust_diff_map": image(
        diffs=["ram/full.diff"], holds=places.FULL_DIFF, trust_diff_map=True
    ).where(places.no_holes),
    "image allow_other_base": image(diffs=["second"], holds=MEMORY + DIFF2, allow_other_base=True),
    "image on another base": refused(image("other"), "wrong_base", path="first"),
    "image is cancelled": refused(image(cancel=True), "cancelled"),
}

SCENARIOS = {**SEALS, **MERGES, **IMAGES}


def seal_words(given):
    map_file = given.pop("diff.map_file", None)
    return [given.pop("diff"), *[f"--ranges={map_file}"] * bool(map_file)]


COMMANDS = {"seal": Command("seal", seal_words)}
