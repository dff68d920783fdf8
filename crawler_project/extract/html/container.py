"""Chooses the block that best covers the lines that trafilatura kept, and least else."""

import re
from itertools import pairwise

from crawler_project.extract.html.outline import HEADINGS, Block, Line, Outline, Totals, size_of
from crawler_project.extract.html.paths import step_of
from crawler_project.extract.html.phrases import PROSE, SMALL_PRINT
from crawler_project.extract.html.roles import Role

NEAR_HEADLINE = 30  # lines
_AFTER_TITLE = re.compile(r" - |[_|]")
_SHORT_PAGE = 15 * PROSE
_PARTS_OF_TEXT = frozenset({"p", "ul", "ol", "li", "dl", "dt", "dd", "pre", "blockquote", *HEADINGS})


def find_headline(outline: Outline, title: str) -> int | None:
    """The number of the line that repeats the page's title, or a good part of it."""
    title = title.casefold()
    found = [
        (line.block.tag in HEADINGS, not line.linked, line.block.tag == "h1", len(line.text), -number)
        for number, line in enumerate(outline.lines)
        if len(line.text) <= len(title) + 1
        and (line.size > 10 or line.block.tag in HEADINGS)
        and (len(line.text) > 0.3 * len(title) or line.size > 20 or line.block.tag == "h1")
        and (text := line.text.casefold().rstrip("¶#")) in title
        and title.find(text) < len(title) / 3  # the end is the site's name
    ]
    if found:
        return -max(found)[-1]
    # It may follow a label, as in "Topic: ...", or be a post's first words.
    start = _AFTER_TITLE.split(title)[0][:20]
    labelled = (number for number, line in enumerate(outline.lines) if start in line.text[:40].casefold())
    return next(labelled, None) if size_of(start) >= 20 else None


def is_near(block: Block, headline: int | None, lines: int = NEAR_HEADLINE) -> bool:
    """A body holds its headline or follows it closely."""
    return headline is None or block.start - lines < headline < block.end


def find_container(outline: Outline, voted: list[bool], roles: list[Role], headline: int | None) -> Block:
    worth = Totals(list(map(_worth, outline.lines, voted, roles, strict=True)))
    best = max(reversed(outline.blocks), key=lambda block: worth(block) * _nearness(block, headline))
    if worth(best) <= 0:
        return outline.root
    while best.parent and best.tag in _PARTS_OF_TEXT:
        best = best.parent
    gain = Totals([line.size * (vote and not line.is_link) for line, vote in zip(outline.lines, voted, strict=True)])
    return _with_headline(outline, _with_other_sections(outline, best, gain), roles, gain, headline)


def _nearness(block: Block, headline: int | None) -> float:
    if headline is None:
        return 1
    return 0.35 if block.end <= headline else max(0.35, 1 - max(0, block.start - headline - 10) / NEAR_HEADLINE)


def _worth(line: Line, vote: bool, role: Role) -> float:
    if role == Role.COMMENTS and not vote:
        return -2  # the article's own block may hold hundreds
    if line.is_link:
        if line.links == 1 and (vote or line.block.tag in ("td", "th", "dt")):
            return 0
        return -min(line.size, 60)
    if role and not vote:
        return -min(line.size, 30)
    if line.size < 6 * PROSE and line.block.tag != "pre" and SMALL_PRINT.search(line.text):
        return -min(line.size, 60)
    if not vote and line.block.tag in HEADINGS:
        return -2
    if not vote:
        return (
            line.size / 10
            if line.size > PROSE and not line.linked and line.block.tag in ("li", "section")
            else -min(line.size, 20)
        )
    own = line.size - line.linked
    return (own if own > PROSE or line.block.tag in HEADINGS else own / 3) - line.linked / 2


def _with_headline(outline: Outline, best: Block, roles: list[Role], gain: Totals, headline: int | None) -> Block:
    """Widen to a block that the headline opens, if that adds much plain text: short pages are mostly short lines."""
    lines = outline.lines
    if headline is None:
        headline = next((number for number, line in enumerate(lines) if line.block.tag == "h1" and not line.linked), -9)
    plain = Totals([line.size * (not role and not line.is_link) for line, role in zip(lines, roles, strict=True)])
    clutter = Totals([bool(role) or line.is_link for line, role in zip(lines, roles, strict=True)])
    for outer in best.lineage():
        if 0 <= headline - outer.start < 2:
            added = plain(outer) - plain(best) - lines[headline].size * (headline < best.start)
            added_lines = (outer.end - outer.start) - (best.end - best.start)
            is_clean = clutter(outer) - clutter(best) <= 0.2 * added_lines or outline.size(outer) < _SHORT_PAGE
            if (is_clean and added > 0.25 * plain(best)) or gain(outer) > 1.5 * gain(best):
                return outer
    return best


def _with_other_sections(outline: Outline, best: Block, gain: Totals) -> Block:
    """Widen to take in blocks like this one, which the links or adverts between them may have outweighed."""
    steps = {id(outer): step_of(inner.node) for inner, outer in pairwise(best.lineage())}
    widest = best
    for block in outline.blocks:
        outer = block.parent
        if outer and block.names and id(outer) in steps and not block.holds(best) and outer.holds(widest):
            is_text = gain(block) > max(PROSE, 0.7 * outline.size(block)) or (
                outline.size(block) > 10 * PROSE
                and outline.linked(block) < 0.15 * outline.size(block)
                and not block.role
                and outline.size(block) > 2 * PROSE * (block.end - block.start)
            )
            if is_text and step_of(block.node) == steps[id(outer)]:
                widest = outer
    return widest
