"""The API's routes."""

from collections import defaultdict

from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from crawler_project import urls
from crawler_project.config.web import WebConfig
from search_service.api import crawls, documents, public, tuning
from search_service.api.openapi import describe
from search_service.api.operation import Operation, json_response

OPERATIONS = [*public.OPERATIONS, *crawls.OPERATIONS, *documents.OPERATIONS, *tuning.OPERATIONS]


def api_routes(settings: WebConfig) -> list[Route]:
    origins = [origin if origin == "*" else urls.origin_of(urls.from_typed(origin)) for origin in settings.cors_origins]
    # It allows neither cookies nor `Authorization`, and is never put on the owner's operations.
    cors = [Middleware(CORSMiddleware, allow_origins=origins)] if origins else []
    by_path: defaultdict[str, dict[str, Operation]] = defaultdict(dict)
    for operation in OPERATIONS:
        by_path[operation.path][operation.method] = operation
    routes = [_route(path, by_method, cors) for path, by_method in by_path.items()]
    return [*routes, Route("/api/openapi.json", _description), Route("/openapi.json", _description)]


def _description(request: Request) -> Response:
    # A server address that is relative to this document holds under any sub-path.
    root = ".." if request.scope["path"].startswith("/api/") else "."
    return json_response(describe(*OPERATIONS) | {"servers": [{"url": root}]})


def _route(path: str, by_method: dict[str, Operation], cors: list[Middleware]) -> Route:
    async def respond(request: Request) -> Response:
        return await by_method["GET" if request.method == "HEAD" else request.method].respond(request)

    for_owner = any(operation.for_owner for operation in by_method.values())
    return Route(path, respond, methods=list(by_method), middleware=None if for_owner else cors)
