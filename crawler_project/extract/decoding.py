"""Turns a page's bytes into text, as a browser does."""

from w3lib.encoding import (
    html_body_declared_encoding,
    html_encoding,
    html_to_unicode,
    http_content_type_encoding,
    to_unicode,
)

_CHINESE_CODECS = {"utf-8": "utf-8", "gbk": "gb18030", "big5hkscs": "big5hkscs"}  # and what reads all of each
_ASCII = bytes(range(128))


def decode(body: bytes, content_type: str) -> tuple[str, str]:
    """The text, and the Python name of the codec that it was in."""
    if body[-5:].lower() == b"<meta":  # w3lib panics on a page that is cut off just there
        body = body[:-5]
    codec, text = html_to_unicode(content_type, body)
    if codec in _CHINESE_CODECS or http_content_type_encoding(content_type) or html_body_declared_encoding(body):
        return text, codec
    mended = _codec_but_for_cut_characters(body)
    return (to_unicode(body, mended), mended) if mended else (text, codec)


def _codec_but_for_cut_characters(body: bytes) -> str | None:
    """Chinese sites often shorten headlines by bytes, and one half character makes the detector rule a codec out."""
    allowed = len(body.translate(None, _ASCII)) // 50
    for name, codec in _CHINESE_CODECS.items():
        whole = body.decode(codec, "ignore").encode(codec, "ignore")
        if 0 < len(body) - len(whole) <= allowed and html_encoding(None, whole) == name:
            return name
    return None
