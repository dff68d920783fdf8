"""What an import finds in its sources."""

from typing import Any, BinaryIO, NamedTuple

from msgspec import Struct

from crawler_project.config import Config
from crawler_project.errors import BadInput
from crawler_project.extract.documents.kinds import OVERSIZED_HEADER
from crawler_project.extract.jobs import Job
from crawler_project.model import Page, Source
from crawler_project.store.originals import Original
from crawler_project.urls import site_of
from crawler_project.user_content import page_from_row


class Problem(NamedTuple):
    place: str
    message: str


class Entry(Struct, gc=False):
    page: Page
    place: str
    source: Source = "user"
    original: Original | None = None


class Download(Struct):
    """Bytes that still need extracting: a local file, or a record of an archive."""

    job: Job
    place: str
    source: Source = "user"
    private: bool = False


type Item = Entry | Download | Problem


def entry_of(row: dict[str, Any] | str, place: str, day_first: bool | None = None) -> Entry | Problem:
    """`row` is the values that were read, or what kept them from being read."""
    try:
        return Problem(place, row) if isinstance(row, str) else Entry(page_from_row(row, day_first), place)
    except BadInput as error:
        return Problem(place, str(error))


def download_of(config: Config, url: str, headers: dict[str, str], stream: BinaryIO, place: str) -> Download:
    megabytes = config.for_site(site_of(url)).max_download_mb
    limit = int(megabytes * (1 << 20))
    body = stream.read(limit + 1)
    if len(body) > limit:
        headers, body = headers | {OVERSIZED_HEADER: f"{megabytes:g} MB (`max_download_mb`)"}, b""
    return Download(Job(url, headers, body), place)
