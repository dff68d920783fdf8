"""Gives a page or a query its category."""

import re
from typing import TYPE_CHECKING
from urllib.parse import unquote

from crawler_project.config.search import Category
from crawler_project.index.folding import fold
from crawler_project.model import Page

if TYPE_CHECKING:
    from crawler_project.index.classifier import Classifier

_SURE = 0.8  # the classifier's lead at which a query clearly belongs to a category


def _pattern(keywords: list[str]) -> re.Pattern[str] | None:
    def whole(word: str) -> str:
        before = f"(?<![a-z0-9]{re.escape(word)})" if word[0].isascii() else ""  # after the word, for a faster search
        return re.escape(word) + before + ("(?![a-z0-9])" if word[-1].isascii() else "")

    words = [word for keyword in keywords if (word := fold(keyword).strip())]
    return re.compile("|".join(map(whole, words))) if words else None


class Categories:
    """The user's own label comes first, then URL rules, then keyword rules, then the classifier."""

    def __init__(self, rules: list[Category], classifier: Classifier | None) -> None:
        self._urls = [(rule.name, re.compile(pattern)) for rule in rules for pattern in rule.urls]
        self._keywords = [(rule.name, pattern) for rule in rules if (pattern := _pattern(rule.keywords))]
        self._classifier = classifier

    def of_page(self, page: Page) -> str:
        if page.category:
            return page.category
        for name, pattern in self._urls:
            if pattern.search(page.url) or pattern.search(unquote(page.url)):
                return name
        if name := self._by_keywords(page.title) or self._by_keywords(page.text):
            return name
        return self._classifier.predict(f"{page.title}\n{page.text}")[0] if self._classifier else ""

    def of_query(self, query: str) -> str:
        if name := self._by_keywords(query):
            return name
        name, lead = self._classifier.predict(query) if self._classifier else ("", 0)
        return name if lead >= _SURE else ""

    def _by_keywords(self, text: str) -> str:
        if not self._keywords:
            return ""
        folded = fold(text)
        counts = [(len(pattern.findall(folded)), name) for name, pattern in self._keywords]
        count, name = max(counts, key=lambda pair: pair[0])
        return name if count else ""
