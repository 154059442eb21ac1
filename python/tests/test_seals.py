"""Sealed diffs and their parents."""

import asyncio
import os
import shutil
from pathlib import Path

import pytest
from support import PAGE, Store, content, fails, layout, listing, make, packed

import holecopy
from holecopy import Archive, Diff, Member, aio
from holecopy import shutil as ours


def without_holes(name):
    Path("dense").write_bytes(Path(name).read_bytes())
    return "dense"


def test_a_diff_is_sealed_by_path_open_or_with_its_map():
    holecopy.write_map(make("path", ".b0."), "map")
    with open(make("open", ".b0."), "r+b") as file:
        for name, diff in {
            "path": Path("path"),
            "open": file,
            "ranges": Diff(make("ranges", "zb0z"), [(PAGE, PAGE, 2 * PAGE)]),
            "mapped": Diff(make("mapped", "zb0z"), map_file="map"),
        }.items():
            report = holecopy.seal(diff)
            assert (report.runs, report.diff_bytes, report.left_alone) == (1, 2 * PAGE, False)
            holecopy.merge_in_place(make("mem", "aaaa"), [without_holes(name)])
            assert content("mem") == "ab0a"
    assert asyncio.run(aio.seal("path")).left_alone
    with fails("not_found") as raised:
        holecopy.seal(b"absent")
    assert raised.value.filename == b"absent"


def seal(parent):
    holecopy.seal(make("diff", ".b0."), parent=parent)
    return "diff"


def make_diff(parent):
    ranges = [(PAGE, PAGE, 2 * PAGE)]
    holecopy.make_diff(None, make("later", "ab0a"), "diff", ranges=ranges, parent=parent)
    return "diff"


def pack(parent):
    return Archive(packed("diff", make("diff", ".b0."), parent=parent))


@pytest.mark.parametrize("job", [seal, make_diff, pack])
@pytest.mark.parametrize("form", ["path", "open", "ranged", "archive", "ranged archive"])
def test_a_parent_of_any_form_lets_a_wrong_base_be_refused(job, form):
    archive = packed("image", make("mem", "aaaa"))
    with open("mem", "rb") as file:
        forms = {"path": "mem", "open": file, "ranged": Store("mem").ranged()}
        forms |= {"archive": Archive(archive), "ranged archive": Store(archive).archive()}
        diff = job(forms[form])
    make("other", "zzzz")
    with fails("wrong_base", match="diff"):
        holecopy.merge("other", [diff], "wrong")
    with fails("wrong_base"):
        holecopy.open_image("other", [diff])
    holecopy.merge("other", [diff], "forced", allow_other_base=True)
    holecopy.merge("mem", [diff], "right")
    assert (content("right"), content("forced")) == ("ab0a", "zb0z")
    assert "wrong" not in listing()


def test_a_parent_of_the_wrong_type_is_named():
    with pytest.raises(TypeError, match=r"parent must be .*, not float"):
        holecopy.seal(make("diff", "b"), parent=1.5)
    with fails("invalid_argument", match="only a diff has a parent"):
        holecopy.pack([Member("image", "diff", parent="diff")], "archive")


@pytest.mark.parametrize(
    "job",
    [
        lambda **bare: holecopy.make_diff(make("old", "aaaa"), make("new", "ab0a"), "d", **bare),
        lambda **bare: holecopy.fold([make("one", ".b.."), make("two", "..0.")], "d", **bare),
        lambda **bare: holecopy.unpack(packed("diff", make("x", ".b0."), name="d"), ".", **bare),
    ],
    ids=["make_diff", "fold", "unpack"],
)
@pytest.mark.parametrize("bare", [False, True])
def test_a_new_diff_is_sealed_unless_it_is_to_be_bare(job, bare):
    job(bare=bare)
    if bare:
        assert layout("d") == ".b0."
    else:
        assert list(holecopy.extents(without_holes("d"))) == [(PAGE, 2 * PAGE)]


def test_the_shutil_copies_a_sealed_diff_as_plain_bytes():
    os.mkdir("src")
    holecopy.seal(make("src/diff", ".b0."))
    shutil.copy("src/diff", "standard"), ours.copy("src/diff", "file"), ours.copytree("src", "dst")
    assert len({Path(name).read_bytes() for name in ("standard", "file", "dst/diff")}) == 1
