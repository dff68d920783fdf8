"""What anyone may ask. The token adds private pages to the answers."""

from typing import Annotated

from msgspec import Meta, Struct

from crawler_project.search import model
from search_service.api.operation import Caller, Id, Operation, found
from search_service.markup import to_html

Typed = Annotated[str, Meta(max_length=model.MAX_QUERY_LENGTH)]
Limit = Annotated[int, Meta(ge=1, le=model.MAX_LIMIT)]
_ISO_DATE = {"anyOf": [{"const": ""}, {"format": "date", "pattern": "^20"}]}
Day = Annotated[str, Meta(description="Other usual spellings of a date are read too", extra_json_schema=_ISO_DATE)]


class SearchQuery(model.Request, kw_only=True, frozen=True):
    q: Typed = ""
    after: Day = ""
    before: Day = ""
    field: Annotated[list[Annotated[str, Meta(extra_json_schema={"pattern": "^$|[:：]"})]], Meta(max_length=20)] = []
    duplicates_of: Id | None = None

    @property
    def is_light(self) -> bool:
        """A few words, the first hits, and no extra work."""
        has_extras = self.facets or self.related or self.explain or self.field or self.ranker != "bm25"
        return len(self.q) <= 60 and self.offset + self.limit <= 20 and not has_extras


class Hit(Struct, gc=False):
    """`title` and `snippet` are plain text. Their `_html` twins are escaped, with <mark> around the matches."""

    id: int
    url: str
    title: str
    snippet: str
    title_html: str
    snippet_html: str
    published: str | None
    score: float
    filetype: str
    language: str
    category: str
    fields: dict[str, str | float]
    duplicates: int
    cached: bool
    private: bool
    pinned: bool
    explanation: dict[str, float] | None


class Results(Struct):
    total: int
    hits: list[Hit]
    took_ms: float
    correction: str | None
    category: str | None
    facets: dict[model.FacetName, list[model.Count]]
    related: list[str]


class SuggestQuery(Struct):
    q: Typed = ""
    limit: Limit = 8


class Suggestions(Struct):
    suggestions: list[str]


class SimilarQuery(Struct):
    id: Id
    limit: Limit = 10


class SimilarPages(Struct):
    hits: list[Hit]


class CachedQuery(Struct):
    id: Id
    q: Typed = ""


class CachedCopy(Struct):
    url: str
    title: str
    text: str
    text_html: str
    published: str | None
    stored_at: float


def search(caller: Caller, asked: SearchQuery) -> Results:
    """Search the index."""
    results, seconds = caller.service.search(asked, caller.is_owner)
    hits = [_hit(hit) for hit in results.hits]
    took_ms = round(seconds * 1000, 2)
    return Results(results.total, hits, took_ms, results.correction, results.category, results.facets, results.related)


def suggest(caller: Caller, asked: SuggestQuery) -> Suggestions:
    """Complete what is being typed, from the index's own titles and keywords."""
    return Suggestions(caller.service.searcher.suggest(asked.q, asked.limit, private=caller.is_owner))


def similar(caller: Caller, asked: SimilarQuery) -> SimilarPages:
    """List pages like the hit with this id."""
    hits = caller.service.searcher.similar(asked.id, asked.limit, private=caller.is_owner)
    return SimilarPages([_hit(hit) for hit in found(hits, "page")])


def cached(caller: Caller, asked: CachedQuery) -> CachedCopy:
    """Read the stored text of the hit with this id, unless its page says `noarchive`."""
    page = found(caller.service.searcher.cached(asked.id, asked.q, private=caller.is_owner), "cached page")
    return CachedCopy(page.url, page.title.text, page.text.text, to_html(page.text), page.published, page.stored_at)


def _hit(hit: model.Hit) -> Hit:
    return Hit(
        hit.id,
        hit.url,
        hit.title.text,
        hit.snippet.text,
        to_html(hit.title),
        to_html(hit.snippet),
        hit.published,
        hit.score,
        hit.filetype,
        hit.language,
        hit.category,
        hit.fields,
        hit.duplicates,
        hit.cached,
        hit.private,
        hit.pinned,
        hit.explanation,
    )


OPERATIONS = [
    Operation("GET", "/api/search", search),
    Operation("GET", "/api/suggest", suggest),
    Operation("GET", "/api/similar", similar),
    Operation("GET", "/api/cached", cached),
]
