"""Makes a page from HTML."""

from selectolax.lexbor import LexborHTMLParser

from crawler_project.config.root import Config
from crawler_project.extract.keywords import keywords_of
from crawler_project.extract.language import language_of
from crawler_project.model import Page


class HtmlExtractor:
    def __init__(self, config: Config) -> None:
        self._config = config

    def extract(self, url: str, html: str, tree: LexborHTMLParser) -> Page:
        import trafilatura

        node = tree.css_first("title")
        title = " ".join(node.text().split()) if node else ""
        text = trafilatura.extract(html, fast=True) or ""
        return Page(url=url, title=title, text=text, language=language_of(text), keywords=keywords_of(title, text))
