"""The stored pages.

Invariant: every change to a page, its deletion too, gives it a fresh revision in the same transaction.
"""

import time
from collections.abc import Iterator
from compression import zstd
from typing import Any, NamedTuple

import msgspec

from crawler_project.model import Page, Source, StoredPage
from crawler_project.store.database import Database
from crawler_project.store.duplicates import Groups
from crawler_project.store.originals import Original
from crawler_project.urls import site_of

_COLUMNS = "pages.id, page, source, stored_at, group_id"
_SELECT = f"SELECT {_COLUMNS} FROM pages JOIN contents USING (id)"
_PRESENT = """
    SELECT EXISTS (SELECT 1 FROM blocked WHERE url = ?1), urls.id, source, group_id, page
    FROM (SELECT 1) LEFT JOIN urls ON url = ?1
    LEFT JOIN pages ON pages.id = urls.id LEFT JOIN contents ON contents.id = pages.id
"""
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Page).decode


class Change(NamedTuple):
    revision: int
    id: int
    stored: StoredPage | None  # None: it was deleted


def latest_revision(db: Database) -> int:
    return db.value("SELECT max(revision) FROM revisions") or 0


class Pages:
    def __init__(self, db: Database) -> None:
        self.db = db
        self._groups = Groups(db, self._load)
        self._compressor = zstd.ZstdCompressor(1)

    def put(
        self, page: Page, source: Source, original: Original | None = None, *, keep_private: bool = False
    ) -> int | None:
        """Store a page under its normalised URL. None if that is blocked, or a crawl would replace the user's text.

        A page that has not changed keeps its revision, so it is not indexed again. With `keep_private`, a page
        that replaces a private one is private too.
        """
        db = self.db
        packed = self._compressor.compress(_encode(page), zstd.ZstdCompressor.FLUSH_FRAME)
        with db.transaction():
            blocked, id, old_source, group, old_packed = db.execute(_PRESENT, (page.url,)).fetchone()
            if blocked or (source == "crawl" and old_source == "user"):
                return None
            if (
                keep_private
                and old_packed
                and old_packed != packed
                and not page.private
                and _unpacked(old_packed).private
            ):
                return self.put(msgspec.structs.replace(page, private=True), source, original)
            id = int(id or db.execute("INSERT INTO urls (url) VALUES (?)", (page.url,)).lastrowid or 0)
            if (source, packed) == (old_source, old_packed):
                db.execute("UPDATE pages SET stored_at = ? WHERE id = ?", (time.time(), id))
            else:
                if old_packed:
                    group = self._groups.rejoin(id, page, _unpacked(old_packed), group)
                else:
                    group = self._groups.join(id, page)
                row = (id, site_of(page.url), source, time.time(), group, page.sketch)
                db.execute("REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?)", row)
                db.execute("REPLACE INTO contents VALUES (?, ?)", (id, packed))
                self.touch(id)
            if original:
                headers = msgspec.json.encode(original.headers).decode()
                db.execute("REPLACE INTO originals VALUES (?, ?, ?)", (id, headers, original.compressed))
            elif old_source and source == "user":  # or `reextract` would bring back the text that this replaces
                db.execute("DELETE FROM originals WHERE id = ?", (id,))
        return id

    def revise(self, stored: StoredPage, page: Page) -> None:
        """Replace what was made of a page's bytes, unless it was deleted or stored again since `stored` was read."""
        with self.db.transaction():
            if self.db.value("SELECT stored_at FROM pages WHERE id = ?", stored.id) == stored.stored_at:
                self.put(page, stored.source, self.original(stored.id))
                self.db.execute("UPDATE pages SET stored_at = ? WHERE id = ?", (stored.stored_at, stored.id))

    def _load(self, id: int) -> Page:
        return _unpacked(self.db.value("SELECT page FROM contents WHERE id = ?", id))

    def delete(self, id: int) -> bool:
        with self.db.transaction():
            group = self.db.value("SELECT group_id FROM pages WHERE id = ?", id)
            if group is None:
                return False
            if group == id:
                self._groups.leave(id, self._load(id))
            for table in ("pages", "contents", "originals"):
                self.db.execute(f"DELETE FROM {table} WHERE id = ?", (id,))
            self.touch(id)
        return True

    def touch(self, id: int) -> None:
        """Have the page indexed again."""
        self.db.execute("REPLACE INTO revisions (page_id) VALUES (?)", (id,))

    def block(self, url: str) -> None:
        with self.db.transaction():
            self.db.execute("INSERT OR IGNORE INTO blocked VALUES (?, ?)", (url, time.time()))
            if id := self.id_of(url):
                self.delete(id)

    def unblock(self, url: str) -> bool:
        with self.db.transaction():
            return bool(self.db.execute("DELETE FROM blocked WHERE url = ?", (url,)).rowcount)

    def is_blocked(self, url: str) -> bool:
        return bool(self.db.value("SELECT 1 FROM blocked WHERE url = ?", url))

    def blocked(self) -> list[str]:
        return [url for (url,) in self.db.execute("SELECT url FROM blocked ORDER BY blocked_at DESC")]

    def id_of(self, url: str) -> int | None:
        id: int | None = self.db.value("SELECT id FROM urls WHERE url = ?", url)
        return id

    def url_of(self, id: int) -> str:
        return str(self.db.value("SELECT url FROM urls WHERE id = ?", id))

    def anchor_of(self, id: int) -> str:
        """The text of the link by which the crawl found it."""
        return self.db.value("SELECT anchor FROM urls WHERE id = ?", id) or ""

    def get(self, id: int) -> StoredPage | None:
        row = self.db.execute(f"{_SELECT} WHERE id = ?", (id,)).fetchone()
        return _stored(row) if row else None

    def find(self, url: str) -> StoredPage | None:
        id = self.id_of(url)
        return self.get(id) if id else None

    def original(self, id: int) -> Original | None:
        row = self.db.execute("SELECT headers, body FROM originals WHERE id = ?", (id,)).fetchone()
        return Original(msgspec.json.decode(row[0]), row[1]) if row else None

    def next_with_original(self, after: int, url_prefix: str) -> int:
        """The next id, or 0."""
        sql = (
            "SELECT id FROM originals CROSS JOIN urls USING (id) WHERE id > ? AND instr(url, ?) = 1 ORDER BY id LIMIT 1"
        )
        return self.db.value(sql, after, url_prefix) or 0

    def __iter__(self) -> Iterator[StoredPage]:
        return map(_stored, self.db.execute(f"{_SELECT} ORDER BY id"))

    def count(self) -> int:
        return int(self.db.value("SELECT count(*) FROM pages"))

    def revision(self) -> int:
        return latest_revision(self.db)

    def changes(self, after: int, limit: int) -> list[Change]:
        rows = self.db.execute(
            f"SELECT revision, page_id, {_COLUMNS} FROM revisions LEFT JOIN pages ON pages.id = page_id"
            " LEFT JOIN contents ON contents.id = page_id WHERE revision > ? ORDER BY revision LIMIT ?",
            (after, limit),
        )
        return [Change(row[0], row[1], _stored(row[2:]) if row[2] else None) for row in rows]


def _stored(row: tuple[Any, ...]) -> StoredPage:
    return StoredPage(row[0], _unpacked(row[1]), *row[2:])


def _unpacked(packed: bytes) -> Page:
    return _decode(zstd.decompress(packed))
