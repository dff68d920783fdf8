"""What each page of the console shows."""

import time
from collections.abc import Callable
from typing import Any

import msgspec
from starlette.responses import Response

from crawler_project.errors import BadInput
from crawler_project.reasons import Reason
from search_service import inputs
from search_service.api import crawls, documents, tuning
from search_service.api.operation import Caller, Window
from search_service.failures import Problem, problem_of
from search_service.visit import Visit

type Values = dict[str, Any]


def _sites(caller: Caller, visit: Visit) -> Values:
    window = inputs.from_pairs(visit.parameters, Window)
    sites = sorted(crawls.get_status(caller).sites, key=lambda site: (not site.warnings, -site.pages))
    shown = sites[window.offset : window.offset + window.limit]
    held = [
        (site, crawls.list_removals(caller, crawls.RemovalsQuery(site.site, limit=5)).pages)
        for site in shown
        if site.held_removals
    ]
    values: Values = {"window": window, "sites": shown, "site_count": len(sites), "held": held, "told": None}
    if url := visit.request.query_params.get("url"):
        try:
            values["told"] = crawls.explain_url(caller, documents.Address(url))
        except BadInput as error:
            values["problem"] = problem_of(error)
    return values


def _dead_links(caller: Caller, visit: Visit) -> Values:
    window = inputs.from_pairs(visit.parameters, Window)
    return {"window": window, "dead": crawls.list_dead_links(caller, window)}


def _documents(caller: Caller, visit: Visit) -> Values:
    asked = inputs.from_pairs(visit.parameters, documents.PagesQuery)
    return {"asked": asked, "stored": documents.list_pages(caller, asked), "blocked": documents.list_blocked(caller)}


def _document(caller: Caller, visit: Visit) -> Values:
    url = visit.request.query_params.get("url")
    return {"document": msgspec.to_builtins(documents.get_document(caller, documents.Address(url))) if url else None}


SCREENS: dict[str, Callable[[Caller, Visit], Values]] = {
    "": lambda caller, _: {"status": crawls.get_status(caller), "now": time.time()},
    "sites": _sites,
    "dead-links": _dead_links,
    "jobs": lambda caller, _: {"crawls": crawls.list_crawls(caller)},
    "documents": _documents,
    "document": _document,
    "tuning": lambda caller, _: {"rules": tuning.list_rules(caller)},
    "index": lambda caller, _: {"index": tuning.get_index(caller)},
    "queries": lambda caller, _: {"usage": tuning.get_queries(caller)},
}


def show(visit: Visit, screen: str, problem: Problem | None = None, typed: dict[str, str] | None = None) -> Response:
    """After a `problem`, the form that caused it keeps what was `typed`."""
    values: Values = {"problem": problem} | SCREENS[screen](Caller(visit.service, True), visit)
    return visit.render(
        f"console/{screen or 'crawl'}.html",
        values["problem"].status if values["problem"] else 200,
        screen=screen,
        typed=typed or {},
        csrf=visit.service.access.csrf_token(visit.request),
        reasons=Reason.__members__,
        **values,
    )
