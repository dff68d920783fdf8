"""What a block's tag and names say that it is for."""

import re
from enum import IntEnum
from functools import lru_cache

from selectolax.lexbor import LexborNode


class Role(IntEnum):
    PLAIN = 0
    ASIDE = 1  # may be the page's own, but is not its body
    COMMENTS = 2
    MENU = 3  # the site's furniture


_TAGS = {
    "nav": Role.MENU,
    "menu": Role.MENU,
    "footer": Role.MENU,
    "dialog": Role.MENU,
    "aside": Role.ASIDE,
    "figcaption": Role.ASIDE,
}
_WORD_BREAK = re.compile(r"[^a-zA-Z ]+|(?<=[a-z])(?=[A-Z])")
# Names such as `has-sidebar` and `tag-menu` describe the page, not the block.
_STATE = re.compile(r"(?<!\S)(?:has|with|no|is|tag|category|not)-\S*")
_MENU = re.compile(
    r"\b(?:\w{0,6}nav(?:s|bar|box|igation|header|footer|list)?|\w{0,6}menu(?:s|bar)?|bread\w*|crumbs?|\w{0,4}foot(?:er)?"
    r"|contentinfo|banner|masthead|(?:site|page|global|top)-header|top-?bar|tool-?bar|pagination|pager|copyright"
    r"|cookies?-(?:bar|banner|notice|law|consent)|consent|share|sharing|sharedaddy|daohang|dropdowns?)\b"
)
_OWN_FOOTER = re.compile(r"\b(?:post|entry|article|item|card)-?foot")
_COMMENTS = re.compile(r"\b(?:comments?(?:list)?|disqus|replies|respond|pinglun)\b")
_ASIDE = re.compile(
    r"\b(?:\w*sidebar|aside|related\w*|recommend\w*|caption|credits?|byline|author|bio|tags|ads?|advert\w*|promo"
    r"|newsletter|subscribe|signup|social|modal|popup|sr-only|screen-reader|meta|disclaimer"
    r"|carousel|slideshow|playlist|visually-hidden)\b|(?<!\S)hidden(?!\S)"  # not `overflow-hidden` or `hidden-xs`
)


def role_of(node: LexborNode, tag: str) -> tuple[Role, str]:
    """The role, and the id and classes that gave it."""
    attributes = node.attributes
    if (tag == "header" or attributes.get("id") == "header") and _is_site_header(node):
        return Role.MENU, ""
    if not attributes:
        return _TAGS.get(tag, Role.PLAIN), ""
    get = attributes.get
    names = f"{get('class') or ''} {get('id') or ''} {get('role') or ''}"[:300]
    role = _TAGS.get(tag) or name_role(names)
    if role and (tag == "section" or get("class") == "section") and _is_slug(get("id") or "", get("class") or ""):
        role = Role.PLAIN
    if not role and ("hidden" in attributes or "display:none" in (get("style") or "").replace(" ", "")):
        role = Role.ASIDE
    return role, names


def _is_slug(identifier: str, classes: str) -> bool:
    """A section's id is often made from its heading, as in `related-objects`, and then says nothing of its role."""
    return not name_role(classes) and identifier not in ("comments", "footer", "nav", "menu", "sidebar", "related")


def _is_site_header(node: LexborNode) -> bool:
    """Near the top of the tree, outside any article, and without a headline."""
    outer = node.parent
    for _ in range(3):
        if outer is None or outer.tag in ("article", "main", "section"):
            break
        if outer.tag == "body":
            return node.css_first("h1,h2,time") is None
        outer = outer.parent
    return False


@lru_cache(maxsize=4096)
def name_role(names: str) -> Role:
    words = _STATE.sub("", _WORD_BREAK.sub("-", names).lower())
    if _OWN_FOOTER.search(words):
        return Role.ASIDE
    if _MENU.search(words):
        return Role.MENU
    if _COMMENTS.search(words):
        return Role.COMMENTS
    return Role.ASIDE if _ASIDE.search(words) else Role.PLAIN
