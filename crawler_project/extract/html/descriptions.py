"""What a page says of itself in attributes: its description, its keywords and the text of its pictures."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_LONGEST = 500  # characters
_MOST_PICTURES = 100
_OPENING = 20  # characters; a description is often the text's start, cut short
_FILE_NAME = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|bmp)$", re.IGNORECASE)


def descriptions_in(tree: LexborHTMLParser) -> list[str]:
    metas = tree.head.css("meta[name=description i],meta[name=keywords i]") if tree.head else []
    texts = [node.attrs.get("content") for node in metas]
    texts += [
        alt for node in tree.tags("img")[:_MOST_PICTURES] if (alt := node.attrs.get("alt")) and not _is_link(node)
    ]
    lines = (" ".join(text[:_LONGEST].split()) for text in texts if text)
    return [line for line in dict.fromkeys(lines) if len(line) > 1 and not _FILE_NAME.search(line)]


def absent_from(text: str, lines: list[str]) -> list[str]:
    return [line for line in lines if line[:_OPENING] not in text]


def _is_link(picture: LexborNode) -> bool:
    """Then its text is another page's, or a menu's."""
    parent = picture.parent
    return any(node is not None and node.tag == "a" for node in (parent, parent and parent.parent))
