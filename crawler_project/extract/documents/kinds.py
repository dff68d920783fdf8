"""Tells what a download is. Servers mislabel attachments, so its first bytes count for more than its labels."""

import re
from collections.abc import Mapping

from crawler_project.extract.documents.names import extension_in, extension_of, file_name

OVERSIZED_HEADER = "x-zhuwang-oversized"  # holds the limit, in words, when the body was not downloaded

UNREADABLE_EXTENSIONS = frozenset(
    """
    apng avif bmp cur eps gif heic ico jfif jpeg jpg png psd svg svgz tif tiff webp
    3gp aac asf avi flac flv m3u8 m4a m4v mid mkv mov mp3 mp4 mpeg mpg oga ogg ogv opus rm rmvb swf wav webm wma wmv
    7z bz2 cab gz iso jar lz4 rar tar tbz2 tgz txz xz zip zst
    apk bin deb dll dmg exe ipa msi pkg rpm so whl
    css js map mjs wasm eot otf ttf woff woff2 dwg epub mobi torrent
    """.split()  # noqa: SIM905
)
EXTENSIONS = {
    **dict.fromkeys(("html", "htm", "xhtml", "shtml"), "html"),
    **dict.fromkeys(("docx", "docm", "dotx"), "docx"),
    **dict.fromkeys(("xlsx", "xlsm", "xltx"), "xlsx"),
    **dict.fromkeys(("pptx", "pptm", "ppsx"), "pptx"),
    **dict.fromkeys(("doc", "wps"), "doc"),
    **dict.fromkeys(("xls", "et"), "xls"),
    **dict.fromkeys(("ppt", "pps", "dps"), "ppt"),
    **dict.fromkeys(("md", "markdown"), "md"),
    **dict.fromkeys(("txt", "text"), "txt"),
    **{name: name for name in ("pdf", "rtf", "odt", "ods", "odp")},
}
_OPEN_XML = "application/vnd.openxmlformats-officedocument"
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument"
MEDIA_TYPES = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/plain": "txt",
    "text/markdown": "md",
    "text/x-markdown": "md",
    "application/pdf": "pdf",
    "application/rtf": "rtf",
    "application/msword": "doc",
    "application/vnd.ms-excel": "xls",
    "application/vnd.ms-powerpoint": "ppt",
    f"{_OPEN_XML}.wordprocessingml.document": "docx",
    f"{_OPEN_XML}.spreadsheetml.sheet": "xlsx",
    f"{_OPEN_XML}.presentationml.presentation": "pptx",
    f"{_OPEN_DOCUMENT}.text": "odt",
    f"{_OPEN_DOCUMENT}.spreadsheet": "ods",
    f"{_OPEN_DOCUMENT}.presentation": "odp",
}
_UNLABELLED = re.compile(r"$|.*(?:octet-?stream|download|unknown|binary)")

ZIP = b"PK\x03\x04"
COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"  # Office before 2007, and any encrypted Office file
_ZIP_PARTS = {b"word/document": "docx", b"xl/workbook.xml": "xlsx", b"ppt/presentation.xml": "pptx"}
_STREAMS = {"WordDocument": "doc", "PowerPoint Document": "ppt", "Workbook": "xls"}
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?"
    rb"<(?:!doctype html|!--|(?:html|head|body|script|meta|title|div|table|h1|p|a)\b)",
    re.I,
)


def filetype_of(url: str, headers: Mapping[str, str], body: bytes, anchor: str = "") -> str:
    """`html`, `pdf`, `docx`…, `file` for a document of unknown type, or empty for what is no document.

    Header names are in lower case. `anchor` is the text of the link to it.
    """
    media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
    labelled = MEDIA_TYPES.get(media_type, "")
    if labelled == "html" and body and not body.startswith((b"%PDF-", ZIP, COMPOUND_FILE, b"{\\rtf")):
        return "html"
    extension = extension_of(file_name(url, headers)) or extension_in(anchor)
    named = EXTENSIONS.get(extension, "")
    claimed = next((kind for kind in (named, labelled) if kind not in ("", "html", "txt")), named or labelled)
    if body.startswith(ZIP):
        return _zip_type(body) or _if_binary(claimed)
    if body.startswith(COMPOUND_FILE):
        return _compound_type(body, claimed)
    if body.startswith(b"{\\rtf"):
        return "rtf"
    if body[:1024].lstrip().startswith(b"%PDF-"):
        return "pdf"
    if claimed not in ("txt", "md") and not media_type.startswith("image/") and _HTML_START.match(body):
        return "html"
    if claimed or not _UNLABELLED.match(media_type):
        return "" if claimed in ("txt", "md") and _is_binary(body) else claimed
    return "file" if OVERSIZED_HEADER in headers and extension not in UNREADABLE_EXTENSIONS else ""


def _zip_type(body: bytes) -> str:
    if body[30:38] == b"mimetype":
        return next((kind for label, kind in MEDIA_TYPES.items() if body.startswith(label.encode(), 38)), "")
    if b"[Content_Types].xml" in body:  # names are not compressed, so this tells the type of a damaged file too
        return next((kind for part, kind in _ZIP_PARTS.items() if part in body), "")
    return ""


def _compound_type(body: bytes, claimed: str) -> str:
    if is_encrypted_office(body):
        return _if_binary(claimed) or "file"
    found = [kind for stream, kind in _STREAMS.items() if f"{stream}\0".encode("utf-16-le") in body]
    # A file holds the streams of the objects that are embedded in it too.
    return found[0] if found and claimed not in found else _if_binary(claimed)


def is_encrypted_office(body: bytes) -> bool:
    return body.startswith(COMPOUND_FILE) and "EncryptedPackage".encode("utf-16-le") in body


def _if_binary(filetype: str) -> str:
    return "" if filetype in ("html", "txt", "md") else filetype


def _is_binary(body: bytes) -> bool:
    return b"\0" in body[:1024] and not body.startswith((b"\xff\xfe", b"\xfe\xff"))
