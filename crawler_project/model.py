"""The page: what extraction makes, the store keeps and the index reads."""

from enum import IntEnum
from typing import Literal

from msgspec import Struct

type Source = Literal["crawl", "user"]


class Page(Struct, kw_only=True, omit_defaults=True):
    """Stored by field name, so renaming or retyping a field needs a migration."""

    url: str
    title: str = ""
    text: str = ""
    side_text: str = ""  # the page's own words outside its body; never the site's menus
    headings: list[str] = []
    author: str = ""
    language: str = ""  # ISO 639-1
    published: str | None = None  # ISO 8601: a date, or a date and time
    keywords: list[str] = []
    filetype: str = "html"
    is_listing: bool = False  # mostly links to other pages
    fields: dict[str, str | float] = {}  # a vertical collection's extra fields
    category: str = ""  # given by the user; rules and the classifier apply when indexing
    note: str = ""  # why a file's text is missing or cut short
    canonical: str | None = None
    noarchive: bool = False
    private: bool = False
    sketch: bytes = b""  # for finding duplicates


class StoredPage(Struct):
    id: int  # also the id of its URL in the link graph
    page: Page
    source: Source
    stored_at: float
    group: int  # the id of the page that stands for its duplicates: its own, unless it is one


class Kind(IntEnum):
    """What a URL is fetched as. Stored by number."""

    PAGE = 0
    LIST = 1  # a vertical collection's list page
    SITEMAP = 2
    FEED = 3
    ROBOTS = 4
    PROBE = 5  # a path that cannot exist, which shows how the site answers for those


class Link(Struct, array_like=True, gc=False):
    url: str
    text: str = ""
    kind: Kind = Kind.PAGE
    follow: bool = True
    modified: float = 0  # as a sitemap or feed gives it
