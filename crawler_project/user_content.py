"""Checks a document that the user gives, by import, command or API."""

from collections.abc import Mapping
from typing import Any

from crawler_project.errors import BadInput
from crawler_project.model import Page
from crawler_project.sketch import sketch_of
from crawler_project.urls import from_typed


def document_url(text: str) -> str:
    """The URL that a document is stored under. Imported files have `file:` URLs."""
    return text.strip() if text.strip().startswith("file:///") else from_typed(text)


def page_from_row(row: Mapping[str, Any]) -> Page:
    if not isinstance(row.get("url"), str):
        raise BadInput("`url` is missing")
    title, text = str(row.get("title") or ""), str(row.get("text") or "")
    url = document_url(row["url"])
    return Page(url=url, title=title, text=text, published=row.get("published"), sketch=sketch_of(title, text))
