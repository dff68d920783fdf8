"""Rewrites markup whose text the HTML parser would lose or break."""

import re

_XML_START = re.compile(r"\s*<\?xml")
# In HTML these run on to their end tag, so an empty one in XML's spelling would swallow the page.
_EMPTY_ELEMENT = re.compile(r"<(script|style|title|textarea|iframe|select|noscript)(\s[^<>]*+(?<=/)|/)>")
# After a run of text, so that a label on a line of its own stays apart from its value.
_HAN_WRAP = re.compile(r"\n(?<=[\u3400-\u9fff]\n)(?<=[^\s<>]{10}\n)[ \t]*+(?=[\u3400-\u9fff])")


def mended(html: str, content_type: str) -> str:
    if "xhtml" in content_type or _XML_START.match(html):
        html = _EMPTY_ELEMENT.sub(r"<\1\2></\1>", html)
    if html.isascii():
        return html
    # An editor that wraps the source breaks Chinese in the middle of a word.
    return _HAN_WRAP.sub("", html.replace("\r\n", "\n") if "\r" in html else html)
