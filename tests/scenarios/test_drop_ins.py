"""The stand-ins for shutil and continuity write to mounts that take only plain writes in order."""

import os
import subprocess

import pytest
from tests.bench.shell import Unavailable, run
from tests.bench.volumes import need_root
from tests.programs import build_go
from tests.samples import DISK, HOSTNAME, MEMORY

from holecopy import shutil

CONTINUITY = """package main

import (
	"os"

	fs "holecopy/continuity"
)

func main() {
	to := os.Args[1]
	for _, err := range []error{
		fs.CopyFile(to+"/new", "disk.raw"),
		fs.CopyFile(to+"/old", "disk.raw"),
		fs.CopyDir(to+"/tree", "rootfs"),
	} {
		if err != nil {
			panic(err)
		}
	}
}
"""


@pytest.fixture(params=["--sizing=refused", "--sizing=ignored", "--sizing=honest"])
def mount(request, built, tmp_path):
    """Its files lie in the folder `backing` beside it."""
    try:
        need_root("mounting FUSE")
    except Unavailable as reason:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(reason))
    backing, place = tmp_path / "backing", tmp_path / "mount"
    backing.mkdir(), place.mkdir()
    MEMORY.write(backing / "old")
    flags = ["--tied", "--writes=at-end", "--without=tmpfile,link,fallocate", request.param]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([built["testfs"], backing, place, *flags], **pipes) as server:
        assert server.stdout.readline() == b"mounted\n"
        yield place
        server.communicate()


@pytest.fixture(scope="module")
def continuity(staged, tmp_path_factory):
    return build_go(CONTINUITY, tmp_path_factory.mktemp("continuity") / "go", staged)


def wrong_files(mount):
    wanted = {"new": DISK, "old": DISK, "tree/var/disk.raw": DISK, "tree/etc/hostname": HOSTNAME}
    backing = mount.parent / "backing"
    return [name for name, it in wanted.items() if (backing / name).read_bytes() != bytes(it)]


def test_shutil(mount, samples):
    shutil.copy2(samples / "disk.raw", mount / "new")
    shutil.copyfile(samples / "disk.raw", mount / "old")
    shutil.copytree(samples / "rootfs", mount / "tree")
    assert wrong_files(mount) == []


def test_continuity(mount, samples, continuity, staged):
    run(continuity, mount, cwd=samples, env=staged)
    assert wrong_files(mount) == []
