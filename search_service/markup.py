"""Marked text as HTML."""

from html import escape

from crawler_project.search.model import Marked


def to_html(marked: Marked) -> str:
    """Its only markup is <mark>: the text itself is escaped."""
    if not marked.marks:
        return escape(marked.text)
    return "".join([f"<mark>{escape(text)}</mark>" if hit else escape(text) for text, hit in marked.pieces()])
