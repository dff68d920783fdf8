"""A page's links, and what its tags ask of crawlers."""

import re
from collections.abc import Iterator
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.extract.scripted_links import redirect_in, scripted_links
from crawler_project.frontier.messages import ROBOTS_TOKEN
from crawler_project.model import Kind, Link
from crawler_project.urls import normalize

MAX_LINKS = 50_000  # as many as a sitemap may list
_MAX_ANCHOR = 120
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")
_REFRESH = re.compile(r"""\s*(\d+)[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.I)
_DIRECTIVES_WITH_VALUES = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")


def directives_in(value: str) -> set[str]:
    """Those of a robots tag or header that are for us. `name:` limits the rest of its line to that crawler."""
    found: set[str] = set()
    for line in value.lower().splitlines():
        is_ours = True
        for part in line.split(","):
            name, colon, rest = (piece.strip() for piece in part.partition(":"))
            if colon and name not in _DIRECTIVES_WITH_VALUES and " " not in name:
                is_ours, part = name in (ROBOTS_TOKEN, "*"), rest
            if is_ours:
                found.update(part.replace(";", " ").split())
    return found | {"noindex", "nofollow"} if "none" in found and "max-image-preview:" not in found else found


class PageLinks:
    """Read it before anything changes the tree."""

    def __init__(self, url: str, tree: LexborHTMLParser, encoding: str) -> None:
        self.url, self.tree, self.encoding = url, tree, encoding
        self.base = url
        self.directives: set[str] = set()
        self.canonical: str | None = None
        self.refresh: str | None = None
        self.refresh_seconds = 0
        self.feeds: list[Link] = []
        nodes = tree.css("base[href], meta[name], meta[http-equiv], link[rel=canonical i], link[rel=alternate i]")
        if (base := next((node for node in nodes if node.tag == "base"), None)) is not None:
            self.base = normalize(base.attrs["href"] or "", url, encoding) or url
        path = self.base.partition("?")[0]
        self._folder = path[: path.rindex("/") + 1]
        for node in nodes:
            self._read_tag(node)

    def resolve(self, href: str) -> str | None:
        href = href.partition("#")[0].strip()
        # Most links mean the same from every page of a folder, so one page's work serves the next.
        base = self._folder if href and href[0] != "?" and not href.endswith(":") and ":?" not in href else self.base
        return _normalize(href, base, self.encoding) if len(href) < 300 else normalize(href, base, self.encoding)

    def _read_tag(self, node: LexborNode) -> None:
        tag = node.attributes
        content = tag.get("content") or ""
        if node.tag == "link":
            if not (target := self.resolve(tag.get("href") or "")):
                return
            if (tag.get("rel") or "").lower() == "canonical":
                self.canonical = self.canonical or target
            elif (
                (tag.get("type") or "").lower() in _FEED_TYPES and not self.feeds and target != self.url
            ):  # later ones are for comments
                self.feeds.append(Link(target, kind=Kind.FEED))
        elif (tag.get("name") or "").strip().lower() in ("robots", ROBOTS_TOKEN):
            self.directives |= directives_in(content)
        elif (tag.get("http-equiv") or "").lower() == "refresh" and (refresh := _REFRESH.match(content)):
            in_noscript = node.parent is not None and node.parent.tag == "noscript"
            if not in_noscript and not self.refresh:
                self.refresh, self.refresh_seconds = self.resolve(refresh[2]), int(refresh[1][:9])

    def all(self, with_controls: bool) -> list[Link]:
        """Each URL once, in the page's order, with the first text that it has."""
        links: dict[str, Link] = {}
        settled = {""}
        for written, node in self._written(with_controls):
            href = written.partition("#")[0]
            if href in settled:
                continue
            if not (url := self.resolve(href)) or url == self.url:
                settled.add(href)
                continue
            follow = "nofollow" not in (node.attrs.get("rel") or "").lower()
            text = " ".join(node.text().split())[:_MAX_ANCHOR] or _label(node)
            if link := links.get(url):
                link.text, link.follow = link.text or text, link.follow or follow
            else:
                links[url] = Link(url, text, follow=follow)
                if len(links) > MAX_LINKS:
                    break
            if text and follow:
                settled.add(href)
        if self.refresh:
            links.setdefault(self.refresh, Link(self.refresh))
        return list((links | {feed.url: feed for feed in self.feeds}).values())

    def _written(self, with_controls: bool) -> Iterator[tuple[str, LexborNode]]:
        for node in self.tree.css("a[href], area[href], frame[src], iframe[src], embed[src], object[data]"):
            get = node.attributes.get
            yield get("href") or get("src") or get("data") or "", node
        if with_controls:
            yield from scripted_links(self.tree)

    def script_redirect(self, html: str) -> str | None:
        """Where a tiny page that has nothing but a script sends its visitors."""
        return self.resolve(target) if (target := redirect_in(html)) else None


_normalize = lru_cache(maxsize=20_000)(normalize)


def _label(node: LexborNode) -> str:
    image = node.css_first("img[alt]")
    label = node.attrs.get("title") or node.attrs.get("alt") or (image.attrs.get("alt") if image is not None else "")
    return " ".join((label or "").split())[:_MAX_ANCHOR]
