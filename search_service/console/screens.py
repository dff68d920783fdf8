"""What each page of the console shows."""

from collections.abc import Callable
from typing import Any

import msgspec
from starlette.responses import Response

from search_service import inputs
from search_service.api import documents, tuning
from search_service.api.operation import Caller
from search_service.failures import Problem
from search_service.visit import Visit

type Values = dict[str, Any]


def _documents(caller: Caller, visit: Visit) -> Values:
    asked = inputs.from_pairs(visit.parameters, documents.PagesQuery)
    return {"asked": asked, "stored": documents.list_pages(caller, asked), "blocked": documents.list_blocked(caller)}


def _document(caller: Caller, visit: Visit) -> Values:
    url = visit.request.query_params.get("url")
    return {"document": msgspec.to_builtins(documents.get_document(caller, documents.Address(url))) if url else None}


SCREENS: dict[str, Callable[[Caller, Visit], Values]] = {
    "": _documents,
    "documents": _documents,
    "document": _document,
    "tuning": lambda caller, _: {"rules": tuning.list_rules(caller)},
    "index": lambda caller, _: {"index": tuning.get_index(caller)},
    "queries": lambda caller, _: {"usage": tuning.get_queries(caller)},
}


def show(visit: Visit, screen: str, problem: Problem | None = None, typed: dict[str, str] | None = None) -> Response:
    """After a `problem`, the form that caused it keeps what was `typed`."""
    return visit.render(
        f"console/{screen or 'crawl'}.html",
        problem.status if problem else 200,
        screen=screen,
        problem=problem,
        typed=typed or {},
        csrf=visit.service.access.csrf_token(visit.request),
        **SCREENS[screen](Caller(visit.service, True), visit),
    )
