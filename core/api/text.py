"""Descriptions as comments."""

from __future__ import annotations

import textwrap


def comment(doc: str, start: str, indent: int = 0) -> str:
    """Its paragraphs, wrapped for code that is indented by this much, with `start` on each line."""
    paragraphs = [
        textwrap.wrap(" ".join(it.split()), 99 - indent - len(start)) for it in doc.split("\n\n")
    ]
    lines = [line for paragraph in paragraphs for line in ["", *paragraph]][1:]
    return "".join(f"{' ' * indent}{start} {line}".rstrip() + "\n" for line in lines)
