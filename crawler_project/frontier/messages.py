"""What the frontier and a fetcher say to each other, on one machine or through Redis."""

from msgspec import Struct

from crawler_project.model import Kind, Link, Page
from crawler_project.reasons import Reason
from crawler_project.store.originals import Original

ROBOTS_TOKEN = "zhuwang"


class Lease(Struct, kw_only=True, omit_defaults=True, gc=False):
    """Leave to make one request, now. It ends in exactly one outcome."""

    token: int  # never reused, in this crawl or another
    url: str
    kind: Kind = Kind.PAGE
    named: bool = False  # the user named this site, so it may have a private address
    delay: float = 0  # to keep between any further requests that this one needs
    anchor: str = ""
    etag: str = ""
    modified: str = ""  # the last Last-Modified header
    digest: bytes = b""  # of the last answer; the same again is not extracted
    missing_look: bytes = b""  # of the page that the site gives for unknown paths


class Outcome(Struct, kw_only=True, omit_defaults=True):
    token: int
    status: int = 0  # 0: no answer
    seconds: float = 0  # that the download took
    size: int = 0
    reason: Reason | None = None
    detail: str = ""
    retry_after: float = 0
    location: str = ""  # where a redirect leads, normalised
    unchanged: bool = False
    etag: str = ""
    modified: str = ""
    digest: bytes = b""
    robots: str = ""  # the text of a robots.txt
    look: bytes = b""  # a probe's answer, as `Lease.missing_look`
    page: Page | None = None
    original: Original | None = None
    links: list[Link] = []
    shape: bytes = b""  # of the text without its numbers, to tell traps by
    is_shell: bool = False  # it looks as though scripts would have drawn it
