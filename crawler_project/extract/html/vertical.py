"""Applies a site's rules for a vertical collection."""

import re
import unicodedata
from decimal import Decimal

from parsel import Selector

from crawler_project import urls
from crawler_project.config.vertical import FieldRule, Vertical, as_xpath
from crawler_project.dates import parse_date
from crawler_project.extract.html.outline import BLOCK_TAGS
from crawler_project.model import Page

MAX_FIELD_CHARACTERS = 10_000
_NUMBER = re.compile(
    r"(?P<minus>(?<!\w)[-−][$¥€£]?)?(?P<digits>\d{1,3}(?:[, ]\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)"
    r" ?(?P<unit>[十百千]?[万萬亿億]|千(?![克米瓦卡])|(?<=\d)[kKM]\b|thousand|million|billion)?"
)
_UNITS = {"十": 1, "百": 2, "千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8, "k": 3, "K": 3, "M": 6}
_UNIT_WORDS = {"thousand": 3, "million": 6, "billion": 9}


def links_to_follow(rules: Vertical, html: str) -> tuple[list[str], list[str]]:
    """The raw hrefs of further list pages, and of detail pages."""
    document = _document(html)
    return _hrefs(document, rules.paging), _hrefs(document, rules.details)


def apply_rules(rules: Vertical, html: str, page: Page) -> None:
    """Set the page's extra fields, and let the rules overrule the guess at whether it is a list."""
    if any(re.search(pattern, page.url) for pattern in rules.detail_urls):
        page.is_listing = False
    elif page.url in map(urls.from_typed, rules.lists):
        page.is_listing = True
    if rules.fields:
        document = _document(html)
        values = {name: _value(document, rule) for name, rule in rules.fields.items()}
        page.fields = {name: value for name, value in values.items() if value is not None}


def _document(html: str) -> Selector:
    return Selector(text=html or "<html>", type="html")


def _hrefs(document: Selector, selector: str) -> list[str]:
    """A selector may name links, blocks that hold them, or an attribute."""
    hrefs = []
    for found in document.xpath(as_xpath(selector)) if selector else ():
        hrefs += [found.root] if isinstance(found.root, str) else found.xpath("descendant-or-self::*/@href").getall()
    return list(dict.fromkeys(filter(None, map(str.strip, hrefs))))


def _value(document: Selector, rule: FieldRule) -> str | float | None:
    texts = filter(None, (_text(found, rule) for found in document.xpath(rule.xpath or as_xpath(rule.css))))
    if rule.type == "text":
        return " ".join(dict.fromkeys(texts))[:MAX_FIELD_CHARACTERS] or None
    read = parse_date if rule.type == "date" else _number
    return next((value for text in texts if (value := read(text[:MAX_FIELD_CHARACTERS])) is not None), None)


def _text(found: Selector, rule: FieldRule) -> str:
    element = found.root
    if not hasattr(element, "tag"):
        return " ".join(found.get().split())
    if stated := (rule.type == "date" and element.get("datetime")) or (
        element.tag == "meta" and element.get("content")
    ):
        return " ".join(stated.split())
    parts = []
    for node in element.xpath("descendant::*|descendant::text()[not(parent::script or parent::style)]"):
        if not isinstance(node, str):
            parts.append(" " * (node.tag in BLOCK_TAGS))
        else:
            parts.append(f" {node}" if node.is_tail and node.getparent().tag in BLOCK_TAGS else node)  # type: ignore[attr-defined]
    return " ".join("".join(parts).split())


def _number(text: str) -> float | None:
    """The first number: ¥1,299.50 and 阅读 1.2万 both have one."""
    if not (match := _NUMBER.search(unicodedata.normalize("NFKC", text))) or len(match["digits"]) > 100:
        return None
    unit = match["unit"] or ""
    zeros = _UNIT_WORDS.get(unit) or sum(_UNITS[character] for character in unit)
    value = float(Decimal(match["digits"].replace(",", "").replace(" ", "")).scaleb(zeros))
    return -value if match["minus"] else value
