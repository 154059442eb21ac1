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


def test_seal():
    printed = run("seal", make("diff", ".b0."), make("mem", "aaaa"))
    assert printed == f"1 runs, {2 * PAGE} bytes, 2 check pages\n"
    Path("moved").write_bytes(Path("diff").read_bytes())
    holecopy.merge("mem", ["moved"], "new")
    assert content("new") == "ab0a"


def test_open_image():
    printed = run("open_image", make("mem", "aa"), make("diff", "b."))
    assert printed == f"{2 * PAGE} bytes, which begin with 62626262\n{2 * PAGE} bytes at 0\n"


def test_restore():
    holecopy.pack([holecopy.Member("image", make("mem", "aa.a"))], "0")
    holecopy.pack([holecopy.Member("diff", make("one", "b0.."), parent="mem")], "1")
    holecopy.pack([holecopy.Member("diff", make("two", "..c."), parent="one")], "2")
    assert f"first {PAGE} of {4 * PAGE} bytes" in run("restore", "0", "1", "2", "new")
    assert content("new") == "b0ca"
    assert python(EXAMPLES / "restore.py", "0", "2", "gap").returncode == 1
    assert not os.path.exists("gap")


def test_ship():
    ran = python(EXAMPLES / "ship.py", make("old", "aaaa"), make("later", "ab.a"), "new")
    assert (ran.returncode, content("new")) == (0, "ab0a")
