"""A site's rules for a vertical collection."""

from typing import Literal

from crawler_project.config.section import Section, check_patterns


class FieldRule(Section, kw_only=True, frozen=True):
    css: str = ""
    xpath: str = ""
    type: Literal["text", "number", "date"] = "text"


class Vertical(Section, kw_only=True, frozen=True):
    lists: list[str] = []  # URLs of the list pages to start from
    paging: str = ""  # selects a list page's links to further list pages
    details: str = ""  # selects a list page's links to detail pages
    detail_urls: list[str] = []  # or: patterns that their URLs match
    fields: dict[str, FieldRule] = {}

    def __post_init__(self) -> None:
        check_patterns("detail_urls", self.detail_urls)
