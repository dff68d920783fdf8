"""One request and its answer."""

from collections.abc import Mapping

from msgspec import Struct

from crawler_project import urls

OVERSIZED = "x-zhuwang-oversized"  # on an answer whose body was left out: the limit, in words


class Ask(Struct, gc=False):
    url: str  # normalised, and sent as it is
    named: bool = False  # the user named the host, so it may have a private address
    headers: Mapping[str, str] = {}  # names in lower case
    method: str = "GET"
    body: bytes | None = None
    is_robots: bool = False
    proxy: str | None = None  # in place of the usual one; "" for none
    delay: float = 0  # to leave before any further request to the site


class Answer(Struct, gc=False):
    status: int
    headers: dict[str, str]  # names in lower case; values are the bytes sent, as Latin-1
    body: bytes

    @property
    def is_html(self) -> bool:
        return "html" in self.headers.get("content-type", "html").lower()

    def redirect_from(self, url: str) -> str | None:
        """Where this answer to `url` leads, if it is a redirect."""
        if self.status not in (301, 302, 303, 307, 308) or "location" not in self.headers:
            return None
        location = "".join(c if c.isascii() else f"%{ord(c):02X}" for c in self.headers["location"])
        return urls.normalize(location, url)
