"""Signing in, and the way from a form to an operation of the API."""

from collections.abc import Callable, Iterator

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from crawler_project.errors import ZhuwangError
from crawler_project.search.curation import split_list
from search_service import inputs
from search_service.access import SESSION_SECONDS, is_from_another_site
from search_service.api.operation import Caller, found
from search_service.api.routes import OPERATIONS
from search_service.console.screens import SCREENS, show
from search_service.failures import problem_of
from search_service.visit import Visit

ACTIONS = {operation.function.__name__: operation for operation in OPERATIONS if operation.method != "GET"}
# Other lists have an item on each line.
_SPLITTERS: dict[str, Callable[[str], list[str]]] = {"words": split_list, "keywords": split_list, "seeds": str.split}
_MAY_BE_EMPTY = {"title", "text", "published", "category"}


async def console(request: Request) -> Response:
    visit = Visit(request)
    screen = request.path_params.get("screen", "")
    found(SCREENS.get(screen), "page")
    if not visit.is_owner:
        return _ask_for_token(visit, screen)
    if request.method != "POST":
        return await run_in_threadpool(show, visit, screen)
    return await run_in_threadpool(_act, visit, screen, await _checked_form(visit))


async def sign_in(request: Request) -> Response:
    visit = Visit(request)
    access = visit.service.access
    form = await _form(request, inputs.MAX_VISITOR_BODY_BYTES)
    screen = form["screen"] if form.get("screen") in SCREENS else ""
    if not access.is_token(form.get("token", "")):
        return _ask_for_token(visit, screen, wrong=True)
    response = visit.redirect(f"admin/{screen}".removesuffix("/"))
    secure = request.headers.get("origin", "").startswith("https:")
    # With no path, the cookie goes to the folder of this address: the sub-path, if there is one.
    session = access.new_session()
    response.set_cookie(access.cookie_name, session, SESSION_SECONDS, path=None, secure=secure, httponly=True)
    return response


async def sign_out(request: Request) -> Response:
    visit = Visit(request)
    response = visit.redirect("")
    if visit.is_owner:
        await _checked_form(visit)
        response.set_cookie(visit.service.access.cookie_name, max_age=0, path=None)
    return response


def _ask_for_token(visit: Visit, screen: str, wrong: bool = False) -> Response:
    response = visit.render("console/sign_in.html", 401, screen=screen, wrong=wrong)
    response.headers["www-authenticate"] = "Bearer"
    return response


async def _form(request: Request, limit: int) -> dict[str, str]:
    if is_from_another_site(request):
        raise HTTPException(403, "This form was sent from another site.")
    return dict(await inputs.read_form(request, limit))


async def _checked_form(visit: Visit) -> dict[str, str]:
    form = await _form(visit.request, 3 * inputs.MAX_BODY_BYTES)  # percent-escapes triple Chinese text
    if not visit.service.access.is_csrf_token(visit.request, form.pop("csrf", "")):
        raise HTTPException(403, "This form has expired. Go back, reload the page and try again.")
    return form


def _act(visit: Visit, screen: str, form: dict[str, str]) -> Response:
    action = form.get("action", "")
    operation = found(ACTIONS.get(action), "action")
    try:
        arguments = [inputs.from_pairs(_values(form, operation.takes), operation.takes)] if operation.takes else []
        operation.function(Caller(visit.service, True), *arguments)
    except (ZhuwangError, HTTPException) as error:
        return show(visit, screen, problem_of(error), typed=form)
    if screen == "document":
        return visit.redirect("admin/documents", done=action)
    return visit.redirect(visit.path[1:], done=action)


def _values(form: dict[str, str], shape: type) -> Iterator[tuple[str, str]]:
    for name, typed in form.items():
        if name in inputs.list_fields(shape):
            items = _SPLITTERS.get(name, str.splitlines)(typed)
            yield from ((name, item.strip()) for item in items if item.strip())
        elif name != "action" and (typed or name in _MAY_BE_EMPTY):
            yield name, typed.replace("\r\n", "\n")


ROUTES = [
    *(Route(path, console, methods=["GET", "POST"]) for path in ("/admin", "/admin/", "/admin/{screen}")),
    Route("/sign-in", sign_in, methods=["POST"]),
    Route("/sign-out", sign_out, methods=["POST"]),
]
