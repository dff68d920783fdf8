"""Static files, and the owner's logo and colour."""

import mimetypes
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from crawler_project.config import Config
from crawler_project.config.web import WebConfig
from crawler_project.errors import BadInput
from search_service.visit import STATIC

# The sandbox keeps a script in an SVG logo from running.
_HEADERS = {"cache-control": "max-age=300", "x-content-type-options": "nosniff", "content-security-policy": "sandbox"}
_ROBOTS = b"User-agent: *\nAllow: /$\nDisallow: /\n"


def asset_routes(config: Config) -> list[BaseRoute]:
    return [
        Mount("/static", StaticFiles(directory=STATIC)),
        _fixed("/widget.js", (STATIC / "widget.js").read_bytes(), "text/javascript"),
        _fixed("/brand.css", f":root {{ --brand: {config.web.color} }}\n".encode(), "text/css"),
        _fixed("/logo", *_logo(config)),
        _fixed("/robots.txt", _ROBOTS, "text/plain"),
    ]


def _logo(config: Config) -> tuple[bytes, str]:
    if not config.web.logo:
        drawing = (STATIC / "logo.svg").read_text().replace(WebConfig().color, config.web.color)
        return drawing.encode(), "image/svg+xml"
    path = Path(config.file).parent / Path(config.web.logo).expanduser()
    media_type = mimetypes.guess_file_type(path)[0] or ""
    if not media_type.startswith("image/") or not path.is_file():
        raise BadInput(f"`logo` is {config.web.logo!r}, which is not an image file on this machine")
    return path.read_bytes(), media_type


def _fixed(path: str, body: bytes, media_type: str) -> Route:
    async def respond(request: Request) -> Response:
        return Response(body, headers=_HEADERS, media_type=media_type)

    return Route(path, respond)
