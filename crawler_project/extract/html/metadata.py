"""What a page declares about itself in its head, microdata and JSON-LD."""

import re
from html import unescape

from msgspec import Struct
from selectolax.lexbor import LexborHTMLParser, LexborNode

_LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{6,50})"')
_LINKED_AUTHOR = re.compile(r'"author"\s*:\s*\[?\s*(?:"([^"]{1,80})"|\{[^{}]{0,400}?"name"\s*:\s*"([^"]{1,80})")')
_ESCAPE = re.compile(r"\\u([0-9a-cA-Ce-fE-F][0-9a-fA-F]{3}|[dD][0-7][0-9a-fA-F]{2})")
_FORUM_TYPE = re.compile(r"DiscussionForumPosting|QAPage|schema\.org/Question")
_FORUM_PROGRAM = re.compile(r"discuz|discourse|phpbb|phpwind|vbulletin|xenforo|mybb|flarum|nodebb|bbpress", re.I)
_FORUM_ADDRESS = re.compile(
    r"//[^/ ]*(?:forum|bbs)|/(?:forums?|bbs|questions?|topic|t|discussions?)[/.?]|/topics/\d"
    r"|viewtopic|(?:/|show|view)thread",
    re.I,
)
# In the site's part of the title: a headline may report on a conference or a neighbourhood.
_FORUM_NAME = re.compile(r"[-–—_|•][^-–—_|•]*(?:\bforums?\b|\bbbs\b|(?:论坛|論壇|社区)\s*(?:$|[-_|]))", re.I)


class Declared(Struct):
    title: str = ""
    language: str = ""
    meta: dict[str, str] = {}  # by lower-case name; JSON-LD's under "ld:"
    headlines: list[str] = []  # the text of the first few <h1>s
    times: dict[str, str] = {}  # the text of <time>s, and the moment that each stands for
    types: str = ""  # from schema.org


def read_declared(tree: LexborHTMLParser, html: str) -> Declared:
    """Each search of the tree costs more than a search of `html`, which tells if it is needed."""
    declared = Declared()
    meta = declared.meta
    for node in tree.tags("meta"):
        get = node.attributes.get
        name = get("property") or get("name") or get("itemprop") or get("http-equiv")
        if name and (content := get("content")):
            meta.setdefault(name.lower(), content)
    stated = tree.root.attributes if tree.root else {}
    declared.language = stated.get("lang") or stated.get("xml:lang") or meta.get("content-language", "")
    titles = (node for node in tree.tags("title") if node.parent and node.parent.tag not in ("svg", "symbol", "g"))
    declared.title = next(filter(None, map(_text, titles)), "")
    declared.headlines = list(filter(None, map(_text, tree.tags("h1")[:5])))
    for node in tree.tags("time")[:20] if "<time" in html else ():
        if moment := node.attrs.get("datetime"):
            declared.times.setdefault(_text(node), moment)
    for node in tree.css('script[type="application/ld+json"]') if "ld+json" in html else ():
        declared.types += _read_linked_data(node.text(), meta)
    for node in tree.css("[itemtype],[itemprop=datePublished]") if "schema.org" in html else ():
        get = node.attributes.get
        declared.types += get("itemtype") or ""
        if get("itemprop") == "datePublished":
            meta.setdefault("datepublished", get("datetime") or get("content") or _text(node))
    return declared


def declares_forum(url: str, declared: Declared, tree: LexborHTMLParser) -> bool:
    canonical = tree.head.css_first("link[rel=canonical]") if tree.head else None
    return bool(
        _FORUM_TYPE.search(declared.types)
        or _FORUM_PROGRAM.search(declared.meta.get("generator", ""))
        or _FORUM_ADDRESS.search(f"{url} {canonical and canonical.attrs.get('href')} {declared.meta.get('og:url')}")
        or _FORUM_NAME.search(declared.title)
    )


def _text(node: LexborNode) -> str:
    return " ".join(node.text()[:2000].split())[:500]


def _read_linked_data(source: str, meta: dict[str, str]) -> str:
    """Searched, not parsed: much of it on the web is not valid JSON. Returns the forum type that it names."""
    if date := _LINKED_DATE.search(source):
        meta.setdefault("ld:date", date[1].replace("\\/", "/"))
    if author := _LINKED_AUTHOR.search(source):
        meta.setdefault("ld:author", unescape(_ESCAPE.sub(lambda code: chr(int(code[1], 16)), author[1] or author[2])))
    return kind[0] if (kind := _FORUM_TYPE.search(source)) else ""
