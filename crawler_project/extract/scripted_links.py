"""Addresses that are written out in full in a script: where a page sends its visitors, and where its controls lead."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

_MOVES = r"location(?:(?:\.href)?\s*=|\.(?:replace|assign)\()"
_ADDRESS = r"""\s*["']([^"']+)["']\s*[;,)\n]"""  # whole: nothing is added to it
_REDIRECT = re.compile(_MOVES + _ADDRESS)
_OPENED = re.compile(rf"(?:{_MOVES}|window\.open\(){_ADDRESS}")
_PAGE_ADDRESS = re.compile(r"(?:https?://|\.{0,2}/)\S+|[\w/-]+\.(?:s?html?|php|jsp|aspx?)(?:\?\S*)?")
_MAX_SCRIPT = 2000  # characters


def redirect_in(html: str) -> str | None:
    targets = _REDIRECT.findall(html) if len(html) < _MAX_SCRIPT else []
    return targets[-1] if targets else None


def scripted_links(tree: LexborHTMLParser) -> Iterator[tuple[str, LexborNode]]:
    for node in tree.css("[onclick],a[href^='javascript:' i],select[onchange]"):
        tag = node.attributes
        if node.tag == "select":
            for option in node.css("option[value]"):
                if _PAGE_ADDRESS.fullmatch(value := (option.attrs["value"] or "").strip()):
                    yield value, option
        elif "confirm(" not in (script := f"{tag.get('onclick')};{tag.get('href')};"):  # it would change something
            yield from ((target, node) for target in _OPENED.findall(script[:_MAX_SCRIPT]))
