"""How searches are answered: synonyms, pins, categories and the index; and what was searched for."""

from typing import Annotated

from msgspec import Meta, Struct

from crawler_project.index.follower import request_rebuild
from crawler_project.search.curation import Curation
from crawler_project.search.model import FacetName, IndexStatus, Size
from search_service.api.operation import Body, Caller, Done, Id, Operation, Url, found
from search_service.usage import UsageReport

Word = Annotated[str, Meta(min_length=1, max_length=200)]
RuleId = Annotated[int | None, Meta(description="Null for a rule in the settings, which only they can remove")]


class SynonymsBody(Body):
    words: Annotated[list[Word], Meta(min_length=2, max_length=100)]


class PinBody(Body):
    query: Word
    urls: Annotated[list[Url], Meta(min_length=1, max_length=10)]


class CategoryBody(Body):
    name: Word
    patterns: Annotated[list[Word], Meta(max_length=100, description="Regular expressions, sought in URLs")] = []
    keywords: Annotated[list[Word], Meta(max_length=1000)] = []


class Synonyms(Struct):
    id: RuleId
    words: list[str]


class Pin(Struct):
    id: RuleId
    query: str
    urls: list[str]


class Category(Struct):
    id: RuleId
    name: str
    patterns: list[str]
    keywords: list[str]


class Rules(Struct):
    synonyms: list[Synonyms]
    pins: list[Pin]
    categories: list[Category]


class Rule(Struct):
    id: Id


class IndexReport(Struct):
    status: IndexStatus
    sizes: dict[FacetName, list[Size]]


def list_rules(caller: Caller) -> Rules:
    """List the synonyms, pinned results and category rules."""
    with caller.service.database() as db:
        curation = Curation(db, caller.service.config)
        return Rules(
            [Synonyms(id, words) for id, words in curation.synonyms()],
            [Pin(id, pin.query, pin.urls) for id, pin in curation.pins()],
            [Category(id, rule.name, rule.urls, rule.keywords) for id, rule in curation.categories()],
        )


def add_synonyms(caller: Caller, body: SynonymsBody) -> Rule:
    """Make words find each other."""
    with caller.service.database() as db:
        return Rule(Curation(db, caller.service.config).add_synonyms(body.words))


def add_pin(caller: Caller, body: PinBody) -> Rule:
    """Put stored pages first for a query."""
    with caller.service.database() as db:
        return Rule(Curation(db, caller.service.config).add_pin(body.query, body.urls))


def add_category(caller: Caller, body: CategoryBody) -> Rule:
    """Put pages in a category by URL or by keyword."""
    with caller.service.database() as db:
        return Rule(Curation(db, caller.service.config).add_category(body.name, body.patterns, body.keywords))


def remove_rule(caller: Caller, rule: Rule) -> Done:
    """Remove synonyms, a pin or a category rule."""
    with caller.service.database() as db:
        found(Curation(db, caller.service.config).remove(rule.id) or None, "rule")
    return Done()


def get_index(caller: Caller) -> IndexReport:
    """Show the index's size by site, file type and category."""
    return IndexReport(caller.service.searcher.status(), caller.service.searcher.sizes())


def rebuild_index(caller: Caller) -> Done:
    """Start to rebuild the index from the store. The old one answers until the new one is ready."""
    request_rebuild(caller.service.config)
    return Done()


def get_queries(caller: Caller) -> UsageReport:
    """Show the top queries, those with no results, and the most clicked pages."""
    return caller.service.usage.report()


OPERATIONS = [
    Operation("GET", "/api/admin/rules", list_rules),
    Operation("DELETE", "/api/admin/rules", remove_rule),
    Operation("POST", "/api/admin/rules/synonyms", add_synonyms),
    Operation("POST", "/api/admin/rules/pins", add_pin),
    Operation("POST", "/api/admin/rules/categories", add_category),
    Operation("GET", "/api/admin/index", get_index),
    Operation("POST", "/api/admin/index/rebuild", rebuild_index),
    Operation("GET", "/api/admin/queries", get_queries),
]
