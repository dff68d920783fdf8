"""Asks trafilatura which lines of a page are body text.

Its cost grows with the number of elements, so it is shown a slim copy: blocks with text, their names, and no inline
markup but links. Each line starts with a character of its own, which says exactly which lines came through.
"""

import re
import warnings
from collections.abc import Callable
from functools import cache
from html import escape

from crawler_project.extract.html.outline import Block, Line, Outline
from crawler_project.extract.html.phrases import PROSE
from crawler_project.extract.html.roles import Role

_FIRST_LINES, _LAST_LINES = 160, 40
_MAX_DEPTH = 60
_FIRST_LABEL = 0x20000  # rare Han characters: trafilatura drops private-use ones
_LABEL = re.compile("[\U00020000-\U0002a6df]")
_LAYOUT = frozenset({"table", "tr", "td", "th", "form", "center", "fieldset"})


def body_lines(outline: Outline) -> list[bool]:
    """For each line, whether trafilatura keeps it. A long page's middle is not shown, and passes if plain."""
    lines = outline.lines
    shown = [True] * len(lines)
    for block in outline.blocks[1:]:
        if shown[block.start] and _is_menu(outline, block):
            shown[block.start : block.end] = [False] * (block.end - block.start)
    numbers = [number for number, is_shown in enumerate(shown) if is_shown]
    kept = [False] * len(lines)
    if len(numbers) > _FIRST_LINES + 2 * _LAST_LINES:
        roles = outline.roles()
        for number in numbers[_FIRST_LINES:-_LAST_LINES]:
            kept[number] = not roles[number] and not lines[number].is_link
        del numbers[_FIRST_LINES:-_LAST_LINES]
    for label in _LABEL.findall(_trafilatura()(_slim([lines[number] for number in numbers]))) if numbers else ():
        kept[numbers[ord(label) - _FIRST_LABEL]] = True
    return kept


@cache
def _trafilatura() -> Callable[[str], str]:
    with warnings.catch_warnings(action="ignore"):  # it imports urllib3's optional SOCKS support, which complains
        from trafilatura import bare_extraction
        from trafilatura.settings import Document, Extractor

    # Its slow fallbacks are off: `body.find_body` has its own, which need no second parse.
    options = Extractor(output_format="xml", fast=True, comments=False)

    def extract(html: str) -> str:
        document = bare_extraction(html, options=options)
        return "".join(map(str, document.body.itertext())) if isinstance(document, Document) else ""

    return extract


def _slim(lines: list[Line]) -> str:
    parts = ["<html><body>"]
    open_blocks: list[tuple[Block, str]] = []  # each with its closing tag
    for number, line in enumerate(lines):
        while open_blocks and not open_blocks[-1][0].holds(line.block):
            parts.append(open_blocks.pop()[1])
        innermost = open_blocks[-1][0] if open_blocks else None
        new, block = [], line.block
        while block.parent and block is not innermost:
            new.append(block)
            block = block.parent
        for block in reversed(new):
            is_plain = not block.names and block.tag in _LAYOUT and block is not line.block
            opening, closing = ("", "") if is_plain or len(open_blocks) > _MAX_DEPTH else _tags(block)
            parts.append(opening)
            open_blocks.append((block, closing))
        parts.append(_markup(line, chr(_FIRST_LABEL + number)))
    return "".join(parts) + "".join(closing for _, closing in reversed(open_blocks)) + "</body></html>"


def _is_menu(outline: Outline, block: Block) -> bool:
    own = outline.own(block)
    if block.role == Role.MENU:
        return own < min(4 * PROSE, outline.own(outline.root) / 4)
    return block.end - block.start > 2 and own < min(0.1 * outline.size(block), 80)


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
