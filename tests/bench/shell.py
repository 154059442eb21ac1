"""Runs other programs."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Union

ROOT = Path(__file__).resolve().parents[2]

Word = Union[str, Path]


class Failure(Exception):
    """A program failed, or made the wrong output."""


class Unavailable(Exception):
    """This machine or this user cannot run the row."""


def run(*command: Word, cwd: Path = ROOT, env: Mapping[str, Word] | None = None) -> str:
    """What the command prints. `env` is added to the environment."""
    words = [str(word) for word in command]
    environment = {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}
    try:
        done = subprocess.run(
            words,
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="backslashreplace",
            check=False,
        )
    except FileNotFoundError as error:
        raise Unavailable(f"{error.filename} is not installed") from error
    if done.returncode:
        said = (done.stdout + done.stderr).strip()[-4000:]
        raise Failure(f"{shlex.join(words)} exited with {done.returncode}:\n{said}")
    return done.stdout
