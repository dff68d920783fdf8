"""Turns ranked ids into hits. Their text comes from the store, so a page that was just deleted is never shown."""

import msgspec
from tantivy import Query

from crawler_project.index.schema import LONG_TEXT, PASSAGES
from crawler_project.model import Page
from crawler_project.search import queries
from crawler_project.search.marking import Marker
from crawler_project.search.matching import Plan
from crawler_project.search.model import Hit
from crawler_project.search.ranking import Ranked
from crawler_project.search.terms import is_cjk
from crawler_project.search.view import View
from crawler_project.store.pages import Pages

_MAX_TITLE = 300  # characters


def marker_of(plan: Plan) -> Marker:
    runs = [token for wording in plan.wordings for token in wording.tokens if len(token) > 2 and is_cjk(token)]
    return Marker({term: plan.weights[term] for term in plan.terms}, runs[:8])


class Reader:
    """Reads the pages of one search."""

    def __init__(self, view: View, store: Pages, private: bool) -> None:
        self.view = view
        self.private = private
        self.seen: list[Page] = []
        self._store = store
        self._read: dict[int, Page | None] = {}

    def page(self, id: int) -> Page | None:
        """Of a long page, only the start."""
        if id not in self._read:
            self._read[id] = self._load(id)
        return self._read[id]

    def _load(self, id: int) -> Page | None:
        if self._is_long(id) and (outline := self._part(id, queries.term("number", 0, PASSAGES))):
            is_stored = self._store.db.value("SELECT 1 FROM pages WHERE id = ?", id)
            page = msgspec.msgpack.decode(outline, type=Page) if is_stored else None
        else:
            page = stored.page if (stored := self._store.get(id)) else None
        return page if page and (self.private or not page.private) else None

    def hits(self, ranked: list[Ranked], plan: Plan) -> list[Hit]:
        marker = marker_of(plan)
        return [self._hit(each, page, plan, marker) for each in ranked if (page := self.page(each.id))]

    def _hit(self, ranked: Ranked, page: Page, plan: Plan, marker: Marker) -> Hit:
        self.seen.append(page)
        passage = self._best_passage(ranked.id, plan) if self._is_long(ranked.id) else None
        text = passage or page.text[:LONG_TEXT]
        return Hit(
            id=ranked.id,
            url=page.url,
            title=marker.mark(page.title[:_MAX_TITLE]),
            snippet=marker.snippet(text, page.side_text[:LONG_TEXT], page.text.startswith(text[:100])),
            published=page.published,
            score=round(ranked.score, 4),
            filetype=page.filetype,
            language=page.language,
            category=self._category(ranked.id, page),
            fields=page.fields,
            duplicates=self._duplicates(ranked.id),
            cached=not page.noarchive,
            private=page.private,
            pinned=ranked.pinned,
            explanation=ranked.parts,
        )

    def _category(self, id: int, page: Page) -> str:
        if page.category or not self.view.categories.has_rules:
            return page.category
        hits = self.view.best(queries.term("id", id), 1, "id")[1]
        return str(hits and self.view.pages.doc(hits[0][1]).get_first("category") or "")

    def _duplicates(self, id: int) -> int:
        sql = "SELECT count(*) FROM pages WHERE group_id = (SELECT group_id FROM pages WHERE id = ?) AND group_id != id"
        return int(self._store.db.value(sql, id)) if self.view.has_duplicates else 0

    def _is_long(self, id: int) -> bool:
        return self.view.passages.doc_freq("id", id) > 0

    def _best_passage(self, id: int, plan: Plan) -> str | None:
        wanted = [each for term in plan.terms for each in (term, *term.synonyms)]
        choices = [
            queries.term("exact", part, PASSAGES) for each in wanted for part in queries.exact_terms(each.tokens)
        ]
        choices += [queries.term("words", each.stem or each.tokens[0], PASSAGES) for each in wanted]
        part = self._part(id, queries.any_of(choices[:200]))
        return part.decode() if part else None

    def _part(self, id: int, query: Query) -> bytes | None:
        passages = self.view.passages
        hits = passages.search(queries.all_of([queries.term("id", id, PASSAGES), query]), 1, False).hits
        return passages.doc(hits[0][1]).get_first("part") if hits else None
