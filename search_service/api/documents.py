"""The owner's documents, and blocked URLs. A change is searchable within two seconds."""

from typing import Annotated, Literal
from urllib.parse import quote

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from starlette.exceptions import HTTPException

from crawler_project.model import Page, Source, StoredPage
from crawler_project.store.pages import Pages
from crawler_project.user_content import document_url, edited, page_from_row
from search_service.api.operation import Body, Caller, Done, Operation, Url, Window, found


class Address(Struct):
    url: Url


class AddressBody(Body):
    url: Url


class DocumentBody(Body):
    url: Url
    title: str | UnsetType = UNSET
    text: str | UnsetType = UNSET
    published: Annotated[str, Meta(description="A date, in any usual spelling")] | UnsetType | None = UNSET
    author: str | UnsetType = UNSET
    language: str | UnsetType = UNSET
    category: str | UnsetType = UNSET
    keywords: list[str] | UnsetType = UNSET
    fields: dict[str, str | float] | UnsetType = UNSET
    private: bool | UnsetType = UNSET
    noarchive: bool | UnsetType = UNSET


class Summary(Struct):
    id: int
    url: str
    title: str
    published: str | None
    filetype: str
    private: bool
    source: Source
    stored_at: float


class Document(Summary):
    text: str
    author: str
    language: str
    category: str
    keywords: list[str]
    fields: dict[str, str | float]
    noarchive: bool


class PagesQuery(Window):
    url_contains: str = ""
    source: Literal["any", "crawl", "user"] = "any"


class StoredPages(Struct):
    total: int
    pages: list[Summary]


class Blocked(Struct):
    urls: list[str]


def list_pages(caller: Caller, asked: PagesQuery) -> StoredPages:
    """List stored pages and documents, the latest additions first."""
    rows = "FROM pages"
    if asked.url_contains:
        rows += " JOIN urls USING (id)"
    rows += " WHERE :source IN ('any', source)" + (" AND instr(url, :part)" if asked.url_contains else "")
    values = {"source": asked.source, "part": _as_stored(asked.url_contains)}
    with caller.service.database() as db:
        (total,) = db.execute(f"SELECT count(*) {rows}", values).fetchone()
        ids = db.execute(f"SELECT id {rows} ORDER BY id DESC LIMIT {asked.limit} OFFSET {asked.offset}", values)
        stored = filter(None, (Pages(db).get(id) for (id,) in ids))
        return StoredPages(total, [_shown(page, Summary) for page in stored])


def get_document(caller: Caller, asked: Address) -> Document:
    """Read a stored page or document."""
    with caller.service.database() as db:
        return _shown(_existing(Pages(db), asked.url), Document)


def add_document(caller: Caller, body: DocumentBody) -> Document:
    """Add a document, or replace the one at its URL. A private one stays private unless `private` is false."""
    page = page_from_row(msgspec.to_builtins(body))
    with caller.service.database() as db, db.transaction():
        if body.private is UNSET and (replaced := Pages(db).find(page.url)):
            page.private = replaced.page.private
        return _store(Pages(db), page)


def change_document(caller: Caller, body: DocumentBody) -> Document:
    """Change the given fields of a stored page. Crawls no longer overwrite it."""
    with caller.service.database() as db:
        page = _existing(Pages(db), body.url).page
        return _store(Pages(db), edited(page, msgspec.to_builtins(body)))


def delete_document(caller: Caller, asked: Address) -> Done:
    """Delete a stored page or document. A crawl may bring it back, unless its URL is blocked."""
    with caller.service.database() as db:
        Pages(db).delete(_existing(Pages(db), asked.url).id)
    return Done()


def list_blocked(caller: Caller) -> Blocked:
    """List the blocked URLs."""
    with caller.service.database() as db:
        return Blocked(Pages(db).blocked())


def block_url(caller: Caller, body: AddressBody) -> Done:
    """Remove a URL from the results, and keep crawls from bringing it back."""
    with caller.service.database() as db:
        Pages(db).block(document_url(body.url))
    return Done()


def unblock_url(caller: Caller, asked: Address) -> Done:
    """Let a blocked URL be crawled or added again."""
    with caller.service.database() as db:
        found(Pages(db).unblock(document_url(asked.url)) or None, "blocked URL")
    return Done()


def _as_stored(part: str) -> str:
    return "".join(character if character.isascii() else quote(character) for character in part.strip())


def _existing(pages: Pages, url: str) -> StoredPage:
    return found(pages.find(document_url(url)), "document")


def _store(pages: Pages, page: Page) -> Document:
    if (id := pages.put(page, "user")) is None:
        raise HTTPException(409, f"{page.url} is blocked: unblock it first")
    return _shown(found(pages.get(id), "document"), Document)


def _shown[T](stored: StoredPage, shape: type[T]) -> T:
    return msgspec.convert(msgspec.structs.asdict(stored.page) | msgspec.structs.asdict(stored), shape)


OPERATIONS = [
    Operation("GET", "/api/admin/pages", list_pages),
    Operation("GET", "/api/admin/documents", get_document),
    Operation("POST", "/api/admin/documents", add_document),
    Operation("PATCH", "/api/admin/documents", change_document),
    Operation("DELETE", "/api/admin/documents", delete_document),
    Operation("GET", "/api/admin/blocked", list_blocked),
    Operation("POST", "/api/admin/blocked", block_url),
    Operation("DELETE", "/api/admin/blocked", unblock_url),
]
