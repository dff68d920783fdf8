"""The URLs that a sitemap, a sitemap index or an RSS or Atom feed lists."""

import re
import zlib
from datetime import UTC, datetime
from io import BytesIO

from lxml import etree

from crawler_project.dates import parse_date
from crawler_project.errors import BadInput
from crawler_project.extract.decoding import decode
from crawler_project.extract.links import MAX_LINKS
from crawler_project.model import Kind, Link
from crawler_project.urls import normalize

MAX_BYTES = 50 << 20  # the sitemap protocol's own limit
_MAX_LAYERS = 3
_ROOT = re.compile(
    rb"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^>]*>\s*)*+<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF)\b", re.S
)
_DECLARATION = re.compile(r"\A[\s\ufeff]*(?:<\?xml[^>]*>)?")
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w{1,10};)", re.S)
_SURROGATE = re.compile(
    r"&#(?:x0*d[89a-f][0-9a-f]{2}|0*5(?:529[6-9]|5[3-9]\d\d|6\d{3}|7[0-3]\d\d));", re.I
)  # half of an emoji, which lxml cannot return
_DATE_TAGS = ("lastmod", "updated", "pubDate", "date", "published")


def kind_of(body: bytes) -> Kind | None:
    """Servers give these every kind of type, so only the content tells."""
    root = _ROOT.match(body[:2000].removeprefix(b"\xef\xbb\xbf"))
    return None if root is None else Kind.SITEMAP if root[1] in (b"urlset", b"sitemapindex") else Kind.FEED


def listed_in(url: str, body: bytes, content_type: str) -> list[Link]:
    text, _ = decode(_unzipped(body), content_type)
    text = _DECLARATION.sub("", text).lstrip()
    if not text.startswith("<"):
        lines = (normalize(line.strip()) for line in text.splitlines()[:MAX_LINKS])
        return [Link(line) for line in dict.fromkeys(lines) if line]
    # A strict parser would stop at these, and a forgiving one drop part of the URL.
    xml = _SURROGATE.sub("", _BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", text)).encode()
    entries = etree.iterparse(
        BytesIO(xml), tag=("{*}url", "{*}sitemap", "{*}item", "{*}entry"), recover=True, resolve_entities=False
    )
    links: dict[str, Link] = {}
    try:
        for _, entry in entries:
            if link := _link_of(entry, url):
                links[link.url] = link
            entry.clear()
            if len(links) > MAX_LINKS:
                break
    except etree.XMLSyntaxError as error:
        raise BadInput(f"it is not XML: {error.msg}") from None
    return list(links.values())


def _unzipped(body: bytes) -> bytes:
    for _ in range(_MAX_LAYERS):
        if not body.startswith(b"\x1f\x8b"):
            break
        try:
            body = zlib.decompressobj(wbits=31).decompress(body, MAX_BYTES + 1)
        except zlib.error:
            raise BadInput("its gzip data is damaged") from None
        if len(body) > MAX_BYTES:
            raise BadInput(f"it unpacks to more than {MAX_BYTES >> 20} MB")
    return body


def _link_of(entry: etree._Element, base: str) -> Link | None:
    parts: dict[str, str] = {}
    for child in entry.iterchildren("{*}*"):
        is_other_link = child.get("rel", "alternate") != "alternate" or child.get("isPermaLink") == "false"
        if not is_other_link and (value := (child.get("href") or child.text or "").strip()):
            parts.setdefault(str(child.tag).rpartition("}")[2], value)
    href = parts.get("loc") or parts.get("link")
    url = normalize(href, base) if href else normalize(parts.get("guid", ""))
    if not url:
        return None
    kind = Kind.SITEMAP if str(entry.tag).endswith("sitemap") else Kind.PAGE
    date = next((parts[tag] for tag in _DATE_TAGS if tag in parts), "")
    return Link(url, " ".join(parts.get("title", "").split())[:120], kind, modified=_timestamp(date))


def _timestamp(text: str) -> float:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        if not text or not (date := parse_date(text)):
            return 0
        moment = datetime.fromisoformat(date)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
