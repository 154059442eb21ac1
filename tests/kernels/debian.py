"""Fetches Debian's packages and unpacks them into a directory. Nothing is installed."""

from __future__ import annotations

import platform
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.bench.shell import Unavailable, Word, run

DEBIAN_11 = "bullseye"
DEBIAN_12 = "bookworm"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def sources(release: str) -> list[tuple[str, str]]:
    """The suites of a release, each with the mirror that this machine's apt uses for Debian 12."""
    listing = run("apt-get", "indextargets", "--no-release-info", "--format=$(RELEASE) $(REPO_URI)")
    # Where apt has a suite twice, the first counts.
    mirrors = dict(line.split() for line in reversed(listing.splitlines()) if line[0] != " ")
    if DEBIAN_12 not in mirrors or platform.machine() != "x86_64":
        raise Unavailable("it needs Debian 12 on x86-64")
    if release != DEBIAN_12:
        return [(release, mirrors[DEBIAN_12])]
    return [
        (suite, mirrors[suite]) for suite in (release, f"{release}-security") if suite in mirrors
    ]


class Archive:
    """One release of Debian, as seen by an apt that has its own lists and nothing installed."""

    def __init__(self, release: str, home: Path) -> None:
        self.debs = home / "archives"
        for directory in (self.debs, home / "lists"):
            (directory / "partial").mkdir(parents=True)
        (home / "status").touch()
        (home / "sources.list").write_text(
            "".join(
                f"deb [arch=amd64 signed-by={KEYRING}] {mirror} {suite} main\n"
                for suite, mirror in sources(release)
            )
        )
        self.config = home / "apt.conf"
        self.config.write_text(
            f"""
            #clear APT::Update;
            Dir::Cache "{home}";
            Dir::Cache::pkgcache "pkgcache.bin";
            Dir::Etc::sourcelist "{home}/sources.list";
            Dir::Etc::sourceparts "-";
            Dir::State::extended_states "{home}/extended_states";
            Dir::State::lists "{home}/lists";
            Dir::State::status "{home}/status";
            Acquire::Languages "none";
            Acquire::Retries "3";
            APT::Install-Recommends "false";
            APT::Sandbox::User "root";
            Debug::NoLocking "true";
            """
        )
        self.apt("get", "update", "--error-on=any", "-o", "Acquire::GzipIndexes=false")

    def apt(self, tool: str, *words: Word) -> str:
        return run(f"apt-{tool}", "-c", self.config, *words, cwd=self.debs)

    def dependency(self, package: str) -> str:
        """The one package that a metapackage stands for."""
        return self.apt("cache", "depends", "--important", package).split("Depends:")[1].split()[0]

    def fetch(self, packages: Sequence[str]) -> None:
        """Fetches packages and all that they depend on."""
        self.apt("get", "install", "--download-only", "--yes", *packages)

    def fetch_alone(self, package: str) -> None:
        self.apt("get", "download", package)

    def unpack(self, into: Path, leave: Sequence[str]) -> None:
        """Unpacks what was fetched, but for the paths that match `leave`, and then deletes it."""
        script = 'dpkg-deb --fsys-tarfile "$0" | tar -x "$@"'
        flags = ["--keep-directory-symlink", "--no-same-owner", "--no-same-permissions"]
        flags += [f"--directory={into}", *(f"--exclude={pattern}" for pattern in leave)]

        def unpack_one(deb: Path) -> None:
            run("bash", "-o", "pipefail", "-c", f"umask 022; {script}", deb, *flags)
            deb.unlink()

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(unpack_one, self.debs.glob("*.deb")))


def empty_directory(path: Path) -> Path:
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(parents=True)
    return path
