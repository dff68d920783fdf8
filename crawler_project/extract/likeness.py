"""Short digests that stay the same when only a page's passing details change."""

import re
from hashlib import sha256
from urllib.parse import unquote

from crawler_project.extract.html.parsing import parse
from crawler_project.model import Page

_CLOCKS_AND_TOKENS = re.compile(r"\d+:\d\d(?::\d\d)?(?:\.\d+)?|\b[0-9a-f-]{16,}\b|\d{9,}(?:\.\d+)?")
_SAMPLE = 4000  # characters from each end of a long text


def _digest(data: bytes) -> bytes:
    return sha256(data).digest()[:8]


def look_of(url: str, html: str) -> bytes:
    """What a visitor sees, and where its links lead, without any echo of the URL."""
    tree = parse(html)
    targets = [node.attrs.get("href") or node.attrs.get("src") or "" for node in tree.css("a, frame, iframe")]
    tree.strip_tags(["script", "style"])
    look = "\n".join([tree.text(), *targets])
    path = url[url.index("/", 8) :]
    for echo in (url, path, unquote(path), path.partition("?")[0]):
        if len(echo) > 1:
            look = re.sub(rf"{re.escape(echo)}(?![\w/])", "", look)
    return _digest(_CLOCKS_AND_TOKENS.sub("", look).encode())


def shape_of(page: Page) -> bytes:
    """The same each year for a month of an empty calendar."""
    sample = page.title + page.text[:_SAMPLE] + page.text[_SAMPLE:][-_SAMPLE:] + page.side_text[:_SAMPLE]
    return _digest(sample.encode().translate(None, b"0123456789- \n"))
