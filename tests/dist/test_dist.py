"""What `make dist` has built works, wherever it is unpacked. Another machine's runs in qemu-user."""

import os
import platform
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from tests.bench.shell import ROOT, run
from tests.install.test_install import PROGRAMS, check_program, is_shared
from tests.programs import build_go

DIST = Path(os.environ.get("HOLECOPY_DIST", ROOT / "dist"))
ARCHIVES = {path.name.split("-")[-2]: path for path in DIST.glob("holecopy-*-linux.tar.gz")}
IN_GO = {"x86_64": "amd64", "aarch64": "arm64"}
# The C library makes these before and after `main`.
AT_START = {"set_tid_address", "uname", "exit_group"}


@dataclass
class Release:
    architecture: str
    prefix: Path
    cc: str
    # The words before a program's own.
    runner: list


@pytest.fixture(scope="module", params=sorted(ARCHIVES))
def release(request, tmp_path_factory):
    architecture, prefix = request.param, tmp_path_factory.mktemp("unpacked")
    run("tar", "-xf", ARCHIVES[architecture], "-C", prefix, "--strip-components=1")
    if architecture == platform.machine():
        return Release(architecture, prefix, "cc", [])
    runner = [f"qemu-{architecture}", "-L", f"/usr/{architecture}-linux-gnu"]
    return Release(architecture, prefix, f"{architecture}-linux-gnu-gcc", runner)


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    (archive,), directory = DIST.glob("*-go.tar.gz"), tmp_path_factory.mktemp("module")
    run("tar", "-xf", archive, "-C", directory, "--strip-components=1")
    return directory


def is_static(program):
    return "NEEDED" not in run("readelf", "--dynamic", program)


def build_static_c(release, program):
    env = {"PKG_CONFIG_PATH": release.prefix / "lib/pkgconfig"}
    flags = shlex.split(run("pkg-config", "--static", "--cflags", "--libs", "holecopy", env=env))
    run(release.cc, "-static", "-o", program, PROGRAMS / "user.c", *flags)
    return program


def test_the_checksums_cover_every_archive():
    checked = run("sha256sum", "--check", "SHA256SUMS", cwd=DIST)
    assert ARCHIVES and checked.count(": OK") == len(ARCHIVES) + 1


def test_the_command(release, samples):
    holecopy = [*release.runner, release.prefix / "bin/holecopy"]
    assert is_static(holecopy[-1])
    run(*holecopy, "copy", "disk.raw", "clone.raw", cwd=samples)
    check_program(samples, *holecopy, "merge", "mem", "mem.diff", "--output=mem.new")
    run(*holecopy, "copy", "-a", "rootfs", "rootfs.new", cwd=samples)
    run("diff", "-r", "--no-dereference", "rootfs", "rootfs.new", cwd=samples)
    assert (release.prefix / "share/man/man1/holecopy-copy.1").exists()


def test_c_through_pkg_config(release, samples, tmp_path):
    check_program(samples, *release.runner, build_static_c(release, tmp_path / "user"))


@pytest.mark.parametrize("library", ["holecopy", "static"])
def test_c_through_cmake(library, release, samples, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.13)
        project(user C)
        find_package(holecopy 0.2 REQUIRED)
        add_executable(user {PROGRAMS / "user.c"})
        target_link_libraries(user holecopy::{library})""")
    build = tmp_path / "build"
    flags = [f"-DCMAKE_PREFIX_PATH={release.prefix}", f"-DCMAKE_C_COMPILER={release.cc}"]
    run("cmake", "-S", tmp_path, "-B", build, *flags)
    run("cmake", "--build", build)
    assert is_shared(build / "user") == (library == "holecopy")
    check_program(samples, *release.runner, build / "user")


@pytest.mark.parametrize("flags", [[], ["-ldflags=-linkmode=external -extldflags=-static"]])
def test_go_with_the_library_inside(flags, release, module, samples, tmp_path):
    env = {"GOARCH": IN_GO[release.architecture], "CGO_ENABLED": "1", "CC": release.cc}
    env["PKG_CONFIG"] = shutil.which("false")
    text = (PROGRAMS / "user.go").read_text()
    program = build_go(text, tmp_path / "user", env, *flags, module=module)
    assert not is_shared(program) and is_static(program) == bool(flags)
    check_program(samples, *release.runner, program)


def test_go_without_cgo(release, module, samples, tmp_path):
    env = {"GOARCH": IN_GO[release.architecture], "CGO_ENABLED": "0"}
    program = build_go((PROGRAMS / "user.go").read_text(), tmp_path / "user", env, module=module)
    command = shlex.join(map(str, [*release.runner, release.prefix / "bin/holecopy"]))
    (tmp_path / "holecopy").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    (tmp_path / "holecopy").chmod(0o755)
    check_program(samples, *release.runner, program, env={"PATH": f"{tmp_path}:{os.defpath}"})


def test_the_manuals_system_calls_hold_for_this_architecture(release, samples, tmp_path):
    manual = (ROOT / "docs/guarantees.md").read_text().partition("## System calls")[2]
    cells = re.findall(r"^\| (`.*?) \|", manual, re.MULTILINE)
    listed = set(re.findall(r"`(\w+)`", " ".join(cells)))
    (tmp_path / "calls.c").write_text("#include <asm/unistd.h>\n")
    known = set(re.findall(r"__NR_(\w+)", run(release.cc, "-E", "-dM", tmp_path / "calls.c")))
    # It is newer than some systems' headers.
    assert len(listed) > 50 and listed - known <= {"cachestat"}

    log, program = tmp_path / "calls", build_static_c(release, tmp_path / "user")
    tracer = [*release.runner, "-strace", "-D", log] if release.runner else ["strace", "-fo", log]
    check_program(samples, *tracer, program)
    # An strace that is older than cachestat prints its number.
    calls = log.read_text().replace("syscall_0x1c3(", "cachestat(")
    made = set(re.findall(r"^\d+ +(\w+)\(", calls, re.MULTILINE))
    assert "pwrite64" in made and made - listed <= {*AT_START, "execve", "arch_prctl", "readlink"}
