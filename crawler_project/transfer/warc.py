"""WARC archives, through warcio."""

import datetime
import io
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO
from urllib.parse import quote, unquote

import msgspec
from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from crawler_project.config import Config
from crawler_project.errors import BadInput
from crawler_project.model import StoredPage
from crawler_project.store.pages import Pages
from crawler_project.transfer.items import Item, Problem, download_of, entry_of
from crawler_project.transfer.json_rows import json_row
from crawler_project.transfer.lines import MAX_LINE
from crawler_project.user_content import document_url, row_of

_ROW_TYPE = "application/vnd.zhuwang.page+json"  # for a page that was never a file or a download
_PRIVATE, _ANCHOR = "Zhuwang-Private", "Zhuwang-Link-Text"
_AS_IS = "".join(map(chr, range(32, 127)))  # the rest of a header, such as a file name in GBK, is percent-encoded


def warc_items(config: Config, stream: BinaryIO, name: str) -> Iterator[Item]:
    number = 0
    try:
        for number, record in enumerate(ArchiveIterator(stream), 1):
            try:
                if item := _item(config, record, f"{name}: record {number}"):
                    yield item
            except BadInput as error:
                yield Problem(f"{name}: record {number}", str(error))
    except ArchiveLoadFailed:
        raise BadInput(f"record {number + 1} is not WARC, so the rest of the file was not read") from None


def _item(config: Config, record: Any, place: str) -> Item | None:
    about = record.rec_headers
    uri = about.get_header("WARC-Target-URI", "").strip("<>")
    if record.rec_type not in ("response", "resource") or not uri.startswith(("http:", "https:", "file:///")):
        return None
    if record.content_type == _ROW_TYPE:
        return entry_of(json_row(record.content_stream().read(MAX_LINE).decode(errors="surrogateescape")), place)
    if record.http_headers is None:
        headers = {"content-type": record.content_type or ""}
    elif record.http_headers.get_statuscode() == "200" and not uri.endswith("/robots.txt"):
        headers = {name.lower(): value for name, value in record.http_headers.headers}
    else:
        return None
    download = download_of(config, document_url(uri), headers, record.content_stream(), place)
    while record.raw_stream.read(1 << 16):
        pass
    if getattr(record.raw_stream, "limit", 0):  # what the record's length promises, and the file lacks
        raise BadInput("it is cut short")
    download.job.anchor = unquote(about.get_header(_ANCHOR, ""))
    download.private = about.get_header(_PRIVATE) == "true"
    download.source = "crawl" if record.http_headers else "user"
    return download


def write_warc(pages: Pages, chosen: Iterable[StoredPage], output: BinaryIO, gzip: bool) -> None:
    writer = WARCWriter(output, gzip=gzip)
    writer.write_record(writer.create_warcinfo_record("", {"software": "Zhuwang", "format": "WARC File Format 1.0"}))
    for stored in chosen:
        url = stored.page.url
        date = datetime.datetime.fromtimestamp(stored.stored_at, datetime.UTC)
        about = {"WARC-Date": f"{date:%Y-%m-%dT%H:%M:%SZ}"} | ({_PRIVATE: "true"} if stored.page.private else {})
        http = None
        if original := pages.original(stored.id):
            body, media_type = original.body, original.headers.get("content-type", "application/octet-stream")
            if stored.page.filetype != "html" and (anchor := pages.anchor_of(stored.id)):
                about[_ANCHOR] = quote(anchor)
            if url.startswith("http"):
                headers = [
                    (name.title(), quote(value, _AS_IS, "latin-1", "replace"))
                    for name, value in original.headers.items()
                ]
                headers += [("X-Robots-Tag", "noarchive")] if stored.page.noarchive else []
                http = StatusAndHeaders("200 OK", [*headers, ("Content-Length", str(len(body)))], protocol="HTTP/1.1")
        else:
            body, media_type = msgspec.json.encode(row_of(stored, pages)), _ROW_TYPE
        kind, media_type = ("response", "") if http else ("resource", media_type)
        writer.write_record(
            writer.create_warc_record(url, kind, io.BytesIO(body), len(body), media_type, about, http_headers=http)
        )
