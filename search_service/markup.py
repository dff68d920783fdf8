"""Marked text as HTML."""

from html import escape

from crawler_project.search.model import Marked


def to_html(marked: Marked) -> str:
    """Its only markup is <mark>: the text itself is escaped."""
    text = marked.text
    escaped = escape(text)
    if not marked.marks:
        return escaped
    pieces: list[str] = []
    done = 0
    for start, end in marked.marks:
        pieces += text[done:start], text[start:end]
        done = end
    pieces.append(text[done:])
    if len(escaped) != len(text):  # most text has nothing to escape, and every search comes here twenty times
        pieces = list(map(escape, pieces))
    return ("%s<mark>%s</mark>" * len(marked.marks) + "%s") % tuple(pieces)
