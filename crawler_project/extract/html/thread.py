"""Finds the posts of a forum thread or a question's answers: blocks of one kind, with a time stamp between them."""

import re
from collections import Counter, defaultdict
from itertools import islice, pairwise

from crawler_project.extract.html.container import NEAR_HEADLINE, is_near
from crawler_project.extract.html.outline import Block, Line, Outline, Totals
from crawler_project.extract.html.paths import step_of
from crawler_project.extract.html.phrases import PROSE, STAMP
from crawler_project.extract.html.signatures import in_signature, shape_of

_TEXT_NAME = re.compile(r"content|body|message|msg|text|prose|markdown", re.IGNORECASE)
_POST_NAME = re.compile(r"(?:post|reply|comment|answer|message)[-_]{0,2}(?:content|body|text|message)|msg", re.I)
_MESSAGE_NAME = re.compile(r"message|msg|thread|topic", re.IGNORECASE)
_NOT_POST_NAME = re.compile(r"\.article|quote|related|suggest|recommend|teaser|excerpt|notice|alert|widget", re.I)
_NOT_AROUND_POSTS = re.compile(r"sidebar|widget|related|suggest|recommend|footer", re.IGNORECASE)
_FORUM_NAME = re.compile(
    r"forum|(?<![\w-])(?:bb[sp]|thread|question)\b|postbit|topic[-_]?(?:post|detail|body|view|item|title)", re.I
)
# What forums, and not the comments under articles, say of a poster.
_POSTER = re.compile(
    r"(?:Posts|Joined|Join Date|Registered)(?::|$)|Thread starter"
    r"|(?:注册|註冊|积分|積分|发帖)(?:时间)?[:：]|.{0,20}[楼樓]主(?: |$)|.{0,40}只看[该該此]作者"
)
_LOOK = re.compile(r"(?:width|height|colspan|valign|style)=[\w%:;.# -]{1,100}")
_LINE_COST = 12  # to a post, for each line after its first

type Posts = dict[str, list[Block]]  # by the selector that finds them


def has_forum_markup(outline: Outline, headline: int | None) -> bool:
    """Blocks that are named for a forum hold the headline, or much of the text; or a poster is described."""
    named = [block for block in outline.blocks if block.names and _FORUM_NAME.search(block.names)]
    if headline is not None and any(block.start <= headline < block.end for block in named):
        return True
    if any(outline.own(block) > 0.3 * outline.own(outline.root) for block in named):
        return True
    start = headline or 0
    return any(line.size < PROSE and _POSTER.match(line.text) for line in outline.lines[start : start + NEAR_HEADLINE])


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
        # Only answers to a question, and comments on the posts, may join them.
        are_answers = len(blocks) == 1 and others[0].start > blocks[0].start and _TEXT_NAME.search(others[0].names)
        are_comments = score > max(PROSE, 25 * len(others)) and all(map(thread.holds, others))
        joins = is_forum and has_stamps and (are_answers or are_comments)
        if (joins or not posts) and not any(any(taken[block.start : block.end]) for block in others):
            posts[other_selector] = others
            for block in others:
                taken[block.start : block.end] = [True] * (block.end - block.start)
    sizes = [(line.size * kept, is_taken) for line, kept, is_taken in zip(lines, body, taken, strict=True)]
    among_posts = sum(size for size, is_taken in sizes if is_taken)
    if is_forum:  # whose site may have articles too
        missed = sum(size for size, is_taken in sizes[blocks[0].start :] if size > PROSE and not is_taken)
        is_sure = is_stamped or _POST_NAME.search(blocks[0].names)
        return posts if is_sure or missed < sum(map(outline.size, blocks)) + PROSE else {}
    has_article = any(size > PROSE and not is_taken for size, is_taken in sizes)
    is_body = among_posts > 0.6 * sum(size for size, _ in sizes) or (
        not has_article and headline is not None and is_near(blocks[0], headline, 12)
    )
    return posts if is_body and _are_signed(outline, selector, blocks) else {}


def is_stamp(line: Line) -> bool:
    return line.size < 1.5 * PROSE and bool(STAMP.search(line.text))


def _rank(outline: Outline, is_forum: bool, headline: int | None) -> list[tuple[float, str, list[Block], bool]]:
    """The kinds of block that may be posts, best first: score, selector, blocks, and whether stamps part them."""
    stamps = list(map(is_stamp, outline.lines))
    if sum(stamps) < 2 and not is_forum:
        return []
    stamped = Totals(stamps)
    signed = in_signature(outline)
    worth = Totals(_worths(outline, stamps, signed, headline))
    mains = [block for block in outline.blocks if block.tag == "main" and block.start <= (headline or -1) < block.end]
    ranked = []
    for selector, blocks in _kinds(outline, signed, is_forum).items():
        if (score := sum(map(worth, blocks)) + _LINE_COST * len(blocks)) <= 0 or (len(blocks) == 1 and not is_forum):
            continue
        naming = 1.15 if _POST_NAME.search(blocks[0].names) else 1.1 if _TEXT_NAME.search(blocks[0].names) else 1
        gaps = [stamped.between(first.end, second.start) > 0 for first, second in pairwise(blocks)]
        is_stamped = sum(gaps) > 0.6 * len(gaps)
        is_apart = all(first.end < second.start for first, second in pairwise(blocks))
        is_frame = sum(map(stamped, blocks)) >= len(blocks)  # holds the stamps too
        if not is_stamped and not (is_forum and is_apart and naming > 1):
            continue
        holds_headline = blocks[0].start <= (headline or -1) < blocks[0].end
        if not gaps and (score < PROSE / 2 or holds_headline or (is_frame and naming <= 1.1)):
            continue  # a lone post is neither a label nor the whole page
        score *= 0.7 if is_frame else 1
        if headline is not None:  # the posts follow it closely
            distance = blocks[0].start - headline
            score *= 0.1 if blocks[0].end <= headline else 1 / (1 + max(0, distance - 15) / 15)
        if all(main.holds(blocks[0]) for main in mains) and _could_be_posts(outline, blocks):
            ranked.append((score * naming * (1 if is_stamped else 0.5), selector, blocks, is_stamped))
    return sorted(ranked, key=lambda entry: -entry[0])


def _worths(outline: Outline, stamps: list[bool], signed: list[bool], headline: int | None) -> list[int]:
    """How much each line is like a part of a post, and unlike what stands round one."""
    shapes = [shape_of(line.text) if line.size < PROSE else "" for line in outline.lines]
    repeats = Counter(shapes)
    return [
        -15
        if signed[number] or number == headline or (shape and (stamps[number] or line.is_link or repeats[shape] > 1))
        else line.size - line.linked - _LINE_COST
        for number, (line, shape) in enumerate(zip(outline.lines, shapes, strict=True))
    ]


def _kinds(outline: Outline, signed: list[bool], is_forum: bool) -> Posts:
    kinds: Posts = defaultdict(list)
    for block in outline.blocks[1:]:
        step = step_of(block.node) if block.names else block.tag
        if step == "td" and is_forum:  # old layouts tell their cells apart by width and style
            looks = block.node.attributes.items()
            step += "".join(f'[{name}="{value}"]' for name, value in looks if _LOOK.fullmatch(f"{name}={value}"))
        if step != block.tag and not signed[block.start]:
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
        line.text[-10:]  # a reply's subject is the thread's, after "Re:"
        for block in blocks
        for line in outline.lines[max(0, block.start - 4) : block.start + 1]
        if line.is_link and line.links == 1 and line.size > 30 and not STAMP.search(line.text)
    }
    return len(titles) <= max(1, 0.6 * len(blocks))


def _are_signed(outline: Outline, selector: str, blocks: list[Block]) -> bool:
    """The first is set like the second, and between them lie a name, a stamp and some buttons, but little else."""
    opening, reply = ([outer.tag for outer in block.lineage()] for block in blocks[:2])
    are_alike = opening == reply or _MESSAGE_NAME.search(selector)
    if not are_alike or (len(blocks) < 3 and not _TEXT_NAME.search(selector)):
        return False
    gaps = [outline.lines[first.end : second.start] for first, second in pairwise(blocks)]
    signed = sum(any(line.links for line in gap) or len(gap) > 1 for gap in gaps)
    prose = sum(line.size for gap in gaps for line in gap if line.size - line.linked > 2 * PROSE)
    return signed > 0.8 * len(gaps) and prose < 0.2 * sum(map(outline.size, blocks))
