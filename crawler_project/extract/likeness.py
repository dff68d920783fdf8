"""Short digests that stay the same when only a page's passing details change."""

import re
from hashlib import blake2b
from urllib.parse import unquote

from crawler_project.extract.html.parsing import parse
from crawler_project.model import Page

_CLOCKS_AND_TOKENS = re.compile(r"\d+:\d\d(?::\d\d)?(?:\.\d+)?|\b[0-9a-f-]{16,}\b|\d{9,}(?:\.\d+)?")
_NUMBERS_AND_DATES = re.compile(
    r"[\d\s〇一二三四五六七八九十]+|(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec|Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*"
)
_SHAPE_LENGTH = 1500


def _digest(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=8).digest()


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
    return _digest(_CLOCKS_AND_TOKENS.sub("", look))


def shape_of(page: Page) -> bytes:
    """The same for each month of an empty calendar."""
    middle = len(page.text) // 2
    sample = page.text[max(0, middle - _SHAPE_LENGTH // 2) :] if middle > _SHAPE_LENGTH else page.text
    return _digest(_NUMBERS_AND_DATES.sub("", page.title + sample[: 2 * _SHAPE_LENGTH] + page.side_text[:500]))
