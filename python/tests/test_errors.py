import asyncio
import errno
import inspect
import io
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from support import PAGE, content, fails, listing, make, make_tree, need

import holecopy
from holecopy import aio, shutil


@pytest.mark.parametrize("name", ["missing\udcff", b"missing\xff"])
def test_an_error_is_the_standard_one_with_more_on_it(name):
    with fails("not_found", FileNotFoundError) as raised:
        holecopy.copy_file(name, "b")
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert type(error) is type(raised.value)
        assert (error.errno, error.filename, error.operation) == (errno.ENOENT, name, "open")
        assert str(error) == r"cannot open missing\xff: No such file or directory"
        assert isinstance(error.report, holecopy.CopyReport)


def test_what_is_refused_leaves_everything_as_it_was():
    make("a", "aa"), make("old", "o"), make("short", "b"), make("filled", "b0")
    os.mkdir("directory")
    os.mkfifo("fifo")
    before = listing()
    with fails("exists", FileExistsError) as raised:
        holecopy.copy_file("a", "old")
    assert raised.value.filename == "old"
    with fails("wrong_type", IsADirectoryError):
        holecopy.copy_file("directory", "new")
    with fails("wrong_type", NotADirectoryError):
        holecopy.copy_tree("a", "new")
    with fails("wrong_type"):
        holecopy.copy_file("fifo", "new")
    with fails("same_file"):
        holecopy.copy_file("a", "./a", overwrite=True)
    with fails("length_mismatch") as raised:
        holecopy.merge("a", ["short"], "new")
    assert isinstance(raised.value.report, holecopy.MergeReport)
    with fails("inexact_map", match="ranges"):
        holecopy.merge_in_place("a", ["filled"])
    with fails("not_found", FileNotFoundError):
        holecopy.extents("missing")
    assert (listing(), content("a"), content("old")) == (before, "aa", "o")


def test_a_full_disk_is_enospc_and_leaves_nothing():
    need("root, to mount", subprocess.run(["unshare", "-m", "true"]).returncode == 0)
    make("a", "x" * 64)
    os.mkdir("small")
    script = """if True:
        import os, holecopy
        try:
            holecopy.copy_file("a", "small/b")
        except OSError as error:
            print(error.errno, error.kind, error.filename, os.listdir("small"))
    """
    mounted = 'mount -t tmpfs -o size=64k none small && exec "$0" -c "$1"'
    printed = subprocess.check_output(
        ["unshare", "-m", "sh", "-c", mounted, sys.executable, script]
    )
    assert printed.decode() == f"{errno.ENOSPC} no_space small/b []\n"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sparse": "sometimes"}, "auto, always, exact, never"),
        ({"preserve": ["mode", "colour"]}, "hardlinks"),
        ({"workers": 0}, "at least 1"),
        ({"workers": -1}, "workers is out of range"),
        ({"rate_limit": 1 << 64}, "rate_limit is out of range"),
        ({"mode": 1 << 32}, "mode is out of range"),
        ({"reflink": "always", "sparse": "never"}, "contradicts"),
    ],
)
def test_a_wrong_value_is_a_value_error_and_an_os_error(options, words):
    with fails("invalid_argument", ValueError, words) as raised:
        holecopy.copy_file(make("a", "x"), "b", **options)
    assert (raised.value.errno, listing()) == (errno.EINVAL, ["a"])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: holecopy.copy_tree(3, "b"), "source must be str, bytes or os.PathLike, not int"),
        (lambda: holecopy.copy_file("a", "b", "always"), "positional"),
        (lambda: holecopy.copy_file("a", "b", strategy=None), "unexpected keyword.*strategy"),
        (lambda: holecopy.copy_file("a", "b", overwrite="no"), "overwrite must be a bool"),
        (lambda: holecopy.copy_file("a", "b", sparse=True), "sparse must be a str"),
        (lambda: holecopy.copy_file("a", "b", rate_limit=1e6), "rate_limit must be an int"),
        (lambda: holecopy.copy_file("a", "b", progress=True), "progress must be callable"),
        (lambda: holecopy.copy_file("a", "b", cancel=True), "CancelToken"),
        (lambda: holecopy.copy_fd("a", "b"), "source must be a file descriptor"),
        (lambda: holecopy.copy_ranges(0, 0, [(0, 1)]), "range at index 0"),
        (lambda: holecopy.copy_tree("a", "b", xattr_exclude="user.a"), "must be a list"),
        (lambda: holecopy.merge("a", "diff", "b"), "diffs must be a list"),
        (lambda: holecopy.merge("a", Path("diff"), "b"), "diffs must be a list"),
        (lambda: holecopy.merge("a", {"one", "two"}, "b"), "oldest first"),
        (lambda: holecopy.ranges_from_bitmap(5, PAGE), "bytes-like"),
    ],
)
def test_a_wrong_type_is_a_type_error_that_names_the_argument(call, words):
    with pytest.raises(TypeError, match=words):
        call()


def test_a_name_that_no_file_can_have_is_refused():
    with fails("invalid_argument", ValueError, "null byte"):
        holecopy.copy_file(make("a", "x"), "b\0c")
    with pytest.raises(UnicodeEncodeError):
        holecopy.copy_file("a", "\ud800")
    assert listing() == ["a"]


def test_files_that_cannot_be_used_are_refused():
    with open(make("a", "x"), "rb") as source:
        for mode in ("ab", "rb"):
            with open(make("b", "y"), mode) as destination, fails("invalid_argument"):
                holecopy.copy_fd(source, destination)
        with pytest.raises(ValueError, match="closed file"):
            holecopy.copy_fd(source, destination)
        with pytest.raises(io.UnsupportedOperation):
            holecopy.copy_fd(source, io.BytesIO())
        with fails("invalid_argument"):
            holecopy.copy_fd(source, -1)
        with pytest.raises(OSError) as raised:
            holecopy.copy_fd(source, 1 << 30)
        assert raised.value.errno == errno.EBADF
        with open("b", "r+b") as destination:
            with fails("invalid_argument", match="overwrite does not apply"):
                holecopy.copy_fd(source, destination, overwrite=True)
            for ranges in ([(0, 0, PAGE + 1)], [(0, -1, 1)], [(0, 1, 1), (0, 0, 1)]):
                with fails("invalid_argument", match="at index"):
                    holecopy.copy_ranges(source, destination, ranges)
    assert content("b") == "y"


@pytest.mark.parametrize("defaults", [True, False], ids=["defaults", "none"])
def test_every_option_in_a_signature_is_taken(defaults):
    make("a", "x"), make("diff", "."), make_tree("tree/a")
    with open("a", "rb") as source, open("open", "wb") as destination:
        for job, arguments in {
            holecopy.copy_file: ("a", "b"),
            holecopy.copy_fd: (source, destination),
            holecopy.copy_ranges: (source, destination, []),
            holecopy.copy_tree: ("tree", "c"),
            holecopy.merge: ("a", ["diff"], "d"),
            holecopy.merge_in_place: ("d", ["diff"]),
        }.items():
            parameters = list(inspect.signature(job).parameters.values())[len(arguments) :]
            assert len(parameters) >= 10
            options = {it.name: it.default if defaults else None for it in parameters}
            assert isinstance(job(*arguments, **options), holecopy.Report)


ODD = "odd\x1b[2J\r"


class OddNumber(int):
    def __str__(self):
        return ODD


@pytest.mark.parametrize(
    "call",
    [
        lambda: holecopy.copy_file("a", "b", **{ODD: 1}),
        lambda: asyncio.run(aio.copy_file("a", "b", **{ODD: asyncio.sleep})),
        lambda: holecopy.copy_file("a", "b", workers=OddNumber(-1)),
        lambda: holecopy.copy_file("a", "b", source_root=OddNumber(1 << 30)),
        lambda: holecopy.copy_file("a", "b", sparse=ODD),
        lambda: holecopy.copy_file("a", "b", preserve=[ODD]),
        lambda: holecopy.copy_file("a", "b", expect_digest=ODD),
        lambda: holecopy.copy_file(ODD + "\0", "b"),
        lambda: holecopy.copy_file(ODD, "b"),
        lambda: holecopy.pack([holecopy.Member(ODD, "a")], "b"),
        lambda: shutil.copyfile(ODD, "b"),
        lambda: shutil.copytree(ODD, "b"),
    ],
)
def test_no_message_has_a_callers_control_characters(call):
    with pytest.raises((TypeError, OSError)) as raised:
        call()
    assert str(raised.value).isprintable()
    assert "[2J" in str(raised.value)
