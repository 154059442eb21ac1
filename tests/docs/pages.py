"""Reads the README and the manual."""

import re
import textwrap
from dataclasses import dataclass

from tests.bench.shell import ROOT

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")])
FENCE = re.compile(r"^( *)(`{3,})(\S*).*\n((?:.*\n)*?)\1\2 *$", re.MULTILINE)


@dataclass(frozen=True)
class Snippet:
    place: str
    language: str
    text: str


def snippets(page):
    text = page.read_text()
    for found in FENCE.finditer(text):
        line = text.count("\n", 0, found.start()) + 1
        yield Snippet(f"{page.relative_to(ROOT)}:{line}", found[3], textwrap.dedent(found[4]))


def prose(page):
    return FENCE.sub("", page.read_text())
