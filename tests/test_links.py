"""Every relative link in the documents leads to a file, and to a heading if it names one."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
FOLDERS = ["docs", "examples", "specs", "tests"]
PAGES = [*ROOT.glob("*.md"), *(page for name in FOLDERS for page in (ROOT / name).rglob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_links_resolve():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((\S+?)\)", prose(page))]
    assert links
    assert not [
        f"{page.relative_to(ROOT)}: {link}"
        for page, link in links
        if "://" not in link and not resolves(page, link)
    ]


def test_pages_that_the_source_names_exist():
    sources = [path for name in ("compiler", "runtime") for path in (ROOT / name).rglob("*.[ch]")]
    named = {page for path in sources for page in re.findall(r"docs/\S+\.md", path.read_text())}
    assert named
    assert not [page for page in named if not (ROOT / page).exists()]
