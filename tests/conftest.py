"""What the suites that cross languages share. `make test-scenarios` and its like build for them."""

import json
import os
import sys
from pathlib import Path

import pytest
from tests.bench.shell import ROOT, run
from tests.samples import write_samples


@pytest.fixture(scope="session")
def built():
    """The path of each Rust program and example by its name, and of the crate as `libholecopy`."""
    # These are among the targets of `cargo test --workspace`, so after it nothing is compiled.
    flags = "--locked --workspace --bins --examples --message-format=json"
    paths = {}
    for message in map(json.loads, run("cargo", "build", *flags.split()).splitlines()):
        if message.get("executable"):
            paths[message["target"]["name"]] = Path(message["executable"])
        elif message["reason"] == "compiler-artifact" and message["target"]["name"] == "holecopy":
            paths["libholecopy"] = Path(message["filenames"][0])
    return paths


@pytest.fixture(scope="session")
def staged(built, tmp_path_factory):
    """The environment of a user who has installed the command, the library and the package."""
    stage, programs = ROOT / "build/stage", tmp_path_factory.mktemp("bin")
    assert (stage / "lib/pkgconfig/holecopy.pc").exists(), "run `make stage-lib` first"
    (programs / "holecopy").symlink_to(built["holecopy"])
    return {
        "PATH": f"{programs}:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": stage / "lib/pkgconfig",
        "LD_LIBRARY_PATH": stage / "lib",
    }


@pytest.fixture
def samples(tmp_path):
    """A fresh directory that holds the files that the manual speaks of."""
    directory = tmp_path / "samples"
    directory.mkdir()
    write_samples(directory)
    return directory
