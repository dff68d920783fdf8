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
    r"forum|\bbbs|bbs\b|\bboards\.|viewtopic|[/_w]thread|/questions?\b|/topic/|/topics/\d|/t/|/discussions?/", re.I
)
_FORUM_NAME = re.compile(r"\bforums?\b|\bbbs\b|(?:论坛|論壇|社区)\s*(?:$|[-_|])", re.I)


class Declared(Struct):
    title: str = ""
    language: str = ""
    meta: dict[str, str] = {}  # by lower-case name; JSON-LD's under "ld:"
    headlines: list[str] = []  # the text of the first few <h1>s
    times: dict[str, str] = {}  # the text of <time>s, and the moment that each stands for
    is_forum: bool = False


def read_declared(url: str, tree: LexborHTMLParser) -> Declared:
    root = tree.root
    assert root is not None
    declared = Declared(language=root.attrs.get("lang") or root.attrs.get("xml:lang") or "")
    meta, kinds = declared.meta, ""
    for node in root.css("meta,title,h1,time,script[type$=json],link[rel=canonical],[itemtype],[itemprop^=date]"):
        tag, get = node.tag, node.attrs.get
        if tag == "meta":
            name = get("property") or get("name") or get("itemprop") or get("http-equiv")
            if name and (content := get("content")):
                meta.setdefault(name.lower(), content)
        elif tag == "title":
            if not declared.title and (parent := node.parent) and parent.tag not in ("svg", "symbol", "g"):
                declared.title = _text(node)
        elif tag == "h1":
            if len(declared.headlines) < 5 and (text := _text(node)):
                declared.headlines.append(text)
        elif tag == "script":
            if get("type") == "application/ld+json":
                kinds += _read_linked_data(node.text(), meta)
        elif tag == "link":
            meta.setdefault("canonical", get("href") or "")
        else:
            kinds += get("itemtype") or ""
            if get("itemprop") == "datePublished":
                meta.setdefault("datepublished", get("datetime") or get("content") or _text(node))
            elif tag == "time" and len(declared.times) < 20 and (moment := get("datetime")):
                declared.times.setdefault(_text(node), moment)
    declared.language = declared.language or meta.get("content-language", "")
    declared.is_forum = bool(
        _FORUM_TYPE.search(kinds)
        or _FORUM_PROGRAM.search(meta.get("generator", ""))
        or _FORUM_ADDRESS.search(f"{url} {meta.get('canonical', '')} {meta.get('og:url', '')}")
        or _FORUM_NAME.search(declared.title)
    )
    return declared


def _text(node: LexborNode) -> str:
    return " ".join(node.text()[:2000].split())[:500]


def _read_linked_data(source: str, meta: dict[str, str]) -> str:
    """Searched, not parsed: much of it on the web is not valid JSON. Returns the forum type that it names."""
    if date := _LINKED_DATE.search(source):
        meta.setdefault("ld:date", date[1].replace("\\/", "/"))
    if author := _LINKED_AUTHOR.search(source):
        meta.setdefault("ld:author", unescape(_ESCAPE.sub(lambda code: chr(int(code[1], 16)), author[1] or author[2])))
    return kind[0] if (kind := _FORUM_TYPE.search(source)) else ""
