"""The full extractor: from trafilatura's verdict to the block that holds the body, and the lines of it to keep."""

from msgspec import Struct

from crawler_project.extract.html.listing import main_list, names_pages
from crawler_project.extract.html.outline import HEADINGS, Block, Line, Outline, Totals
from crawler_project.extract.html.paths import step_of
from crawler_project.extract.html.phrases import ATTACHMENT, PROSE, SMALL_PRINT
from crawler_project.extract.html.roles import Role
from crawler_project.extract.html.thread import Posts, find_posts
from crawler_project.extract.html.verdict import body_lines


class Body(Struct):
    container: Block
    kept: list[bool]  # for each line of the page
    posts: Posts = {}


def find_body(outline: Outline, is_forum: bool) -> Body:
    lines = outline.lines
    voted = body_lines(outline) or [not line.is_link for line in lines]
    _clear_wrappers(outline, voted)
    roles = outline.roles()
    voted = [vote and role < Role.COMMENTS for vote, role in zip(voted, roles, strict=True)]
    plain = [not role and not line.is_link for line, role in zip(lines, roles, strict=True)]
    if _own_size(lines, voted) * 4 <= _own_size(lines, plain):  # trafilatura found next to nothing
        voted = plain
    container = _container(outline, voted, roles)
    body = _prune(outline, container, voted)
    if posts := find_posts(outline, is_forum, body.kept):
        return _thread(outline, body, posts)
    if links := main_list(outline, container, voted, roles):
        both = next(block for block in links.lineage() if block.holds(container))
        is_near = outline.size(both) < 1.5 * outline.size(links) + outline.size(container)
        return _prune(outline, both if is_near else links, voted, links)
    return body


def is_furniture(outline: Outline, block: Block) -> bool:
    if block.role:
        return True
    if not outline.is_links(block) or block.tag in HEADINGS:
        return False
    return not any(ATTACHMENT.search(line.text) for line in outline.lines[block.start : block.end][:3])


def _clear_wrappers(outline: Outline, voted: list[bool]) -> None:
    """A block that holds most of the body is no menu or sidebar, whatever it is called."""
    own = Totals([(line.size - line.linked) * vote for line, vote in zip(outline.lines, voted, strict=True)])
    titles = Totals([line.block.tag == "h1" and not line.linked for line in outline.lines])
    mains = [block for block in outline.blocks if block.tag == "main"][:1]
    for block in outline.blocks:
        if not block.role:
            continue
        has_most = own(block) > 0.6 * own(outline.root) and own(block) > (6 * PROSE if block.role == Role.MENU else 0)
        is_most = outline.size(block) - outline.linked(block) > 0.6 * (
            outline.size(outline.root) - outline.linked(outline.root)
        )
        if has_most or (is_most and titles(block)) or any(map(block.holds, mains)):
            block.role = Role.PLAIN


def _own_size(lines: list[Line], chosen: list[bool]) -> int:
    return sum(line.size - line.linked for line, choice in zip(lines, chosen, strict=True) if choice)


def _container(outline: Outline, voted: list[bool], roles: list[Role]) -> Block:
    worth = Totals(list(map(_worth, outline.lines, voted, roles, strict=True)))
    best = max(reversed(outline.blocks), key=worth)
    if worth(best) <= 0:
        return outline.root
    gain = Totals([vote and not line.is_link and line.size for line, vote in zip(outline.lines, voted, strict=True)])
    return _with_other_parts(outline, best, gain)


def _worth(line: Line, vote: bool, role: Role) -> float:
    if line.is_link:
        return 0 if vote and line.links == 1 else -min(line.size, 60)
    if role and not vote:
        return -min(line.size, 30)
    if line.size < 6 * PROSE and SMALL_PRINT.search(line.text) and line.block.tag != "pre":
        return -min(line.size, 60)
    if not vote:
        return -min(line.size, 20)
    own = line.size - line.linked
    return own - line.linked / 2 if own > PROSE or line.block.tag in HEADINGS else own / 3 - line.linked / 2


def _with_other_parts(outline: Outline, best: Block, gain: Totals) -> Block:
    """Widen to take in the text's other sections, which links between them may have outweighed."""
    lineage = list(best.lineage())
    steps = {id(outer): step_of(inner.node) for inner, outer in zip(lineage, lineage[1:], strict=False)}
    widest = best
    for block in outline.blocks:
        outer = block.parent
        if outer and id(outer) in steps and not block.holds(best) and gain(block) > PROSE and outer.holds(widest):
            is_alike = block.names and step_of(block.node) == steps[id(outer)]
            if is_alike and gain(block) > 0.7 * outline.size(block):
                widest = outer
    return widest


def _prune(outline: Outline, container: Block, voted: list[bool], links: Block | None = None) -> Body:
    kept = [container.start <= number < container.end for number in range(len(voted))]
    votes = Totals(voted)
    link_count = Totals([line.links for line in outline.lines])
    is_mostly_links = outline.is_links(container)
    for block in outline.blocks:
        if not kept[block.start] or block.holds(links or container) or votes(block):
            continue
        if not is_furniture(outline, block):
            continue
        if not block.role:
            if links and links.holds(block):
                continue
            if is_mostly_links and names_pages(outline.linked(block), link_count(block)):
                links = block
                continue
        kept[block.start : block.end] = [False] * (block.end - block.start)
    return Body(container, kept)


def _thread(outline: Outline, body: Body, posts: Posts) -> Body:
    blocks = [block for kind in posts.values() for block in kind]
    first = min(block.start for block in blocks)
    # The opening post is often marked up unlike the replies.
    opening = [kept and number < first for number, kept in enumerate(body.kept)]
    has_opening = body.container.end <= first or any(
        kept and line.size - line.linked > PROSE for line, kept in zip(outline.lines, opening, strict=True)
    )
    kept = opening if has_opening else [False] * len(opening)
    for block in blocks:
        kept[block.start : block.end] = [True] * (block.end - block.start)
        for outer in block.lineage():
            outer.role = Role.PLAIN
    return Body(outline.root, kept, posts)
