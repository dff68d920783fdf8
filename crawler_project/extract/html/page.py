"""Makes a page from HTML: by its site's template if one fits, else by the full extractor, which then teaches it."""

from collections import Counter
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project import urls
from crawler_project.config.root import Config
from crawler_project.extract.html.body import find_body
from crawler_project.extract.html.byline import author_of, published_of
from crawler_project.extract.html.descriptions import absent_from
from crawler_project.extract.html.edges import body_span
from crawler_project.extract.html.learning import SiteTemplates
from crawler_project.extract.html.listing import is_listing
from crawler_project.extract.html.metadata import Declared, declares_forum, read_declared
from crawler_project.extract.html.outline import Outline, remove_unseen, size_of
from crawler_project.extract.html.parsing import parse
from crawler_project.extract.html.phrases import ADVERT, PROSE
from crawler_project.extract.html.reading import Reading, reading_of
from crawler_project.extract.html.side_text import Repeats, own_lines
from crawler_project.extract.html.signatures import split_off_buttons
from crawler_project.extract.html.title import bare_heading, headline_of, title_of
from crawler_project.extract.keywords import keywords_of
from crawler_project.extract.language import language_of
from crawler_project.model import Page

_REMEMBERED_SITES = 1000
_MAX_HEADINGS = 200
_LONGEST_MENU = 40  # lines


class HtmlExtractor:
    """Keep one for many pages: it learns from each."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._repeats = Repeats()
        self._templates_of = lru_cache(_REMEMBERED_SITES)(lambda site: SiteTemplates())
        self.counts: Counter[str] = Counter()  # pages read by "template", and in "full"

    def extract(self, url: str, html: str, tree: LexborHTMLParser) -> Page:
        """`tree` comes from `parsing.parse(html)`, and is of no use afterwards."""
        site = urls.site_of(url)
        declared = read_declared(tree, html)
        page = self._by_template(site, url, declared, tree, html)
        if self._config.site and (rules := self._config.for_site(site).vertical):
            from crawler_project.extract.html.vertical import apply_rules

            apply_rules(rules, html, page)
        page.language = language_of(page.text or page.title, declared.language)
        page.keywords = keywords_of(page.title, page.text)
        return page

    def describe(self, page: Page, descriptions: list[str]) -> None:
        """Add to its side text those that say something new, and that are not the whole site's."""
        own = self._repeats.unrepeated(urls.site_of(page.url), page.url, descriptions)
        if own and (new := absent_from(f"{page.title}\n{page.text}\n{page.side_text}", own)):
            page.side_text = "\n".join([page.side_text, *new]).lstrip()

    def _by_template(self, site: str, url: str, declared: Declared, tree: LexborHTMLParser, html: str) -> Page:
        root = _visible_body(tree, html)
        if match := self._templates_of(site).match(root):
            template, found = match
            if reading := template.read(root, found):
                side = self._repeats.unrepeated(site, url, own_lines(reading))
                if template.explains(size_of("".join(reading.body.lines)), _prose(side)):
                    self.counts["template"] += 1
                    return self._page(site, url, declared, reading, side)[0]
            root = _visible_body(parse(html), html)
        return self._in_full(site, url, declared, root)

    def _in_full(self, site: str, url: str, declared: Declared, root: LexborNode) -> Page:
        self.counts["full"] += 1
        outline = Outline(root)
        body = find_body(outline, declared.title, declares_forum(url, declared, root.parser))
        reading = reading_of(outline, body)
        side = self._repeats.unrepeated(site, url, own_lines(reading))
        page, span = self._page(site, url, declared, reading, side)
        essential, number = [], 0
        for line, is_kept in zip(outline.lines, body.kept, strict=True):
            essential.append(is_kept and number in span)
            number += is_kept and 1 + line.text.count("\n")
        self._templates_of(site).learn(outline, body, essential, _prose(side))
        return page

    def _page(self, site: str, url: str, declared: Declared, reading: Reading, side: list[str]) -> tuple[Page, range]:
        """Also gives the lines of the reading's body that became the page's text."""
        lines = reading.body.lines
        head = reading.head()
        title = title_of(declared, reading, head)
        if not self._repeats.unrepeated(f"title {site}", url, [declared.title], spare_labels=True):
            title = headline_of(declared, reading) or title  # the site gives every page one title
        listing = not reading.posts and is_listing(lines, reading.body.links)
        published = published_of(url, declared, reading, head, title, listing)
        if reading.posts:
            span = range(len(lines))
            text, trimmed = split_off_buttons(lines, reading.posts, title)
        else:
            span = body_span(lines, title, is_article=bool(published) and not listing)
            text, trimmed = lines[span.start : span.stop], lines[: span.start] + lines[span.stop :]
        side = side + self._repeats.unrepeated(site, url, trimmed)
        if listing and len(text) < _LONGEST_MENU:  # an unmarked menu can pass for the list of a page with no text
            text = self._repeats.unrepeated(site, url, text, spare_labels=True)
        page = Page(
            url=url,
            title=title,
            text="\n".join([line for line in text if line not in ADVERT]),
            side_text="\n".join([line for line in dict.fromkeys(side) if line != title]),
            headings=[bare for heading in reading.body.headings[:_MAX_HEADINGS] if (bare := bare_heading(heading))],
            author=author_of(declared, reading, head),
            published=published,
            is_listing=listing,
        )
        return page, span


def _visible_body(tree: LexborHTMLParser, html: str) -> LexborNode:
    root = tree.body or tree.root  # a frameset has no body
    assert root is not None
    remove_unseen(root, html)
    return root


def _prose(lines: list[str]) -> int:
    return sum(size for size in map(size_of, lines) if size > PROSE / 2)
