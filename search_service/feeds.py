"""Search for other programs: the OpenSearch description, and an Atom feed for any query."""

import re
from datetime import UTC, datetime
from urllib.parse import urlencode

import msgspec
from starlette.responses import Response
from starlette.routing import Route

from crawler_project.search import model
from crawler_project.store.pages import Pages
from search_service import inputs
from search_service.api.operation import json_response
from search_service.api.public import SearchQuery, SuggestQuery
from search_service.visit import Visit, page

# UTF-8 for the characters that XML cannot hold, even escaped.
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")


def description(visit: Visit) -> Response:
    return visit.render("opensearch.xml", media_type="application/opensearchdescription+xml")


def browser_suggestions(visit: Visit) -> Response:
    typed = inputs.from_pairs(visit.parameters, SuggestQuery).q
    return json_response([typed, visit.service.searcher.suggest(typed, private=visit.is_owner)])


def feed(visit: Visit) -> Response:
    """Newest first, unless it is asked otherwise. Readers poll it, so it stays out of the query log."""
    defaults = {"sort": "date", "limit": "30"}
    given = [*visit.parameters, *(pair for pair in defaults.items() if pair[0] not in dict(visit.parameters))]
    asked = msgspec.structs.replace(inputs.from_pairs(given, SearchQuery), facets=False, related=False)
    results = visit.service.searcher.search(asked, private=visit.is_owner)
    with visit.service.database() as db:
        entries = [(hit, _updated(hit, Pages(db))) for hit in results.hits]
    response = visit.render(
        "feed.xml",
        media_type="application/atom+xml",
        asked=asked,
        total=results.total,
        entries=[(hit, moment.isoformat(timespec="seconds")) for hit, moment in entries],
        updated=max((moment for _, moment in entries), default=datetime.now(UTC)).isoformat(timespec="seconds"),
        query=urlencode(visit.parameters),
    )
    response.body = _NOT_XML.sub(b"", response.body)
    response.headers["content-length"] = str(len(response.body))
    return response


def _updated(hit: model.Hit, pages: Pages) -> datetime:
    if hit.published:
        moment = datetime.fromisoformat(hit.published)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    stored = pages.get(hit.id)
    return datetime.fromtimestamp(stored.stored_at, UTC) if stored else datetime.now(UTC)


ROUTES = [
    Route("/opensearch.xml", page(description)),
    Route("/opensearch-suggest", page(browser_suggestions)),
    Route("/feed", page(feed)),
]
