"""The one search function of the command line, the API and the page."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from crawler_project.config import Config
from crawler_project.errors import BadInput, ZhuwangError
from crawler_project.index.analyser import tokens
from crawler_project.index.folding import fold, load_folding
from crawler_project.index.follower import REBUILD_REQUEST, request_rebuild
from crawler_project.index.layout import Generation, IndexFailure, index_errors
from crawler_project.index.schema import DUPLICATE
from crawler_project.search import completion, facets, pinyin, queries, spelling, vectors
from crawler_project.search.curation import Curation
from crawler_project.search.filters import chosen_filters
from crawler_project.search.finding import Finding
from crawler_project.search.hits import hits_of, needles_of
from crawler_project.search.marking import mark
from crawler_project.search.matching import Plan
from crawler_project.search.model import (
    MAX_LIMIT,
    MAX_OFFSET,
    CachedPage,
    FacetName,
    Hit,
    IndexStatus,
    Request,
    Results,
    Size,
)
from crawler_project.search.ranking import Ranked
from crawler_project.search.reading import Reader, Shelf
from crawler_project.search.syntax import parse
from crawler_project.search.terms import Lexicon
from crawler_project.search.view import View
from crawler_project.store.database import Database, open_database
from crawler_project.store.pages import Pages, latest_revision

_MAX_ID = 2**63 - 1


class Searcher:
    """Safe to share between threads. It sees new commits and rebuilt indexes by itself, and never writes the index:
    a server runs inside `following(config)`. With no index yet it finds nothing.

    `private=True` is for a caller that showed the admin token. A bad or oversized request raises `BadInput`.
    """

    def __init__(self, config: Config) -> None:
        self.config = config
        self._idle = [self._connect()]
        self._opening = threading.Lock()
        self._view: View | None = None
        self._shelf = Shelf(None)
        self._curated: tuple[object, Lexicon, dict[str, list[str]]] = (None, Lexicon([], []), {})

    def warm_up(self) -> None:
        """Load the dictionaries, libraries and pages that searches come to need, so that no visitor waits for them."""
        with suppress(ZhuwangError):  # a search will report it
            self.search(Request(q="dictionarries"))
            if self._view and self._view.has_chinese:
                self.search(Request(q="加载词典"))
                pinyin.readings("词")
            load_folding()
            with self._reading() as (db, view):
                if view:
                    self._reader(view, db, private=True).fill_shelf()

    def search(self, request: Request, *, private: bool = False) -> Results:
        """An empty `q` lists what the filters leave, or nothing if there are none."""
        if not (0 <= request.limit <= MAX_LIMIT and 0 <= request.offset <= MAX_OFFSET):
            raise BadInput(f"`limit` must be from 0 to {MAX_LIMIT}, and `offset` from 0 to {MAX_OFFSET}")
        tree, chosen = parse(request.q), chosen_filters(request)
        with self._reading() as (db, view):
            if view is None:
                return Results(total=0, hits=[])
            lexicon, pins = self._curation(db)
            plan, reader = Plan(tree, view, lexicon, private), self._reader(view, db, private)
            if request.duplicates_of is not None:
                return _duplicates(request, request.duplicates_of, db, plan, reader)
            found = Finding(request, chosen, plan, reader, _leaders(db, pins.get("".join(plan.loose.tokens), [])))
            hits = hits_of(found.ranked[request.offset : request.offset + request.limit], plan, reader)
            results = Results(total=found.total, hits=hits, correction=spelling.correction(request.q, plan, reader))
            if request.facets:
                results.facets = facets.count(view, found.matching)
                guessed = view.categories.of_query(" ".join(plan.tokens))
                results.category = facets.offer_first(results.facets["category"], guessed, [h.category for h in hits])
            if request.related and plan.loose.terms and not plan.is_long:
                shown = [page for hit in hits if (page := reader.page(hit.id))]
                results.related = completion.related(request.q.strip(), shown, view)
            return results

    def suggest(self, typed: str, limit: int = 8, *, private: bool = False) -> list[str]:
        with self._reading() as (_, view):
            return completion.complete(typed, view, limit, private) if view else []

    def similar(self, id: int, limit: int = 10, *, private: bool = False) -> list[Hit] | None:
        """None if there is no such page."""
        with self._reading() as (db, view):
            reader = self._reader(view, db, private) if view and 0 <= id <= _MAX_ID else None
            if not reader or not (page := reader.page(id)):
                return None
            view = reader.view
            own_group = queries.term("group", _group_of(db, id))
            excluded = [own_group, queries.term("tag", DUPLICATE), *view.hidden(private)]
            hits = view.best(queries.all_of([vectors.resembling(page, view)], excluded), limit)[1][:limit]
            ranked = [Ranked(other, score) for other, (score, _) in zip(view.values("id", hits), hits, strict=True)]
            return hits_of(ranked, Plan(parse(""), view, self._curated[1], private), reader)

    def cached(self, id: int, q: str = "", *, private: bool = False) -> CachedPage | None:
        """None if there is no such page, or it asked not to be archived."""
        tree = parse(q)
        with self._reading() as (db, view):
            stored = Pages(db).get(id) if 0 <= id <= _MAX_ID else None
            if not view or not stored or stored.page.noarchive or (stored.page.private and not private):
                return None
            page, needles = stored.page, needles_of(Plan(tree, view, self._curation(db)[0], private))
        title, text = mark([page.title, page.text], needles)
        return CachedPage(
            url=page.url,
            title=title,
            text=text,
            published=page.published,
            stored_at=stored.stored_at,
            language=page.language,
        )

    def status(self) -> IndexStatus:
        with self._reading() as (db, view):
            reached = 0
            with suppress(OSError, ValueError):  # it may have been deleted under us
                reached = view.generation.cursor().revision if view else 0
            return IndexStatus(
                pages=view.pages.num_docs if view else 0,
                waiting=db.value("SELECT count(*) FROM revisions WHERE revision > ?", reached),
                bytes=view.size if view else 0,
                rebuilding=(db.folder / REBUILD_REQUEST).exists(),
            )

    def sizes(self) -> dict[FacetName, list[Size]]:
        """For the owner: by site, filetype and category, with private pages and duplicates."""
        with self._reading() as (_, view):
            return facets.sizes(view) if view else {"site": [], "filetype": [], "category": []}

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _reading(self) -> Iterator[tuple[Database, View | None]]:
        try:
            db = self._idle.pop()
        except IndexError:
            db = self._connect()
        view = self._view
        try:
            if view is None or not view.is_current():
                view = self._reopen(db)
            db.execute("BEGIN")  # one lock for all the reads
            with index_errors():
                yield db, view
        except IndexFailure:
            if view and not view.generation.is_intact():
                request_rebuild(self.config)
            raise
        finally:
            if db.in_transaction:
                db.execute("ROLLBACK")
            self._idle.append(db)

    def _reader(self, view: View, db: Database, private: bool) -> Reader:
        shelf, revision = self._shelf, latest_revision(db)
        if shelf.revision != revision:
            shelf = self._shelf = Shelf(revision)
        return Reader(view, db, shelf, private)

    def _connect(self) -> Database:
        db = open_database(self.config.data)
        db.execute("PRAGMA mmap_size = 2000000000")
        return db

    def _reopen(self, db: Database) -> View | None:
        """If the files are being replaced, or are gone, the view that is open still answers."""
        with self._opening, suppress(IndexFailure), index_errors():
            for _ in range(3):
                if (self._view and self._view.is_current()) or not (generation := Generation.current(db)):
                    break
                self._view = View(generation, Path(self.config.data))
        return self._view

    def _curation(self, db: Database) -> tuple[Lexicon, dict[str, list[str]]]:
        curation = Curation(db, self.config)
        if (version := curation.version()) != self._curated[0]:
            pins: dict[str, list[str]] = {}
            for _, pin in curation.pins():
                pins.setdefault("".join(tokens(fold(pin.query))), []).extend(pin.stored_urls())
            synonyms = [entry.rule for entry in curation.synonyms()]
            self._curated = version, Lexicon(self.config.search.stop_words, synonyms), pins
        return self._curated[1:]


def _group_of(db: Database, id: int) -> int:
    return db.value("SELECT group_id FROM pages WHERE id = ?", id) or 0 if 0 <= id <= _MAX_ID else 0


def _leaders(db: Database, addresses: list[str]) -> list[int]:
    return [_group_of(db, id) for address in addresses if (id := Pages(db).id_of(address))]


def _duplicates(request: Request, id: int, db: Database, plan: Plan, reader: Reader) -> Results:
    view, group = plan.view, _group_of(db, id)
    if not group:
        return Results(total=0, hits=[])
    others = queries.all_of([queries.term("group", group)], [queries.term("id", id), *view.hidden(reader.private)])
    total, hits = view.best(others, request.offset + request.limit, "id")
    ranked = [Ranked(other, 0) for other, _ in hits[request.offset : request.offset + request.limit]]
    return Results(total=total, hits=hits_of(ranked, plan, reader))
