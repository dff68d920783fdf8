"""Turns ranked ids into hits. Their text comes from the store, so a page that was just deleted is never shown."""

from compression import zstd

import msgspec
from tantivy import Query

from crawler_project.index.schema import LONG_TEXT, PASSAGES
from crawler_project.model import Page
from crawler_project.search import queries
from crawler_project.search.marking import Needle, mark
from crawler_project.search.matching import Plan
from crawler_project.search.model import Hit
from crawler_project.search.passages import Chooser
from crawler_project.search.ranking import Ranked
from crawler_project.search.terms import Term, is_cjk
from crawler_project.search.view import View
from crawler_project.store.database import Database

_MAX_TITLE = 300  # characters
# A long page's own row is not even read.
_PAGE = """
    SELECT iif(?2, NULL, (SELECT page FROM contents WHERE id = ?1)),
        (SELECT count(*) FROM pages AS copy WHERE copy.group_id = hit.group_id AND copy.group_id != copy.id)
    FROM pages AS hit WHERE id = ?1"""
_decode = msgspec.msgpack.Decoder(Page).decode


def needles_of(plan: Plan) -> list[Needle]:
    """The rarest first."""
    return [Needle(each, plan.weights[term]) for term in plan.terms for each in (term, *term.synonyms)]


def _whole_run(plan: Plan) -> str:
    """The query's longest stretch of CJK text, if that is most of it."""
    run = max(filter(is_cjk, plan.loose.tokens), key=len, default="")
    return run if 2 * len(run) > len(plan.text) else ""


def _without_title(page: Page) -> str:
    """The title is shown just above the snippet."""
    is_repeated = page.title and page.text.startswith(page.title) and page.text.startswith("\n", len(page.title))
    return page.text[len(page.title) + 1 if is_repeated else 0 : LONG_TEXT]


class Reader:
    """Reads the pages of one search."""

    def __init__(self, view: View, db: Database, private: bool) -> None:
        self.view = view
        self.private = private
        self._db = db
        self._duplicates: dict[int, int] = {}
        self._read: dict[int, Page | None] = {}

    def page(self, id: int) -> Page | None:
        """Of a long page, only the start."""
        if id not in self._read:
            page = self._load(id)
            self._read[id] = page if page and (self.private or not page.private) else None
        return self._read[id]

    def _load(self, id: int) -> Page | None:
        outline = self._part(id, queries.term("number", 0, PASSAGES)) if id in self.view.long_pages else None
        if not (row := self._db.execute(_PAGE, (id, outline is not None)).fetchone()):
            return None
        packed, self._duplicates[id] = row
        return _decode(outline or zstd.decompress(packed))

    def hits(self, ranked: list[Ranked], plan: Plan) -> list[Hit]:
        found = [(each, page) for each in ranked if (page := self.page(each.id))]
        if not found:
            return []
        needles, whole = needles_of(plan), _whole_run(plan)
        chooser = Chooser(
            [needle for needle in needles if needle.weight], whole, sum(plan.weights[term] for term in plan.terms)
        )
        texts: list[str] = []
        for each, page in found:
            passage = self._best_passage(each.id, plan) if each.id in self.view.long_pages else None
            is_start = passage is None or page.text.startswith(passage[:100])
            snippet = chooser.passage(passage or _without_title(page), page.side_text[:LONG_TEXT], is_start)
            texts += page.title[:_MAX_TITLE], snippet
        marked = mark(texts, [Needle(Term((whole,))), *needles] if whole and len(plan.terms) > 1 else needles)
        has_rules = self.view.generation.recipe.rules or self.view.generation.recipe.model
        return [
            Hit(
                id=each.id,
                url=page.url,
                title=title,
                snippet=snippet,
                published=page.published,
                score=each.score,
                filetype=page.filetype,
                language=page.language,
                category=page.category or (self._category(each.id) if has_rules else ""),
                fields=page.fields,
                duplicates=self._duplicates[each.id],
                cached=not page.noarchive,
                private=page.private,
                pinned=each.pinned,
                explanation=each.parts,
            )
            for (each, page), title, snippet in zip(found, marked[::2], marked[1::2], strict=True)
        ]

    def _category(self, id: int) -> str:
        hits = self.view.best(queries.term("id", id), 1, "id")[1]
        return str((hits and self.view.pages.doc(hits[0][1]).get_first("category")) or "")

    def _best_passage(self, id: int, plan: Plan) -> str | None:
        wanted = [each for term in plan.terms for each in (term, *term.synonyms)]
        choices = [queries.term("words", each.stem or each.tokens[0], PASSAGES) for each in wanted]
        exact = [part for each in wanted if not each.stem for part in queries.exact_terms(each.tokens)]
        choices += [queries.term("exact", part, PASSAGES) for part in exact[:100]]
        part = self._part(id, queries.any_of(choices))
        return part.decode() if part else None

    def _part(self, id: int, query: Query) -> bytes | None:
        passages = self.view.passages
        hits = passages.search(queries.all_of([queries.term("id", id, PASSAGES), query]), 1, False).hits
        return passages.doc(hits[0][1]).get_first("part") if hits else None
