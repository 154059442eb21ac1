import contextlib
import os
import sys
from pathlib import Path

import pytest
from tests.bench.volumes import Mounted, Volume
from tests.programs import build_c, build_go

DRIVERS = Path(__file__).parent / "drivers"


@pytest.fixture(scope="session")
def drivers(built, staged, tmp_path_factory):
    directory = tmp_path_factory.mktemp("drivers")
    return {
        "rust": [built["scenario-driver"]],
        "c": [build_c(DRIVERS / "driver.c", directory / "c", staged)],
        "python": [sys.executable, DRIVERS / "driver.py"],
        "go": [build_go((DRIVERS / "driver.go").read_text(), directory / "go", staged)],
    }


@pytest.fixture(scope="session")
def xfs(tmp_path_factory):
    mounted = Mounted(Volume("xfs", "xfs", 0), tmp_path_factory.mktemp("volume"), scale=1)
    with contextlib.ExitStack() as stack:
        stack.callback(mounted.close, keep=False)
        mounted.open()
        yield mounted.path


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)
