"""Parses HTML, refusing what would take the parser too long."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser

from crawler_project.errors import BadInput

MAX_CHARACTERS = 20_000_000
MAX_TAGS = 500_000  # opening and closing ones
MAX_DEPTH = 5_000  # the HTML parsing algorithm takes time in the square of the depth

_ALWAYS_SCAN_TAGS = 60_000
_STRETCH = 4096
_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)|<(/?)([a-z][^\s/<>]*+)([^<>]*+(?<=/)>)?",
    re.DOTALL | re.IGNORECASE,
)
_NEVER_NEST = {
    *("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr"),
    *("a", "body", "colgroup", "dd", "dt", "form", "head", "html", "li", "option", "p", "rp", "rt"),
    *("tbody", "td", "tfoot", "th", "thead", "tr"),
}


_CELLS = {"td", "th", "tr"}
_PARAGRAPHS = {"p", "li", "dd", "dt"}
_STYLES = {"font", "span", "b", "i", "u", "em", "strong"}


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
    for _, closing, name, self_closed in _TAG.findall(html):
        name = name.lower()
        if name in _CELLS and open_now["table"]:  # ends what the last cell left open
            while stack[-1] != "table":
                open_now[stack.pop()] -= 1
        elif name in _PARAGRAPHS:
            while stack and stack[-1] in _STYLES:
                open_now[stack.pop()] -= 1
        if not name or name in _NEVER_NEST or (self_closed and (open_now["svg"] or name == "svg")):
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
