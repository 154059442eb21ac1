"""Every snippet in the README and the manual is a whole program, and succeeds on the samples."""

import sys

import pytest
from tests.bench.shell import run
from tests.docs.pages import PAGES, snippets
from tests.programs import build_c, build_go

NOT_RUN = ("text", "console", "json", "toml")
SNIPPETS = [s for page in PAGES for s in snippets(page) if s.language not in NOT_RUN]


@pytest.mark.parametrize("snippet", SNIPPETS, ids=lambda snippet: snippet.place)
def test_snippet(snippet, built, staged, samples, tmp_path):
    source, program = tmp_path / f"snippet.{snippet.language}", tmp_path / "program"
    source.write_text(snippet.text)
    if snippet.language == "sh":
        command = ["bash", "-euo", "pipefail", source]
    elif snippet.language == "python":
        command = [sys.executable, "-W", "error", source]
    elif snippet.language == "c":
        command = [build_c(source, program, staged)]
    elif snippet.language == "go":
        command = [build_go(snippet.text, program, staged)]
    elif snippet.language == "rust":
        crate = built["libholecopy"]
        linking = ["--extern", f"holecopy={crate}", "-L", built["holecopy"].parent / "deps"]
        run("rustc", "--edition=2024", "-Dwarnings", *linking, "-o", program, source)
        command = [program]
    else:
        pytest.fail(f"mark it sh, python, c, go or rust to run it, or else one of {NOT_RUN}")
    run(*command, cwd=samples, env=staged)


def test_each_language_has_a_snippet():
    assert {snippet.language for snippet in SNIPPETS} >= {"sh", "python", "c", "go", "rust"}
