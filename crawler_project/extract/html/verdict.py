"""Asks trafilatura which lines of a page are body text.

Its cost grows with the number of elements, so it is shown a slim copy: blocks with text, their names, and no inline
markup but links. Each line starts with a character of its own, which says exactly which lines came through.
"""

import re
from functools import cache
from html import escape
from typing import TYPE_CHECKING

from crawler_project.extract.html.outline import Block, Line, Outline

if TYPE_CHECKING:
    from trafilatura.settings import Extractor

_MAX_LINES = 1500  # trafilatura's time grows faster than its input
_MAX_DEPTH = 60
_FIRST_LABEL = 0x20000  # rare Han characters: trafilatura drops private-use ones
_LABEL = re.compile("[\U00020000-\U0002a6df]")
_LAYOUT = frozenset({"table", "tr", "td", "th", "form", "center", "fieldset"})


def body_lines(outline: Outline) -> list[bool] | None:
    """For each line, whether trafilatura keeps it. None if the page is too long to ask."""
    from trafilatura import bare_extraction

    if len(outline.lines) > _MAX_LINES:
        return None
    kept = [False] * len(outline.lines)
    if kept and (document := bare_extraction(_slim(outline), options=_options())):
        for label in _LABEL.findall("".join(document.body.itertext())):
            kept[ord(label) - _FIRST_LABEL] = True
    return kept


@cache
def _options() -> Extractor:
    from trafilatura.settings import Extractor

    return Extractor(output_format="xml", fast=True, comments=False)


def _slim(outline: Outline) -> str:
    parts = ["<html><body>"]
    open_blocks: list[tuple[Block, str]] = []
    blocks = iter(outline.blocks[1:])
    block = next(blocks, None)
    shown_from = 0
    for number, line in enumerate(outline.lines):
        while open_blocks and open_blocks[-1][0].end <= number:
            parts.append(open_blocks.pop()[1])
        while block and block.start == number:
            if number >= shown_from and _is_menu(outline, block):
                shown_from = block.end
            if number >= shown_from and len(open_blocks) < _MAX_DEPTH:
                opening, closing = _tags(block)
                parts.append(opening)
                open_blocks.append((block, closing))
            block = next(blocks, None)
        if number >= shown_from:
            parts.append(_markup(line, chr(_FIRST_LABEL + number)))
    return "".join(parts) + "".join(closing for _, closing in reversed(open_blocks)) + "</body></html>"


def _is_menu(outline: Outline, block: Block) -> bool:
    size = outline.size(block)
    return block.end - block.start > 2 and size - outline.linked(block) < min(0.1 * size, 80)


def _tags(block: Block) -> tuple[str, str]:
    # trafilatura drops forms, and takes layout tables for data: shown as plain blocks, they are judged by their text.
    tag = "div" if block.tag in _LAYOUT else block.tag
    if not block.names:
        return f"<{tag}>", f"</{tag}>"
    get = block.node.attrs.get
    names = "".join(f' {key}="{escape(value)}"' for key in ("id", "class", "role", "itemprop") if (value := get(key)))
    return f"<{tag}{names}>", f"</{tag}>"


def _markup(line: Line, label: str) -> str:
    text = label + _LABEL.sub("字", line.text[:2000]).replace("&", "+").replace("<", "(")
    if line.linked:
        split = len(text) * line.linked // line.size
        text = f'<a href="/">{text[:split]}</a>{text[split:]}'
    block = line.block
    if block.tag in ("div", "body", "section", "article", "main") or block.tag in _LAYOUT:
        return f"<p>{text}</p>"
    return text if block.end - block.start == 1 else f"{text}<br>"
