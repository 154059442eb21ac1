import json
import os
from pathlib import Path

from support import PAGE, content, layout, listing, make, make_tree, python

import holecopy

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "python"


def run(name, *arguments):
    ran = python(EXAMPLES / f"{name}.py", *arguments)
    assert (ran.returncode, ran.stderr) == (0, "")
    return ran.stdout


def test_copy_file():
    assert f"done: {3 * PAGE} of {3 * PAGE}" in run("copy_file", make("a", "x.y"), "b")
    assert layout("b") == "x.y"
    assert python(EXAMPLES / "copy_file.py", "a", "b").stderr.endswith("(exists)\n")


def test_copy_fd():
    inode = os.stat(make("disk", "zzzz")).st_ino
    run("copy_fd", make("template", "x.y"), "disk")
    assert (layout("disk"), os.stat("disk").st_ino) == ("x.y", inode)


def test_copy_ranges():
    ranges = json.loads(run("copy_ranges", make("diff", ".b0..c"), "packed"))
    holecopy.merge_in_place(make("mem", "aaaaaa"), [holecopy.Diff("packed", ranges)])
    assert (content("packed"), content("mem")) == ("b0c", "ab0aac")


def test_copy_tree():
    make_tree("src/etc/hostname", "src/boot.log")
    assert run("copy_tree", "src", "dst") == "1 files in 2 directories, 1 left out\n"
    assert listing("dst") == ["etc", "etc/hostname"]


def test_merge():
    run("merge", make("mem", "aaa"), make("one", "bb."), make("two", ".c."), "new")
    assert content("new") == "bca"


def test_merge_in_place():
    Path("bitmap").write_bytes(bytes([0b1010]))
    run("merge_in_place", make("mem", "aaaa"), make("pages", "bc"), "bitmap")
    assert content("mem") == "abac"


def test_extents():
    assert run("extents", make("a", ".x.")) == "4096 4096\nthe map is exact\n"


def test_write_map():
    entries = json.loads(run("write_map", make("a", ".x.")))
    assert [entry["data"] for entry in entries] == [False, True, False]


def test_clone_many():
    run("clone_many", make("image", "x.y"), "one", "two")
    assert layout("one") == layout("two") == "x.y"
