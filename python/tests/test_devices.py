"""Block devices, on a loop device over a file of the test's own."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import PAGE, content, fails, make, need, packed

import holecopy
from holecopy import shutil as ours


@pytest.fixture
def device():
    need("root and losetup", os.geteuid() == 0 and shutil.which("losetup"))
    attach = ["losetup", "--find", "--show", make("volume", "zzzz")]
    attached = subprocess.run(attach, capture_output=True, text=True)
    need("a free loop device", attached.returncode == 0)
    yield attached.stdout.strip()
    subprocess.run(["losetup", "--detach", attached.stdout.strip()], check=True)


def test_a_device_is_written_only_with_overwrite(device):
    with fails("exists"):
        holecopy.copy_file(make("disk", "x.y"), device)
    assert content(device) == "zzzz"
    holecopy.copy_file("disk", Path(device), overwrite=True)
    assert content(device) == "x0yz"
    holecopy.merge(holecopy.Archive(packed("image", make("mem", ".m"))), [], device, overwrite=True)
    assert content(device) == "0myz"


def test_a_device_is_read_by_path_or_open(device):
    with open(device, "rb") as file:
        for given in (device, file, file.fileno()):
            holecopy.copy_file(given, "copy", overwrite=True)
            assert content("copy") == "zzzz"
            with holecopy.open_image(given, [make("diff", ".b..")]) as image:
                assert (image.length, image.pread(2, PAGE - 1)) == (4 * PAGE, b"zb")


@pytest.mark.parametrize("module", [shutil, ours], ids=["standard", "ours"])
def test_the_shutil_treats_a_device_as_the_standard_one_does(device, module):
    module.copyfile(make("disk", "x.y"), device)
    os.mkdir("src")
    os.symlink(device, "src/link")
    module.copytree("src", "dst")
    assert content(device) == content("dst/link") == "x0yz"
