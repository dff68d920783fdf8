"""One request and its answer."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from crawler_project import urls
from crawler_project.extract.documents.kinds import filetype_of

MAX_HOPS = 10  # for redirects that the frontier does not see


class Ask(Struct, gc=False):
    url: str  # normalised, and sent as it is
    named: bool = False  # the user named the host, so it may have a private address
    headers: Mapping[str, str] = {}  # names in lower case
    method: str = "GET"
    body: bytes | None = None
    is_robots: bool = False
    proxy: str | None = None  # in place of the usual one; "" for none
    delay: float = 0  # to leave before any further request to the site

    def redirected(self, status: int, target: str) -> Ask:
        """The next request. Only the same origin gets the headers and the body again."""
        is_same_origin = urls.origin_of(target) == urls.origin_of(self.url)
        if is_same_origin and (status in (307, 308) or self.method == "GET"):
            return replace(self, url=target)
        return replace(self, url=target, named=self.named and is_same_origin, headers={}, method="GET", body=None)


class Answer(Struct, gc=False):
    status: int
    headers: dict[str, str]  # names in lower case; values are the bytes sent, as Latin-1
    body: bytes
    seconds: float = 0  # that the server took; not the time spent waiting a turn, logging in or rendering

    @property
    def is_html(self) -> bool:
        return filetype_of("", self.headers, self.body) == "html"

    @property
    def is_trouble(self) -> bool:
        """Whether the server may do better later."""
        return self.status == 429 or self.status >= 500

    def redirect_from(self, url: str) -> str | None:
        """Where this answer to `url` leads, if it is a redirect."""
        if self.status not in (301, 302, 303, 307, 308) or "location" not in self.headers:
            return None
        location = "".join(c if c.isascii() else f"%{ord(c):02X}" for c in self.headers["location"])
        return urls.normalize(location, url)
