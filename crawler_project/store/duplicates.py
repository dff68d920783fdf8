"""Groups of duplicate pages.

Invariants: every group has one leader, whose `group_id` is its own id. Only leaders hold sketch keys, so a page is
compared with a few leaders and never with all pages. Private and public pages have different keys, so they never share
a group. A page whose group changes gets a fresh revision.
"""

import re
from collections.abc import Callable

from crawler_project.model import Page
from crawler_project.sketch import parts_of
from crawler_project.store.database import Database

HELD_SAMPLES = 3  # a copy is missed only if its edits touch all of them
SOUGHT_SAMPLES = 8  # more, as text that a copy adds has samples of its own
MAX_COMPARISONS = 3
MIN_SHARED_SAMPLES = 5

_PRIVATE = 1 << 62
_PRINT_VIEW = re.compile(r"(?<![a-z])(?:print(?:er|able|view|page)?|dayin|amp|wap)(?![a-z])", re.I)
_MARKS = ",".join("?" * (1 + SOUGHT_SAMPLES))
_HELD = f"SELECT key, page_id, sketch FROM sketch_keys CROSS JOIN pages ON id = page_id WHERE key IN ({_MARKS})"


class Groups:
    """Call inside a transaction."""

    def __init__(self, db: Database, load: Callable[[int], Page]) -> None:
        self.db = db
        self.load = load

    def join(self, id: int, page: Page, has_led: bool = False) -> int:
        """Find the group of a page that is in none, and return its leader. The caller records that."""
        if not page.sketch:
            return id
        keys = _keys(page)
        held = self.db.execute(_HELD, keys).fetchall()
        if held and (found := self._original(page, {holder: sketch for _, holder, sketch in held})):
            leader, leading = found
            if _outranks(leading, page) if has_led else not _outranks(page, leading):
                return leader
            self._release(leader, leading)
            self._move([leader, *self._members(leader)], id)
            held = [row for row in held if row[1] != leader]
        taken = {key for key, *_ in held}
        free = [key for key in dict.fromkeys(keys[1:]) if key not in taken][:HELD_SAMPLES]
        # Pages from one template compete for samples, so there the digest is needed to find an exact copy.
        claims = [keys[0], *free] if taken else free
        self.db.executemany("INSERT OR IGNORE INTO sketch_keys VALUES (?, ?)", [(key, id) for key in claims])
        return id

    def rejoin(self, id: int, page: Page, old: Page, leader: int) -> int:
        """As `join`, for a page that was `old`. A leader that is still a copy of the rest goes on leading them."""
        if leader == id:
            self.leave(id, old)
        else:
            self._move([id], id)
        return self.join(id, page, has_led=leader == id)

    def leave(self, id: int, page: Page) -> None:
        """Take a leader, which was `page`, out of its group. The rest regroup, and may prove to be several groups."""
        if page.sketch:
            self._release(id, page)
            for member in self._members(id):
                self._move([member], self.join(member, self.load(member)))

    def _original(self, page: Page, sketches: dict[int, bytes]) -> tuple[int, Page] | None:
        parts = set(parts_of(page.sketch))
        likely = []
        for leader, sketch in sketches.items():
            shared = len(parts.intersection(parts_of(sketch)))
            if shared >= MIN_SHARED_SAMPLES or sketch == page.sketch:
                likely.append((shared, leader))
        for _, leader in sorted(likely, reverse=True)[:MAX_COMPARISONS]:
            from crawler_project.copies import is_copy  # slow to load, and most commands never get here

            if is_copy(page, leading := self.load(leader)):
                return leader, leading
        return None

    def _members(self, leader: int) -> list[int]:
        """The latest stored first: it is the likeliest to stay, and each change of leader reindexes the group."""
        sql = "SELECT id FROM pages WHERE group_id = ? AND group_id != id ORDER BY stored_at DESC, id DESC"
        return [id for (id,) in self.db.execute(sql, (leader,))]

    def _release(self, id: int, page: Page) -> None:
        self.db.execute(f"DELETE FROM sketch_keys WHERE key IN ({_MARKS}) AND page_id = ?", (*_keys(page), id))

    def _move(self, ids: list[int], leader: int) -> None:
        self.db.executemany("UPDATE pages SET group_id = ? WHERE id = ?", [(leader, id) for id in ids])
        self.db.executemany("REPLACE INTO revisions (page_id) VALUES (?)", [(id,) for id in ids])


def _keys(page: Page) -> tuple[int, ...]:
    """The digest, then the samples. The digest stands in for those that a short text lacks."""
    parts = parts_of(page.sketch)
    keys = (parts + parts[:1] * SOUGHT_SAMPLES)[: 1 + SOUGHT_SAMPLES]
    return tuple(key ^ _PRIVATE for key in keys) if page.private else keys


def _outranks(page: Page, leader: Page) -> bool:
    """A canonical tag counts only here, between pages that are duplicates anyway: many sites get it wrong."""
    if (leader.canonical == page.url) != (page.canonical == leader.url):
        return leader.canonical == page.url
    return _marks_of_a_copy(page) < _marks_of_a_copy(leader)


def _marks_of_a_copy(page: Page) -> tuple[bool, bool, bool]:
    return page.canonical not in (None, page.url), bool(_PRINT_VIEW.search(page.url)), "?" in page.url
