"""Builds the Rust test programs, and lists their tests."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.bench.shell import Failure, run

SUITES = [
    "copy",
    "merge",
    "tree",
    "snapshots",
    "archives",
    "folders",
    "images",
    "devices",
    "filesystems",
]


@dataclass(frozen=True)
class Test:
    suite: str
    program: Path
    name: str

    def __str__(self) -> str:
        return f"{self.suite}::{self.name}"


def needed(patterns: Sequence[str]) -> list[str]:
    """The suites to build: all, unless each pattern begins with the name of one."""
    named = {pattern.split("::")[0] if "::" in pattern else "" for pattern in patterns}
    return (
        [suite for suite in SUITES if suite in named] if named and named <= set(SUITES) else SUITES
    )


def build(suites: Sequence[str], workspace: bool) -> list[Test]:
    """Every test of these suites, those that only a guest can run included."""
    cargo = shlex.split(os.environ.get("CARGO", "cargo"))
    flags = ["--workspace" if workspace else "--package=holecopy-tests"]
    flags += [f"--test={suite}" for suite in suites]
    output = run(
        *cargo, "test", "--locked", "--no-run", "--message-format=json-render-diagnostics", *flags
    )
    artifacts = [json.loads(line) for line in output.splitlines()]
    programs = {
        one["target"]["name"]: one["executable"] for one in artifacts if "executable" in one
    }
    return [
        Test(suite, Path(programs[suite]), line.removesuffix(": test"))
        for suite in suites
        for line in run(programs[suite], "--list", "--format=terse").splitlines()
    ]


def select(tests: Sequence[Test], patterns: Sequence[str]) -> list[Test]:
    """The tests whose full name contains one of the patterns. Each pattern must match a test."""
    for pattern in patterns:
        if not any(pattern in str(test) for test in tests):
            raise Failure(f"no test has {pattern!r} in its name")
    return [test for test in tests if any(pattern in str(test) for pattern in patterns)]
