"""Tells pages that list other pages from pages with text of their own."""

from crawler_project.extract.html.container import is_near
from crawler_project.extract.html.outline import HEADINGS, Block, Line, Outline, Totals, size_of
from crawler_project.extract.html.phrases import AFTER_BODY, PROSE, SENTENCE_END, SMALL_PRINT, STAMP
from crawler_project.extract.html.roles import Role

TITLE = 20  # links this size name a page; shorter ones are a menu's
_FEWEST_ITEMS = 4
_INDEX = 40  # so many links are a list, however short
_SUMMARY = 600


def is_listing(lines: list[str], links: list[str]) -> bool:
    """Whether a body is mostly links, or links each with its summary."""
    if len(links) < _FEWEST_ITEMS:
        return False
    size = sum(map(len, lines))
    linked = sum(map(len, links))
    if linked > 0.5 * size:
        return True
    titles = {link for link in links if size_of(link) >= TITLE}.intersection(lines)
    if len(titles) < _FEWEST_ITEMS or size > _SUMMARY * len(titles):
        return False
    items, listed, since_title = 0, 0, _SUMMARY
    for line in lines:
        if line in titles:
            items += 0 < since_title < _SUMMARY
            since_title = 0
        else:
            since_title += size_of(line)
        listed += len(line) * (since_title < _SUMMARY)
    return items >= _FEWEST_ITEMS - 1 and listed > 0.85 * size


def names_pages(linked: float, links: float) -> bool:
    return links >= _INDEX or (links >= _FEWEST_ITEMS and linked >= TITLE * links)


def main_list(
    outline: Outline, container: Block, voted: list[bool], roles: list[Role], headline: int | None
) -> Block | None:
    """The list of links that the page is there for, if it has too little else."""
    lines = outline.lines
    own = [
        line
        for line, vote in zip(lines[container.start : container.end], voted[container.start :], strict=False)
        if vote and not line.linked and not SMALL_PRINT.search(line.text)
    ]
    prose = sum(line.size for line in own if line.size > PROSE or SENTENCE_END.search(line.text))
    if prose > 4 * PROSE:
        return None
    worth = Totals([_worth(line, role) for line, role in zip(lines, roles, strict=True)])
    most = max(map(worth, outline.blocks))
    reach = len(lines) if most > outline.size(outline.root) / 6 else 12  # a board's rules may come before its threads
    rivals = [block for block in outline.blocks if worth(block) >= 0.6 * most and is_near(block, headline, reach)]
    if most <= 0 or not rivals:
        return None
    best = min(rivals, key=outline.size)
    inside = lines[best.start : best.end]
    if not names_pages(outline.linked(best), outline.links(best)) or worth(best) <= 3 * prose:
        return None
    if not prose or not is_near(container, headline):
        return best
    # A sentence may introduce a list; but a short notice stays a notice, whatever is listed round it.
    first = next(number for number, line in enumerate(inside, best.start) if line.linked)
    if headline is not None and headline < first <= min(headline + 3, container.start):
        return best  # the sentences are beside the list
    before = lines[max(0, first - 4) : first]
    is_notice = any(AFTER_BODY.fullmatch(line.text) or STAMP.search(line.text) for line in before)
    is_headed = (
        prose < PROSE / 2 and first > container.start and any(line.block.tag in HEADINGS for line in before[-2:])
    )
    return best if (is_headed or container.start < first <= container.end + 2) and not is_notice else None


def _worth(line: Line, role: Role) -> float:
    if role:
        return -min(line.size, 10) if not line.linked else -line.size
    if not line.linked:
        return -2
    return line.linked if line.linked >= TITLE * line.links else 1
