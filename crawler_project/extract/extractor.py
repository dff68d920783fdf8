"""Turns one answer into a page and its links, whatever its type."""

import re

from crawler_project.config import Config
from crawler_project.config.root import follows_rules
from crawler_project.config.vertical import Vertical
from crawler_project.errors import BadInput
from crawler_project.extract import sitemaps
from crawler_project.extract.decoding import decode
from crawler_project.extract.documents.kinds import filetype_of
from crawler_project.extract.html.descriptions import descriptions_in
from crawler_project.extract.html.mending import mended
from crawler_project.extract.html.page import HtmlExtractor
from crawler_project.extract.html.parsing import parse
from crawler_project.extract.jobs import READ_HEADERS, Extracted, Job
from crawler_project.extract.likeness import look_of, shape_of
from crawler_project.extract.links import MAX_LINKS, PageLinks, directives_in
from crawler_project.model import Kind, Link
from crawler_project.reasons import Reason
from crawler_project.sketch import sketch_of
from crawler_project.store.originals import Original
from crawler_project.urls import site_of

_LITTLE_TEXT = 200  # characters: less than a page of its own would have
_QUICK_REFRESH = 10  # seconds


class Extractor:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.html = HtmlExtractor(config)

    def extract(self, job: Job) -> Extracted:
        try:
            result = self._read(job)
        except BadInput as error:
            return Extracted(reason=Reason.extraction, detail=str(error))
        if len(result.links) > MAX_LINKS:
            del result.links[MAX_LINKS:]
            result.detail = f"only its first {MAX_LINKS:,} links are followed"
        if page := result.page:
            page.sketch = sketch_of(page.title, page.text)
            result.shape = shape_of(page)
            headers = {name: job.headers[name] for name in READ_HEADERS if name in job.headers}
            result.original = Original.of(headers, job.body)
        return result

    def _read(self, job: Job) -> Extracted:
        content_type = job.headers.get("content-type", "")
        if job.kind in (Kind.SITEMAP, Kind.FEED) or sitemaps.kind_of(job.body):
            if limit := job.headers.get("x-zhuwang-oversized"):
                return Extracted(reason=Reason.too_large, detail=limit)
            return Extracted(links=sitemaps.listed_in(job.url, job.body, content_type))
        directives = directives_in(job.headers.get("x-robots-tag", ""))
        filetype = filetype_of(job.url, job.headers, job.body, job.anchor)
        if not filetype:
            return Extracted(reason=Reason.unreadable, detail=content_type)
        if job.kind is Kind.PROBE or job.missing_look:
            look = look_of(job.url, decode(job.body[: 1 << 20], content_type)[0])
            if job.kind is Kind.PROBE or look == job.missing_look:
                return Extracted(reason=Reason.soft_404, look=look)
        if filetype == "html" and "x-zhuwang-oversized" not in job.headers:
            return self._read_html(job, directives)
        if "noindex" in directives:
            return Extracted(reason=Reason.noindex)
        from crawler_project.extract.documents.page import extract_document

        page = extract_document(job.url, filetype, job.headers, job.body, job.anchor)
        page.noarchive = "noarchive" in directives
        return Extracted(page=page)

    def _read_html(self, job: Job, directives: set[str]) -> Extracted:
        content_type = job.headers.get("content-type", "")
        html, encoding = decode(job.body, content_type)
        tree = parse(html := mended(html, content_type))
        tags = PageLinks(job.url, tree, encoding)
        directives |= tags.directives
        site = self.config.for_site(site_of(job.url)) if self.config.site else None
        # Behind a login, a button may delete or approve something.
        links = tags.all(with_controls=not (site and site.has_credentials))
        is_ruled = site is not None and follows_rules(site)
        if is_ruled and site and site.vertical:
            links = _selected(links, site.vertical, tags, html) if job.kind is Kind.LIST else []
        if "nofollow" in directives:
            for link in links:
                link.follow = False
        if "noindex" in directives:
            return Extracted(reason=Reason.noindex, links=links)
        has_scripts = tree.css_first("script") is not None
        descriptions = descriptions_in(tree)
        page = self.html.extract(job.url, html, tree)
        length = len(page.text) + len(page.side_text)
        self.html.describe(page, descriptions)
        page.canonical, page.noarchive = tags.canonical, "noarchive" in directives
        page.is_listing |= job.kind is Kind.LIST and is_ruled and bool(links)
        if length >= _LITTLE_TEXT:
            return Extracted(page=page, links=links)
        onward = tags.refresh if tags.refresh_seconds <= _QUICK_REFRESH else None
        onward = onward or (tags.script_redirect(html) if len(links) <= 1 and length < 40 else None)
        if onward and onward != job.url and "nofollow" not in directives:
            return Extracted(reason=Reason.redirect, location=onward, links=links)
        return Extracted(page=page, links=links, is_shell=has_scripts and len(links) < 3 and length < 80)


def _selected(links: list[Link], rules: Vertical, tags: PageLinks, html: str) -> list[Link]:
    """The links of a list page that the site's rules name."""
    from crawler_project.extract.html.vertical import links_to_follow

    paging, details = ({tags.resolve(href) for href in hrefs} for hrefs in links_to_follow(rules, html))
    for link in links:
        if link.url in paging:
            link.kind = Kind.LIST
    return [
        link
        for link in links
        if link.url in paging or link.url in details or any(re.search(rule, link.url) for rule in rules.detail_urls)
    ]
