"""The one place where errors become responses: JSON for the API, and a page for the rest."""

from http import HTTPStatus

from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from crawler_project.errors import BadInput, ZhuwangError
from search_service.api.operation import json_response
from search_service.visit import Visit


class Problem(Struct):
    status: int
    code: str
    message: str


class Failure(Struct):
    error: Problem


def problem_of(error: Exception) -> Problem:
    match error:
        case HTTPException():
            status, message = error.status_code, error.detail
        case BadInput() | ClientDisconnect():
            status, message = 400, str(error)
        case ZhuwangError():
            status, message = 503, str(error)
        case _:
            status, message = 500, "something went wrong; the server's log has the details"
    return Problem(status, HTTPStatus(status).name.lower(), message)


async def respond_to(request: Request, error: Exception) -> Response:
    problem = problem_of(error)
    headers = error.headers if isinstance(error, HTTPException) else None
    if request.scope["path"].startswith(("/api/", "/metrics", "/healthz")):
        return json_response(Failure(problem), problem.status, headers)
    response = Visit(request).render("error.html", problem.status, problem=problem)
    response.headers.update(headers or {})
    return response


HANDLERS = dict.fromkeys([HTTPException, ZhuwangError, ClientDisconnect, Exception], respond_to)
