"""Finds the posts of a forum thread or a question's answers: blocks of one kind, with a time stamp between them."""

import re
from collections import Counter, defaultdict
from itertools import islice, pairwise

from crawler_project.extract.html.outline import Block, Line, Outline, Totals, size_of
from crawler_project.extract.html.paths import step_of
from crawler_project.extract.html.phrases import PROSE, SENTENCE_END, STAMP

_TEXT_NAME = re.compile(r"content|body|message|msg|text|prose|markdown", re.IGNORECASE)
_POST_NAME = re.compile(r"(?:post|reply|comment|answer|message)[-_]{0,2}(?:content|body|text|message)$|msg$", re.I)
_NOT_POST_NAME = re.compile(r"sig(?:n|\b)|quote|related|suggest|recommend|teaser|excerpt|notice|alert|widget", re.I)
_NOT_AROUND_POSTS = re.compile(r"sidebar|widget|related|suggest|recommend|footer", re.IGNORECASE)
_FORUM_NAME = re.compile(
    r"forum|(?<![\w-])(?:bb[sp]|thread|question)\b|postbit|topic[-_]?(?:post|detail|body|view|item|title)", re.I
)

type Posts = dict[str, list[Block]]  # by the selector that finds them


def has_forum_markup(outline: Outline, headline: int | None) -> bool:
    """Blocks that are named for a forum hold the headline, or much of the text."""
    named = [block for block in outline.blocks if block.names and _FORUM_NAME.search(block.names)]
    if headline is not None and any(block.start <= headline < block.end for block in named):
        return True
    return any(outline.own(block) > 0.3 * outline.own(outline.root) for block in named)


def find_posts(outline: Outline, is_forum: bool, body: list[bool], headline: int | None) -> Posts:
    """On a page not known to be a forum's, only if `body` is itself among the posts: else they are mere comments."""
    lines = outline.lines
    ranked = _rank(outline, is_forum, headline)
    if not ranked:
        return {}
    _, selector, blocks, is_stamped = ranked[0]
    thread = next(outer for outer in blocks[0].lineage() if outer.holds(blocks[-1]))
    posts: Posts = {}
    taken = [False] * len(lines)
    for score, other_selector, others, has_stamps in ranked:
        # Only comments on the posts may join them.
        joins = is_forum and has_stamps and score > max(PROSE, 25 * len(others)) and all(map(thread.holds, others))
        if (joins or not posts) and not any(any(taken[block.start : block.end]) for block in others):
            posts[other_selector] = others
            for block in others:
                taken[block.start : block.end] = [True] * (block.end - block.start)
    sizes = [(line.size * kept, is_taken) for line, kept, is_taken in zip(lines, body, taken, strict=True)]
    among_posts = sum(size for size, is_taken in sizes if is_taken)
    if is_forum:  # whose site may have articles too
        missed = sum(size for size, is_taken in sizes[blocks[0].start :] if size > PROSE and not is_taken)
        return posts if is_stamped or missed < among_posts + PROSE else {}
    is_body = among_posts > 0.6 * sum(size for size, _ in sizes)
    return posts if is_body and _are_signed(outline, selector, blocks) else {}


def split_off_buttons(lines: list[str], posts: int) -> tuple[list[str], list[str]]:
    """What was written, and the buttons and time stamps that come with nearly every post."""
    labels = Counter(line for line in lines if size_of(line) < PROSE * 0.6 and not SENTENCE_END.search(line))
    often = max(2, 0.7 * posts)
    stamps = {line for line in labels if STAMP.search(line)}
    furniture = {line for line, count in labels.items() if count >= often}
    if sum(labels[line] for line in stamps) >= often:
        furniture |= stamps
    written = [line for line in lines if line not in furniture]
    return (written, [line for line in labels if line in furniture]) if len(written) >= posts else (lines, [])


def is_stamp(line: Line) -> bool:
    return line.size < 1.5 * PROSE and bool(STAMP.search(line.text))


def _rank(outline: Outline, is_forum: bool, headline: int | None) -> list[tuple[float, str, list[Block], bool]]:
    """The kinds of block that may be posts, best first: score, selector, blocks, and whether stamps part them."""
    stamps = list(map(is_stamp, outline.lines))
    if sum(stamps) < 2 and not is_forum:
        return []
    stamped = Totals(stamps)
    repeats = Counter(line.text for line in outline.lines)
    worth = Totals([_worth(line, stamp, repeats[line.text]) for line, stamp in zip(outline.lines, stamps, strict=True)])
    mains = [block for block in outline.blocks if block.tag == "main" and block.start <= (headline or -1) < block.end]
    ranked = []
    for selector, blocks in _kinds(outline).items():
        if (score := sum(map(worth, blocks))) <= 0 or (len(blocks) == 1 and not is_forum):
            continue
        naming = 1.15 if _POST_NAME.search(selector) else 1.1 if _TEXT_NAME.search(selector) else 1
        gaps = [stamped.between(first.end, second.start) > 0 for first, second in pairwise(blocks)]
        is_stamped = sum(gaps) > 0.6 * len(gaps)
        is_apart = all(first.end < second.start for first, second in pairwise(blocks))
        if not is_stamped and not (is_forum and is_apart and naming > (1 if gaps else 1.1)):
            continue
        if headline is not None:  # the posts follow it closely
            distance = blocks[0].start - headline
            score *= 0.1 if blocks[0].end <= headline else 1 / (1 + max(0, distance - 15) / 15)
        if all(main.holds(blocks[0]) for main in mains) and _could_be_posts(outline, blocks):
            ranked.append((score * naming * (1 if is_stamped else 0.5), selector, blocks, is_stamped))
    return sorted(ranked, key=lambda entry: -entry[0])


def _worth(line: Line, has_stamp: bool, repeats: int) -> float:
    if line.size < PROSE and (has_stamp or line.is_link or repeats > 1):
        return -15
    return line.size - line.linked - 12


def _kinds(outline: Outline) -> Posts:
    kinds: Posts = defaultdict(list)
    for block in outline.blocks[1:]:
        if block.names and "." in (step := step_of(block.node)):
            blocks = kinds[step]
            if blocks and blocks[-1].holds(block):  # a threaded reply, or a name used for layout
                blocks.pop()
            blocks.append(block)
    return {step: blocks for step, blocks in kinds.items() if not _NOT_POST_NAME.search(step)}


def _could_be_posts(outline: Outline, blocks: list[Block]) -> bool:
    """Not in a sidebar, and not each the summary of another page, under its own long link."""
    half = outline.size(outline.root) / 2
    for outer in islice(blocks[0].lineage(), 30):
        if outer.role and outline.size(outer) < half and _NOT_AROUND_POSTS.search(outer.names):
            return False
    titles = {
        line.text
        for block in blocks
        for line in outline.lines[max(0, block.start - 2) : block.start + 1]
        if line.is_link and line.links == 1 and line.size > 30 and not STAMP.search(line.text)
    }
    return len(titles) <= max(1, 0.6 * len(blocks))


def _are_signed(outline: Outline, selector: str, blocks: list[Block]) -> bool:
    """The first is set like the second, and between them lie a name, a stamp and some buttons, but little else."""
    opening, reply = ([outer.tag for outer in block.lineage()] for block in blocks[:2])
    if opening != reply or (len(blocks) < 3 and not _TEXT_NAME.search(selector)):
        return False
    gaps = [outline.lines[first.end : second.start] for first, second in pairwise(blocks)]
    signed = sum(any(line.links for line in gap) or len(gap) > 1 for gap in gaps)
    prose = sum(line.size for gap in gaps for line in gap if line.size - line.linked > 2 * PROSE)
    return signed > 0.8 * len(gaps) and prose < 0.2 * sum(map(outline.size, blocks))
