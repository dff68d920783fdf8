"""The `[search]` section."""

from crawler_project.config.section import Section, check_patterns


class Pin(Section, kw_only=True, frozen=True):
    query: str
    urls: list[str]

    def __post_init__(self) -> None:
        if not self.query.strip() or not self.urls:
            raise ValueError("a pin needs a `query` and `urls`")
        self.stored_urls()

    def stored_urls(self) -> list[str]:
        from crawler_project.user_content import document_url  # slow to load, and most settings have no pins

        return [document_url(url) for url in self.urls]


class Category(Section, kw_only=True, frozen=True):
    name: str
    urls: list[str] = []  # regular expressions
    keywords: list[str] = []

    def __post_init__(self) -> None:
        if not self.name.strip() or not any(rule.strip() for rule in self.urls + self.keywords):
            raise ValueError("a category needs a `name`, and `urls` or `keywords`")
        check_patterns("urls", self.urls)


class SearchConfig(Section, kw_only=True, frozen=True):
    words: list[str] = []
    stop_words: list[str] = []
    synonyms: list[list[str]] = []
    pin: list[Pin] = []
    category: list[Category] = []
