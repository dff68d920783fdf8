"""A site's rules for a vertical collection."""

import re
from functools import lru_cache
from typing import Literal

from crawler_project.config.section import Section, check_patterns

_FIELD_NAME = re.compile(r"[^\W\d]\w{0,39}")


class FieldRule(Section, kw_only=True, frozen=True):
    css: str = ""
    xpath: str = ""
    type: Literal["text", "number", "date"] = "text"

    def __post_init__(self) -> None:
        if bool(self.css) == bool(self.xpath):
            raise ValueError("a field takes one of `css` and `xpath`")
        _check_selector("css" if self.css else "xpath", self.css or self.xpath)


class Vertical(Section, kw_only=True, frozen=True):
    lists: list[str] = []  # URLs of the list pages to start from
    paging: str = ""  # selects a list page's links to further list pages
    details: str = ""  # selects a list page's links to detail pages
    detail_urls: list[str] = []  # or: patterns that their URLs match
    fields: dict[str, FieldRule] = {}

    def __post_init__(self) -> None:
        check_patterns("detail_urls", self.detail_urls)
        for key, selector in (("paging", self.paging), ("details", self.details)):
            if selector:
                _check_selector(key, selector)
        for name in self.fields:
            if not _FIELD_NAME.fullmatch(name):
                raise ValueError(f"the field name {name!r} must be up to 40 letters, digits and _, not a digit first")


@lru_cache(maxsize=1024)
def as_xpath(selector: str) -> str:
    """A selector is XPath if it starts with `/`, `./` or `(`, and else CSS, which may end in ::text or ::attr(name)."""
    from parsel import css2xpath  # slow to load, and most settings have no rules

    return selector if selector.lstrip().startswith(("/", "./", "(")) else css2xpath(selector)


def _check_selector(key: str, selector: str) -> None:
    from cssselect import SelectorError
    from parsel import Selector

    try:
        Selector(text="<p>").xpath(selector if key == "xpath" else as_xpath(selector))
    except (SelectorError, ValueError) as error:
        raise ValueError(f"`{key}` has a bad selector {selector!r}: {' '.join(str(error).split())}") from None
