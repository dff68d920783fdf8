"""The full extractor: from trafilatura's verdict to the block that holds the body, and the lines of it to keep."""

from msgspec import Struct

from crawler_project.extract.html.container import find_container, find_headline
from crawler_project.extract.html.furniture import ITEMS, clear_false_roles, is_furniture, mark_unnamed_menus
from crawler_project.extract.html.listing import main_list, names_pages
from crawler_project.extract.html.outline import Block, Line, Outline, Totals
from crawler_project.extract.html.phrases import PROSE, SENTENCE_END
from crawler_project.extract.html.roles import Role
from crawler_project.extract.html.signatures import in_signature
from crawler_project.extract.html.thread import Posts, find_posts, has_forum_markup, is_stamp
from crawler_project.extract.html.verdict import body_lines


class Body(Struct):
    container: Block
    kept: list[bool]  # for each line of the page
    posts: Posts = {}


def find_body(outline: Outline, title: str, is_forum: bool) -> Body:
    lines = outline.lines
    if not lines:
        return Body(outline.root, [])
    voted = body_lines(outline) or [not line.is_link for line in lines]
    headline = find_headline(outline, title)
    is_forum = is_forum or has_forum_markup(outline, headline)
    clear_false_roles(outline, voted, is_forum, headline)
    mark_unnamed_menus(outline, headline)
    roles = outline.roles()
    # Where it finds little, trafilatura gives up and keeps everything.
    distrusted = Role.COMMENTS if _own_size(lines, voted) > 3 * PROSE else Role.ASIDE
    voted = [vote and role < distrusted for vote, role in zip(voted, roles, strict=True)]
    plain = [not role and not line.is_link for line, role in zip(lines, roles, strict=True)]
    if _own_size(lines, voted) * 4 <= _own_size(lines, plain):  # trafilatura found next to nothing
        voted = plain
    container = find_container(outline, voted, roles, headline)
    body = _prune(outline, container, voted)
    if posts := find_posts(outline, is_forum, body.kept, headline):
        return _thread(outline, body, posts, headline)
    if links := main_list(outline, container, voted, roles, headline):
        both = next(block for block in links.lineage() if block.holds(container))
        is_close = container.start <= links.start and outline.size(both) < 1.5 * outline.size(links) + outline.size(
            container
        )
        return _prune(outline, both if is_close else links, voted, links)
    return body


def _own_size(lines: list[Line], chosen: list[bool]) -> int:
    return sum(line.size - line.linked for line, choice in zip(lines, chosen, strict=True) if choice)


def _prune(outline: Outline, container: Block, voted: list[bool], links: Block | None = None) -> Body:
    kept = [container.start <= number < container.end for number in range(len(voted))]
    votes = Totals(voted)
    around = {id(block) for block in (links or container).lineage()}
    is_mostly_links = outline.is_links(container)
    for block in outline.blocks:
        if not kept[block.start] or votes(block) or id(block) in around or not is_furniture(outline, block):
            continue
        if not block.role:
            if links and links.holds(block):
                continue
            if is_mostly_links and names_pages(outline.linked(block), outline.links(block)):
                links = block
                continue
            if block.parent and block.parent.tag in ITEMS and block.end - block.start == 1 == outline.links(block):
                continue
        kept[block.start : block.end] = [False] * (block.end - block.start)
    # A menu that has no block of its own
    inside = [number for number in range(container.start, container.end) if kept[number]]
    for number in inside[:1] + inside[-1:] if len(inside) > 1 else ():
        line = outline.lines[number]
        is_loose = line.block.end - line.block.start > 1 and line.block.tag not in ITEMS
        if is_loose and line.is_link and line.links > 2 and not names_pages(line.linked, line.links):
            kept[number] = False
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
    signed = in_signature(outline)
    for block in blocks:
        kept[block.start : block.end] = [not is_signed for is_signed in signed[block.start : block.end]]
    outline.make_plain(blocks)
    return Body(outline.root, kept, posts)
