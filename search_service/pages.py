"""The pages that visitors see."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from crawler_project.search import model
from crawler_project.store.pages import Pages
from search_service import inputs
from search_service.access import is_from_another_site
from search_service.api.operation import found
from search_service.api.public import CachedQuery, SearchQuery, SimilarQuery
from search_service.service import Service, service_of
from search_service.visit import Visit, page

PAGE_SIZE = 10
LAST_PAGE = model.MAX_OFFSET // PAGE_SIZE
FILTERS = ("category", "site", "section", "filetype", "lang", "date", "after", "before", "field")


class Paging(Struct):
    page: Annotated[int, Meta(ge=1, le=LAST_PAGE)] = 1


class Click(Struct):
    q: str
    url: str


def home(visit: Visit) -> Response:
    return visit.render("home.html", filling=visit.service.filling())


def results(visit: Visit) -> Response:
    number = inputs.from_pairs(visit.parameters, Paging).page
    asked = inputs.from_pairs(visit.parameters, SearchQuery)
    asked = msgspec.structs.replace(asked, limit=PAGE_SIZE, offset=(number - 1) * PAGE_SIZE, facets=True, related=True)
    filters = [(name, value) for name, value in visit.parameters if name in FILTERS]
    if not (asked.q.strip() or filters or asked.duplicates_of):
        return visit.render("empty.html", filling=visit.service.filling())
    # The box sends only `q`, and in the widget `site` too. Any other parameter refines a search that was logged.
    is_new = {name for name, _ in visit.parameters} <= ({"q", "hl", "site"} if visit.embedded else {"q"})
    answer, seconds = visit.service.search(asked, visit.is_owner, is_new)
    last = max(1, min(LAST_PAGE, -(-answer.total // PAGE_SIZE)))
    if number > last:
        return Response(status_code=303, headers={"location": visit.changed(page=last)})
    first_shown = max(1, min(number - 2, last - 4))
    return visit.render(
        "results.html",
        asked=asked,
        results=answer,
        seconds=seconds,
        filters=filters,
        number=number,
        last=last,
        numbers=range(first_shown, min(last, first_shown + 4) + 1),
        filling=visit.service.filling(),
    )


def cached(visit: Visit) -> Response:
    asked = inputs.from_pairs(visit.parameters, CachedQuery)
    copy = visit.service.searcher.cached(asked.id, asked.q, private=visit.is_owner)
    return visit.render("cached.html", copy=found(copy, "cached page"))


def similar(visit: Visit) -> Response:
    asked = inputs.from_pairs(visit.parameters, SimilarQuery)
    hits = found(visit.service.searcher.similar(asked.id, asked.limit, private=visit.is_owner), "page")
    with visit.service.database() as db:
        original = found(Pages(db).get(asked.id), "page").page
    return visit.render("similar.html", hits=hits, original=original)


async def click(request: Request) -> Response:
    """Results link straight to their pages, and a script reports the click here: nothing is ever redirected."""
    clicked = inputs.from_pairs(await inputs.read_form(request, inputs.MAX_VISITOR_BODY_BYTES), Click)
    if not is_from_another_site(request):
        await service_of(request).lanes.run(_count, service_of(request), clicked)
    return Response(status_code=204)


def _count(service: Service, clicked: Click) -> None:
    with service.database() as db:
        if Pages(db).id_of(clicked.url):  # or anyone could plant links in the console
            service.usage.clicked(clicked.q, clicked.url)


ROUTES = [
    Route("/", page(home)),
    Route("/search", page(results)),
    Route("/embed", page(results)),
    Route("/cached", page(cached)),
    Route("/similar", page(similar)),
    Route("/click", click, methods=["POST"]),
]
