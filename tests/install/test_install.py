"""Each way to install, tried outside the checkout, gives something that copies and merges."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from tests.bench.shell import run
from tests.programs import build_c, build_go
from tests.samples import DIFF, DISK, MEMORY

PROGRAMS = Path(__file__).parent / "programs"
MATURIN = Path(sys.executable).with_name("maturin")


def check_results(samples):
    for name, expected in (("clone.raw", DISK), ("mem.new", MEMORY + DIFF)):
        is_right = (samples / name).read_bytes() == bytes(expected)
        assert is_right, name
        (samples / name).unlink()


def check_program(samples, *command, env=None):
    run(*command, cwd=samples, env=env)
    check_results(samples)


def check_command(samples, holecopy):
    run(holecopy, "copy", "disk.raw", "clone.raw", cwd=samples)
    check_program(samples, holecopy, "merge", "mem", "mem.diff", "--output=mem.new")


def is_shared(program):
    return "[libholecopy.so.2]" in run("readelf", "--dynamic", program)


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_pip(source, repository, samples, tmp_path, tmp_path_factory):
    # One path for all three, since pyo3 is built anew for each interpreter that it sees.
    venv = tmp_path_factory.getbasetemp() / "venv"
    python = venv / "bin/python"
    run(sys.executable, "-m", "venv", "--clear", "--without-pip", venv)
    if source == "wheel":
        run(MATURIN, "build", "--release", "-i", python, "-o", tmp_path, cwd=repository)
        (package,) = tmp_path.glob("holecopy-*-cp39-abi3-*.whl")
    elif source == "sdist":
        run(MATURIN, "sdist", "-o", tmp_path, cwd=repository)
        (package,) = tmp_path.glob("holecopy-*.tar.gz")
    else:
        package = f"git+{repository.as_uri()}"
    run(sys.executable, "-m", "pip", "--python", python, "install", package, cwd=tmp_path)

    check_program(samples, python, "-I", PROGRAMS / "user.py")
    check_command(samples, venv / "bin/holecopy")
    (installed,) = venv.glob("lib/*/site-packages/holecopy")
    assert (installed / "py.typed").exists() and (installed / "_native.pyi").exists()


def test_cargo_install(repository, samples, tmp_path):
    flags = ["--locked", "--git", repository.as_uri(), "--root", tmp_path]
    run("cargo", "install", *flags, "holecopy-cli", cwd=tmp_path)
    check_command(samples, tmp_path / "bin/holecopy")


def test_cargo_dependency(repository, samples, tmp_path):
    project = tmp_path / "user"
    run("cargo", "new", "--vcs=none", project, cwd=tmp_path)
    run("cargo", "add", "--git", repository.as_uri(), "holecopy", cwd=project)
    shutil.copy(PROGRAMS / "user.rs", project / "src/main.rs")
    check_program(samples, "cargo", "run", "--release", "--manifest-path", project / "Cargo.toml")


@pytest.fixture(scope="module")
def prefix(repository, tmp_path_factory):
    """Installed as a packager does: into DESTDIR first, and then moved to where it belongs."""
    directory = tmp_path_factory.mktemp("installed")
    prefix, staging = directory / "prefix", directory / "staging"
    run("make", "install", f"PREFIX={prefix}", f"DESTDIR={staging}", cwd=repository)
    assert not prefix.exists()
    Path(f"{staging}{prefix}").rename(prefix)
    assert [path for path in staging.rglob("*") if not path.is_dir()] == []
    return prefix


@pytest.fixture
def finding(prefix):
    return {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}


def test_make_install_brings_the_command(prefix, samples):
    check_command(samples, prefix / "bin/holecopy")
    for name in (
        "man/man1/holecopy.1",
        "bash-completion/completions/holecopy",
        "zsh/site-functions/_holecopy",
        "fish/vendor_completions.d/holecopy.fish",
    ):
        assert "merge" in (prefix / "share" / name).read_text()


def test_c_shared(prefix, finding, samples, tmp_path):
    program = build_c(PROGRAMS / "user.c", tmp_path / "user", finding)
    assert is_shared(program)
    check_program(samples, program, env={"LD_LIBRARY_PATH": prefix / "lib"})


def test_c_static(finding, samples, tmp_path):
    flags = shlex.split(
        run("pkg-config", "--static", "--cflags", "--libs", "holecopy", env=finding)
    )
    run("cc", "-static", "-o", tmp_path / "user", PROGRAMS / "user.c", *flags)
    assert not is_shared(tmp_path / "user")
    check_program(samples, tmp_path / "user")


@pytest.mark.parametrize("tags", ["", "holecopy_static"])
def test_go_module(tags, repository, prefix, finding, samples, tmp_path):
    # Go's cache does not notice that pkg-config now gives other paths, but it notices this.
    env = {**finding, "CGO_CFLAGS": f"-I{prefix}/include"}
    text, module = (PROGRAMS / "user.go").read_text(), repository / "ffi/go"
    program = build_go(text, tmp_path / "user", env, f"-tags={tags}", module=module)
    assert is_shared(program) == (not tags)
    check_program(samples, program, env={} if tags else {"LD_LIBRARY_PATH": prefix / "lib"})


def test_make_demo(repository):
    printed = run("make", "demo", cwd=repository)
    assert printed.count("The bytes are the same.") == 2
    assert os.listdir(repository / "build") == []
