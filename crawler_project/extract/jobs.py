"""What goes to an extraction process, and what comes back."""

from msgspec import Struct, msgpack

from crawler_project.model import Kind, Link, Page
from crawler_project.reasons import Reason
from crawler_project.store.originals import Original

READ_HEADERS = ("content-type", "content-disposition", "content-language", "last-modified", "x-zhuwang-oversized")


class Job(Struct, array_like=True):
    url: str
    headers: dict[str, str]  # with lower-case names
    body: bytes
    anchor: str = ""
    kind: Kind = Kind.PAGE
    missing_look: bytes = b""


class Extracted(Struct, kw_only=True, omit_defaults=True):
    page: Page | None = None
    original: Original | None = None
    links: list[Link] = []
    reason: Reason | None = None  # why there is no page
    detail: str = ""
    location: str = ""
    look: bytes = b""
    shape: bytes = b""
    is_shell: bool = False

    @property
    def error(self) -> str:
        return self.reason.with_detail(self.detail) if self.reason else ""


def frame(message: Struct) -> bytes:
    data = msgpack.encode(message)
    return len(data).to_bytes(4) + data
