"""Turns a page's bytes into text, as a browser does."""

from w3lib.encoding import html_to_unicode


def decode(body: bytes, content_type: str) -> tuple[str, str]:
    """The text, and the Python name of the codec that it was in."""
    codec, text = html_to_unicode(content_type, body)
    return text, codec
