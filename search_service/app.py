"""Puts the routes together."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from urllib.parse import unquote, urlsplit

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Receive, Scope, Send

from crawler_project.config import Config
from search_service import failures, feeds, monitoring, pages
from search_service.api.routes import api_routes
from search_service.assets import asset_routes
from search_service.console import routes as console
from search_service.service import Service


def create_app(config: Config) -> Starlette:
    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        with closing(app.state.service) as service:
            service.searcher.warm_up()
            gc.freeze()  # or each collection would walk the dictionaries again
            yield

    prefix = unquote(urlsplit(config.web.public_url).path).rstrip("/")
    others = [*console.ROUTES, *feeds.ROUTES, *monitoring.ROUTES]
    app = Starlette(
        routes=[*api_routes(config.web), *pages.ROUTES, *asset_routes(config), *others],
        middleware=[Middleware(StripPrefix, prefix)] if prefix else [],
        exception_handlers=failures.HANDLERS,
        lifespan=lifespan,
    )
    app.router.redirect_slashes = False  # its redirects are absolute, and would lose a proxy's sub-path
    app.state.service = Service(config)
    return app


class StripPrefix:
    """For a reverse proxy that passes its sub-path on."""

    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self.app = app
        self.prefix = prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path", "").startswith(f"{self.prefix}/"):
            scope["path"] = scope["path"].removeprefix(self.prefix)
        await self.app(scope, receive, send)
