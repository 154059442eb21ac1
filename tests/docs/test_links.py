"""Every relative link leads to a file, and to a heading if it names one."""

import re
from urllib.parse import unquote, urlsplit

import pytest
from tests.bench.shell import ROOT
from tests.docs.pages import PAGES, prose


def links(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    inline = re.findall(r"\]\(([^)\s]+)", text)
    targets = inline + re.findall(r"^\[[^\]]+\]: *(\S+)", text, re.MULTILINE)
    return [link for link in map(urlsplit, targets) if not link.scheme]


def anchors(page):
    headings = re.findall(r"^#+ +(.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def target(page, link):
    return (page.parent / unquote(link.path)).resolve() if link.path else page


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    def is_broken(link):
        path = target(page, link)
        return not path.exists() or (link.fragment and link.fragment not in anchors(path))

    assert [link.geturl() for link in links(page) if is_broken(link)] == []


def test_the_readme_links_to_every_page():
    readme = ROOT / "README.md"
    assert set(PAGES) - {readme} - {target(readme, link) for link in links(readme)} == set()
