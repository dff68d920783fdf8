"""A download's file name."""

import re
from collections.abc import Mapping
from urllib.parse import unquote_to_bytes

_EXTENDED_NAME = re.compile(r"""filename\*\s*=\s*"?[\w-]*'[\w-]*'([^;"]+)""", re.I)
_PLAIN_NAME = re.compile(r'filename\s*=\s*(?:"([^"]+)"|([^;"]+))', re.I)
_NAME_IN_QUERY = re.compile(r"=([^&=]+\.(?:pdf|docx?|xlsx?|pptx?|wps|rtf|txt))(?:&|$)", re.I)
_EXTENSION = re.compile(r"\.([a-z]{2,4})\b", re.I | re.A)
_SCRIPTS = frozenset(("", "jsp", "php", "asp", "aspx", "ashx", "do", "action", "cgi", "jspx"))


def file_name(url: str, headers: Mapping[str, str]) -> str:
    """From Content-Disposition, else the URL. Empty for a bare `download.jsp?id=7`."""
    disposition = headers.get("content-disposition", "")
    path, _, query = url.partition("?")
    name = path.rpartition("/")[2]
    if found := _EXTENDED_NAME.search(disposition) or _PLAIN_NAME.search(disposition):
        name = found[found.lastindex or 1]
    elif query and extension_of(name) in _SCRIPTS:
        name = found[1].replace("+", " ") if (found := _NAME_IN_QUERY.search(query)) else ""
    return re.split(r"[/\\]", _unescaped(name))[-1].strip()


def extension_of(name: str) -> str:
    return name.rpartition(".")[2].lower() if "." in name else ""


def extension_in(anchor: str) -> str:
    """Of a file that a link's text names, as `申请表.doc (32 KB)` does."""
    return "".join(_EXTENSION.findall(anchor)[-1:]).lower()


def _unescaped(name: str) -> str:
    if name.startswith("=?"):  # as in mail, which some Java servers send to Firefox
        from email.policy import default

        return str(default.header_factory("name", name))
    if name.isascii() and "%" not in name:
        return name
    # Headers arrive as Latin-1. Chinese servers put UTF-8 or GBK in them, raw or percent-encoded, and never say which.
    raw = unquote_to_bytes(name.encode("latin-1" if max(name) <= "\xff" else "utf-8", "replace"))
    for encoding in ("utf-8", "gb18030"):
        try:
            return raw.decode(encoding)
        except UnicodeDecodeError:
            continue
    return raw.decode("latin-1")
