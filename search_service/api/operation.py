"""Serves a function as an operation of the API."""

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, NamedTuple, get_type_hints
from urllib.parse import parse_qsl

import msgspec
from msgspec import Meta, Struct
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from crawler_project.errors import BadInput
from search_service import inputs
from search_service.service import Service, service_of

_encode = msgspec.json.Encoder().encode
_HEADERS = {"x-content-type-options": "nosniff", "cache-control": "no-store"}

Id = Annotated[int, Meta(ge=1, le=2**32)]
Url = Annotated[str, Meta(min_length=1, max_length=4096, examples=["https://example.org/news/1.html"])]


class Body(Struct, forbid_unknown_fields=True):
    pass


class Window(Struct):
    limit: Annotated[int, Meta(ge=1, le=1000)] = 25
    offset: Annotated[int, Meta(ge=0, le=10**8)] = 0


class Done(Struct):
    done: bool = True


class Caller(NamedTuple):
    service: Service
    is_owner: bool


class Operation:
    """`function(caller)` or `function(caller, struct)`. The struct comes from the body, or else the query string."""

    def __init__(self, method: str, path: str, function: Callable[..., Any]) -> None:
        self.method = method
        self.path = path
        self.function = function
        self.for_owner = path.startswith("/api/admin/")
        self.has_body = method in ("POST", "PATCH")
        self.description = inspect.getdoc(function) or ""
        hints = get_type_hints(function)
        self.returns = hints.pop("return")
        self.takes = next((hint for hint in hints.values() if hint is not Caller), None)

    async def respond(self, request: Request) -> Response:
        service = service_of(request)
        if not self.for_owner:
            # Only a script of another origin sends `Origin` with a GET, and it sees what any visitor sees.
            caller = Caller(service, service.access.is_owner(request) and "origin" not in request.headers)
            (asked,) = await self._arguments(request)
            run = service.lanes.run_light if getattr(asked, "is_light", False) else service.lanes.run
            return json_response(await run(self.function, caller, asked))
        # A browser sends its session with requests that other sites cause, so the API takes only the token itself.
        if not service.access.has_bearer(request):
            message = "this needs the admin token: send `Authorization: Bearer TOKEN`"
            raise HTTPException(401, message, {"www-authenticate": "Bearer"})
        arguments = await self._arguments(request)
        try:
            return json_response(await run_in_threadpool(self.function, Caller(service, True), *arguments))
        except BadInput as error:
            raise HTTPException(422, str(error)) from None

    async def _arguments(self, request: Request) -> tuple[Any, ...]:
        if self.takes is None:
            return ()
        if self.has_body:
            return (inputs.from_json(await inputs.read_body(request, inputs.MAX_BODY_BYTES), self.takes),)
        pairs = parse_qsl(request.scope["query_string"].decode(errors="replace"), keep_blank_values=True)
        for name, _ in pairs:
            # A misspelt filter must not pass in silence. Some clients add `_` to get past caches.
            if name not in self.takes.__struct_fields__ and name != "_":
                raise BadInput(f"unknown parameter `{name[:50]}`; there are {', '.join(self.takes.__struct_fields__)}")
        return (inputs.from_pairs(pairs, self.takes),)


def json_response(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(_encode(value), status, {**_HEADERS, **headers} if headers else _HEADERS, "application/json")


def found[T](value: T | None, what: str) -> T:
    if value is None:
        raise HTTPException(404, f"there is no such {what}")
    return value
