import os
import shutil

import pytest
from tests.bench.shell import ROOT, run


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A git repository elsewhere, with what would be committed here and nothing that was built."""
    directory = tmp_path_factory.mktemp("holecopy")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split(
        "\0"
    ):
        if (ROOT / name).is_file():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, directory / name)
    identity = [
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "-c",
        "commit.gpgsign=false",
    ]
    for step in (["init"], ["add", "--all"], [*identity, "commit", "--message=Snapshot"]):
        run("git", *step, cwd=directory)
    return directory


@pytest.fixture(scope="session", autouse=True)
def quick_builds():
    """Every install builds the release profile. Here it is not optimised, and all of them share
    one target directory, so that each dependency is compiled once."""
    target = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "install-tests"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CARGO_TARGET_DIR", str(target))
        patch.setenv("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
        patch.setenv("CARGO_PROFILE_RELEASE_LTO", "off")
        # Nothing may lead an installed program back to the checkout, or to the make that ran us.
        for name in ("PYTHONPATH", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "MAKEFLAGS", "DESTDIR"):
            patch.delenv(name, raising=False)
        yield
