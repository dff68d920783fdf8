"""The index at one moment. A search uses one view throughout, so no commit or rebuild can change it halfway."""

import math
import mmap
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import tantivy
from tantivy import DocAddress, Query

from crawler_project.index.categories import Categories
from crawler_project.index.layout import Generation, modified
from crawler_project.index.schema import DUPLICATE, PASSAGES, PRIVATE, open_index
from crawler_project.search import queries

type Hits = list[tuple[Any, DocAddress]]


class View:
    def __init__(self, generation: Generation, data: Path) -> None:
        self.generation = generation
        self.analyser = generation.recipe.settings.analyser
        self._data = data
        folder = generation.folder
        self._watched = [str(folder.with_name("current")), f"{folder}/pages/meta.json", f"{folder}/links"]
        self._stamp = list(map(modified, self._watched))
        self.pages = open_index(folder / "pages").searcher()
        self._rarities: dict[str, float] = {}
        self._total = self.pages.num_docs
        self.passages = open_index(folder / "passages").searcher()
        self.anchors: tantivy.Searcher | None = None
        self._ranks: Any = ()
        if links := generation.links():
            self.anchors = open_index(links).searcher()
            with (links / "pagerank").open("rb") as file:
                self._ranks = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)).cast("f")
        self.has_duplicates = self.pages.doc_freq("tag", DUPLICATE) > 0
        self._private = [queries.term("tag", PRIVATE)] if self.pages.doc_freq("tag", PRIVATE) else []

    def is_current(self) -> bool:
        return self._stamp == list(map(modified, self._watched))

    @cached_property
    def categories(self) -> Categories:
        return self.generation.recipe.categories(self._data)

    @cached_property
    def has_chinese(self) -> bool:
        return bool(self.pages.terms_with_prefix("characters", "", limit=1))

    @cached_property
    def size(self) -> int:
        """In bytes."""
        size = 0
        for file in self.generation.folder.glob("*/*"):
            with suppress(FileNotFoundError):  # files come and go with every commit
                size += file.stat().st_size
        return size

    def hidden(self, private: bool) -> list[Query]:
        """What every search must exclude."""
        return [] if private else self._private

    @cached_property
    def long_pages(self) -> set[int]:
        outlines = queries.term("number", 0, PASSAGES)
        return {
            id for id, _ in self.passages.search(outlines, 1 + self.passages.doc_freq("number", 0), False, "id").hits
        }

    def pageranks(self, ids: list[int]) -> list[float]:
        """Where 1 is that of a page with no links to it. Empty if there are no links at all."""
        ranks, known = self._ranks, len(self._ranks)
        return [ranks[id] if id < known else 1.0 for id in ids] if known else []

    def rarity(self, field: str, term: str) -> float:
        """BM25's inverse document frequency, or 0 if no page has the term."""
        return self.rarity_at(pages) if (pages := self.pages.doc_freq(field, term)) else 0

    def word_rarity(self, word: str) -> float:
        """Remembered, as it is asked for every word of a page."""
        if (rarity := self._rarities.get(word)) is None:
            if len(self._rarities) > 100_000:
                self._rarities.clear()
            rarity = self._rarities[word] = self.rarity("words", word)
        return rarity

    def pages_at(self, rarity: float) -> int:
        return round((self._total + 1) / math.exp(rarity) - 0.5)

    def rarity_at(self, pages: int) -> float:
        return math.log(1 + (max(0, self._total - pages) + 0.5) / (pages + 0.5))

    def best(self, query: Query, limit: int, order: str | None = None) -> tuple[int, Hits]:
        """How many pages match, and the first by score, or by the field `order`, with that score or field."""
        found = self.pages.search(query, max(1, limit), True, order)
        return found.count, found.hits  # type: ignore[attr-defined]

    def count(self, query: Query, private: bool) -> int:
        return self.best(queries.all_of([query], self.hidden(private)), 1, "id")[0]

    def values(self, field: str, hits: Hits) -> list[int]:
        return self.pages.fast_field_values(field, [address for _, address in hits])  # type: ignore[return-value]
