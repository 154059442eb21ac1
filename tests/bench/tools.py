"""Builds and installs the programs that the benchmark runs, each when it is first needed."""

from __future__ import annotations

import os
import shutil
import sys
import zipfile
from functools import cached_property
from pathlib import Path

from .shell import ROOT, Failure, Unavailable, Word, run

HERE = Path(__file__).parent
CRATES = {"xcp": "0.24.9", "cpz": "3.2.1", "b3sum": "1.8.7"}


def announce(step: str) -> None:
    print(f"  ({step})", file=sys.stderr, flush=True)


class Tools:
    def __init__(self, directory: Path, holecopy: Path | None = None) -> None:
        self.directory = directory
        self.given = holecopy
        self.target = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
        self.versions: dict[str, str] = {}
        (directory / "bin").mkdir(parents=True, exist_ok=True)

    def _noted(self, name: str, program: Path, origin: str = "") -> Path:
        if name not in self.versions:
            # pzstd prints it on stderr.
            said = run(
                "sh", "-c", '"$0" "$1" 2>&1', program, "--" * (name != "openssl") + "version"
            )
            self.versions[name] = said.splitlines()[0].strip("* ") + origin
            announce(f"using {self.versions[name]}")
        return program

    def helper(self, name: str) -> Path:
        """One of the C programs beside this file."""
        source, program = HERE / f"{name}.c", self.directory / "bin" / name
        changed = max(path.stat().st_mtime for path in (source, *HERE.glob("*.h")))
        if not program.exists() or program.stat().st_mtime < changed:
            run("cc", "-O3", "-Wall", "-Wextra", "-pthread", "-static", "-o", program, source)
        return program

    def peer(self, name: str) -> Path:
        if name in CRATES:
            program = self.directory / "bin" / name
            if not program.exists():
                announce(f"installing {name} from crates.io")
                run("cargo", "install", "--root", self.directory, f"{name}@{CRATES[name]}")
            return self._noted(name, program)
        found = shutil.which(name)
        if not found:
            raise Unavailable(f"{name} is not installed")
        return self._noted(name, Path(found), " from this system")

    def newest(self, name: str, package: str) -> Path:
        """Conda-forge's, which is newer than most systems' own."""
        program = self.directory / package / "bin" / name
        if not program.exists() and shutil.which("micromamba"):
            announce(f"installing {package} from conda-forge")
            try:
                run(
                    "micromamba",
                    "create",
                    "-y",
                    "-p",
                    program.parents[1],
                    "-c",
                    "conda-forge",
                    package,
                )
            except Failure as failure:
                announce(str(failure))
        if program.exists():
            return self._noted(name, program, " from conda-forge")
        return self.peer(name)

    @cached_property
    def cp(self) -> Path:
        return self.newest("cp", "coreutils")

    @cached_property
    def python(self) -> Path:
        return self._noted("python", Path(sys.executable))

    @cached_property
    def holecopy(self) -> Path:
        if not self.given:
            announce("building holecopy")
            run("make", "command")
        return self._noted("holecopy", self.given or self.target / "release/holecopy")

    @cached_property
    def release(self) -> str:
        """The command's version. What one has packed, an older one may not read."""
        return run(self.holecopy, "--version").split()[-1]

    @cached_property
    def library(self) -> Path:
        """A prefix that holds a release build of the C library."""
        announce("building the library")
        prefix = self.directory / "prefix"
        run("make", "install-lib", f"PREFIX={prefix}", "DESTDIR=")
        return prefix

    @cached_property
    def page_reader(self) -> Path:
        prefix, program = self.library, self.directory / "bin/page_reader"
        flags = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lholecopy"]
        run("cc", "-O2", "-pthread", "-o", program, HERE / "page_reader.c", *flags)
        return program

    @cached_property
    def testfs(self) -> Path:
        announce("building testfs")
        run("cargo", "build", "--release", "--locked", "-p", "holecopy-tests", "--bin", "testfs")
        return self.target / "release/testfs"

    @cached_property
    def python_package(self) -> Path:
        """A directory for PYTHONPATH that holds a release build."""
        announce("building the wheel")
        package = self.directory / "python"
        shutil.rmtree(package, ignore_errors=True)
        run("make", "venv")
        run(ROOT / ".venv/bin/maturin", "build", "--release", "-i", self.python, "-o", package)
        with zipfile.ZipFile(next(package.glob("*.whl"))) as wheel:
            wheel.extractall(package)
        return package

    @cached_property
    def go_benchmarks(self) -> Path:
        """The Go module's test program, linked with a release build."""
        announce("building the Go benchmarks")
        prefix, program = self.library, self.directory / "bin/go-benchmarks"
        linking: dict[str, Word] = {
            "PKG_CONFIG_PATH": prefix / "lib/pkgconfig",
            "CGO_LDFLAGS": f"-Wl,-rpath,{prefix}/lib",
        }
        run("go", "test", "-c", "-o", program, cwd=ROOT / "ffi/go", env=linking)
        return program
