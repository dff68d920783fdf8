"""Applies the store's changes to one generation. Its user holds that generation's writer lock."""

import zlib

import msgspec
from tantivy import IndexWriter

from crawler_project.index.documents import page_document, passage_documents
from crawler_project.index.layout import Cursor, Generation, replace_file
from crawler_project.index.schema import LONG_TEXT, open_index
from crawler_project.store.database import Database
from crawler_project.store.pages import Change, Pages

_HEAP = 50_000_000
_MERGED_AT = 8
_BURST = 200  # pages
_BATCH = 32  # pages read at once; each may be megabytes
_MAX_UNCOMMITTED = 50_000_000  # bytes of prepared text: bounds tantivy's queue, and the work that a crash can undo


class Writer:
    def __init__(self, db: Database, generation: Generation) -> None:
        self.generation = generation
        self.cursor = self._committed = generation.cursor()
        self._pages = Pages(db)
        self._categories = generation.recipe.categories(db.folder)
        self._index = open_index(generation.folder / "pages")
        self._passages = open_index(generation.folder / "passages")
        self._writer = self._index.writer(_HEAP, 1)
        self._passage_writer: IndexWriter | None = None
        self._reset()

    def _reset(self) -> None:
        self._uncommitted = 0
        self._has_edits = False
        self._added: set[int] = set()
        self._long: set[int] = set()
        self._index.reload()
        self._passages.reload()
        self._indexed = self._index.searcher()
        self._indexed_passages = self._passages.searcher()

    @property
    def has_uncommitted(self) -> bool:
        return self.cursor != self._committed or bool(self._added)

    @property
    def backlog(self) -> int:
        return self._pages.revision() - self.cursor.revision

    @property
    def is_crawl_burst(self) -> bool:
        """Whether what waits for a commit is many pages, all from a crawl."""
        return len(self._added) > _BURST and not self._has_edits

    def advance(self) -> bool:
        """Take in some changes. False if there were none."""
        changes = self._pages.changes(self.cursor.revision, _BATCH)
        for change in changes:
            self._apply(change)
        if changes:
            revision, id, stored = changes[-1]
            self.cursor = Cursor(revision, id, zlib.crc32(stored.page.sketch) if stored else None)
        if self._uncommitted > _MAX_UNCOMMITTED:
            self.commit()
        return bool(changes)

    def _apply(self, change: Change) -> None:
        id, stored = change.id, change.stored
        # A commit looks for each deleted id in every segment, so ask only for those that may be there.
        is_known = id in self._added or self._indexed.doc_freq("id", id)
        if is_known:
            self._writer.delete_documents_by_term("id", id)
        if id in self._long or self._indexed_passages.doc_freq("id", id):
            self._writer_of_passages(id).delete_documents_by_term("id", id)
        self._has_edits |= stored is None or stored.source == "user"
        if stored is None:
            return
        category = self._categories.of_page(stored.page)
        self._writer.add_document(page_document(stored, category, self.generation.recipe.settings.analyser))
        self._added.add(id)
        self._uncommitted += 1000 + len(stored.page.text) * (14 if stored.page.language in ("zh", "ja", "ko") else 2)
        if len(stored.page.text) > LONG_TEXT:
            for document in passage_documents(stored):
                self._writer_of_passages(id).add_document(document)

    def _writer_of_passages(self, id: int) -> IndexWriter:
        self._long.add(id)
        self._passage_writer = self._passage_writer or self._passages.writer(20_000_000, 1)
        return self._passage_writer

    def commit(self) -> None:
        if not self.has_uncommitted:
            return
        if self._passage_writer and self._long:
            self._passage_writer.commit()
        self._writer.commit()
        replace_file(self.generation.folder / "cursor", msgspec.json.encode(self.cursor))
        self._committed = self.cursor
        self._reset()

    def compact(self) -> None:
        """Merge the small segments, as a search pays for each. tantivy merges only when it has eight of them, so make
        up the number by indexing a few pages again."""
        self.commit()
        for change in self._pages.changes(0, _BATCH):
            if change.stored and change.revision <= self.cursor.revision:
                self._apply(change)
                self.commit()  # at least one, as it restarts the merges that an exit cut short
                # Counted each time: a page that leaves its segment empty has added none.
                if not 2 < self.generation.segment_counts()[0] < _MERGED_AT:
                    break

    def close(self) -> None:
        """Drop what is not committed, and let merges end."""
        for writer in filter(None, (self._writer, self._passage_writer)):
            writer.wait_merging_threads()
