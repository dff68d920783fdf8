"""Focused crawling: how well a link fits the topic words."""

import re
from urllib.parse import unquote

from crawler_project.model import Link, Page


class Topic:
    def __init__(self, words: list[str]) -> None:
        # A Latin word matches from its start, so that "robot" finds "robots" and "ai" does not find "mail".
        starts = [
            ("(?<![a-z])" if word[0].isascii() else "") + re.escape(word) for word in map(str.strip, words) if word
        ]
        self.pattern = re.compile("|".join(starts).replace(r"\ ", r"[\s_+-]*") or "(?!)", re.I)

    def of_page(self, page: Page | None) -> int:
        if page is None:
            return 0
        return bool(self.pattern.search(page.title)) + bool(self.pattern.search(page.text, 0, 20_000))

    def of_link(self, link: Link, page_fit: int) -> int:
        """The link's own words say more than the page that it is on."""
        path = unquote(link.url[link.url.index("/", 8) :])
        return 4 * bool(self.pattern.search(link.text)) + 3 * bool(self.pattern.search(path)) + page_fit
