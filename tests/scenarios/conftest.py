import contextlib
import os
import sys
from pathlib import Path

import pytest
from tests.bench.shell import ROOT
from tests.bench.volumes import Mounted, Volume
from tests.programs import build_c, build_go
from tests.scenarios.drivers import dispatch

DRIVERS = Path(__file__).parent / "drivers"


@pytest.fixture(scope="session")
def drivers(built, staged, tmp_path_factory):
    directory = tmp_path_factory.mktemp("drivers")
    (directory / "driver.c").write_text((DRIVERS / "driver.c").read_text() + dispatch.for_c())
    go = (DRIVERS / "driver.go").read_text() + dispatch.for_go()
    return {
        "rust": [built["scenario-driver"]],
        "c": [build_c(directory / "driver.c", directory / "c", staged)],
        "python": ["env", f"PYTHONPATH={ROOT}", sys.executable, DRIVERS / "driver.py"],
        "go": [build_go(go, directory / "go", staged)],
        "go without cgo": [build_go(go, directory / "plain", {**staged, "CGO_ENABLED": "0"})],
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
