"""Counts over a whole result set, or the whole index."""

from typing import Any

from tantivy import Query

from crawler_project.index.schema import FACETS
from crawler_project.search import queries
from crawler_project.search.filters import PERIODS, start_of
from crawler_project.search.model import Count, FacetName, Size
from crawler_project.search.view import View

_SHOWN = 100  # values of one facet
_CLEAR_SHARE = 0.7  # of the best hits, for a query to belong to their category


def _by(field: str, size: int) -> dict[str, Any]:
    # Counts are exact only if no segment leaves values out.
    return {"terms": {"field": field, "size": size, "segment_size": 60_000}}


def count(view: View, matching: Query) -> dict[FacetName, list[Count]]:
    """A page is counted under its year, and under each recent period that holds it too."""
    asked = {name: _by(name, _SHOWN) for name in (*FACETS, "year")}
    edges = {period: start_of(period) for period in PERIODS}
    starts = sorted(edges.values())
    ranges = [
        {"from": start} | ({"to": end} if end else {}) for start, end in zip(starts, [*starts[1:], 0], strict=True)
    ]
    found = view.pages.aggregate(matching, asked | {"recent": {"range": {"field": "published", "ranges": ranges}}})

    def counts(name: str) -> list[Count]:
        listed = [Count(str(bucket["key"]), bucket["doc_count"]) for bucket in found[name]["buckets"]]
        return sorted(listed, key=lambda each: (-each.count, each.value))

    buckets = found["recent"]["buckets"]
    recent = [
        Count(period, sum(bucket["doc_count"] for bucket in buckets if bucket.get("from", 0) >= edge))
        for period, edge in edges.items()
    ]
    years = sorted(counts("year"), key=lambda each: each.value, reverse=True)
    facets: dict[FacetName, list[Count]] = {name: counts(name) for name in FACETS}
    facets["date"] = [each for each in recent if each.count] + years
    return facets


def offer_first(categories: list[Count], guessed: str, of_best_hits: list[str]) -> str | None:
    """Move the query's category to the front, and name it: the one guessed, else that of its best hits."""
    if not guessed and len(of_best_hits) >= 3:
        commonest = max(of_best_hits, key=of_best_hits.count)
        guessed = commonest if of_best_hits.count(commonest) >= _CLEAR_SHARE * len(of_best_hits) else ""
    categories.sort(key=lambda each: each.value != guessed)
    return guessed if categories and categories[0].value == guessed else None


def sizes(view: View) -> dict[FacetName, list[Size]]:
    names: tuple[FacetName, ...] = ("site", "filetype", "category")
    text = {"aggs": {"text": {"sum": {"field": "length"}}}}
    found = view.pages.aggregate(queries.EVERYTHING, {name: _by(name, 1000) | text for name in names})
    return {
        name: [Size(str(each["key"]), each["doc_count"], int(each["text"]["value"])) for each in found[name]["buckets"]]
        for name in names
    }
