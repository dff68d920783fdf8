"""A page as a row of plain values: what users give by import, command or API, and what `export` gives back."""

import datetime
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from msgspec import structs

from crawler_project import row_values
from crawler_project.errors import BadInput
from crawler_project.extract.language import language_of
from crawler_project.model import Page, StoredPage
from crawler_project.sketch import sketch_of
from crawler_project.store.pages import Pages
from crawler_project.urls import MAX_URL_LENGTH, from_typed

MAX_FIELDS = 100
FIELD_PREFIX = "fields."

_READERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("text", "side_text"), row_values.long_text),
    **dict.fromkeys(
        ("url", "title", "author", "language", "filetype", "category", "note", "canonical"), row_values.line
    ),
    **dict.fromkeys(("headings", "keywords"), row_values.lines),
    **dict.fromkeys(("is_listing", "noarchive", "private"), row_values.flag),
    "fields": row_values.fields,
}
_OTHER_NAMES = {
    "url": ("link", "uri", "网址", "網址", "链接", "連結"),
    "title": ("headline", "标题", "標題", "题目"),
    "text": ("content", "body", "正文", "内容", "內容"),
    "published": ("date", "published_at", "publish_date", "pubdate", "发布时间", "发布日期", "發布日期", "日期"),
    "author": ("作者",),
    "category": ("分类", "分類", "类别", "類別", "label", "class"),
    "keywords": ("tags", "关键词", "關鍵詞", "标签"),
}
_BOOKKEEPING = ("source", "stored_at", "duplicate_of")
COLUMNS = (
    *dict.fromkeys(
        ("url", "title", "text", "published", *(name for name in Page.__struct_fields__ if name != "sketch"))
    ),
    *_BOOKKEEPING,
)


def document_url(text: str) -> str:
    """The URL that a document is stored under. Imported files have `file:` URLs."""
    if not re.search(r"[.:。：]|^\s*localhost", text):  # such as the `Total` at the foot of a sheet
        raise BadInput(f"{text[:60]!r} is not a URL such as https://example.org/page")
    if not text.startswith("file:///"):
        return from_typed(text)
    import ada_url

    with suppress(ValueError):
        if len(url := ada_url.normalize_url(text)) <= MAX_URL_LENGTH:
            return url
    raise BadInput(f"{text[:60]!r} is not a valid file URL of up to {MAX_URL_LENGTH} characters")


@lru_cache(256)
def meanings_of(keys: tuple[str, ...]) -> tuple[str, ...]:
    """For each key, the page's field that it names, `fields.KEY` for an extra field, or nothing if it is ignored."""
    plain = [key.strip().lower().replace(" ", "_") for key in keys]
    for name, others in _OTHER_NAMES.items():
        if name not in plain and (other := next((other for other in others if other in plain), None)):
            plain[plain.index(other)] = name
    ignored = ("", *_BOOKKEEPING) if "duplicate_of" in plain else ("",)
    known = (*_READERS, "published")
    return tuple(
        name if name in known else "" if name in ignored else FIELD_PREFIX + key.strip().removeprefix(FIELD_PREFIX)
        for name, key in zip(plain, keys, strict=True)
    )


def page_from_row(row: Mapping[str, Any], day_first: bool | None = None) -> Page:
    """Raises `BadInput`. Keys that are no field of a page become extra fields."""
    meanings = meanings_of(tuple(row))
    values: dict[str, Any] = {}
    extra: dict[str, str | float] = {}
    for name, value in zip(meanings, row.values(), strict=True):
        if value is None or value == "" or value != value:  # the last is NaN, as pandas writes an empty cell
            continue
        try:
            if reader := _READERS.get(name):
                values[name] = reader(value)
            elif name == "published":
                values[name] = row_values.date(value, day_first)
            elif name:
                extra |= row_values.fields({name.removeprefix(FIELD_PREFIX): value})
        except ValueError as error:
            raise BadInput(f"`{name[:60]}` {error}") from None
    if not values.get("url"):
        raise BadInput("`url` is missing")
    if "title" not in meanings and "text" not in meanings:
        raise BadInput("there is neither a `title` nor a `text`")
    page = Page(**values)
    page.url = document_url(page.url)
    page.fields |= extra
    if len(page.fields) > MAX_FIELDS:
        raise BadInput(f"there are more than {MAX_FIELDS} extra fields")
    page.language = page.language[:2].lower() if page.language.isascii() and page.language[2:3] in "-_" else ""
    page.language = page.language or language_of(page.text or page.title)
    page.sketch = sketch_of(page.title, page.text)
    return page


def edited(page: Page, changes: Mapping[str, Any]) -> Page:
    """`page` with some values replaced. An empty one clears its field; extra fields are changed one by one."""
    row = _values_of(page)
    row |= {FIELD_PREFIX + name: value for name, value in row.pop("fields").items()}
    changes = dict(zip(meanings_of(tuple(changes)), changes.values(), strict=True))
    if isinstance(changes.get("fields"), Mapping):
        changes |= {FIELD_PREFIX + name: value for name, value in changes.pop("fields").items()}
    if changes.get("text", page.text) != page.text:  # these told of the old text
        row |= dict.fromkeys(("side_text", "headings", "keywords", "language", "note"))
    return page_from_row(row | changes | {"url": page.url})


def row_of(stored: StoredPage, pages: Pages) -> dict[str, Any]:
    stored_at = datetime.datetime.fromtimestamp(int(stored.stored_at), datetime.UTC).isoformat()
    leader = None if stored.group == stored.id else pages.url_of(stored.group)
    row = dict.fromkeys(COLUMNS) | _values_of(stored.page)
    return row | {"source": stored.source, "stored_at": stored_at, "duplicate_of": leader}


def _values_of(page: Page) -> dict[str, Any]:
    values = structs.asdict(page)
    del values["sketch"]
    return values
