"""Parses HTML, refusing what would take the parser too long."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser

from crawler_project.errors import BadInput

MAX_CHARACTERS = 20_000_000
MAX_TAGS = 500_000  # opening and closing ones
MAX_DEPTH = 5_000  # the HTML parsing algorithm takes time in the square of the depth

_ALWAYS_SCAN_TAGS = 30_000
_STRETCH = 4096
_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)|<(/?)([a-z][^\s/<>]*+)(?![^<>]*+(?<=/)>)",
    re.DOTALL | re.IGNORECASE,
)
_NEVER_NEST = frozenset(
    [
        "a",
        "area",
        "base",
        "body",
        "br",
        "col",
        "colgroup",
        "dd",
        "dt",
        "embed",
        "form",
        "head",
        "hr",
        "html",
        "img",
        "input",
        "li",
        "link",
        "meta",
        "option",
        "p",
        "param",
        "rp",
        "rt",
        "source",
        "tbody",
        "td",
        "tfoot",
        "th",
        "thead",
        "tr",
        "track",
        "wbr",
    ]
)


def parse(html: str) -> LexborHTMLParser:
    """Raises `BadInput` for a page past one of the limits above."""
    if len(html) > MAX_CHARACTERS:
        raise BadInput(f"the page has {len(html):,} characters; the limit is {MAX_CHARACTERS:,}")
    tags = html.count("<")
    if tags > MAX_TAGS:
        raise BadInput(f"the page has {tags:,} tags; the limit is {MAX_TAGS:,}")
    if (tags > _ALWAYS_SCAN_TAGS or (tags > MAX_DEPTH and _looks_deep(html))) and _is_too_deep(html):
        raise BadInput(f"the page nests tags more than {MAX_DEPTH:,} deep")
    return LexborHTMLParser(html)


def _looks_deep(html: str) -> bool:
    """A quick guess that spares most pages the scan."""
    depth = 0
    for start in range(0, len(html), _STRETCH):
        opened = html.count("<", start, start + _STRETCH) - 2 * html.count("</", start, start + _STRETCH + 1)
        depth = max(0, depth + opened)
        if depth > MAX_DEPTH - _STRETCH // 3:
            return True
    return False


def _is_too_deep(html: str) -> bool:
    stack: list[str] = []
    open_now: Counter[str] = Counter()
    for _, closing, name in _TAG.findall(html):
        name = name.lower()
        if not name or name in _NEVER_NEST:
            continue
        if not closing:
            stack.append(name)
            open_now[name] += 1
            if len(stack) > MAX_DEPTH:
                return True
        elif open_now[name]:
            while (inner := stack.pop()) != name:
                open_now[inner] -= 1
            open_now[name] -= 1
    return False
