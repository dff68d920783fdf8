"""Corrects what names say of blocks, by where they stand and what they hold."""

from crawler_project.extract.html.container import is_near
from crawler_project.extract.html.listing import names_pages
from crawler_project.extract.html.outline import HEADINGS, Block, Outline, Totals
from crawler_project.extract.html.phrases import ATTACHMENT, PROSE, SENTENCE_END, SMALL_PRINT
from crawler_project.extract.html.roles import Role
from crawler_project.extract.html.thread import is_stamp

ITEMS = frozenset({"li", "dt", "dd", "td", "th", "tr", "tbody", "pre"})


def is_furniture(outline: Outline, block: Block) -> bool:
    """Whether a block is named as no part of the body, or is links that are not one item of a list or table."""
    if block.role:
        return True
    if not outline.is_links(block) or block.tag in HEADINGS:
        return False
    if block.tag in ITEMS and not (block.tag == "td" and outline.links(block) > 2):
        return False
    first = outline.lines[block.start : min(block.end, block.start + 3)]
    return not any(ATTACHMENT.search(line.text) for line in first)


def clear_false_roles(outline: Outline, voted: list[bool], is_forum: bool, headline: int | None) -> None:
    """A block that holds most of the body is no menu or sidebar, whatever it is called."""
    body = Totals([(line.size - line.linked) * vote for line, vote in zip(outline.lines, voted, strict=True)])
    titles = Totals(
        [line.block.tag == "h1" and (not line.linked or at == headline) for at, line in enumerate(outline.lines)]
    )
    prose = Totals(
        [line.size - line.linked > PROSE and not SMALL_PRINT.search(line.text[:300]) for line in outline.lines]
    )
    mains = [block for block in outline.blocks if block.tag == "main" or block.names.endswith(" main")][:1]
    texts = {
        id(line.block.parent) for line, vote in zip(outline.lines, voted, strict=True) if vote and line.size > PROSE
    }
    for block in outline.blocks:
        if not block.role:
            continue
        if (is_forum and block.role == Role.COMMENTS) or (id(block.parent) in texts and _is_inset(outline, block)):
            block.role = Role.PLAIN
        elif is_near(block, headline):
            is_most = any(measure(block) > 0.6 * measure(outline.root) for measure in (outline.own, outline.size))
            if (
                body(block) > max(0.6 * body(outline.root), PROSE * (6 if block.role == Role.MENU else 1))
                or (is_most and titles(block))
                or (headline is not None and _opens_text(outline, block, headline))
                or (block.tag != "footer" and prose(block) == prose(outline.root) > 1)
                or any(map(block.holds, mains))
            ):
                block.role = Role.PLAIN


def _is_inset(outline: Outline, block: Block) -> bool:
    """A "sidebar" of prose is part of the text if it stands among its paragraphs, as in a book."""
    return "sidebar" in block.names and outline.linked(block) <= 0.2 * outline.size(block)


def _opens_text(outline: Outline, block: Block, headline: int) -> bool:
    """The block holds the headline, and a sentence soon after it."""
    if not block.start <= headline < block.end or outline.lines[headline].block.tag not in HEADINGS:
        return False
    below = outline.lines[headline + 1 : min(block.end, headline + 5)]
    return any(line.size > 30 and not line.is_link and SENTENCE_END.search(line.text) for line in below)


def mark_unnamed_menus(outline: Outline, headline: int | None) -> None:
    """A few short links, above or below all of the page's sentences, are a menu."""
    lines = outline.lines
    own = [
        number
        for number, line in enumerate(lines)
        if number == headline
        or (not line.is_link and (line.size > PROSE or SENTENCE_END.search(line.text)))
        or (number and not line.links and lines[number - 1].is_link and is_stamp(lines[number - 1]))  # a short reply
    ]
    if not own:
        return
    in_list = 0
    for block in outline.blocks:
        is_above, is_below = block.end <= own[0], block.start > own[-1]
        if block.end <= in_list or not (is_above or is_below) or block.role or (links := outline.links(block)) < 3:
            continue
        is_see_also = is_below and block.tag == "p" and lines[block.start - 1].block.tag in HEADINGS
        may_be_the_list = (is_below or own[0] != headline) and names_pages(outline.linked(block), links)
        if may_be_the_list and outline.is_links(block):
            in_list = block.end
        elif not is_see_also and is_furniture(outline, block):
            block.role = Role.MENU
