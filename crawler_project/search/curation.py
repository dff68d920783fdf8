"""Synonyms, pins and category rules: those made in the console, laid over those in the settings.

Searches and the indexer notice a change by themselves.
"""

import re
from typing import Any, NamedTuple

import msgspec

from crawler_project.config import Config
from crawler_project.config.search import Category, Pin
from crawler_project.errors import BadInput
from crawler_project.store.database import Database


class Entry[T](NamedTuple):
    id: int | None  # None: it is in the settings, and only they can remove it
    rule: T


def split_list(typed: str) -> list[str]:
    """Words as a person lists them in one box."""
    return [word for part in re.split(r"[,，、;；=|\n\t]", typed) if (word := part.strip())]


class Curation:
    """The `add_` methods return the new entry's id, or raise `BadInput`."""

    def __init__(self, db: Database, config: Config) -> None:
        self.db = db
        self.settings = config.search

    def synonyms(self) -> list[Entry[list[str]]]:
        return self._entries("synonyms", list[str], self.settings.synonyms)

    def pins(self) -> list[Entry[Pin]]:
        return self._entries("pin", Pin, self.settings.pin)

    def categories(self) -> list[Entry[Category]]:
        return self._entries("category", Category, self.settings.category)

    def add_synonyms(self, words: list[str]) -> int:
        words = list(dict.fromkeys(filter(None, map(str.strip, words))))
        if len(words) < 2:
            raise BadInput("synonyms need two words or more")
        return self._add("synonyms", list[str], words)

    def add_pin(self, query: str, addresses: list[str]) -> int:
        return self._add("pin", Pin, {"query": query.strip(), "urls": addresses})

    def add_category(self, name: str, url_patterns: list[str], keywords: list[str]) -> int:
        return self._add("category", Category, {"name": name.strip(), "urls": url_patterns, "keywords": keywords})

    def remove(self, id: int) -> bool:
        with self.db.transaction():
            return bool(self.db.execute("DELETE FROM curation WHERE id = ?", (id,)).rowcount)

    def version(self) -> tuple[int, int]:
        """Differs after every change, as ids are never used again."""
        count, last = self.db.execute("SELECT count(*), max(id) FROM curation").fetchone()
        return count, last or 0

    def _entries[T](self, kind: str, shape: type[T], from_settings: list[T]) -> list[Entry[T]]:
        rows = self.db.execute("SELECT id, rule FROM curation WHERE kind = ? ORDER BY id", (kind,))
        stored = [Entry(id, msgspec.json.decode(rule, type=shape)) for id, rule in rows]
        return stored + [Entry(None, rule) for rule in from_settings]

    def _add(self, kind: str, shape: type, values: Any) -> int:
        try:
            rule = msgspec.json.encode(msgspec.convert(values, shape)).decode()
        except (msgspec.ValidationError, UnicodeEncodeError) as error:
            raise BadInput(str(error)) from None
        with self.db.transaction():
            return int(self.db.value("INSERT INTO curation (kind, rule) VALUES (?, ?) RETURNING id", kind, rule))
