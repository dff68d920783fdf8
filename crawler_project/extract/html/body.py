"""The full extractor: from trafilatura's verdict to the block that holds the body, and the lines of it to keep."""

from msgspec import Struct

from crawler_project.extract.html.container import NEAR_HEADLINE, find_container, find_headline, is_near
from crawler_project.extract.html.listing import main_list, names_pages
from crawler_project.extract.html.metadata import Declared
from crawler_project.extract.html.outline import HEADINGS, Block, Line, Outline, Totals
from crawler_project.extract.html.phrases import ATTACHMENT, PROSE, SENTENCE_END
from crawler_project.extract.html.roles import Role
from crawler_project.extract.html.thread import Posts, find_posts, has_forum_markup, is_stamp
from crawler_project.extract.html.verdict import body_lines

_ITEMS = frozenset({"li", "dt", "dd", "td", "th", "tr", "tbody", "pre"})


class Body(Struct):
    container: Block
    kept: list[bool]  # for each line of the page
    posts: Posts = {}


def find_body(outline: Outline, declared: Declared) -> Body:
    lines = outline.lines
    voted = body_lines(outline) or [not line.is_link for line in lines]
    headline = find_headline(outline, declared.title)
    is_forum = declared.is_forum or has_forum_markup(outline, headline)
    _clear_false_roles(outline, voted, is_forum, headline)
    roles = outline.roles()
    voted = [vote and role < Role.COMMENTS for vote, role in zip(voted, roles, strict=True)]
    plain = [not role and not line.is_link for line, role in zip(lines, roles, strict=True)]
    if _own_size(lines, voted) * 4 <= _own_size(lines, plain):  # trafilatura found next to nothing
        voted = plain
    elif headline is not None and not _has_prose(lines, voted, headline) and _has_prose(lines, plain, headline):
        voted = voted[:headline] + list(map(max, voted[headline:], plain[headline:]))  # it looked in the wrong place
    container = find_container(outline, voted, roles, headline)
    body = _prune(outline, container, voted)
    if posts := find_posts(outline, is_forum, body.kept, headline):
        return _thread(outline, body, posts, headline)
    if links := main_list(outline, container, voted, roles, headline):
        both = next(block for block in links.lineage() if block.holds(container))
        is_close = outline.size(both) < 1.5 * outline.size(links) + outline.size(container)
        return _prune(outline, both if is_close else links, voted, links)
    return body


def is_furniture(outline: Outline, block: Block) -> bool:
    """Whether a block is named as no part of the body, or is links that are not one item of a list or table."""
    if block.role:
        return True
    if not outline.is_links(block) or block.tag in HEADINGS:
        return False
    first = outline.lines[block.start : min(block.end, block.start + 3)]
    if block.tag in _ITEMS and not (block.tag == "td" and sum(line.links for line in first) > 2):
        return False
    return not any(ATTACHMENT.search(line.text) for line in first)


def _clear_false_roles(outline: Outline, voted: list[bool], is_forum: bool, headline: int | None) -> None:
    """A block that holds most of the body is no menu or sidebar, whatever it is called."""
    body = Totals([(line.size - line.linked) * vote for line, vote in zip(outline.lines, voted, strict=True)])
    titles = Totals([line.block.tag == "h1" and not line.linked for line in outline.lines])
    mains = [block for block in outline.blocks if block.tag == "main"][:1]
    for block in outline.blocks:
        if not block.role:
            continue
        if is_forum and block.role == Role.COMMENTS:
            block.role = Role.PLAIN
        if not is_near(block, headline) and not _is_inset(outline, block, voted):
            continue
        is_most = outline.own(block) > 0.6 * outline.own(outline.root)
        if (
            body(block) > max(0.6 * body(outline.root), 6 * PROSE * (block.role == Role.MENU))
            or (is_most and titles(block))
            or any(map(block.holds, mains))
            or _is_inset(outline, block, voted)
        ):
            block.role = Role.PLAIN


def _is_inset(outline: Outline, block: Block, voted: list[bool]) -> bool:
    """A "sidebar" of prose that stands among the body's own paragraphs, as in a book."""
    if "sidebar" not in block.names or not block.start or outline.linked(block) > 0.2 * outline.size(block):
        return False
    previous = outline.lines[block.start - 1].block
    if previous.parent is block.parent:
        return voted[block.start - 1]
    return block.end < len(voted) and voted[block.end] and outline.lines[block.end].block.parent is block.parent


def _has_prose(lines: list[Line], chosen: list[bool], headline: int) -> bool:
    below = range(headline + 1, min(len(lines), headline + NEAR_HEADLINE))
    return any(chosen[number] and lines[number].size - lines[number].linked > PROSE for number in below)


def _own_size(lines: list[Line], chosen: list[bool]) -> int:
    return sum(line.size - line.linked for line, choice in zip(lines, chosen, strict=True) if choice)


def _prune(outline: Outline, container: Block, voted: list[bool], links: Block | None = None) -> Body:
    kept = [container.start <= number < container.end for number in range(len(voted))]
    votes = Totals(voted)
    link_count = Totals([line.links for line in outline.lines])
    is_mostly_links = outline.is_links(container)
    for block in outline.blocks:
        if not kept[block.start] or votes(block) or block.holds(links or container) or not is_furniture(outline, block):
            continue
        if not block.role:
            if links and links.holds(block):
                continue
            if is_mostly_links and names_pages(outline.linked(block), link_count(block)):
                links = block
                continue
            if block.parent and block.parent.tag in _ITEMS and block.end - block.start == 1 == link_count(block):
                continue
        kept[block.start : block.end] = [False] * (block.end - block.start)
    return Body(container, kept)


def _thread(outline: Outline, body: Body, posts: Posts, headline: int | None) -> Body:
    blocks = [block for kind in posts.values() for block in kind]
    first = min(block.start for block in blocks)
    kept = [False] * len(outline.lines)
    # The opening post is often marked up unlike the replies.
    start = body.container.start if headline is None or headline >= first else headline + 1
    roles = outline.roles()
    opening = {
        number
        for number, line in enumerate(outline.lines[start:first], start)
        if not (line.is_link or roles[number] or is_stamp(line))
        and (line.size > PROSE or SENTENCE_END.search(line.text) or (body.kept[number] and line.size > 25))
    }
    if opening:
        for number in range(min(opening), max(opening) + 1):
            kept[number] = body.kept[number] or number in opening
    for block in blocks:
        kept[block.start : block.end] = [True] * (block.end - block.start)
        for outer in block.lineage():
            outer.role = Role.PLAIN
    return Body(outline.root, kept, posts)
