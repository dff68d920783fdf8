"""Makes a page of a file."""

from collections.abc import Mapping

from crawler_project.extract.documents.names import file_name
from crawler_project.model import Page


def extract_document(url: str, filetype: str, headers: Mapping[str, str], body: bytes, anchor: str = "") -> Page:
    text = body.decode(errors="replace") if filetype in ("txt", "md") else ""
    return Page(url=url, title=anchor or file_name(url, headers), text=text, filetype=filetype)
