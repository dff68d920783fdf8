"""The page's own words outside its body.

Invariant: a line is kept unless it is a link, part of a menu, or has been seen on other pages of the site. So a menu
stays out from a site's first page on, and other furniture from its second or third.
"""

import re

from crawler_project.extract.html.outline import HEADINGS, Line, size_of
from crawler_project.extract.html.phrases import AFTER_BODY, ATTACHMENT, PROSE, SENTENCE_END, SMALL_PRINT
from crawler_project.extract.html.reading import Other, Reading
from crawler_project.extract.html.roles import Role
from crawler_project.extract.html.thread import is_stamp

_PUNCTUATION = re.compile(r"[，。！？]|\w[,.!?](?: |$)")
_REMEMBERED_LINES = 40_000


class Repeats:
    """Counts the pages of a site that a line was seen on. Forgets what it has not seen lately."""

    def __init__(self) -> None:
        self._recent: dict[int, tuple[int, ...]] = {}
        self._older: dict[int, tuple[int, ...]] = {}

    def unrepeated(self, site: str, url: str, lines: list[str], spare_labels: bool = False) -> list[str]:
        """A label is the site's from its second page on, and a sentence from its third."""
        page, own = hash(url), []
        for line in lines:
            key = hash((site, line))
            pages = self._recent.get(key) or self._older.get(key, ())
            if len(pages) < 2 and page not in pages:
                pages += (page,)
            self._recent[key] = pages
            if page == pages[0] or (page in pages and (spare_labels or _is_sentence(line))):
                own.append(line)
        if len(self._recent) > _REMEMBERED_LINES:
            self._recent, self._older = {}, self._recent
        return own


def own_lines(reading: Reading) -> list[str]:
    rest = reading.rest
    return [
        other.line.text
        for number, other in enumerate(rest)
        if not other.line.is_link and _is_own(other.line, other.role, rest[max(0, number - 2) : number + 3])
    ] + [
        other.line.text
        for other in rest
        if other.at and other.role != Role.MENU and other.line.linked and ATTACHMENT.search(other.line.text)
    ]


def _is_sentence(line: str) -> bool:
    return size_of(line) > PROSE or bool(SENTENCE_END.search(line))


def _is_own(line: Line, role: Role, neighbours: list[Other]) -> bool:
    if role == Role.MENU and not (line.size - line.linked > PROSE / 2 and _PUNCTUATION.search(line.text)):
        return False
    if line.size < 3 * PROSE and SMALL_PRINT.search(line.text):
        return False
    may_be_item = line.block.tag in ("li", "dt", "td") or line.block.tag in HEADINGS
    if line.size - line.linked > (40 if may_be_item else 18) or role == Role.COMMENTS:
        return True
    # A short label among links heads a menu, or is the item of it that is chosen. By a time stamp, it is a reply.
    is_among_links = sum(other.line.is_link for other in neighbours) > 1 and not any(
        other.at and is_stamp(other.line) for other in neighbours
    )
    return not (is_among_links or line.links > 1 or AFTER_BODY.fullmatch(line.text))
