"""Writes every generated file. With --check it only fails if one is not what it would write."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

from . import c, go, manual, python, rust

ROOT = Path(__file__).parents[2]
NOTICE = "Code generated from core/api by `make generate`. DO NOT EDIT."
RUFF = [sys.executable, "-m", "ruff", "format", "--stdin-filename"]
FORMATTERS = {
    ".rs": ["rustfmt", "--edition=2024"],
    ".go": ["gofmt"],
    ".c": ["cat"],
    ".py": [*RUFF, "it.py"],
    ".pyi": [*RUFF, "it.pyi"],
}


def finished(name: str, code: str) -> str:
    code = f"{'#' if '.py' in name else '//'} {NOTICE}\n\n{code}"
    return subprocess.check_output(FORMATTERS[Path(name).suffix], input=code, text=True, cwd=ROOT)


def main() -> None:
    code = {**rust.files(), **c.files(), **python.files(), **go.files()}
    files = {name: finished(name, text) for name, text in code.items()} | manual.files()
    stale = []
    for name, text in files.items():
        path = ROOT / name
        if not path.exists() or path.read_text() != text:
            stale.append(name)
            if "--check" not in sys.argv:
                path.write_text(text)
    if stale and "--check" in sys.argv:
        sys.exit(f"Run `make generate`. These are out of date: {', '.join(stale)}")


main()
