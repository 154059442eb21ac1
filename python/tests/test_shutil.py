"""Each case runs with the standard module and with ours, and must leave and raise the same."""

import contextlib
import inspect
import os
import random
import shutil as standard
import socket
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support import layout, make, make_tree, need, python

import holecopy
from holecopy import shutil as ours

THEN = 1_000_000_000_123_456_789
NOBODY = 65534


def furnish():
    make_tree("file", "old", "tree/a.py", "tree/b.pyc", "tree/sub/c.pyc", "tree/sub/deep/d")
    make_tree(
        "full/a.py", "full/mine", "full/sub/mine", "odd/fine", "odd/locked/secret", "odd/shut"
    )
    Path("tree/sub/\udcff").write_text("no UTF-8")
    for directory in ("empty", "tree/void", "special", "broken"):
        os.mkdir(directory)
    for link, target in {
        "link": "file",
        "to-old": "old",
        "to-empty": "empty",
        "dangling": "nowhere",
        "tree/sub/up": "../a.py",
        "tree/to-sub": "sub",
        "full/b.pyc": "../old",
        "special/null": "/dev/null",
        "broken/dangling": "nowhere",
        "broken/itself": "itself",
        "broken/sound": os.path.abspath("file"),
    }.items():
        os.symlink(target, link)
    os.link("file", "hard")
    os.link("old", "old-twin")
    os.link("tree/a.py", "tree/twin")
    os.mkfifo("special/fifo")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("special/socket")
    for name in ("file", "tree", "tree/a.py", "tree/sub"):
        os.setxattr(name, "user.note", name.encode())
    modes = {"file": 0o751, "old": 0o600, "tree/b.pyc": 0o400, "tree/sub/deep": 0o550}
    for name, mode in {**modes, "special": 0o555, "odd/locked": 0, "odd/shut": 0}.items():
        os.chmod(name, mode)
    age()


def entries():
    for directory, directories, files in os.walk("."):
        yield from (os.path.join(directory, name) for name in directories + files)


def unlock(directory):
    """Left to itself, the clean-up of older Pythons would chmod through symlinks."""
    os.chmod(directory, 0o700)
    with os.scandir(directory) as found:
        for entry in found:
            if entry.is_dir(follow_symlinks=False):
                unlock(entry.path)


def age():
    for name in entries():
        os.utime(name, ns=(THEN, THEN), follow_symlinks=False)


def describe(name):
    status = os.lstat(name)
    facts = [stat.filemode(status.st_mode), status.st_uid, status.st_mtime_ns == THEN]
    if stat.S_ISLNK(status.st_mode):
        return [*facts, os.readlink(name).replace(os.getcwd(), "")]
    with contextlib.suppress(PermissionError):
        facts.append({key: os.getxattr(name, key) for key in os.listxattr(name)})
        if stat.S_ISREG(status.st_mode):
            facts += [status.st_nlink, Path(name).read_bytes()]
    return facts


def outcome(case, module):
    try:
        result = case(module)
    except Exception as error:
        if type(error) is standard.Error and isinstance(error.args[0], list):
            assert all(isinstance(why, str) and why for *_, why in error.args[0])
            result = sorted((os.fspath(src), os.fspath(dst)) for src, dst, _ in error.args[0])
        else:
            result = type(error), str(error), getattr(error, "errno", None)
    return result, {name: describe(name) for name in entries()}


@contextlib.contextmanager
def as_ordinary_user():
    before = os.geteuid()
    os.seteuid(before or NOBODY)
    try:
        yield
    finally:
        os.seteuid(before)


@pytest.fixture(params=["root", "user"])
def compare(request, monkeypatch):
    if request.param == "root":
        need("root", os.geteuid() == 0)
    # What the package imports late, the ordinary user may be unable to read.
    ours.copyfile(make("warm", "x"), "up")

    def run(case, prepare=furnish):
        outcomes = []
        for module in (standard, ours):
            with contextlib.ExitStack() as stack:
                if request.param == "user":
                    stack.enter_context(as_ordinary_user())
                monkeypatch.chdir(stack.enter_context(tempfile.TemporaryDirectory()))
                stack.callback(unlock, ".")
                prepare()
                outcomes.append(outcome(case, module))
        assert outcomes[1] == outcomes[0]

    return run


@pytest.mark.parametrize("function", ["copyfile", "copy", "copy2"])
@pytest.mark.parametrize(
    ("src", "dst", "follow_symlinks"),
    [
        *[("file", dst, True) for dst in ("new", "old", "to-old", "dangling", "empty", "to-empty")],
        *[
            ("file", dst, True)
            for dst in ("file", "hard", "link", ".", "", "absent/", "absent/new")
        ],
        *[("file", dst, True) for dst in ("old/new", "special/fifo", "special/new", "tree/b.pyc")],
        *[(src, "old", True) for src in ("missing", "dangling", "tree", "odd/shut", "a\0b")],
        *[(src, "new", True) for src in ("special/fifo", "special/socket", "link")],
        *[(src, "new", False) for src in ("file", "link", "dangling")],
        ("link", "old", False),
        (b"file", b"empty", True),
        (Path("file"), Path("new"), True),
        (Path("missing"), Path("new"), True),
        (Path("file"), Path("absent/new"), True),
        ("/proc/version", "new", True),
    ],
    ids=repr,
)
def test_a_file(compare, function, src, dst, follow_symlinks):
    compare(lambda shutil: getattr(shutil, function)(src, dst, follow_symlinks=follow_symlinks))


@pytest.mark.parametrize("symlinks", [False, True])
@pytest.mark.parametrize(
    ("src", "dst", "options"),
    [
        *[("tree", dst, {}) for dst in ("new", "new/", "a/b/new", "empty", "file", "dangling", "")],
        *[("tree", dst, {"dirs_exist_ok": True}) for dst in ("new", "empty", "to-empty", "full")],
        *[(src, "new", {}) for src in ("missing", "file", "tree/", "tree/to-sub", "empty")],
        *[(src, "new", {}) for src in ("special", "broken", "odd", "odd/locked")],
        ("tree", "file", {"dirs_exist_ok": True}),
        ("tree", "special/new", {}),
        ("tree/sub", "tree/sub/backup", {}),
        (b"tree", b"new", {}),
        (Path("tree"), Path("new"), {}),
        ("broken", "new", {"ignore_dangling_symlinks": True}),
        ("broken", "full", {"ignore_dangling_symlinks": True, "dirs_exist_ok": True}),
        ("tree", "new", {"ignore": standard.ignore_patterns("*.pyc", "deep")}),
        ("odd", "new", {"ignore": standard.ignore_patterns("shut")}),
        ("tree", "new", {"ignore": lambda directory, _: 1 / 0}),
        ("tree", "new", {"copy_function": standard.copy}),
        ("tree", "new", {"copy_function": standard.copy2}),
        ("tree/sub/deep", "new", {"copy_function": os.link}),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else repr(value),
)
def test_a_tree(compare, src, dst, options, symlinks):
    compare(lambda shutil: shutil.copytree(src, dst, symlinks, **options))


def test_ignore_is_asked_once_about_each_directory(compare):
    def case(shutil):
        asked = []
        shutil.copytree(
            Path("tree"), "new", ignore=lambda at, names: asked.append((at, sorted(names))) or []
        )
        return sorted(asked)

    compare(case)


@pytest.mark.parametrize("seed", range(8))
def test_a_random_tree(compare, seed):
    def prepare():
        dice = random.Random(seed)
        directories, files = ["src"], []
        os.mkdir("src")
        for index in range(60):
            name = f"{dice.choice(directories)}/{index}"
            kind = dice.choice("dddfffflp")
            if kind == "d":
                os.mkdir(name, dice.choice([0o700, 0o755, 0o1777]))
                directories.append(name)
            elif kind == "f":
                os.chmod(make(name, dice.choices("x0.", k=dice.randrange(4))), 0o400 | index)
                files.append(name)
            elif kind == "l":
                os.symlink(os.path.abspath(dice.choice([*files, "nowhere"])), name)
            else:
                os.mkfifo(name)
        age()

    ignore = standard.ignore_patterns("*7") if seed & 1 else None
    compare(lambda shutil: shutil.copytree("src", "dst", seed & 2, ignore), prepare)


@pytest.mark.parametrize("function", ["copyfile", "copy", "copy2", "copytree", "move"])
def test_the_signatures_are_the_standard_ones(function):
    def shape(module):
        parameters = inspect.signature(getattr(module, function)).parameters.values()
        return [
            (it.name, it.kind, getattr(it.default, "__name__", it.default)) for it in parameters
        ]

    assert shape(ours) == shape(standard)


def test_holes_are_kept_on_every_path():
    os.mkdir("src")
    make("src/a", "x..y.")
    ours.copyfile("src/a", make("old", "zzzzzzzz"))
    ours.copytree("src", "dst")
    assert layout("old") == layout("dst/a") == "x..y."
    ours.copytree("src", "dst", dirs_exist_ok=True, copy_function=standard.copy)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
        assert layout(ours.move("dst", elsewhere) + "/a") == "x..y."
    assert not os.path.exists("dst")


def test_a_default_copytree_is_one_job_of_the_engine(monkeypatch):
    make_tree("src/a", "src/sub/b")
    reports, copy_tree = [], holecopy.copy_tree
    monkeypatch.setattr(holecopy, "copy_tree", lambda *a, **k: reports.append(copy_tree(*a, **k)))
    ours.copytree("src", "dst")
    assert [report.files for report in reports] == [2]


@pytest.mark.parametrize("dst", ["new", "full"])
def test_a_sound_relative_link_is_not_taken_for_dangling(dst):
    make_tree("src/a", "full/mine")
    os.symlink("a", "src/link")
    ours.copytree("src", dst, ignore_dangling_symlinks=True, dirs_exist_ok=True)
    assert Path(dst, "link").read_text() == "a"


def test_a_loop_of_links_is_one_error():
    make_tree("src/sub/a")
    os.symlink("..", "src/sub/up")
    with pytest.raises(standard.Error) as raised:
        ours.copytree("src", "dst")
    assert [failure[:2] for failure in raised.value.args[0]] == [("src/sub/up", "dst/sub/up")]


def test_other_names_are_the_standard_modules():
    assert (ours.rmtree, ours.Error) == (standard.rmtree, standard.Error)
    assert not hasattr(ours, "no_such_name")


def test_a_star_import_gives_every_standard_name():
    names = {}
    exec("from holecopy.shutil import *", names)
    assert names.keys() - {"__builtins__"} == set(standard.__all__) <= set(dir(ours))
    assert (names["rmtree"], names["copy2"]) == (standard.rmtree, ours.copy2)


def test_no_hole_is_added_on_any_path():
    os.mkdir("src")
    make("src/a", "x00y0")
    ours.copytree("src", "dst")
    assert layout(ours.copy2("src/a", "b")) == layout("dst/a") == "x00y0"


def test_the_functions_may_take_the_place_of_the_standard_ones():
    make_tree("src/sub/a", "full/sub/mine")
    make("src/sub/sparse", "x.y")
    os.symlink("src/sub/a", "link")
    script = """if True:
        import shutil, tempfile
        from holecopy import shutil as ours
        for name in "copyfile", "copy", "copy2", "copytree", "move":
            setattr(shutil, name, getattr(ours, name))
        shutil.copy2("link", "copy", follow_symlinks=False)
        shutil.copytree("src", "full", dirs_exist_ok=True)
        with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
            shutil.move(shutil.move("src", elsewhere), "back")
    """
    assert python("-c", script).stderr == ""
    assert os.readlink("copy") == "src/sub/a"
    assert layout("full/sub/sparse") == layout("back/sub/sparse") == "x.y"


@pytest.mark.parametrize("error", ["EACCES", "EPERM", "EIO"])
@pytest.mark.parametrize("call", ["listxattr", "getxattr", "setxattr"])
def test_an_xattr_error_counts_as_in_the_standard_module(call, error):
    need("strace", standard.which("strace"))
    make_tree("src/a")
    os.setxattr("src/a", "user.note", b"1")
    script = """if True:
        import shutil, holecopy.shutil
        for module in shutil, holecopy.shutil:
            try:
                module.copytree("src", module.__name__)
                print("copied")
            except shutil.Error:
                print("failed")
    """
    strace = ["strace", "-f", "-o", os.devnull, f"--inject={call},f{call},l{call}:error={error}"]
    theirs, mine = subprocess.check_output([*strace, sys.executable, "-c", script]).split()
    assert mine == theirs
    assert error != "EIO" or mine == b"failed"
