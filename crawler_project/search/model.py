"""What a search is asked, and what it answers. All text here is plain text, never markup."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct

MAX_QUERY_LENGTH = 2000  # characters
MAX_LIMIT = 100
MAX_OFFSET = 10_000

type Span = tuple[int, int]  # start and end, in characters
Sort = Literal["relevance", "date"]
Ranker = Literal["bm25", "cosine", "jaccard"]
FacetName = Literal["site", "section", "filetype", "lang", "category", "date"]


class Request(Struct, kw_only=True, frozen=True):
    """Each facet has a filter of the same name, which takes one of that facet's values. Empty means any."""

    q: Annotated[str, Meta(max_length=MAX_QUERY_LENGTH)] = ""
    limit: Annotated[int, Meta(ge=0, le=MAX_LIMIT)] = 10
    offset: Annotated[int, Meta(ge=0, le=MAX_OFFSET)] = 0
    sort: Sort = "relevance"
    ranker: Ranker = "bm25"
    site: str = ""
    section: str = ""  # a site and its first folder: example.org/news
    filetype: str = ""
    lang: str = ""
    category: str = ""
    date: str = ""  # day, week, month or year (the past one), or a year such as 2024
    after: str = ""  # published on or after this date
    before: str = ""  # published before this date
    field: list[str] = []  # a vertical collection's fields: `brand:Acme`, `price:10..20`, `price:..20`
    # A hit's id: list the pages that were collapsed into it. `q` then only marks them.
    duplicates_of: Annotated[int, Meta(ge=1, le=2**32)] | None = None
    facets: bool = False
    related: bool = False
    explain: bool = False


class Marked(Struct, frozen=True):
    text: str = ""
    marks: list[Span] = []  # in order, and never overlapping

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The whole text in order, each piece with whether it is marked."""
        done = 0
        for start, end in self.marks:
            if start > done:
                yield self.text[done:start], False
            yield self.text[start:end], True
            done = end
        if done < len(self.text):
            yield self.text[done:], False


class Hit(Struct, kw_only=True):
    id: int
    url: str
    title: Marked  # its text may be empty
    snippet: Marked
    published: str | None
    score: float
    filetype: str
    language: str
    category: str
    fields: dict[str, str | float] = {}
    duplicates: int = 0  # how many other pages were collapsed into this one
    cached: bool = True  # whether `Searcher.cached` will show it
    private: bool = False
    pinned: bool = False
    explanation: dict[str, float] | None = None  # parts that add up to the score


class Count(Struct, frozen=True):
    value: str
    count: int


class Results(Struct, kw_only=True):
    total: int
    hits: list[Hit]
    correction: str | None = None  # "did you mean": a whole query
    category: str | None = None  # with `facets`: the one that the query clearly belongs to, and first in its facet
    facets: dict[FacetName, list[Count]] = {}
    related: list[str] = []


class CachedPage(Struct, kw_only=True):
    url: str
    title: Marked
    text: Marked
    published: str | None
    stored_at: float
    language: str


class IndexStatus(Struct, kw_only=True):
    pages: int  # searchable, duplicates too
    waiting: int  # changes in the store that are not searchable yet
    bytes: int
    rebuilding: bool


class Size(Struct, frozen=True):
    value: str
    pages: int
    characters: int  # of text
