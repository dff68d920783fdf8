"""A browser's request for a page: who asks, in which language, and how the answer is rendered.

Every link and redirect is relative, so the pages work under any sub-path of a reverse proxy.
"""

import functools
import zlib
from collections.abc import Awaitable, Callable
from pathlib import Path
from urllib.parse import urlencode

import jinja2
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from search_service.display import FILTERS, on_web
from search_service.language import LANGUAGES, preferred_language, translate
from search_service.service import service_of

STATIC = Path(__file__).with_name("static")
PREFERENCES = {"hl": LANGUAGES, "theme": ("auto", "light", "dark")}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " form-action 'self'; base-uri 'none'"
)

templates = jinja2.Environment(
    loader=jinja2.PackageLoader("search_service"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters.update(FILTERS)
templates.tests["on_web"] = on_web


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.service = service_of(request)
        self.settings = self.service.config.web
        self.path: str = request.scope["path"]
        self.root = "../" * (self.path.count("/") - 1) or "./"
        # Any site may frame this page, so it never shows or offers what only the owner may see.
        self.embedded = self.path == "/embed"
        self.is_owner = not self.embedded and self.service.access.is_owner(request)
        self.language = self._preference("hl") or preferred_language(request.headers.get("accept-language", ""))
        self.theme = self._preference("theme") or "auto"
        self.t = functools.partial(translate, self.language)
        self.title = self.settings.title or self.t("Zhuwang")
        self.parameters = [(name, value) for name, value in request.query_params.multi_items() if value]

    def url(self, path: str = "", /, **parameters: object) -> str:
        return self._link(path, [(name, value) for name, value in parameters.items() if value])

    def changed(self, **changes: object) -> str:
        """This page's address with other parameters. An empty value removes one."""
        kept = [pair for pair in self.parameters if pair[0] not in changes]
        return self._link(self.path[1:], kept + [(name, value) for name, value in changes.items() if value])

    def static(self, name: str) -> str:
        return f"{self.root}static/{name}?v={_version_of(name)}"

    @property
    def public_url(self) -> str:
        """For what is read elsewhere, such as a feed. It ends in a slash."""
        if self.settings.public_url:
            return self.settings.public_url.removesuffix("/") + "/"
        headers = self.request.headers
        scheme = "https" if headers.get("x-forwarded-proto") == "https" else "http"
        return f"{scheme}://{headers.get('host', '')}{headers.get('x-forwarded-prefix', '').removesuffix('/')}/"

    def render(self, template: str, status: int = 200, /, media_type: str = "text/html", **values: object) -> Response:
        text = templates.get_template(template).render(values, visit=self, t=self.t)
        headers = {
            "content-security-policy": _POLICY if self.embedded else f"{_POLICY}; frame-ancestors 'none'",
            "x-content-type-options": "nosniff",
            "referrer-policy": "same-origin",
            "cache-control": "no-store" if self.is_owner else "private, no-cache",
        }
        response = Response(text, status, headers, media_type)
        for name, choices in PREFERENCES.items():
            if not self.embedded and (chosen := self.request.query_params.get(name, "")) in choices:
                response.set_cookie(f"zhuwang_{name}", chosen, max_age=365 * 86400, httponly=True)
        return response

    def redirect(self, path: str, **parameters: object) -> Response:
        return RedirectResponse(self.url(path, **parameters), 303)

    def _link(self, path: str, pairs: list[tuple[str, object]]) -> str:
        return f"{self.root}{path}?{urlencode(pairs)}" if pairs else self.root + path

    def _preference(self, name: str) -> str | None:
        given = (self.request.query_params.get(name), self.request.cookies.get(f"zhuwang_{name}"))
        return next((value for value in given if value in PREFERENCES[name]), None)


def page(view: Callable[[Visit], Response]) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        return await service_of(request).lanes.run(view, Visit(request))

    return respond


@functools.cache
def _version_of(name: str) -> str:
    return f"{zlib.crc32((STATIC / name).read_bytes()):x}"
