"""Reads the pages that a search shows. They come from the store, so one that was just deleted is never shown.

Invariant: a shelf holds pages as they are at one revision of the store, and any change to the store discards it.
"""

import sys
import threading
from collections import OrderedDict
from compression import zstd

import msgspec
from tantivy import Query

from crawler_project.index.folding import Folded
from crawler_project.index.schema import LONG_TEXT, PASSAGES
from crawler_project.model import Page
from crawler_project.search import queries
from crawler_project.search.view import View
from crawler_project.store.database import Database

_SHELF_BYTES = 96_000_000
_SMALL_STORE = 10_000  # pages
# A long page's own row is not even read.
_PAGE = """
    SELECT iif(?2, NULL, (SELECT page FROM contents WHERE id = ?1)),
        (SELECT count(*) FROM pages AS copy WHERE copy.group_id = hit.group_id AND copy.group_id != copy.id)
    FROM pages AS hit WHERE id = ?1"""
_decode = msgspec.msgpack.Decoder(Page).decode


class Opened(msgspec.Struct, gc=False):
    id: int
    page: Page  # of a long one, only the start
    folded: Folded  # its text
    duplicates: int
    size: int  # in memory


class Shelf:
    """The pages that were read last, as unpacking and folding them is a third of a search."""

    def __init__(self, revision: int | None) -> None:
        self.revision = revision
        self._pages: OrderedDict[int, Opened] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def take(self, id: int) -> Opened | None:
        with self._lock:
            if opened := self._pages.get(id):
                self._pages.move_to_end(id)
            return opened

    def put(self, id: int, opened: Opened) -> None:
        with self._lock:
            if self._pages.setdefault(id, opened) is opened:
                self._size += opened.size
            while self._size > _SHELF_BYTES:
                self._size -= self._pages.popitem(last=False)[1].size


class Reader:
    def __init__(self, view: View, db: Database, shelf: Shelf, private: bool) -> None:
        self.view = view
        self.private = private
        self._db = db
        self._shelf = shelf

    def open(self, id: int) -> Opened | None:
        opened = self._shelf.take(id) or self._load(id)
        return opened if opened and (self.private or not opened.page.private) else None

    def fill_shelf(self) -> None:
        """Only if the whole store may fit."""
        ids = self._db.execute("SELECT id FROM pages LIMIT ?", (_SMALL_STORE + 1,)).fetchall()
        room = _SHELF_BYTES
        for (id,) in ids if len(ids) <= _SMALL_STORE else ():
            if (opened := self._load(id)) and (room := room - opened.size) < 0:
                break

    def page(self, id: int) -> Page | None:
        return opened.page if (opened := self.open(id)) else None

    def part(self, id: int, query: Query) -> bytes | None:
        """The part of a long page that matches best."""
        passages = self.view.passages
        hits = passages.search(queries.all_of([queries.term("id", id, PASSAGES), query]), 1, False).hits
        return passages.doc(hits[0][1]).get_first("part") if hits else None

    def _load(self, id: int) -> Opened | None:
        outline = self.part(id, queries.term("number", 0, PASSAGES)) if id in self.view.long_pages else None
        if not (row := self._db.execute(_PAGE, (id, outline is not None)).fetchone()):
            return None
        packed = outline or zstd.decompress(row[0])
        page = _decode(packed)
        page.headings = []
        folded = Folded(page.text[:LONG_TEXT])
        opened = Opened(id, page, folded, row[1], 1500 + len(packed) + sys.getsizeof(folded.text) + len(page.text))
        if outline is None:  # which is as old as the view, not the store
            self._shelf.put(id, opened)
        return opened
