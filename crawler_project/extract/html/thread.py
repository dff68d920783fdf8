"""Finds the posts of a forum thread or a question's answers: blocks of one kind, with a time stamp between them."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from crawler_project.extract.html.outline import Block, Line, Outline, Totals
from crawler_project.extract.html.paths import step_of
from crawler_project.extract.html.phrases import PROSE, STAMP

_POST_NAME = re.compile(r"content|body|message|text|prose", re.IGNORECASE)
_NOT_POST_NAME = re.compile(r"sig(?:n|\b)|quote|related|suggest|recommend|teaser|excerpt|summary|card", re.IGNORECASE)

type Posts = dict[str, list[Block]]  # by the selector that finds them


def find_posts(outline: Outline, is_forum: bool, body: list[bool]) -> Posts:
    """On a page not known to be a forum's, only if `body` is itself among the posts: else they are mere comments."""
    lines = outline.lines
    stamps = [line.size < 1.5 * PROSE and bool(STAMP.search(line.text)) for line in lines]
    if sum(stamps) < 2:
        return {}
    stamped = Totals(stamps)
    repeats = Counter(line.text for line in lines)
    worth = Totals([_worth(line, stamp, repeats[line.text]) for line, stamp in zip(lines, stamps, strict=True)])
    scored = []
    for selector, blocks in _kinds(outline).items():
        gaps = [stamped.between(first.end, second.start) > 0 for first, second in pairwise(blocks)]
        if sum(gaps) > 0.6 * len(gaps) and not _are_summaries(outline, blocks):
            bonus = 1.3 if _POST_NAME.search(selector) else 1
            scored.append((bonus * sum(map(worth, blocks)), selector, blocks))
    posts: Posts = {}
    taken = [False] * len(lines)
    for score, selector, blocks in sorted(scored, key=lambda entry: -entry[0]):
        wanted = score > 0 and (not posts or (is_forum and _POST_NAME.search(selector) and score > PROSE))
        if wanted and not any(any(taken[block.start : block.end]) for block in blocks):
            posts[selector] = blocks
            for block in blocks:
                taken[block.start : block.end] = [True] * (block.end - block.start)
    if is_forum:
        return posts
    sizes = [line.size * kept for line, kept in zip(lines, body, strict=True)]
    among_posts = sum(size for size, is_taken in zip(sizes, taken, strict=True) if is_taken)
    return posts if among_posts > 0.6 * sum(sizes) and _are_signed(outline, posts) else {}


def _worth(line: Line, is_stamp: bool, repeats: int) -> float:
    if line.size < PROSE and (is_stamp or line.is_link or repeats > 1):
        return -15
    return line.size - line.linked - 8


def _kinds(outline: Outline) -> Posts:
    kinds = defaultdict(list)
    for block in outline.blocks[1:]:
        if block.names and "." in (step := step_of(block.node)) and not _NOT_POST_NAME.search(step):
            blocks = kinds[step]
            if blocks and blocks[-1].holds(block):  # a threaded reply, or a name used for layout
                blocks.pop()
            blocks.append(block)
    return {step: blocks for step, blocks in kinds.items() if len(blocks) > 1}


def _are_summaries(outline: Outline, blocks: list[Block]) -> bool:
    """Each comes with a different long link: it describes another page."""
    titles = {
        line.text
        for block in blocks
        for line in outline.lines[max(0, block.start - 2) : block.start + 1]
        if line.is_link and line.links == 1 and line.size > 30 and not STAMP.search(line.text)
    }
    return len(titles) > max(1, 0.6 * len(blocks))


def _are_signed(outline: Outline, posts: Posts) -> bool:
    """Little lies between posts but a name, a stamp and some buttons; between an article's parts there is less."""
    blocks = next(iter(posts.values()))
    gaps = [outline.lines[first.end : second.start] for first, second in pairwise(blocks)]
    signed = sum(any(line.links for line in gap) or len(gap) > 1 for gap in gaps)
    prose = sum(line.size for gap in gaps for line in gap if line.size - line.linked > 2 * PROSE)
    return signed > 0.8 * len(gaps) and prose < 0.2 * sum(map(outline.size, blocks))
